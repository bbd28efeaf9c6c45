"""`breakeven`, `cost` and --explain on published figures and hand-written traces."""

import csv
import json
import shlex

import pytest
from pytest import approx
from results import codes, ends
from traces import RATING, Trace, store
from workings import check_workings

KWH = 3.6e6


def ask(machine, line):
    result = machine.json(*shlex.split(line), "--explain")
    check_workings(result)
    return result


def refusal(machine, line):
    done = machine.call(*shlex.split(line))
    assert done.returncode in (1, 2) and not done.stdout, done
    return done.stderr


def trained(trace):
    trace.span("load", 0, 1).span("train", 1, 6, 50, "step")
    return trace.span("predict", 6, 10, 400, "forecast")


def zero_shot(trace):
    return trace.span("load", 0, 2).span("predict", 2, 10, 200, "forecast")


@pytest.fixture
def runs(machine):
    """A trains for 1,000 J and predicts at 1 J (0.5 J above idle); B predicts at 6 J (4 J)."""
    store(machine, "a", trained(Trace().sensor({-1: 100, 1: 200, 6: 100}, idle=50)))
    store(machine, "b", zero_shot(Trace().sensor(150, idle=50).idle(0, 80, "loaded")))
    return machine


A_AGAINST_B = "breakeven --once a/train --each a/predict --versus b/predict"


@pytest.mark.parametrize(
    ("once", "each", "versus", "uses", "days"),
    [(316.8, 0.0331, 0.1115, 4041, 168), (245.8, 0.0216, 0.1101, 2777, 116)],
)
def test_published_break_evens(machine, once, each, versus, uses, days):
    # Fahim, cost-aware-tsfm-forecasting (CC BY 4.0): Beijing and Seoul, on a CPU.
    line = f"breakeven --once {once}J --each {each}J --versus {versus}J --uses-per-day 24"
    result = ask(machine, line + " --retrain-every 6d --cite Fahim")
    assert (round(result["breakeven"]["value"]), round(result["days"]["value"])) == (uses, days)
    assert f"less often than every {days} days" in result["conclusion"]
    assert result["breakeven"]["kind"] == "borrowed"
    amortised = result["total"]["amortised"]
    assert amortised["a_per_1000"]["value"] == approx(1000 * (each + once / 144))
    assert ask(machine, line)["breakeven"]["kind"] == "estimated"


@pytest.mark.parametrize(
    "typed",
    ["720J", "0.2Wh", "0,2 wh", "0.72 kJ", "720000mJ", "7.2e-4MJ", "700..740J", "720 ± 5 joules"],
)
def test_energies_as_people_type_them(machine, typed):
    result = ask(machine, f"breakeven --once '{typed}' --each 1J --versus 2J")
    assert result["breakeven"]["value"] == approx(720)


@pytest.mark.parametrize(
    ("options", "outcome", "uses", "shown"),
    [
        ("--once 10J --each 2J --versus 2J", "never", None, True),
        ("--once 10J --each 3J --versus 2J", "never", None, True),
        ("--once 10J --each 2.1+-0.5J --versus 2J", "never", None, False),
        ("--once 10J --once 5J --versus-once 3J --each 1J --versus 3J", "after", 6, True),
        ("--once 1J --versus-once 3J --each 1J --versus 3J", "always", 0, True),
        ("--versus-once 30J --each 3J --versus 1J", "until", 15, True),
    ],
)
def test_each_way_that_the_lines_can_lie(machine, options, outcome, uses, shown):
    result = ask(machine, "breakeven " + options)
    assert (result["outcome"], result["shown"]) == (outcome, shown)
    assert result["breakeven"]["value"] == uses
    assert uses is not None or "never" in result["breakeven"]["reason"]


def test_a_saving_that_may_be_zero_leaves_no_upper_end(machine):
    result = ask(machine, "breakeven --once 90..110J --each 1..3J --versus 2.5J")
    assert ends(result["breakeven"]) == (approx(90 / 1.5), None)
    assert "may never come" in result["conclusion"]


def test_regions_under_both_accountings(runs):
    result = ask(runs, A_AGAINST_B)
    assert (result["breakeven"]["value"], result["breakeven"]["kind"]) == (approx(200), "measured")
    assert result["above_idle"]["breakeven"]["value"] == approx(750 / 3.5)
    assert result["conclusion"].startswith("By total energy")
    result = ask(runs, A_AGAINST_B + " --once a/load --versus-once b/load --accounting above-idle")
    assert result["breakeven"]["value"] == approx((750 + 50 - 200) / 3.5)
    assert result["conclusion"].startswith("By energy above idle")


