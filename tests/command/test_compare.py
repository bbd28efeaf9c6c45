"""`compare` on hand-written runs and benches."""

import csv
import json

import pytest
from pytest import approx
from results import code_list, codes, ends
from stores import bench as store_bench
from traces import RATING, Trace


def store(machine, name, trace):
    trace.add("fact", -2, name="name", text=json.dumps(name)).write(machine.runs / name)


def compare(machine, *arguments):
    return machine.json("compare", *arguments)["comparisons"]


def generating(watts, tokens_per_s, unit="token", **facts):
    trace = Trace(**facts).sensor(watts, idle=13.834)
    return trace.span("generate", 0, 10, 10 * tokens_per_s, unit)


def test_a_name_given_twice_is_refused_and_never_passes_as_no_difference(machine):
    store(machine, "model.py", generating(20, 30))
    done = machine.call("compare", "model.py", "model.py")
    assert done.returncode == 2
    assert "a name stands for its latest run" in done.stderr


def test_a_published_ratio_splits_into_power_and_time(machine):
    # Yatawara, "Inside the Machine": Qwen2.5 0.5B to 3B is 1.42 x 1.78 = 2.53.
    store(machine, "small", generating(21.254, 27.708))
    store(machine, "large", generating(30.203, 15.565))
    (found,) = compare(machine, "small", "large")
    assert found["total"]["ratio"]["value"] == approx(2.53, rel=0.005)
    assert found["power_factor"]["value"] == approx(1.42, rel=0.005)
    assert found["time_factor"]["value"] == approx(1.78, rel=0.005)
    assert found["total"]["difference"]["value"] == approx(1.941 - 0.767, rel=0.005)
    assert found["above_idle"]["ratio"]["value"] == approx(1.052 / 0.268, rel=0.005)
    assert (found["verdict"], found["holds_above_idle"], found["unit"]) == ("more", True, "token")
    assert code_list(found) == ["single-run"]
    headline = "'large' used more energy per token in 'generate' than 'small', in a single run"
    assert headline in machine.call("compare", "small", "large").stdout


def test_a_verdict_that_turns_above_idle_says_so(machine):
    store(machine, "slow", Trace(20).sensor(110, idle=100))
    store(machine, "fast", Trace(5).sensor(300, idle=100))
    (found,) = compare(machine, "slow", "fast")
    assert (found["verdict"], found["above_idle"]["verdict"]) == ("less", "more")
    assert "does not hold above idle" in machine.call("compare", "slow", "fast").stdout


def test_bare_and_loaded_baselines_do_not_compare(machine):
    store(machine, "bare", Trace().sensor(200, idle=70))
    store(machine, "loaded", Trace().sensor(300).idle(0, 120, "loaded"))
    (found,) = compare(machine, "bare", "loaded")
    assert (found["verdict"], found["holds_above_idle"]) == ("more", None)
    assert "bare" in found["above_idle"]["ratio"]["reason"]


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (generating(20, 5).sensor(9, "cpu-package"), "both have --boundary gpu-board"),
        (generating(20, 5, "image"), "token against image"),
        (Trace().sensor(20), "token against none"),
        (Trace().clocks(1).span("a", 0, 9, 5, "token"), "measured and the other estimated"),
        (Trace().sensor(20, until=5).span("a", 0, 9, 5, "token"), "lower bound"),
    ],
)
def test_what_does_not_compare_is_refused_with_the_cause(machine, other, cause):
    store(machine, "a", generating(10, 5))
    store(machine, "b", other)
    done = machine.call("compare", "a", "b")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_options_narrow_what_is_compared(machine):
    store(machine, "a", Trace().sensor(10).span("part", 1, 3, 1, "token"))
    store(machine, "b", Trace().sensor(30).sensor(9, "dram").span("part", 1, 2, 1, "image"))
    options = ["--boundary", "gpu-board", "--per-run", "--region", "part"]
    assert compare(machine, "a", "b", *options)[0]["total"]["ratio"]["value"] == approx(1.5)


def test_other_machines_and_power_modes_are_pointed_out(machine):
    store(machine, "a", generating(20, 5, host="one", power_mode={"source": "mains"}))
    store(machine, "b", generating(20, 5, host="two", power_mode={"source": "battery"}))
    (found,) = compare(machine, "a", "b")
    assert {"different-machines", "different-power-modes"} <= codes(found)
    assert found["verdict"] == "no difference shown"


def test_a_shared_rating_cancels_and_another_does_not(machine):
    store(machine, "one", Trace().clocks(1))
    store(machine, "more", Trace().clocks(1.2))
    store(machine, "elsewhere", Trace(cpu_rating=RATING | {"thread_w": 7}).clocks(1.2))
    shared, apart = compare(machine, "one", "more", "elsewhere")
    assert ends(shared["total"]["ratio"]) == approx((1.2, 1.2), rel=0.01)
    assert ends(shared["total"]["difference"]) == approx((2 * 4, 2 * 10), rel=0.001)
    assert (shared["verdict"], shared["directional"]) == ("more", True)
    assert ends(apart["total"]["ratio"]) == approx((1.2 * 4 / 10, 1.2 * 10 / 4), rel=0.01)
    assert apart["verdict"] == "no difference shown"


