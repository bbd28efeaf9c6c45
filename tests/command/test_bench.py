"""`joulemark bench` and its C and Python forms, on simulated cards and with no sensor."""

import csv
import json
import os
import pty
import re
import shlex
import signal
import subprocess
import sys

import pytest
from pytest import approx
from results import check_measured, codes

QUICK = ("--idle", "0", "--warmup", "0")


def bench(machine, *arguments):
    return machine.json("bench", *arguments)


def line(machine, steps):
    return shlex.join(machine.steps(steps))


def log(machine):
    return (machine.folder / "log").read_text().split()


def latest(machine, *options):
    return machine.json("show", *options)


def batches(machine):
    return sum(path.read_text().count("\nbatch,") for path in machine.runs.glob("*/trace.csv"))


def test_two_commands_are_measured_and_compared(machine):
    machine.add_gpus(100)
    commands = [line(machine, f"watts {watts} sleep 0.25 watts 100") for watts in (200, 400)]
    run = bench(machine, "--idle=0.6", "-w1", "-r5", "--units", "4 token", *commands)
    idle_w = run["idle"]["value"]
    assert idle_w == approx(100, rel=0.03)
    for result, watts in zip(run["results"], (200, 400)):
        time_s, energy = result["time"]["value"], result["energy"]
        assert (result["runs"], result["warmups"], energy["kind"]) == (5, 1, "measured")
        # The card draws 100 W while the process starts and ends, however long that takes.
        assert 0.23 * (watts - 100) < result["above_idle"]["value"] < time_s * (watts - 90)
        assert energy["value"] - result["above_idle"]["value"] == approx(idle_w * time_s)
        assert result["mean_power"]["value"] == approx(energy["value"] / time_s)
        assert result["per_unit"]["value"] == approx(energy["value"] / 4)
        assert result["per_unit"]["unit"] == "J/token"
        assert sum(it["energy_j"] for it in result["samples"]) == approx(5 * energy["value"])
        assert energy["uncertainty"]["repeatability"] > 0 < energy["uncertainty"]["resolution"]
        assert result["cold"]["time"]["value"] >= 0.25
    assert run["comparisons"][0]["total"]["ratio"]["value"] > 1.3
    assert run["bench"]["idle_after"]["value"] == approx(100, rel=0.03)
    assert "cold run" in machine.call("show").stdout

    (next(machine.runs.iterdir()) / "run.json").unlink()
    for again, result in zip(latest(machine)["results"], run["results"], strict=True):
        for key in ("value", "low", "high"):
            assert again["energy"][key] == approx(result["energy"][key], rel=1e-3)


def test_it_needs_no_count_of_runs_and_loops_short_work(machine):
    machine.add_gpus(150, tick_s=0)
    run = bench(machine, "--idle=0", "--max-time=1", "--precision=50", line(machine, "sleep 0.005"))
    (result,) = run["results"]
    assert len(result["samples"]) >= 5
    # A batch lasts 0.2 s, which one execution may nearly fill on a busy machine.
    slowest_s = max(result["time"]["value"], result["cold"]["time"]["value"])
    assert result["runs"] >= len(result["samples"]) * (2 if slowest_s < 0.05 else 1)
    check_measured(result["mean_power"], 150)
    assert run["bench"]["stopped"] in ("precision", "time")


def test_with_no_sensor_the_rating_stays_out_of_the_stopping_rule_and_the_ratio(machine):
    commands = [line(machine, f"spin {seconds}") for seconds in (0.05, 0.1)]
    run = bench(machine, "-w0", "-M9", "--precision=40", *commands)
    if "result-elsewhere" in codes(run):
        pytest.skip("the machine is so busy that the commands seemed to wait")
    first = run["results"][0]
    assert first["energy"]["kind"] == "estimated"
    assert first["energy"]["high"] > 2 * first["energy"]["low"]
    assert 0.05 <= first["estimate"]["cpu_time"]["value"] < 0.075
    assert run["bench"]["stopped"] == "precision"
    (comparison,) = run["comparisons"]
    assert comparison["directional"]
    assert 1.2 < comparison["total"]["ratio"]["low"] < comparison["total"]["ratio"]["high"] < 2.8