def test_single_runs_give_a_round_break_even_and_say_why(runs):
    result = ask(runs, f"{A_AGAINST_B} --uses-per-day 1.7")
    assert (result["single_runs"], result["days"]["value"]) == (True, approx(200 / 1.7, rel=0.01))
    assert "after about 200 forecasts, or about 120 days" in result["conclusion"]
    assert "every about" not in result["conclusion"]
    assert "repeatability is unknown" in result["conclusion"]


def test_a_sentence_rounds_its_days_one_way(machine):
    result = ask(machine, "breakeven --once 0..232J --each 1J --versus 2J --uses-per-day 1")
    assert not result["single_runs"]
    assert "or 120 (0 to 230) days" in result["conclusion"]
    assert "every 120 days" in result["conclusion"]


def test_slashes_in_names_and_paths(machine):
    folder = store(machine, "org/model", Trace().sensor(10).span("eval/test", 0, 10, 50))
    for reference in "org/model/eval/test", f"{folder}/eval/test", "org/model":
        assert ask(machine, f"cost {reference}")["total"]["per_unit"]["value"] == approx(2)
    store(machine, "org/model/eval", Trace().sensor(10).span("test", 0, 10, 50))
    assert "may mean" in refusal(machine, "cost org/model/eval/test")


def test_a_shared_rating_cancels_and_another_does_not(machine):
    store(machine, "a", trained(Trace().clocks(2)))
    store(machine, "b", zero_shot(Trace().clocks(1)))
    uses = ask(machine, A_AGAINST_B)["breakeven"]
    assert (uses["value"], uses["kind"]) == (approx(10 / (0.04 - 0.02)), "estimated")
    assert ends(uses) == approx((500, 500), rel=0.02)
    saving = ask(machine, A_AGAINST_B)["total"]["saving"]
    assert ends(saving) == approx((0.02 * 4, 0.02 * 10), rel=0.001)
    store(machine, "b", zero_shot(Trace(cpu_rating={**RATING, "high_w": 11}).clocks(1)))
    assert ask(machine, A_AGAINST_B)["breakeven"]["high"] is None


def test_unmeasured_work_brings_in_every_estimate(machine):
    store(machine, "a", trained(Trace().sensor(50, idle=50).clocks(4)))
    store(machine, "b", zero_shot(Trace().sensor(150, idle=50).clocks(1)))

    def at(watts):
        return 5 * (50 + 4 * watts) / ((150 + watts) * 0.04 - (50 + 4 * watts) * 0.01)

    result = ask(machine, A_AGAINST_B)
    assert result["breakeven"]["value"] == approx(at(6))
    assert ends(result["breakeven"]) == approx((at(4), at(10)), rel=0.02)
    assert result["directional"] and "only as a direction" in result["conclusion"]
    assert ask(machine, "cost a/predict")["total"]["per_unit"]["value"] == approx(0.74)


