"""The energy of one unit is that of the regions that count the units, in every command."""

import json

import pytest
from pytest import approx
from results import codes
from traces import Trace


def forecaster(machine, name, train_w, predict_w, accuracy=0.5):
    """Trains for 6 s, and makes 144 forecasts in 2 s. Idle is 50 W."""
    trace = Trace(name=name).sensor({-1: 50, 1: train_w, 7: predict_w, 9: 50}, idle=50)
    trace.span("train", 1, 7, 600, "step").span("predict", 7, 9, 144, "forecast")
    trace.add("metric", 9, name="accuracy", value=accuracy).write(machine.runs / name)


def test_every_command_gives_one_unit_the_same_energy(machine):
    """The small model forecasts for 1 J and the large for 2 J, yet its run costs the more."""
    forecaster(machine, "small", 400, 72)
    forecaster(machine, "large", 100, 144, accuracy=0.7)
    shown = machine.json("show", "small")
    (compared,) = machine.json("compare", "small", "large")["comparisons"]
    report = machine.json("report")
    sides = ["--once", "small/train", "--each", "small", "--versus", "large"]
    for figure in (
        shown["per_unit"],
        compared["total"]["a"],
        machine.json("ladder")["models"][0]["total"],
        machine.json("cost", "small", "--retrain-every", "never")["total"]["per_unit"],
        machine.json("breakeven", *sides)["total"]["each"],
        report["comparisons"][0]["total"]["b"],
        report["ladder"]["models"][0]["total"],
    ):
        assert (figure["value"], figure["unit"]) == (approx(1), "J/forecast")
    assert shown["above_idle_per_unit"]["value"] == approx(44 / 144)
    assert (compared["verdict"], compared["time_factor"]["value"]) == ("more", approx(1))
    assert compared["power_factor"]["value"] == approx(2)
    assert machine.json("breakeven", *sides)["breakeven"]["value"] == approx(2400)
    (whole,) = machine.json("compare", "small", "large", "--per-run")["comparisons"]
    assert (whole["verdict"], whole["total"]["ratio"]["value"]) == ("less", approx(988 / 2644))


def test_every_command_says_which_region_it_divided(machine):
    forecaster(machine, "small", 400, 72)
    forecaster(machine, "large", 100, 144, accuracy=0.7)
    for command in (
        "show small",
        "show small --explain",
        "compare small large",
        "compare small large --markdown -",
        "ladder",
        "cost small",
        "breakeven --once 5J --each small --versus large",
        "report --markdown -",
    ):
        assert "'predict'" in machine.call(*command.split()).stdout, command
    text = machine.call("compare", "small", "large").stdout
    assert "The whole runs used 988 J against 2.64 kJ." in text


@pytest.mark.parametrize(("option", "rule"), [("--markdown", " | "), ("--latex", " & ")])
def test_the_tables_of_a_report_give_it_that_energy_too(machine, option, rule):
    forecaster(machine, "small", 400, 72)
    cells = ["small", "2.64 kJ", "2.14 kJ", "1.00 J/forecast", "306 mJ/forecast", "predict"]
    assert rule.join(cells) in machine.call("report", option, "-").stdout


@pytest.mark.parametrize(
    ("spans", "units", "name", "seconds"),
    [
        ([("load", 0, 9), ("predict", 2, 4, 24)], 24, "predict", 2),
        ([("a", 1, 2, 10, "token"), ("b", 3, 5, 5, "token")], 15, "a + b", 3),
        ([(str(i), i, i + 1, 1, "job") for i in range(5)], 5, "0 + 1 + 3 more", 5),
        ([("Fit", 1, 5, 900, "row"), ("predict", 5, 6, 20, "row")], 20, "predict", 1),
        ([("train", 1, 5), ("step", 2, 4, 9, "step"), ("test", 5, 8, 6)], 6, "test", 3),
        ([("train", 1, 5), ("step", 2, 4, 9, "step")], 9, "step", 2),
        ([("load", 0, 1), ("train", 1, 5, 8, "step")], 8, "train", 4),
        ([("train", 1, 2, 5), ("use", 2, 4, 3), ("train", 4, 5, 5)], 3, "use", 2),
    ],
)
def test_the_regions_that_count_the_units_are_divided(machine, spans, units, name, seconds):
    trace = Trace().sensor(120)
    for span in spans:
        trace.span(*span)
    trace.write(machine.runs / "job")
    run = machine.json("show")
    assert (run["units"], run["per_unit_of"]["name"]) == (units, name)
    assert run["per_unit"]["value"] == approx(120 * seconds / units)
    priced = machine.json("cost", "job")["total"]["per_1000"]["inference"]["energy"]
    assert priced["value"] == approx(1000 * run["per_unit"]["value"])


