"""--sensor with a command, a file or a display; slow meters' figures; and `sensors --watch`."""

import fcntl
import json
import os
import pty
import select
import signal
import termios
from pathlib import Path

import pytest
from pytest import approx
from results import check_measured, codes
from traces import Trace


def replay(machine, first, *values, unit, pause=0.5):
    """A run during which a wall meter's file holds the values in turn."""
    (machine.folder / "meter").write_text(f"{first}\n")
    steps = "; ".join(f"echo '{value}' > new; mv new meter; sleep {pause}" for value in values)
    spec = f"file:meter,unit={unit},boundary=wall,refresh=0.2"
    return machine.measure(["sh", "-c", f"sleep {pause}; {steps}"], "--sensor", spec)


@pytest.mark.parametrize(
    ("text", "unit", "watts"),
    [
        (b"42.5\n", ",unit=W", 42.5),
        (b"42,5 W", "", 42.5),
        (b"\xef\xbb\xbf 42.125w \r\n\r\n", ",unit=W", 42.125),
        ("0.5 kW\r\n".encode("utf-16"), "", 500),
        (b"42500000\n", ",unit=uW", 42.5),
    ],
)
def test_a_file_is_read_however_it_was_saved(machine, text, unit, watts):
    (machine.folder / "a,b").write_bytes(text)
    (sensor,) = machine.json("sensors", "--sensor", f"file:a,b{unit},boundary=system")["sensors"]
    assert (sensor["power_w"], sensor["boundary"]) == (watts, "system")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("command:echo 5 W", "say what it measures"),
        ("command:echo 5,boundary=wall", "has no unit"),
        ("command:echo 5 MW,boundary=wall", "the unit is none of"),
        ("command:echo 5 kW,unit=W,boundary=wall", "not the stated unit"),
        ("command:echo 1,234 W,boundary=wall", "decimals or thousands"),
        ("command:echo 5 W; echo 6 W,boundary=wall", "several lines"),
        ("command:echo 5 W; exit 3,boundary=wall", "status 3"),
        ("command:no-such-program,boundary=wall", "not found"),
        ("command:yes,boundary=wall", "printed too much"),
        ("command:echo 5 W,boundary=wall,dram", "say what it measures"),
        ("file:absent,boundary=wall", "No such file"),
        ("file:pipe,boundary=wall", "plain file"),
        ("file:,boundary=wall", "write it as file:PATH"),
        ("kasa:plug", "takes one of these: shelly:ADDRESS"),
        ("", "takes one of these"),
        ("display", "no terminal"),
        ("display,working=lots", "a reading"),
        ("display,working=9..3", "170..190"),
    ],
)
def test_a_bad_sensor_is_refused_before_the_work(machine, spec, cause):
    os.mkfifo(machine.folder / "pipe")
    done = machine.call("run", "--sensor", spec, "--", "touch", "worked", start_new_session=True)
    assert (done.returncode, (machine.folder / "worked").exists()) == (2, False)
    assert cause in done.stderr


def test_a_command_that_hangs_is_ended_and_its_line_is_not_stored(machine):
    line = "test -e asked && { echo $$ > pid; exec sleep 600; }; touch asked; echo 80 W # hunter2"
    work = ["sh", "-c", "until test -s pid; do sleep 0.05; done"]
    run = machine.measure(work, "--sensor", f"command:{line},boundary=system")
    assert run["mean_power"]["value"] == approx(80, rel=0.005)
    assert not any("hunter2" in file.read_text() for file in machine.runs.glob("*/*"))
    assert not Path("/proc", (machine.folder / "pid").read_text().strip()).exists()


@pytest.mark.parametrize(
    ("settings", "watts"),
    [("gpu-board", 80), ("gpu-board,adds", 150), ("cpu-package", 150), ("module", 80)],
)
def test_a_named_part_replaces_what_it_may_overlap(machine, settings, watts):
    machine.add_gpus(70, tick_s=0)
    run = machine.measure(["sleep", "0.3"], "--sensor", f"command:echo 80 W,boundary={settings}")
    check_measured(run["mean_power"], watts)