def test_prepare_and_cooldown_stay_out_of_the_figures(machine):
    machine.add_gpus(100, tick_s=0)
    prepare = line(machine, "watts 600 spin 0.1 watts 100")
    options = ("-r2", "--prepare", prepare, "--cooldown", "0.25")
    run = bench(machine, *QUICK, *options, line(machine, "spin 0.2"))
    (result,) = run["results"]
    check_measured(result["mean_power"], 100)
    assert run["duration_s"] - 2 * result["time"]["value"] > 2 * 0.35
    assert result["samples"][0]["cpu_s"] < 0.29 or result["estimate"]["elsewhere"]
    assert "result-elsewhere" not in codes(run) or "result-unmeasured" in codes(run)


def test_a_region_leaves_loading_out_and_brings_its_units(machine):
    machine.add_gpus(100, tick_s=0)
    command = line(machine, "watts 500 sleep 0.2 watts 200 sleep 0.1 begin p sleep 0.3 end p 24")
    (result,) = bench(machine, *QUICK, "-r2", "--region=p", command)["results"]
    check_measured(result["mean_power"], 200)
    assert result["units"] == 24
    bench(machine, *QUICK, "-r1", command)
    (units,) = machine.json("compare", *sorted(machine.runs.iterdir()))["comparisons"]
    assert (units["a"]["region"], units["b"]["region"]) == ("p", "p")
    (whole,) = machine.json("compare", "--per-run", *sorted(machine.runs.iterdir()))["comparisons"]
    assert "different-regions" in codes(whole)
    assert result["per_unit"]["value"] == approx(result["energy"]["value"] / 24)


def test_even_runs_go_on_while_their_energy_per_unit_is_unsure(machine):
    machine.add_gpus(100, tick_s=0)
    predict = line(machine, "begin p sleep 0.1 end p")
    command = f"echo >> log; {predict} $((1 + $(wc -l < log) % 2 * 99))"
    run = bench(machine, *QUICK, "-M7", "--precision=50", command)
    assert (run["bench"]["stopped"], run["results"][0]["runs"]) == ("runs", 7)
    assert "95%/unit" in machine.call("show").stdout


def test_a_region_that_is_not_marked_is_named_at_once(machine):
    done = machine.call("bench", *QUICK, "-r5", "--region=typo", "echo x >> log")
    assert done.returncode == 1 and "marked no region 'typo'" in done.stderr
    assert log(machine) == ["x"]


def test_uneven_runs_are_a_range_and_an_outlier_is_kept(machine):
    machine.add_gpus(100)
    command = "echo >> log; if [ $(wc -l < log) = 3 ]; then sleep 1.5; else sleep 0.05; fi"
    run = bench(machine, *QUICK, "-r6", "--csv=table.csv", command)
    (result,) = run["results"]
    energies = [sample["energy_j"] for sample in result["samples"]]
    assert result["repeatable"] is False and result["samples"][2]["outlier"]
    assert result["energy"]["value"] == approx(sum(energies) / 6)
    assert [result["energy"][end] for end in ("low", "high")] == [min(energies), max(energies)]
    assert {"unrepeatable", "outliers"} <= codes(run)
    assert re.search(r"\d to [\d.]+ J +range", machine.call("show").stdout)
    with open(machine.folder / "table.csv") as table:
        assert approx(max(energies), rel=1e-4) in [
            float(cell) for cell in list(csv.reader(table))[1] if cell[:1].isdigit()
        ]


