"""`run` on simulated cards and RAPL files whose power is known."""

import json
import os
import subprocess
import sys

import pytest
from pytest import approx
from results import check_measured, code_list, codes


def mean_w(run):
    return run["energy"]["value"] / run["duration_s"]


def test_a_constant_draw_gives_watts_times_seconds(machine):
    machine.add_gpus(100)
    run = machine.measure(["sleep", "1.2"])
    assert run["duration_s"] >= 1.2
    assert mean_w(run) == approx(100, rel=0.01)
    assert (run["energy"]["kind"], run["energy"]["boundary"]) == ("measured", ["gpu-board"])
    assert run["above_idle"]["kind"] == "missing"


def test_a_region_shorter_than_a_tick_gets_its_energy_and_its_share_above_idle(machine):
    machine.add_gpus(100)
    steps = machine.steps("sleep 1.3 begin a watts 400 sleep 0.06 watts 100 end a 4 sleep 0.2")
    done = machine.call("run", "--", *steps)
    on_s, off_s = (float(line.split()[0]) for line in done.stdout.splitlines())
    run = machine.json("show")
    (region,) = run["regions"]
    idle = run["idle"]
    assert idle["state"] == "bare"
    assert idle["value"] == approx(100, abs=1 + idle["high"] - idle["low"])
    check_measured(region["energy"], 100 * region["duration_s"] + 300 * (off_s - on_s), rel=0.02)
    assert region["per_unit"]["value"] == approx(region["energy"]["value"] / 4)
    above_j = 300 * (off_s - on_s) + (100 - idle["value"]) * run["duration_s"]
    assert run["above_idle"]["value"] == approx(above_j, abs=2)


def test_a_baseline_shorter_than_a_tick_still_gives_idle(machine):
    machine.add_gpus(100)
    assert machine.measure(["true"], "--idle", "0.05")["idle"]["value"] == approx(100, rel=0.1)


def test_the_baseline_waits_for_a_card_that_is_winding_down(machine):
    machine.add_gpus(100, awake_s=1)
    machine.measure(["true"], "--idle", "0.7")
    rows = [line.split(",") for line in next(machine.runs.glob("*/trace.csv")).open()]
    (idle,) = (row for row in rows if row[0] == "idle")
    assert float(idle[1]) - float(idle[4]) > 0.9


def test_figures_computed_again_from_the_trace_are_the_same(machine):
    machine.add_gpus(100)
    live = machine.measure(machine.steps("begin a watts 300 sleep 0.25 end a 1 watts 90 sleep 0.1"))
    next(machine.runs.glob("*/run.json")).unlink()
    assert machine.json("show") == live


@pytest.mark.parametrize(
    ("visible", "options", "watts"),
    [
        (None, [], 3600),
        ("1,2", [], 500),
        ("GPU-4444", [], 400),
        ("MIG-22222222-0001-0000-0000-000000000000", [], 200),
        ("0", ["--gpu", "7"], 800),
    ],
)
def test_only_the_chosen_cards_count(machine, visible, options, watts):
    machine.add_gpus(*range(100, 900, 100), mig=1, faults="energy=0.003s")
    if visible:
        machine.env["CUDA_VISIBLE_DEVICES"] = visible
    assert mean_w(machine.measure(["sleep", "0.5"], *options)) == approx(watts, rel=0.03)


@pytest.mark.parametrize("faults", ["energy=3", "energy=27,processes=13", "energy=3,samples=3"])
def test_a_card_with_no_counter_is_integrated_and_says_so(machine, faults):
    machine.add_gpus(150, faults=faults)
    assert machine.call("run", "--idle", "0", "sh", "-c", "sleep 0.5; exit 3").returncode == 3
    run = machine.json("show")
    assert mean_w(run) == approx(150, rel=0.01)
    assert run["sensors"][0]["method"].startswith("integrated power")


def test_a_card_with_no_reading_at_all_is_not_measured(machine):
    machine.add_gpus(150, faults="energy=3,samples=3,power=3,fields=3")
    run = machine.measure(["true"], "--measured-only")
    assert (run["energy"]["kind"], run["energy"]["value"]) == ("missing", None)
    assert "gpu-board" in [spot["boundary"] for spot in run["blind_spots"]]


def test_a_counter_that_disagrees_with_power_is_used_and_pointed_out(machine):
    machine.add_gpus(70, counter_gain=4 / 7)
    run = machine.measure(["sleep", "3.5"])
    check = run["sensors"][0]["check"]
    assert mean_w(run) == approx(40, rel=0.01)
    assert check["integrated_j"] / check["counter_j"] == approx(7 / 4, rel=0.02)
    assert "methods-disagree" in code_list(run)


def test_throttling_and_another_process_are_pointed_out(machine):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as neighbour:
        machine.add_gpus(100, throttle=0x40, pids=neighbour.pid)
        run = machine.measure(["sleep", "0.3"], "--idle", "0.5")
    assert {"throttled", "other-process", "idle-loaded"} <= codes(run)


def add_zone(machine, zone, name, energy_uj):
    folder = machine.sysfs / "class/powercap" / zone
    folder.mkdir(parents=True)
    (folder / "name").write_text(f"{name}\n")
    (folder / "max_energy_range_uj").write_text("262143328850\n")
    (folder / "energy_uj").write_text(f"{energy_uj:012}\n")
    return folder / "energy_uj"


def setting(counters):
    """A command that overwrites counters in place, as the kernel appears to."""
    writes = (f"printf %012d {value} 1<>'{path}'" for path, value in counters.items())
    return ["sh", "-c", "; ".join(writes)]