def test_fault_7a_a_total_that_slips_back_is_not_a_restart(machine):
    run = replay(machine, "800.0004", "800.0000", "801.0000", unit="Wh", pause=1)
    assert run["energy"]["value"] == approx(3600, rel=0.001)
    assert run["sensors"][0]["unseen_s"] == 0
    assert run["energy"]["low"] < 1 and run["energy"]["high"] > 7190  # a step either way


def test_fault_7b_a_total_that_restarts_leaves_one_gap(machine):
    run = replay(machine, 800, 801, 0, 1, unit="Wh", pause=1)
    assert run["energy"]["value"] == approx(7200, rel=0.001)
    assert run["energy"]["high"] is None
    assert {"counter-jumped", "unseen-time"} <= codes(run)


def test_a_total_that_never_moves_is_not_zero(machine):
    run = replay(machine, 800, 800, unit="kWh", pause=1.4)
    assert (run["energy"]["value"], run["energy"]["reason"]) == (
        None,
        "the meter's total did not move",
    )


def test_a_file_whose_writer_has_died_is_not_believed(machine):
    (machine.folder / "meter").write_text("50 W")
    writer = "for s in 1 2 3 4 5 6 7; do touch -d @$s meter; sleep 0.15; done"
    wait = (
        "until grep -q 'no longer being [w]ritten' joulemark-runs/*/trace.csv; do sleep 0.1; done"
    )
    run = machine.measure(["sh", "-c", f"{writer}; {wait}"], "--sensor", "file:meter,boundary=wall")
    assert run["sensors"][0]["unseen_s"] > 0
    assert run["energy"]["high"] is None


def test_fault_14_a_value_that_is_no_number_is_bridged_and_disclosed(machine):
    run = replay(
        machine, 10, "nan", 10, "[N/A]", 10, "null", 10, "unavailable", 10, unit="W", pause=0.25
    )
    assert run["energy"]["value"] / run["duration_s"] * 4 == approx(40, rel=0.002)
    assert "gauge-failed" in codes(run)


def slow_run(machine, seconds, **cadence):
    """A meter that shows 50 W before the run and 200 W during it."""
    trace = Trace(seconds, **{"cadence:plug": cadence})
    info = {"id": "plug", "name": "plug", "method": "integrated power", "boundary": "wall"}
    info |= {"role": "whole", "facts": {"named": True, "polled": True}}
    trace.add("sensor", -2, sensor=0, text=json.dumps(info))
    for tick in range(-3, 2 * seconds + 3):
        trace.add("g", tick / 2, sensor=0, value=200 if tick > -3 else 50)
    return machine.json("show", trace.write(machine.folder / "slow"))


def test_a_slow_meters_interval_is_the_swing_over_a_refresh_and_a_half(machine):
    run = slow_run(machine, 100, refresh_s=10)
    assert run["energy"]["value"] == approx(20000, rel=0.001)
    assert run["energy"]["value"] - run["energy"]["low"] == approx(150 * 15, rel=0.005)
    assert "5 min 00 s would do" in str(run["notes"])


@pytest.mark.parametrize(
    ("steps", "counted_j", "joules", "disagrees"),
    [(5, 1100, 20000, False), (50, 1100, 22000, False), (50, 2000, 20000, True)],
)
def test_a_plugs_total_is_used_only_after_many_steps(machine, steps, counted_j, joules, disagrees):
    sums = {"steps": steps, "counted_j": counted_j, "integrated_j": 1000, "compared_s": 90}
    run = slow_run(machine, 100, refresh_s=1, **sums)
    assert run["energy"]["value"] == approx(joules, rel=0.001)
    assert ("methods-disagree" in codes(run)) == disagrees


class Terminal:
    """The controlling terminal of a joulemark whose standard streams lead elsewhere."""

    def __init__(self, machine, *arguments, **streams):
        self.master, slave = pty.openpty()
        self.machine, self.shown = machine, ""
        attach = {"preexec_fn": lambda: fcntl.ioctl(slave, termios.TIOCSCTTY, 0)}
        self.slave, self.process = slave, machine.start(*arguments, **attach, **streams)

    def has_shown(self, text):
        if select.select([self.master], [], [], 0)[0]:
            self.shown += os.read(self.master, 4096).decode()
        return text in self.shown

    def answer(self, question, keys):
        self.machine.wait_until(lambda: self.has_shown(question))
        self.shown = ""
        os.write(self.master, keys.encode())

    def finish(self):
        streams = self.process.communicate(timeout=60)
        os.close(self.master)
        os.close(self.slave)
        return streams