def test_the_machines_cpu_time_does_not_pass_for_a_commands_own(machine):
    store(machine, "works", Trace().clocks(0.5, 4))
    store(machine, "sleeps", Trace().clocks(0.01, 4))
    (found,) = compare(machine, "works", "sleeps")
    assert found["verdict"] == "no difference shown"
    assert "different-clocks" in codes(found)
    # From 0.1 s at 4 W against 5 s at 10 W, to 40 s at 10 W against 5 s at 4 W.
    assert ends(found["total"]["ratio"]) == approx((0.008, 20), rel=0.02)


def test_work_that_no_sensor_saw_brings_in_the_estimates_on_every_side(machine):
    store(machine, "gpu", Trace().sensor(100, idle=70).clocks(1))
    store(machine, "cpu", Trace().sensor(70, idle=70).clocks(16))
    (found,) = compare(machine, "gpu", "cpu")
    assert (found["verdict"], found["directional"]) == ("more", True)
    assert ends(found["total"]["ratio"]) == approx((134 / 104, 230 / 110), rel=0.01)


DRIFT = [100, 103, 101, 106, 104, 108, 107, 111]


def test_results_of_one_bench_are_paired_by_round(machine):
    higher = [1.01 * joules + 0.01 * (-1) ** i for i, joules in enumerate(DRIFT)]
    store_bench(machine, "both", a=DRIFT, b=higher)
    store_bench(machine, "first", a=DRIFT)
    store_bench(machine, "second", b=higher)
    assert ends(compare(machine, "both")[0]["total"]["ratio"]) == approx((1.01, 1.01), abs=5e-4)
    (apart,) = compare(machine, "first", "second")
    assert (apart["verdict"], code_list(apart)) == ("no difference shown", ["not-interleaved"])


def test_a_result_that_failed_repeatability_is_compared_as_its_range(machine):
    store_bench(machine, "both", a=[100] * 40, b=[90, 200] * 20)
    (found,) = compare(machine, "both")
    assert found["verdict"] == "no difference shown"
    assert ends(found["total"]["ratio"]) == approx((0.9, 2))


@pytest.mark.parametrize(("limit", "status"), [("5%", 1), ("12", 0), ("five", 2), ("0.05", 2)])
def test_the_gate_sets_each_command_against_its_namesake(machine, limit, status):
    store_bench(machine, "old", light=[10] * 5, heavy=[500] * 5)
    store_bench(machine, "new", heavy=[400] * 5, light=[11] * 5)
    assert machine.call("compare", "old", "new", "--fail-above", limit).returncode == status


def test_a_command_added_since_the_baseline_is_named_and_does_not_fail_the_gate(machine):
    store_bench(machine, "old", light=[10] * 5, heavy=[500] * 5)
    store_bench(machine, "new", light=[10] * 5, heavy=[500] * 5, added=[900] * 5)
    done = machine.call("compare", "old", "new", "--fail-above", "5%")
    assert done.returncode == 0 and "'added' is not compared" in done.stderr
    assert [it["b"]["name"] for it in compare(machine, "old", "new")] == ["light", "heavy"]


@pytest.mark.parametrize("first", [[100, 120], [10, 120]])
def test_a_ratio_to_what_may_be_zero_does_not_look_exact(machine, first):
    store_bench(machine, "both", a=first, b=[300, 290])
    assert "(unbounded), difference" in machine.call("compare", "both").stdout


def test_a_run_that_failed_early_does_not_pass_the_gate(machine):
    store(machine, "old", Trace().sensor(100))
    store(machine, "new", Trace(1, "failed").sensor(100))
    assert machine.call("compare", "old", "new", "--fail-above", "5%").returncode == 1


def test_typed_figures_are_said_to_have_no_interval(machine):
    machine.take_in("name,energy_j,source\na,100,wall meter\nb,101,wall meter\n")
    assert code_list(compare(machine, "a", "b")[0]) == ["no-interval"]


def test_exports(machine):
    store(machine, "=a", Trace().sensor(100))
    store(machine, "b|", Trace().sensor(150))
    files = ["--markdown", "t.md", "--latex", "t.tex"]
    done = machine.call("compare", "=a", "b|", "--csv", "-", *files)
    (row,) = csv.DictReader(done.stdout.splitlines())
    assert (row["A"], float(row["B / A"]), float(row["B - A"])) == ("'=a", approx(1.5), approx(500))
    assert "| =a | b\\| | total | 1.00 kJ | 1.50 kJ |" in (machine.folder / "t.md").read_text()
    assert "=a & b\\textbar{} & total" in (machine.folder / "t.tex").read_text()