def test_bounds_ranges_and_baselines_carry_through(runs):
    store(runs, "cut", Trace().sensor(100, until=5).span("train", 0, 10))
    result = ask(runs, A_AGAINST_B.replace("a/train", "cut/train"))
    assert result["breakeven"]["high"] is None and "lower-bound" in codes(result)
    store(runs, "b", zero_shot(Trace().sensor(150).idle(0, 80, "loaded")))
    assert "bare" in ask(runs, A_AGAINST_B)["above_idle"]["breakeven"]["reason"]
    assert "bare" in refusal(runs, A_AGAINST_B + " --accounting above-idle")
    wild = {"value": 6, "low": 3, "high": 11, "unit": "J", "kind": "measured", "unrepeatable": True}
    wild["boundary"] = ["gpu-board"]
    bench = {"format": 1, "name": "wild", "status": "complete", "kind": "bench"}
    (runs.runs / "wild").mkdir()
    text = json.dumps({**bench, "results": [{"name": "x", "energy": wild}]})
    (runs.runs / "wild/run.json").write_text(text)
    result = ask(runs, "breakeven --once 1kJ --each 1J --versus wild")
    assert "after 100 to 500 executions" in result["conclusion"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("breakeven --once=-5J --each 1J --versus 2J", "negative"),
        ("breakeven --once 5 --each 1J --versus 2J", "with its unit"),
        ("breakeven --once 1,500J --each 1J --versus 2J", "thousands or decimals"),
        ("breakeven --once 5J/token --each 1J --versus 2J", "no one-time cost"),
        ("breakeven --once 5J --each 1J", "--versus"),
        ("breakeven --once a/trian --each 1J --versus 2J", "'load', 'train', 'predict'"),
        ("breakeven --once a --each a/predict --versus b", "twice"),
        (A_AGAINST_B + " --once a/train", "twice"),
        ("breakeven --once 5J --each a/train --versus b", "counts steps"),
        ("breakeven --once 5J --each cpu --versus 2J", "different or unnamed units"),
        ("breakeven --once 5J --each cpu/outer --versus b", "--boundary"),
        ("breakeven --once cpu/outer --once cpu/inner --each 1J --versus 2J", "twice"),
        ("cost cpu/outer --accounting above-idle", "negative"),
        ("cost b --uses-per-day 1e6 --hours-per-day 8", "needs 11.1 hours"),
        ("cost 1J --pue 0.9", "--pue: '0.9' is not from 1"),
        ("cost 1J --price '15 ct/kWh'", "not a price"),
        ("cost 1J --price 0.15USD --currency EUR", "contradicts"),
        ("cost 1J --country Germny", "did you mean 'Germany'"),
        ("cost 1J --country DE --grid 300", "give one"),
        ("cost 1J --water 1.8", "--water-source"),
    ],
)
def test_what_cannot_be_meant_is_refused(runs, line, words):
    nested = (
        Trace().sensor(10, "cpu-package", idle=20).span("outer", 0, 9, 1).span("inner", 2, 3, 4)
    )
    store(runs, "cpu", nested)
    assert words in refusal(runs, line)


def test_the_published_price_and_idle_hour(machine):
    amounts = ask(machine, "cost 15.1kJ --price 0.15 --currency USD --pue 1.4")["total"]["subject"]
    assert (round(amounts["money"]["value"], 5), amounts["money"]["unit"]) == (0.00088, "USD")
    assert amounts["energy"]["value"] == 15100
    # Yatawara, "Inside the Machine": Qwen2.5-Instruct on a laptop GPU.
    for watts, rate, wh in (21.254, 27.708, 0.213), (30.203, 15.565, 0.539), (27.4, 24.2, 0.315):
        store(machine, "m", Trace().sensor(watts, idle=13.834).span("g", 0, 10, 10 * rate, "token"))
        result = ask(machine, "cost")
        thousand = result["total"]["per_1000"]["sum"]["energy"]
        assert (thousand["value"] / 3600, thousand["kind"]) == (approx(wh, rel=0.005), "measured")
    assert result["idle_hour"]["value"] == approx(43_900, rel=0.005)
    assert "One idle hour" in machine.call("cost").stdout


def test_nothing_is_assumed(runs):
    result = ask(runs, "cost a")
    thousand = result["total"]["per_1000"]
    assert [thousand["sum"][key]["kind"] for key in ("money", "carbon", "water")] == ["missing"] * 3
    assert result["total"]["per_year"]["sum"]["energy"]["value"] is None
    assert "--retrain-every" in thousand["training"]["energy"]["reason"]
    assert (thousand["sum"]["energy"]["value"], thousand["sum"]["energy"]["high"]) == (1000, None)
    assert thousand["idle"] is None and {"training-of", "no-idle"} <= codes(result)
    assert ask(runs, "cost a --retrain-every never")["total"]["per_1000"]["training"] is None


SCENARIO = """\
uses_per_day: 2400
retrain_every: 6 days
fleet: 10
hours_per_day: 8
price: 0.30 EUR
pue: 1.5
country: NO
water: 2
water_source: our utility
embodied: 300
embodied_source: the maker's sheet
"""


