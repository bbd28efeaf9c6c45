"""`ladder` on published figures, hand-written traces and the other commands' real output."""

import re
import shlex

import model_files
import pytest
import traces
from pytest import approx
from results import codes
from scipy import stats
from test_score import asked, right_letter, saying
from traces import Trace
from workings import check_workings

# Yatawara, "Inside the Machine": Qwen2.5-Instruct on a laptop GPU that idles at 13.834 W.
BOOK = {
    "0.5B": (21.254, 27.708, 0.15, 494_032_768),
    "1.5B": (27.4, 24.2, 0.70, 1_543_714_304),
    "3B": (30.203, 15.565, 0.95, 3_085_938_688),
}


def near(value):
    """The book's inputs are rounded."""
    return approx(value, rel=0.005)


def store(machine, name, trace, metric="accuracy", values=()):
    for item, value in values.items() if isinstance(values, dict) else enumerate(values):
        trace.add("metric", 10, name=metric, value=value, text=item)
    return traces.store(machine, name, trace)


def model(watts, rate=1, idle=13.834, **facts):
    return Trace(**facts).sensor(watts, idle=idle).span("generate", 0, 10, 10 * rate, "token")


def right(count, of=20):
    return [int(i < count) for i in range(of)]


@pytest.fixture
def book(machine):
    for name, (watts, rate, accuracy, parameters) in reversed(BOOK.items()):
        store(machine, name, model(watts, rate), values=right(round(20 * accuracy)))
        machine.json("fit", "--params", str(parameters), "--name", name)
    return machine


def values(entries, *keys):
    for key in keys:
        entries = [entry[key] for entry in entries]
    return [entry["value"] if isinstance(entry, dict) else entry for entry in entries]


def test_the_books_ladder(book):
    result = book.json("ladder", "--explain")
    models, steps = result["models"], result["steps"]
    assert result["front"] == list(BOOK)
    assert values(models, "total") == near([0.767, 1.133, 1.941])
    assert values(models, "above_idle") == near([0.268, 0.561, 1.052])
    assert values(models, "memory") == near([0.99e9, 2.88 * 2**30, 5.75 * 2**30])
    wilson = stats.binomtest(19, 20).proportion_ci(method="wilson")
    assert (models[2]["quality"]["low"], models[2]["quality"]["high"]) == approx(wilson)
    assert values(steps, "gain") == approx([55, 25])
    for accounting, multiples, worths, ratio in [
        ("total", [1.48, 1.71], [37.2, 14.6], 2.55),
        ("above_idle", [2.10, 1.87], [26.2, 13.3], 1.97),
    ]:
        assert values(steps, accounting, "multiple") == near(multiples)
        first, second = values(steps, accounting, "per_multiple")
        assert [first, second, first / second] == near([*worths, ratio])
    assert values(steps, "total", "per_joule") == near([150, 31])
    assert result["verdict"] == {"total": 0, "above_idle": 0, "survives": True}
    assert values(steps, "tie") == [False, True]
    assert steps[1]["test"] == {"method": "McNemar", "p": 0.0625, "pairs": 20}
    assert "'1.5B' and '3B' tie in quality" in result["conclusion"]
    check_workings(result)


def test_a_multiple_splits_into_power_and_slowdown(book):
    [step] = book.json("ladder", "0.5B", "3B")["steps"]
    factors = step["total"]["power"], step["slowdown"], step["total"]["multiple"]
    assert values(factors) == near([1.42, 1.78, 2.53])


@pytest.mark.parametrize(
    ("limits", "best", "tie"),
    [
        ("--memory 4GB", "1.5B", None),
        ("--memory 24GB", "3B", "1.5B"),
        ("--max-energy 1J", "0.5B", None),
        ("--max-energy 1J --accounting above-idle", "1.5B", None),
        ("--min-accuracy 70%", "1.5B", None),
        ("--min-accuracy 0.9", "3B", None),
        ("--min-accuracy 0.9 --memory 4GB", None, None),
    ],
)
def test_the_best_model_within_limits(book, limits, best, tie):
    result = book.json("ladder", *limits.split())
    chosen = result["best"] or {}
    assert (chosen.get("model"), chosen.get("cheaper_tie")) == (best, tie)
    if "4GB" in limits.split():
        assert values(result["models"], "fits") == [True, True, False]


def test_steps_pass_a_dominated_model_and_rest_on_added_joules(machine):
    for name, watts, count in ("a", 100, 2), ("b", 101, 9), ("worse", 150, 4), ("c", 200, 20):
        store(machine, name, model(watts), values=right(count))
    result = machine.json("ladder")
    assert result["front"] == [*values(result["steps"], "from"), "c"] == ["a", "b", "c"]
    assert values(result["models"], "dominated_by") == [None, None, "b", None]
    assert values(result["steps"], "total", "per_multiple") == approx([35 / 1.01, 55 * 101 / 200])
    assert result["verdict"]["total"] == 0
    store(machine, "b", model(101), values=right(5))  # now a tie with a
    assert machine.json("ladder")["verdict"]["total"] == 1