def test_a_display_is_asked_for_on_the_terminal_and_the_command_keeps_its_input(machine):
    battery = machine.sysfs / "class/power_supply/BAT0"
    battery.mkdir(parents=True)
    (battery / "type").write_text("Battery\n")
    (battery / "status").write_text("Charging\n")
    (machine.folder / "input").write_text("for the command\n")
    with (machine.folder / "input").open() as stdin:
        terminal = Terminal(machine, "run", "--sensor", "display", "--", "cat", stdin=stdin)
    terminal.answer("idle", "42,5 W\n")
    terminal.answer("during the work", "lots\n")
    stopped = machine.json("show")
    terminal.answer("during the work", "170-190\n")
    output, errors = terminal.finish()
    assert output == "for the command\n"
    assert errors.index("battery is charging") < errors.index("watch the display")
    assert "estimated: wall (plug meter's display, typed)" in errors

    run = machine.json("show")
    assert run["duration_s"] == stopped["duration_s"]
    assert [run["mean_power"][key] for key in ("low", "value", "high")] == approx([170, 180, 190])
    assert run["above_idle"]["value"] == approx(137.5 * run["duration_s"])
    assert run["provenance"]["display_idle"]["typed"] == "42,5 W"
    assert "battery is charging" in str(run["notes"])


@pytest.mark.parametrize("keys", ["\n", "\x03", "\x04"])
def test_a_display_that_is_not_read_leaves_the_run_to_the_other_sensors(machine, keys):
    machine.add_gpus(70)
    terminal = Terminal(machine, "run", "--idle", "0", "--sensor", "display", "--", "sleep", "0.2")
    terminal.answer("during the work", keys)
    terminal.finish()
    run = machine.json("show")
    assert (run["status"], run["energy"]["boundary"]) == ("complete", ["gpu-board"])
    assert "no-readings" in codes(run)


def test_llm_takes_a_display_for_one_workload_only(machine, mock_llm):
    options = ["--url", mock_llm().url, "--idle", "0", "--runs", "3", "--warmup", "1"]
    options += ["--sensor", "command:echo 9 W # hunter2,boundary=dram", "--sensor"]
    terminal = Terminal(machine, "llm", *options, "display,idle=40", "--json", "-")
    terminal.answer("during the work", "100\n")
    run = json.loads(terminal.finish()[0])
    assert run["energy"]["value"] == approx(100 * run["duration_s"])
    assert (run["per_unit"]["kind"], run["per_unit"]["boundary"]) == ("estimated", ["wall"])
    assert run["idle"]["value"] == 40
    assert "hunter2" not in json.dumps(run)
    for words in (["llm", "--concurrency", "1,2", *options], ["bench", "true", "--sensor"]):
        assert "cannot tell workloads apart" in machine.call(*words, "display,working=9").stderr


def test_watch_follows_every_sensor_until_it_is_stopped(machine):
    machine.add_gpus(123, names="Card\x1b[2J")
    meter = machine.folder / "meter"
    meter.write_text("50 W")
    process = machine.start("sensors", "--watch", "--sensor", "file:meter,boundary=wall")
    lines = (" ".join(line.split()) for line in process.stdout)
    assert [next(lines) for _ in range(3)][1:] == [
        r"Card\x1b[2J gpu-board 123 W 123 W 123 W",
        "meter wall 50.0 W 50.0 W 50.0 W",
    ]
    meter.write_text("80 W")
    assert any(line.startswith("meter wall 80.0 W 50.0 W 80.0 W") for line in lines)
    meter.unlink()
    assert any(
        line.startswith("meter wall - 50.0 W 80.0 W") and "No such file" in line for line in lines
    )
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode == -signal.SIGINT