def test_a_fleets_year(runs):
    (runs.folder / "s.yaml").write_text(SCENARIO)
    result = ask(runs, "cost a --scenario s.yaml")
    grid = result["scenario"]["grid"]
    assert result["scenario"]["country"]["name"] == "Norway" and 10 < grid < 50
    daily = {"training": 1000 / 6, "inference": 2400, "idle": 50 * (8 * 3600 - 24 - 5 / 6)}
    for part, joules in {**daily, "sum": sum(daily.values())}.items():
        kwh = joules * 3650 / KWH
        year = {key: f["value"] for key, f in result["total"]["per_year"][part].items()}
        expected = {"money": kwh * 1.5 * 0.3, "carbon": kwh * 1.5 * grid, "water": kwh * 2}
        assert year == approx({"energy": kwh * KWH, **expected})
        assert result["total"]["per_1000"][part]["energy"]["value"] == approx(joules / 2.4)
    above = result["above_idle"]["per_year"]["sum"]
    assert above["energy"]["value"] == approx((750 / 6 + 1200) * 3650)
    assert above["carbon"]["kind"] == "estimated"
    assert result["embodied"]["per_year"]["value"] == 3e6
    assert "Ember" in result["borrowed"][0]["figure"]["source"]
    assert "1,000 forecasts cost 601 kJ, 0.0751 EUR" in result["conclusion"]
    assert ask(runs, "cost a --scenario s.yaml --grid 7")["scenario"]["grid"] == 7
    rows = csv.DictReader(
        runs.call(*["cost", "a", "--scenario", "s.yaml", "--csv", "-"]).stdout.splitlines()
    )
    [row] = [row for row in rows if (row["for"], row["part"]) == ("a year", "inference")]
    assert (float(row["total"]), row["total unit"]) == (approx(2400 * 3650), "J")


def test_a_served_model_waits_at_its_loaded_baseline(runs):
    result = ask(runs, "cost b --uses-per-day 1000 --hours-per-day 1")
    for accounting, watts in ("total", 80), ("above_idle", 30):
        assert result[accounting]["per_1000"]["idle"]["energy"]["value"] == approx(watts * 3560)


@pytest.mark.parametrize(
    "saved",
    [
        SCENARIO.replace("\n", "\r\n").encode("utf-8-sig"),
        SCENARIO.encode("utf-16"),
        ("---\n" + SCENARIO.replace("0.30", "0,30").replace("2400", "2 400") + "---\n").encode(),
        ("<<: {pue: 2, fleet: 10}\n" + SCENARIO.replace("fleet: 10", "grid:")).encode(),
    ],
)
def test_a_scenario_as_it_is_saved(machine, saved):
    (machine.folder / "clean.yaml").write_text(SCENARIO)
    (machine.folder / "s.yaml").write_bytes(saved)
    clean, other = (machine.json("cost", "1J", "--scenario", f) for f in ("clean.yaml", "s.yaml"))
    assert clean == other


DOUBLING = "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(25))
FAULTS = {
    "pue: 1.2\nprise: 3\n": "s.yaml, line 2: unknown key 'prise'; did you mean 'price'?",
    "colour: red\n": "the keys are uses_per_day",
    "pue: 1.2\n\npue: 1.3\n": "line 3: 'pue' was already given on line 1",
    "\nfleet: many\n": "line 2: fleet: 'many' is not a number",
    "fleet: [1]\n": "takes one value",
    "pue: 1\n\tfleet: 2\n": "line 2: this is not YAML",
    "- pue\n": "expected lines of 'key: value'",
    "pue: 1\n---\nfleet: 2\n": "line 3: a second document",
    "pue: &a [*a]\n": "no anchor",
    "pue: 1\ncurrency: \xa3\n": "line 2: invalid leading UTF-8",
    "pue: " + "[" * 100_000: "over 32 deep",
    "a0: &a0 x\n" + DOUBLING: "over 100000 values",
    "#" * (2**20 + 1): "1 MiB",
}


@pytest.mark.parametrize(("text", "words"), FAULTS.items(), ids=FAULTS.values())
def test_a_fault_in_a_scenario_is_named_with_its_line(machine, text, words):
    (machine.folder / "s.yaml").write_text(text, encoding="latin-1")
    assert words in refusal(machine, "cost 1J --scenario s.yaml")


@pytest.mark.parametrize("options", ["", "--with-estimates"])
def test_a_run_is_explained_down_to_its_sensors(machine, options):
    store(machine, "a", trained(Trace().sensor(100, idle=50).sensor(30, idle=10).clocks(2)))
    names = {line.get("name") for line in ask(machine, f"show {options}")["workings"]}
    assert names >= {"energy", "above_idle", "per_unit", "mean_power", "idle_share", "estimate"}
    text = machine.call("show", "--explain").stdout
    assert "energy = energy_1 + energy_2 = 1000 + 300 = 1300 J (measured" in text
    assert "(device-1), energy counter over 10 s" in text