def test_an_estimate_that_does_not_repeat_runs_from_its_least_sample_to_its_greatest(machine):
    command = (
        f"[ -e once ] && {line(machine, 'spin 0.2')}; touch once; {line(machine, 'spin 0.05')}"
    )
    (result,) = bench(machine, *QUICK, "-r3", command)["results"]
    cpu_s, rating = [s["cpu_s"] for s in result["samples"]], result["estimate"]["rating"]
    assert result["repeatable"] is False
    assert result["energy"]["low"] == approx(min(cpu_s) * rating["low"], rel=0.005)
    assert result["energy"]["high"] == approx(max(cpu_s) * rating["high"], rel=0.005)


def test_wide_scatter_does_not_take_an_estimate_below_zero(machine):
    command = f"[ -e once ] && {line(machine, 'spin 0.1')}; touch once"
    (result,) = bench(machine, *QUICK, "-r2", command)["results"]
    assert min(result[key]["low"] for key in ("energy", "time", "mean_power")) >= 0


def test_drift_of_idle_is_noted_and_the_first_baseline_stands(machine):
    machine.add_gpus(100, pids=1, tick_s=0)
    run = bench(machine, "--idle=0.6", "-w0", "-r1", line(machine, "watts 140 sleep 0.1"))
    assert run["idle"]["value"] == approx(100, rel=0.02)
    assert run["bench"]["idle_after"]["value"] == approx(140, rel=0.02)
    assert "idle-drift" in codes(run)


def test_drift_of_temperature_is_noted(machine):
    machine.add_gpus(100)
    assert "temperature-drift" not in codes(bench(machine, *QUICK, "-r3", "sleep 0.1"))
    (folder,) = machine.runs.iterdir()
    before, _, after = (folder / "trace.csv").read_text().rpartition("\nbatch,")
    hot = f"state,{after.split(',')[0]},0,95"
    (folder / "trace.csv").write_text(f"{before}\n{hot}\nbatch,{after}")
    (folder / "run.json").unlink()
    assert "temperature-drift" in codes(latest(machine))


def test_setup_prepare_and_cleanup_come_in_order(machine):
    hooks = [(f"--{hook}", f"echo {hook} >> log") for hook in ("setup", "prepare", "cleanup")]
    bench(machine, "-w1", "-r2", *sum(hooks, ()), "echo run >> log")
    assert log(machine) == ["setup", *["prepare", "run"] * 3, "cleanup"]


def test_a_setup_with_a_parameter_holds_at_each_turn(machine):
    options = ("-L", "v", "a,b", "-s", "echo {v} > built", "-c", "rm built")
    bench(machine, "-w0", "-r6", *options, "echo {v}$(cat built) >> log")
    assert sorted(log(machine)) == ["aa"] * 6 + ["bb"] * 6
    assert not (machine.folder / "built").exists()


def test_the_seed_fixes_the_order(machine):
    for _ in range(2):
        bench(machine, *QUICK, "-r10", "--seed=3", "echo a >> log", "echo b >> log")
    order = "".join(log(machine))
    assert order[:20] == order[20:] and "aa" in order


@pytest.mark.parametrize(
    "options, names",
    [
        (["-P", "n", "1", "3", ": {n}"], [": 1", ": 2", ": 3"]),
        (["-P", "n", "0.1", "0.3", "-D", "0.1", ": {n}"], [": 0.1", ": 0.2", ": 0.3"]),
        (["-L", "a", r"x\,y,$HOME", ": {a} {b}"], [": x,y {b}", ": $HOME {b}"]),
        (["-L", "a", "{b}", "-L", "b", "1,2", ": {a}{b}"], [": {b}1", ": {b}2"]),
        (["-L", "a", "1,2", "-n", "size {a}", ": {a}"], ["size 1", "size 2"]),
        (["-L", "a", "1,2", ":"], [": (a=1)", ": (a=2)"]),
        (["-n", "-L", ":", ":", ":"], ["-L", ":", ": #3"]),
    ],
)
def test_parameters_and_names(machine, options, names):
    assert [it["name"] for it in bench(machine, *QUICK, "-r1", *options)["results"]] == names