def test_rapl_wraps_and_counts_each_joule_once(machine):
    package = add_zone(machine, "intel-rapl:0", "package-0", 262140000000)
    gains = {package: 10_000_000 - 3_328_850}
    for zone, name, joules in [
        ("intel-rapl:0:0", "core", 6),
        ("intel-rapl:0:1", "uncore", 1),
        ("intel-rapl:0:2", "dram", 2),
        ("intel-rapl:1", "psys", 20),
        ("intel-rapl-mmio:0", "package-0", 10),
    ]:
        gains[add_zone(machine, zone, name, 1000)] = 1000 + joules * 1_000_000
    run = machine.measure(setting(gains))
    assert run["energy"]["value"] == approx(12, abs=1e-4)
    assert run["energy"]["boundary"] == ["cpu-package", "dram"]
    beside = [s["energy"]["value"] for s in run["sensors"] if not s["counted"]]
    assert beside == [approx(20)]


def test_root_only_rapl_costs_another_user_nothing_but_the_cpu(stranger):
    stranger.add_gpus(100)
    add_zone(stranger, "intel-rapl:0", "package-0", 1000).chmod(0)
    done = stranger.call("run", "--idle=0", "--json=-", "sleep", "0.5", user=stranger.user)
    assert done.returncode == 0
    assert "Not measured: CPU" in done.stderr
    run = json.loads(done.stdout)
    assert mean_w(run) == approx(100, rel=0.01)
    assert run["energy"]["boundary"] == ["gpu-board"]
    (spot,) = (spot for spot in run["blind_spots"] if spot["boundary"] == "cpu-package")
    assert "no permission" in spot["reason"]
    assert "chmod g+r" in spot["fix"]


def test_millijoules_and_microjoules_add_as_joules(machine):
    machine.add_gpus(250)
    run = machine.measure(setting({add_zone(machine, "intel-rapl:0", "package-0", 7): 50_000_007}))
    assert run["energy"]["value"] == approx(50 + 250 * run["duration_s"], abs=0.5)
    assert machine.json("show", "--boundary", "cpu-package")["energy"]["value"] == approx(50)


def test_with_no_sensor_the_estimate_counts_the_tree_and_its_orphans(machine):
    spin = " ".join(machine.steps("spin 0.2"))
    run = machine.measure(["sh", "-c", f"({spin} &) | cat; {spin}"], "--idle", "30")
    energy, estimate = run["energy"], run["estimate"]
    assert energy["kind"] == "estimated"
    assert 0 < energy["low"] < energy["value"] < energy["high"]
    assert run["idle"]["kind"] == "missing"
    assert estimate["cpu_time"]["value"] >= 0.39
    if "work-elsewhere" not in code_list(run):  # which a busy machine may rightly look like
        assert estimate["cpu_time"]["value"] < 0.6


def test_work_done_by_a_server_is_found_in_the_machines_busy_time(machine):
    with subprocess.Popen(machine.steps("spin 1.5"), stdout=subprocess.PIPE) as server:
        waiting = f"import os; os.read({server.stdout.fileno()}, 1)"
        machine.call("run", sys.executable, "-Sc", waiting, pass_fds=[server.stdout.fileno()])
    run = machine.json("show")
    assert "work-elsewhere" in code_list(run)
    assert run["estimate"]["cpu_time"]["value"] > 1


def test_a_cpu_job_beside_an_idle_card_is_flagged(machine):
    machine.add_gpus(70)
    run = machine.measure(machine.steps("spin 1"), "--idle", "0.5")
    if run["duration_s"] > 3:
        pytest.skip("the machine is too busy to give the job a third of a core")
    assert code_list(run)[0] == "work-unmeasured"
    assert machine.json("show", "--with-estimates")["energy"]["kind"] == "estimated"


def test_an_unclosed_region_is_reported(machine):
    run = machine.measure(machine.steps("begin open begin shut end shut 1"))
    assert [(r["name"], r["count"]) for r in run["regions"]] == [("open", 0), ("shut", 1)]
    assert "unclosed-region" in code_list(run)


def test_provenance_is_recorded_without_secrets(machine):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return subprocess.check_output(
            ["git", *identity, *arguments], cwd=machine.folder, text=True
        )

    git("init", "-q")
    git("commit", "-q", "--allow-empty", "-m", "empty")
    machine.add_gpus(100)
    machine.env["SOME_SETTING"] = "hush0"
    command = ["true", "src/träin.py", "--api-key", "hush1", "https://a:hush2@example.org"]
    done = machine.call("run", "--idle", "0", "--", *command)
    run = machine.json("show")
    assert run["name"] == "träin.py"
    assert run["command"][2:] == ["--api-key", "[redacted]", "https://[redacted]@example.org"]
    assert run["provenance"]["git"]["commit"] == git("rev-parse", "HEAD").strip()
    assert run["provenance"]["host"] == os.uname().nodename
    assert run["provenance"].keys() >= {"cpu", "os", "power_mode", "version"}
    assert run["sensors"][0]["facts"].keys() >= {"driver", "power_limit_w"}
    assert "hush" not in done.stderr + "".join(p.read_text() for p in machine.runs.glob("*/*"))


def test_a_meter_inside_a_run_makes_its_own_and_names_its_parent(machine):
    inner = [machine.program, "run", "--name", "inner", *machine.steps("begin a end a 1")]
    outer = machine.measure(inner)
    run = machine.json("show", "inner")
    assert run["parent"] == outer["id"]
    assert (len(run["regions"]), len(outer["regions"])) == (1, 0)