def test_a_verdict_that_the_other_accounting_reverses(machine):
    store(machine, "hungry", model(200, 4, idle=50), values=right(10))
    store(machine, "slow", model(60, 1, idle=50), values=right(20))
    result = machine.json("ladder")
    assert result["verdict"]["survives"] is False
    assert "does not hold by energy above idle" in result["conclusion"]


def test_a_metric_is_paired_by_item(machine):
    errors = {"naive": [1.0, 2.0, 3.0, 4.0, 5.0], "gru": [0.8, 1.9, 2.7, 3.8, 4.85]}
    errors["large"] = [0.5, 2.1, 2.5, 3.9, 4.7]
    for watts, (name, series) in enumerate(errors.items(), 20):
        items = dict(sorted(zip("vwxyz", series, strict=True), reverse=watts % 2))
        store(machine, name, model(watts), "MASE", items)
    result = machine.json("ladder", "--minimize", "mase", "--explain")
    for step in result["steps"]:
        expected = stats.ttest_rel(errors[step["from"]], errors[step["to"]])
        assert (step["gain"]["low"], step["gain"]["high"]) == approx(expected.confidence_interval())
        assert step["tie"] == (expected.pvalue > 0.05)
    assert values(result["steps"], "tie") == [False, True]
    check_workings(result)
    assert machine.json("ladder", "--maximize", "mase")["steps"] == []
    assert "--minimize" in machine.json("ladder")["conclusion"]


def test_a_row_on_the_machines_cpu_clock_is_not_ranked_among_those_on_their_own(machine):
    for name, load, count in [("a", 0.5, 5), ("b", 1, 15), ("waits", 0.01, 20)]:
        store(machine, name, Trace().clocks(load, 4), values=right(count))
    result = machine.json("ladder")
    assert result["front"] == ["a", "b"]
    assert result["models"][2]["listed"] == "another CPU clock"


def test_unlike_rows_are_only_listed(machine):
    others = {
        "another machine": model(30, host="elsewhere"),
        "another power mode": model(30, power_mode={"source": "battery"}),
        "another kind of baseline": model(30, idle=None).idle(0, 20, "loaded"),
        "another boundary": Trace().sensor(30, "cpu-package", idle=1).span("g", 0, 9, 9, "token"),
        "another unit": Trace().sensor(30, idle=1).span("g", 0, 9, 9, "image"),
        "only a lower bound": Trace().sensor(30, idle=1, until=4).span("g", 0, 9, 9, "token"),
        "did not complete": model(30, status="failed"),
    }
    for name, trace in others.items():
        store(machine, name, trace, values=right(20))
    store(machine, "another test of quality", model(30), values=right(9, of=9))
    store(machine, "no accuracy", model(30))
    store(machine, "a", model(20), values=right(5))
    store(machine, "b", model(25), values=right(15))
    result = machine.json("ladder")
    assert result["front"] == ["a", "b"]
    assert len(result["models"]) == 11
    assert values(result["models"][2:], "listed") == values(result["models"][2:], "name")


def test_only_a_run_made_again_in_the_same_way_replaces_another(machine):
    store(machine, "m", model(90, command=["m", "--small"]), values=right(5))
    store(machine, "m", model(40, command=["m", "--large"]), values=right(15))
    store(machine, "m", model(20, command=["m", "--small"]), values=right(6))
    result = machine.json("ladder", "m")
    assert values(result["models"], "total") == approx([20, 40])
    assert values(result["models"], "quality") == approx([0.3, 0.75])


def test_unmeasured_work_brings_in_every_estimate(machine):
    on_cpu = Trace().sensor(50, idle=50).clocks(4).span("generate", 0, 10, 10, "token")
    store(machine, "cpu", on_cpu, values=right(5))
    store(machine, "gpu", model(200, idle=50).clocks(1), values=right(15))
    result = machine.json("ladder")
    assert values(result["models"], "total") == approx([50 + 4 * 6, 200 + 6])
    assert result["directional"] and "only as a direction" in result["conclusion"]


def test_a_shared_rating_cancels_in_a_multiple(machine):
    for name, threads, count in ("a", 1, 5), ("b", 3, 15):
        store(machine, name, Trace().clocks(threads), values=right(count))
    multiple = machine.json("ladder")["steps"][0]["total"]["multiple"]
    assert (multiple["value"], multiple["kind"]) == (approx(3), "estimated")
    assert (multiple["low"], multiple["high"]) == approx((3, 3), rel=0.01)