def test_a_value_reaches_the_shell_as_written(machine):
    bench(machine, *QUICK, "-r1", "-L", "v", "$((6*7)) x", "echo {v} >> log")
    assert log(machine) == ["42", "x"]


def test_a_shell_starts_only_where_it_is_needed(machine):
    assert "shell_s" not in bench(machine, *QUICK, "-r1", "touch 'a b'")["bench"]
    bench(machine, *QUICK, "-r1", "-N", "touch $X")
    assert (machine.folder / "a b").exists() and (machine.folder / "$X").exists()
    assert "shell-start" in codes(bench(machine, *QUICK, "-r1", "exit 0"))
    bench(machine, *QUICK, "-r1", "--shell", "bash --norc", "[[ -n $BASH_VERSION ]]")
    (machine.folder / "script").write_text("touch made\n")
    (machine.folder / "script").chmod(0o755)
    bench(machine, *QUICK, "-r1", "./script")


def test_a_failure_shows_its_output_and_keeps_the_finished_runs(machine):
    command = "echo >> log; seq 100000; [ $(wc -l < log) -lt 4 ] || { echo oh no >&2; exit 7; }"
    done = machine.call("bench", *QUICK, "-r9", "-c", "touch cleaned", command)
    assert done.returncode == 1
    assert "exit status 7" in done.stderr and done.stderr.endswith("  100000\n  oh no\n")
    run = latest(machine)
    assert (run["status"], run["exit_status"], run["results"][0]["runs"]) == ("failed", 7, 3)
    assert run["bench"]["stopped"] is None and (machine.folder / "cleaned").exists()


def test_a_command_that_was_not_quoted_gets_a_hint(machine):
    assert "in quotes" in machine.call("bench", *QUICK, "--", "sleep", "1").stderr
    assert "in quotes" not in machine.call("bench", *QUICK, "exit 1", "false").stderr


def test_failures_can_be_ignored_aloud(machine):
    run = bench(machine, *QUICK, "-r2", "-i", "exit 1")
    assert run["results"][0]["runs"] == 2 and "failures-ignored" in codes(run)


@pytest.mark.parametrize(
    "number, status", [(signal.SIGINT, "interrupted"), (signal.SIGKILL, "recovered")]
)
def test_a_bench_that_is_ended_keeps_its_finished_runs(machine, number, status):
    machine.add_gpus(100)

    def heed_interrupts():  # a shell starts its background jobs with them ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    arguments = ("bench", *QUICK, "-r100", "sleep 0.2")
    with machine.start(*arguments, preexec_fn=heed_interrupts) as process:
        machine.wait_until(lambda: batches(machine) >= 4)
        os.killpg(process.pid, number)
        assert process.wait(60) == -number
    machine.wait_until(lambda: latest(machine)["status"] == status)
    (result,) = latest(machine)["results"]
    assert 2 <= result["runs"] < 100
    check_measured(result["mean_power"], 100)
    assert result["energy"]["high"] is not None
    assert status in machine.call("list").stdout


def test_secrets_are_neither_stored_nor_printed(machine):
    command = "echo API_KEY=hunter2abcdef; : --password {password}; exit 1"
    done = machine.call("bench", *QUICK, "-L", "password", "swordfish99", command)
    stored = "".join(path.read_text() for path in machine.runs.glob("*/*"))
    for text in (stored, done.stdout, done.stderr):
        assert "[redacted]" in text and "hunter2" not in text and "swordfish" not in text