@pytest.mark.parametrize(
    "spans",
    [
        [("generate", 1, 5, 10, "token"), ("decode", 2, 4, 10, "token")],
        [("a", 1, 2, 10, "token"), ("b", 3, 4, 5, "image")],
        [("a", 1, 2, 10), ("b", 3, 4, 5)],
    ],
)
def test_units_that_make_no_one_count_divide_nothing(machine, spans):
    for name in "xy":
        trace = Trace(name=name).sensor(120)
        for span in spans:
            trace.span(*span)
        trace.write(machine.runs / name)
    run = machine.json("show")
    assert (run["units"], run["per_unit"]["value"], "per_unit_of" in run) == (None, None, False)
    (compared,) = machine.json("compare", "x", "y")["comparisons"]
    assert (compared["unit"], "whole-runs" in codes(compared)) == (None, True)


def test_the_cpu_estimate_of_a_unit_is_that_of_its_region_too(machine):
    """Beside an idle card of 70 W, a thread is rated at 6 W."""
    for name, threads in {"one": 1, "two": 2}.items():
        trace = Trace(name=name).sensor(70, idle=70).clocks({-1: 8, 8: threads})
        trace.span("train", 0, 8).span("predict", 8, 10, 2, "forecast")
        trace.add("metric", 9, name="accuracy", value=threads / 4).write(machine.runs / name)
    (compared,) = machine.json("compare", "one", "two")["comparisons"]
    assert [compared["total"][side]["value"] for side in "ab"] == approx([76, 82])
    assert [each["total"]["value"] for each in machine.json("ladder")["models"]] == approx([76, 82])


def benched(machine, name, **plan):
    """Three rounds of two commands that train at 300 W for 2 s, then predict for 1 s."""
    watts = {-1: 50}
    trace = Trace(25, name=name, bench={"contenders": [{"name": "a"}, {"name": "b"}], **plan})
    for turn in range(6):
        start, contender = 4 * turn, turn % 2
        watts |= {start: 300, start + 2: 100 * (1 + contender), start + 3: 50}
        trace.span(f"bench {contender + 1} timed", start, start + 3)
        trace.span("train", start, start + 2, 50, "step")
        trace.span("predict", start + 2, start + 3, 10, "forecast")
        batch = json.dumps({"contender": contender, "round": turn // 2})
        trace.add("batch", start + 3, name="timed", count=1, text=batch)
    trace.sensor(watts, idle=50).write(machine.runs / name)
    return machine.json("show", name)


def test_a_bench_divides_the_same_region(machine):
    bench = benched(machine, "marked")
    assert [each["energy"]["value"] for each in bench["results"]] == approx([700, 800], rel=1e-3)
    assert [each["per_unit"]["value"] for each in bench["results"]] == approx([10, 20], rel=0.01)
    assert bench["comparisons"][0]["total"]["ratio"]["value"] == approx(2, rel=0.01)
    priced = machine.json("cost", "marked/b")["total"]["per_unit"]
    assert priced["value"] == approx(bench["results"][1]["per_unit"]["value"])
    assert "those per unit for 'predict'" in machine.call("show").stdout


def test_units_that_are_stated_divide_the_whole_execution(machine):
    first = benched(machine, "stated", units=7, unit="file")["results"][0]
    assert (first["per_unit"]["value"], "per_unit_of" in first) == (approx(100, rel=1e-3), False)