def test_imported_rows_and_a_damaged_run(machine):
    rows = ["name,watts,idle watts,tokens per second,accuracy,questions,precision,citation"]
    for name, (watts, rate, accuracy, _) in BOOK.items():
        precision = "int8" if name == "3B" else "f16"
        rows.append(f"{name},{watts},13.834,{rate},{accuracy},20,{precision},Yatawara")
    (machine.folder / "rows.csv").write_text("\n".join(rows) + "\n")
    machine.json("import", "rows.csv")
    (machine.runs / "broken").mkdir()
    (machine.runs / "broken/run.json").write_text("{")
    result = machine.json("ladder")
    assert values(result["steps"], "total", "per_joule") == near([150, 31])
    assert result["steps"][0]["total"]["per_joule"]["kind"] == "borrowed"
    assert result["steps"][0]["test"]["method"] == "intervals"
    assert "mixed-precision" in codes(result)
    assert "broken" in result["skipped"][0]["path"]
    assert "broken" in machine.call("ladder").stderr


def test_served_models_from_llm_score_and_fit(machine, mock_llm):
    machine.add_gpus(50)
    rows = [f"question {i},right,b,c,d,A\n" for i in range(12)]
    (machine.folder / "bank.csv").write_text("question,A,B,C,D,answer\n" + "".join(rows))
    known = {f"question {i}" for i in range(5)}

    def weak(body):
        return saying(right_letter(body) if asked(body)[0] in known else "A")

    for name, watts, reply in [
        ("org/small", 60, weak),
        ("org/large", 600, lambda body: saying(right_letter(body))),
    ]:
        gpu = {"file": str(machine.folder / "load"), "idle": 50, "prefill": watts, "decode": watts}
        url = mock_llm(models=(name,), gpu=gpu, token_s=0.01).url
        quick = shlex.split("--idle 0 --runs 2 --warmup 1 --max-tokens 20 --concurrency 1,2")
        served = machine.json("llm", "--url", url, *quick)
        url = mock_llm(models=(name,), reply=reply).url
        machine.json("score", "--url", url, "--idle", "0", "--bank", "bank.csv")
        machine.json("fit", "--params", "1B", "--name", name)
    result = machine.json("ladder", "org/small", "org/large")
    assert values(result["models"], "listed") == [None, None] + ["another concurrency"] * 2
    result = machine.json("ladder", "--concurrency", "1")
    by_name = {entry["name"]: entry for entry in result["models"]}
    assert by_name["org/large"]["total"]["value"] == served["per_unit"]["value"]
    assert values(by_name.values(), "memory") == [2e9, 2e9]
    assert sorted(values(by_name.values(), "quality")) == approx([5 / 12, 1])
    assert result["steps"][0]["test"] == {"method": "McNemar", "p": 2 / 2**7, "pairs": 12}
    # The name is also that of a later score and a later fit.
    assert (
        machine.json("compare", "org/small", "org/large")["comparisons"][0]["b"]["run"]
        == served["id"]
    )
    price = machine.json("cost", f"org/large/{served['results'][1]['name']}")
    assert price["total"]["per_unit"]["value"] == served["results"][1]["per_unit"]["value"]


@pytest.mark.parametrize(
    ("dialect", "listed"),
    [("ollama", "m.gguf"), ("llama.cpp", "m.gguf"), ("llama.cpp", "/models/m.gguf")],
)
def test_a_gguf_joins_its_fit_whatever_the_server_calls_its_path_or_type(
    machine, mock_llm, dialect, listed
):
    """The scripted Ollama says Q4_K_M, a mix in which most bytes can be of another type."""
    q5_0 = 6
    model_files.gguf(machine.folder / "m.gguf", {}, {"w": (q5_0, 64)})
    url = mock_llm(dialect=dialect, models=(listed,)).url
    machine.json("llm", "--url", url, *shlex.split("--idle 0 --runs 2 --warmup 0 --max-tokens 2"))
    machine.json("fit", "m.gguf")
    assert values(machine.json("ladder")["models"], "memory") == [2 * 22]


def test_benched_commands_take_the_metric_of_a_run_of_their_name(machine):
    machine.add_gpus(400)  # at work, so that a busy machine's CPU stays out of it
    quick = ["bench", "--idle", "0", "--runs", "2", "--warmup", "0"]
    both = machine.json(*quick, "-n", "a", "-n", "b", "sleep 0.02", "sleep 0.3")
    for name, error in ("a", "2"), ("b", "1.5"):
        machine.measure(machine.steps(f"metric RMSE {error}"), "--name", name)
    result = machine.json("ladder", "--minimize", "RMSE", "--explain")
    [step] = result["steps"]
    assert values(result["models"][:2], "run") == [both["id"]] * 2
    assert (step["gain"]["value"], step["tie"]) == (0.5, None)
    check_workings(result)
    check_workings(machine.json("show", both["id"], "--explain"))
    machine.json(*quick, "-n", "c", "true")
    machine.json(*quick, "--name", "d", "true")
    assert {"c", "d"} <= set(values(machine.json("ladder")["models"], "name"))


def test_names_stay_text(machine):
    store(machine, "=cmd()\x1b[2J", model(20), values=right(5))
    store(machine, "b", model(25), values=right(15))
    assert "\x1b" not in machine.call("ladder", "--explain").stdout
    assert re.search(r"^'=cmd", machine.call("ladder", "--csv", "-").stdout, re.M)