def test_progress_shows_only_on_a_terminal(machine):
    arguments = ["bench", *QUICK, "-r3", "true"]
    assert machine.call(*arguments).stderr == ""
    reader, terminal = pty.openpty()

    def take_terminal():
        os.close(os.open(os.ttyname(terminal), os.O_RDWR))

    env = machine.env | {"TERM": "xterm"}
    with machine.start(*arguments, stderr=terminal, preexec_fn=take_terminal, env=env) as process:
        process.wait(60)
    shown = os.read(reader, 1 << 16).decode()
    os.close(reader)
    os.close(terminal)
    assert " left" in shown and "timed: true" in shown and shown.endswith("\r\x1b[K")


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ([], "no command"),
        ([" "], "empty"),
        (["-r", "0", ":"], "--runs takes a whole number"),
        (["-r", "3", "-m", "2", ":"], "cannot go with"),
        (["-m", "9", "-M", "2", ":"], "more than --max-runs"),
        (["--precision", "0.02", ":"], "in percent"),
        (["--units", "many", ":"], "--units takes a number"),
        (["-L", "a"], "NAME and VALUES"),
        (["-P", "n", "1", "1000000", ":"], "more than 200"),
        (["-P", "n", "0.5", "2", ":"], "step"),
        (["-D", "2", ":"], "goes with"),
        (["-p", ":", "-p", ":", ":", ":", ":"], "once for each"),
        (["-N", "echo 'a"], "quotes"),
    ],
)
def test_bad_options_are_refused_before_anything_runs(machine, arguments, cause):
    done = machine.call("bench", *arguments)
    assert done.returncode == 2 and cause in done.stderr
    assert not machine.runs.exists()


def run_program(machine, *command):
    path = f"{machine.build}{os.pathsep}{machine.env['PATH']}"
    env = machine.env | {"PYTHONPATH": str(machine.build / "python"), "PATH": path}
    return subprocess.run(
        command, cwd=machine.folder, env=env, capture_output=True, text=True, timeout=100
    )


def test_c_functions(machine):
    machine.add_gpus(100, tick_s=0)
    program = machine.build / "tests/bench_functions"
    done = run_program(machine, program, "--runs=200000", "--warmup=10")
    rows = [row.split() for row in done.stdout.splitlines()]
    assert [row[:3] for row in rows] == [[name, "200000", "200010"] for name in ("once", "twice")]
    for least_s, (*_, time_s, energy_j) in zip((1e-6, 2e-6), rows):
        assert float(time_s) >= least_s
        assert float(energy_j) == approx(100 * float(time_s), rel=0.02)
    assert "no option --rnus" in run_program(machine, program, "--rnus=3").stdout


def run_python(machine, code):
    if not (machine.build / "python/joulemark").exists() or "sanitize" in machine.build.name:
        pytest.skip("this build has no Python package that a plain Python can load")
    done = run_program(machine, sys.executable, "-c", f"import joulemark, json, time\n{code}")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_python_callables(machine):
    machine.add_gpus(100, tick_s=0)
    printed = run_python(
        machine,
        """
def nap(): time.sleep(0.02)
both = joulemark.bench(nap, {"doze": lambda: time.sleep(0.04)}, runs=10, warmup=1, units=2, idle=0)
one = joulemark.bench(nap, runs=5, warmup=0, idle=0)
print(json.dumps([both["doze"].runs, both[0].per_unit.value, both[0].duration_s, one.runs,
                  one.energy.kind, len(both.comparisons), str(both)]))
""",
    )
    runs, per_unit_j, time_s, alone, kind, comparisons, text = json.loads(printed)
    assert (runs, alone, kind, comparisons) == (10, 5, "measured", 1)
    assert per_unit_j == approx(100 * time_s / 2, rel=0.02)
    assert "'doze'" in text


def test_a_python_error_passes_on_and_the_finished_runs_stay(machine):
    printed = run_python(
        machine,
        """
for options in ({"runs": -1}, {"runs": 9}):
    try:
        joulemark.bench([1, 2, 3].pop, warmup=0, idle=0, **options)
    except Exception as error:
        print(type(error).__name__)
""",
    )
    assert printed.split() == ["ValueError", "IndexError"]
    run = latest(machine)
    assert (run["status"], run["results"][0]["runs"]) == ("failed", 3)
