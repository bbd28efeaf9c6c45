"""`joulemark search`, with shell scripts as the trials."""

import csv
import json
import os
import signal
from pathlib import Path

import pytest

# Its front is x = 0..10 at n = 0.
VALLEY = "metric a $(($1 + $2)); metric b $(((10 - $1) * (10 - $1) + $2))"
GRID = ["--param", "x=0..10", "n=0..3", "--minimize", "a", "b"]


def script(machine, body, *places):
    """A trial that logs its arguments. `calls` counts the executions so far, this one included."""
    (machine.folder / "trial.sh").write_text(
        f"mark() {{ '{machine.program}' mark \"$@\"; }}\n"
        'metric() { mark metric "$@"; }\n'
        "calls() { wc -l <calls; }\n"
        f'printf "%s\\n" "$*" >>calls\n{body}\n'
    )
    return ["--idle", "0", "--", "sh", "trial.sh", *(places or ["{x}", "{n}"])]


def calls(machine):
    path = machine.folder / "calls"
    return path.read_text().splitlines() if path.exists() else []


def front(result, name="x"):
    return [member["params"][name] for member in result["front"]]


def is_alive(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and ") Z" not in stat.read_text()


def test_a_small_space_is_tried_once_and_gives_the_true_front(machine):
    result = machine.json("search", *GRID, "--csv", "front.csv", *script(machine, VALLEY))
    assert [(m["params"], m["metrics"]) for m in result["front"]] == [
        ({"x": x, "n": 0}, {"a": x, "b": (10 - x) ** 2}) for x in range(11)
    ]
    assert len(set(calls(machine)[:44])) == 44
    # Values that repeat exactly are run again only once.
    assert sorted(calls(machine)[44:]) == sorted(f"{x} 0" for x in range(11))
    cost = result["cost"]
    assert (cost["trials"]["count"], cost["repeats"]["count"]) == (44, 11)
    assert cost["sittings"]["energy"]["kind"] == "estimated"
    parts = cost["trials"]["energy"]["value"] + cost["repeats"]["energy"]["value"]
    assert parts == pytest.approx(cost["sittings"]["energy"]["value"], rel=0.1)
    with open(machine.folder / "front.csv") as file:
        assert [row["b"] for row in csv.DictReader(file)] == [str(x * x) for x in range(10, -1, -1)]
    assert "11 of 44 trials on the front" in machine.call("show").stdout
    assert machine.call("report").returncode == 0


def test_each_kind_of_parameter_reaches_the_command_as_one_argument(machine):
    odd = "a b; touch hit $(touch hit) {n}"
    space = ["x=-1.0..1.0", "n=1..1000:log", "r=1e-5..1e-1:log", f"c={odd},../é", "b=16, 32"]
    command = script(machine, "metric count $#", "{x}", "{n}", "{r}", "{b}", "--c={c}", "{other}")
    options = ["--minimize=count", "--trials", "20", "--repeats", "0"]
    trials = machine.json("search", "--param", *space, *options, *command)["trials"]
    for trial, line in zip(trials, calls(machine)):
        x, n, r, b, rest = line.split(" ", 4)
        c = rest.removeprefix("--c=").removesuffix(" {other}")
        assert trial["params"] == {"x": float(x), "n": int(n), "r": float(r), "b": int(b), "c": c}
        assert trial["metrics"] == {"count": 6}
    values = {name: [trial["params"][name] for trial in trials] for name in "xrc"}
    # The first generation is a Latin hypercube on each parameter's scale.
    assert sum(x < 0 for x in values["x"]) == sum(r < 1e-3 for r in values["r"]) == 10
    assert set(values["c"]) == {odd, "../é"}
    assert not (machine.folder / "hit").exists()


def test_maximize_and_constraints(machine):
    command = script(machine, "metric score $1; metric memory $(($1 * 1024 * 1024))", "{x}")
    search = ["search", "--param", "x=1..6", "--maximize", "score", "--constraint"]
    assert front(machine.json(*search, "memory<=4MiB", *command)) == [4]
    assert front(machine.json(*search, "memory < 4MiB", "score>=1", *command)) == [3]
    done = machine.call(*search, "score>1k", *command)
    assert done.returncode == 1 and "6 outside the constraints" in done.stdout


def test_a_lucky_reading_does_not_win(machine):
    body = 'if [ $1 = 4 ] && [ "$(grep -c 4 calls)" = 1 ]; then metric a 0; else metric a $1; fi'
    command = script(machine, body, "{x}")
    result = machine.json("search", "--param", "x=1..5", "--minimize", "a", *command)
    assert [(m["params"], m["metrics"]) for m in result["front"]] == [({"x": 1}, {"a": 1})]
    assert calls(machine)[5:] == ["4", "4", "4", "1"]


def test_failures_are_recorded_and_the_search_goes_on(machine):
    body = """case $1 in
        1) metric a 0; exit 3;; 2) kill -SEGV $$;; 3) kill -TERM $$;; 4) metric typo 0;;
        5) metric a 0; metric a nan;; *) metric a $1;; esac"""
    command = script(machine, body, "{x}")
    result = machine.json("search", "--param", "x=1..7", "--minimize", "a", *command)
    reasons = {trial["params"]["x"]: trial.get("reason") for trial in result["trials"]}
    assert reasons[1] == "its exit status was 3"
    assert (reasons[2], reasons[3]) == ("it died of SIGSEGV", "it died of SIGTERM")
    assert reasons[4] == "it reported no metric 'a', only 'typo'"
    assert reasons[5] is not None
    assert front(result) == [6]


def test_a_timeout_ends_the_whole_tree_and_its_open_regions(machine):
    body = """if [ $(calls) = 1 ]; then
        (setsid sleep 100 & echo $! >pids); sleep 100 & echo $! >>pids; mark begin work; wait; fi
        sleep 0.1; mark begin work; mark end work"""
    options = ["--param", "x=1..2", "--minimize", "time:work", "time", "--repeats", "0"]
    result = machine.json("search", *options, "--timeout", "2", *script(machine, body, "{x}"))
    first, second = result["trials"]
    assert (first["status"], second["status"]) == ("timeout", "complete")
    assert second["metrics"]["time:work"] <= second["metrics"]["time"] - 0.1
    pids = (machine.folder / "pids").read_text().split()
    assert len(pids) == 2 and not any(map(is_alive, pids))


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_search_resumes_as_if_unbroken(machine, number):
    hang = "[ -e hang ] && grep -qx $(calls) hang && touch hung && exec sleep 100\n"
    search = ["search", *GRID, "--population", "4", "--trials", "14", "--seed", "9"]
    search += script(machine, hang + VALLEY)
    unbroken = machine.json(*search)
    sequence = calls(machine)
    (machine.folder / "calls").unlink()

    # In the search, and then among the repeats.
    (machine.folder / "hang").write_text("8\n17\n")
    for fresh in (["--fresh"], []):
        with machine.start("search", *fresh, *search[1:]) as process:
            machine.wait_until((machine.folder / "hung").exists)
            assert "running already" in machine.call(*search).stderr
            os.killpg(process.pid, number)
        assert process.returncode == -number
        (machine.folder / "hung").unlink()
        with open(next(machine.runs.glob("search-*.jsonl")), "a") as logbook:
            logbook.write('{"trial":8,"repeat":0,"lev')
    resumed = machine.json(*search)
    assert calls(machine) == sequence[:8] + sequence[7:16] + sequence[15:]
    assert resumed["front"] == unbroken["front"]
    assert resumed["cost"]["sittings"]["count"] == 3


def test_a_killed_search_takes_its_trial_along(machine):
    body = "sh -c 'setsid sleep 100 & echo $PPID $$ $! >new; mv new pids; wait'; true"
    with machine.start("search", *GRID, *script(machine, body)) as process:
        machine.wait_until((machine.folder / "pids").exists)
        pids = (machine.folder / "pids").read_text().split()
        assert [is_alive(pid) for pid in pids] == [True] * 3
        process.kill()
        machine.wait_until(lambda: not any(map(is_alive, pids)))


def test_more_trials_extend_a_search_and_any_other_change_starts_one(machine):
    def executions(*options, body=VALLEY):
        before = len(calls(machine))
        sizes = ["--trials", "2", "--repeats", "0"]
        machine.json("search", *GRID, *sizes, *options, *script(machine, body))
        return len(calls(machine)) - before

    assert [executions(), executions(), executions("--trials", "3")] == [2, 0, 1]
    for change in ("--seed 2", "--population 3", "--maximize time", "--constraint a<99", "--fresh"):
        assert executions(*change.split()) == 2
    assert executions(body=VALLEY + " # edited") == 2
    assert executions("--minimize", "energy") == 2
    machine.add_gpus(100)
    assert executions("--minimize", "energy") == 2


def test_a_search_in_which_all_failed_is_not_resumed(machine):
    command = script(machine, "[ -e fixed ] || { echo no module; exit 1; }; metric a $1", "{x}")
    search = ["search", "--param", "x=1..2", "--minimize", "a", *command]
    done = machine.call(*search)
    assert done.returncode == 1 and done.stderr.count("no module") == 1
    (machine.folder / "fixed").touch()
    assert front(machine.json(*search)) == [1]


def test_a_metric_named_energy_is_not_the_meters(machine):
    search = ["search", "--param", "x=1..2", "--repeats", "0", "-q", "--json", "-", "--minimize"]
    command = script(machine, "metric energy $((-$1)); metric e 5 --item Seoul", "{x}")
    done = machine.call(*search, "energy", *command)
    member = json.loads(done.stdout)["front"][0]
    assert member["metrics"]["energy"] > 0 > member["metrics"]["metric:energy"]
    assert member["figures"]["energy"]["kind"] == "estimated"
    assert "goes by 'metric:energy'" in done.stderr
    result = json.loads(machine.call(*search, "metric:energy,e[Seoul]", *command).stdout)
    assert [m["metrics"] for m in result["front"]] == [{"metric:energy": -2, "e[Seoul]": 5}]


def test_a_regions_energy_is_that_of_its_own_trial(machine):
    machine.add_gpus(50, tick_s=0)
    steps = machine.steps("watts {w} sleep 0.3 begin work sleep 0.3 end work 0 sleep 0.3")
    options = ["--param", "w=100,300", "--minimize", "energy:work", "--repeats", "1", "--idle", "0"]
    result = machine.json("search", *options, "--constraint", "time:work>0", "--", *steps)
    for each in result["trials"] + result["front"]:
        watts = each["metrics"]["energy:work"] / each["metrics"]["time:work"]
        assert watts == pytest.approx(each["params"]["w"], rel=0.02)
    figure = result["front"][0]["figures"]["energy:work"]
    assert (figure["kind"], figure["boundary"]) == ("measured", ["gpu-board"])


def test_with_no_energy_to_go_by_it_stops(machine):
    options = ["--param", "x=1..9", "--minimize", "energy", "--measured-only"]
    done = machine.call("search", *options, *script(machine, "", "{x}"))
    assert done.returncode == 1 and "no energy sensor" in done.stderr
    assert len(calls(machine)) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--minimize a", "nothing to search"),
        ("--param x=1..2", "no objective"),
        ("--param y=1..2 --minimize a", "has no {y}"),
        ("--param x=2..1", "must rise"),
        ("--param x=0..9:log", "above zero"),
        ("--param x=0,1..0,5", "no commas"),
        ("--param x=1...5", "two numbers"),
        ("--param x=1-5", "give a range"),
        ("--param x=a,b,a", "twice"),
        ("--param x=1..2 x=3..4", "taken"),
        ("--param x=1..2 --minimize a --maximize a", "objective twice"),
        ("--param x=1..2 --minimize a --constraint a=1", "in quotes"),
        ("--param x=1..2 --minimize a --constraint time<5ms", "in seconds"),
        ("--param x=1..2 --minimize a --trials 2.5", "whole number"),
    ],
)
def test_a_mistake_is_refused_before_any_work(machine, options, message):
    done = machine.call("search", *options.split(), "--", "echo", "{x}")
    assert done.returncode == 2 and message in done.stderr
    assert not machine.runs.exists()


def test_cpu_work_beside_an_idle_gpu_is_compared_with_its_estimate(machine):
    machine.add_gpus(1)
    options = ["--param", "s=0.3,0.4", "--minimize", "energy", "--repeats", "0", "--idle", "0"]
    result = machine.json("search", *options, "--", *machine.steps("spin {s}"))
    codes = [note["code"] for note in result["notes"]]
    if not result["energy"].get("work_unmeasured") and "directional" not in codes:
        pytest.skip("the machine is too loaded for the trials to count as CPU work")
    figure = result["front"][0]["figures"]["energy"]
    assert (figure["kind"], figure["boundary"]) == ("estimated", ["cpu-package", "gpu-board"])
    assert "directional" in codes
