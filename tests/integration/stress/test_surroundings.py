"""Disks, clocks, cards, workloads and neighbours that misbehave. Cards and clocks are simulated."""

import contextlib
import json
import os
import random
import signal
import socket
import struct
import subprocess
import time
from pathlib import Path

import pytest
from pytest import approx
from results import codes

STRANGER = 54321


class Job:
    """A run that has begun, and that ends with status 3 when it is told to."""

    def __init__(self, machine, afterwards="true"):
        script = f"echo $JOULEMARK_MARKS; read line; {afterwards}; exit 3"
        options = ["--quiet", "--idle", "0", "--json", "-"]
        self.process = machine.start("run", *options, "sh", "-c", script, stdin=-1)
        self.marks = Path(self.process.stdout.readline().strip())

    def finish(self):
        result, self.warnings = self.process.communicate("\n", timeout=100)
        assert self.process.returncode == 3, self.warnings
        return json.loads(result)


def assert_100_watts(run):
    assert run["energy"]["value"] == approx(100 * run["duration_s"], rel=0.02)


@contextlib.contextmanager
def mounted(folder, options):
    folder.mkdir(exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(folder):
    with pytest.raises(OSError, match="No space"), (folder / "filler").open("wb", 0) as file:
        while True:
            file.write(bytes(4096))


@pytest.mark.parametrize("options", ["ro", "size=16k", "nr_inodes=2", "nr_inodes=3"])
def test_a_folder_that_takes_nothing_costs_neither_the_job_nor_the_figures(machine, options):
    machine.add_gpus(100)
    with mounted(machine.runs, options):
        if options.startswith("size"):
            fill(machine.runs)
        job = Job(machine, "sleep 1")
        run = job.finish()
        assert "not-stored" in codes(run) and "JOULEMARK_DIR" in job.warnings
        assert_100_watts(run)
        listed = machine.call("list")
        assert listed.returncode == 0 and "skip" not in listed.stderr, listed.stderr
        assert all(any(path.iterdir()) for path in machine.runs.glob("*/"))


def test_a_disk_that_fills_midway_keeps_a_readable_start(machine):
    machine.add_gpus(100)
    with mounted(machine.runs, "size=256k"):
        job = Job(machine, "; ".join(f"{machine.program} mark begin {n:0200}" for n in range(25)))
        machine.wait_until(lambda: machine.json("show")["duration_s"] > 1)
        fill(machine.runs)
        run, stored = job.finish(), machine.json("show")
        assert [path.name for path in machine.runs.glob("*/*")] == ["trace.csv"]
    assert "not-stored" in codes(run) and len(run["regions"]) == 25
    assert_100_watts(run)
    assert stored["status"] == "recovered"
    assert stored["mean_power"]["value"] == approx(100, rel=0.02)


def test_with_shared_memory_full_marks_go_through_another_folder(machine):
    machine.env["TMPDIR"] = str(machine.folder)
    with mounted(Path("/dev/shm"), "size=16k"):
        run = machine.measure(machine.steps("begin a end a 7"))
    assert run["regions"][0]["units"] == 7


@pytest.fixture
def shift_clocks(machine):
    library, shifts = machine.folder / "shifted_clock.so", machine.folder / "shifts"
    source = Path(__file__).with_name("shifted_clock.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    shifts.write_bytes(bytes(16))
    machine.env |= {"LD_PRELOAD": str(library), "SHIFTED_CLOCK": str(shifts)}

    def shift(wall_s, boot_s=0):
        with shifts.open("r+b") as file:
            file.write(struct.pack("qq", wall_s, boot_s))

    return shift


@pytest.mark.parametrize("faults", ["", "energy=27"], ids=["counter", "samples"])
@pytest.mark.parametrize("step_s", [-3600, 3600])
def test_a_step_of_the_wall_clock_changes_no_figure(machine, shift_clocks, step_s, faults):
    machine.add_gpus(100, faults=faults)
    began = time.monotonic()
    job = Job(machine, f"date +%s >date; {' '.join(machine.steps('begin a sleep 1 end a 1'))}")
    time.sleep(0.5)
    shift_clocks(step_s)
    run = job.finish()
    assert int((machine.folder / "date").read_text()) == approx(time.time() + step_s, abs=100)
    assert 1.5 <= run["duration_s"] <= time.monotonic() - began
    assert_100_watts(run)
    assert_100_watts(run["regions"][0])


def test_a_suspend_is_disclosed_and_given_no_energy(machine, shift_clocks):
    machine.add_gpus(100)
    job = Job(machine, "sleep 1")
    time.sleep(1)
    os.killpg(job.process.pid, signal.SIGSTOP)
    time.sleep(0.2)
    shift_clocks(600, 600)
    os.killpg(job.process.pid, signal.SIGCONT)
    run = job.finish()
    (card,) = run["sensors"]
    assert card["unseen_s"] >= 600
    assert card["seen_s"] == approx(run["duration_s"] - card["unseen_s"], abs=0.01)
    assert run["energy"]["value"] == approx(100 * card["seen_s"], rel=0.05)
    assert run["energy"]["high"] is None


def test_a_card_that_vanishes_at_any_moment_is_never_taken_for_idle(machine):
    jobs = []
    for moment_s in 0, 0.001, 0.01, 0.05, 0.1, 0.2, 0.5, 1, 1.5:
        machine.add_gpus(100, faults=f"all=15@{moment_s}")
        jobs.append((moment_s, Job(machine)))
    time.sleep(2.5)
    for moment_s, job in jobs:
        run = job.finish()
        if run["energy"]["kind"] == "measured":
            assert run["energy"]["high"] is None
            assert run["energy"]["value"] <= 100 * (moment_s + 0.1)
        assert "lost" in json.dumps([run["notes"], run["blind_spots"]]), moment_s


def test_fifty_meters_at_once_keep_their_own_marks_and_folders(machine):
    machine.add_gpus(100)
    options = ["--quiet", "--idle", "0", "sh", "-c"]
    scripts = [" ".join(machine.steps(f"begin r{n} sleep 1 end r{n} {n}")) for n in range(50)]
    processes = [machine.start("run", *options, f"echo; read x; {s}", stdin=-1) for s in scripts]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    assert [(p.communicate()[1], p.returncode) for p in processes] == [("", 0)] * 50
    runs = [json.loads(path.read_text()) for path in machine.runs.glob("*/run.json")]
    marked = [[(region["name"], region["units"]) for region in run["regions"]] for run in runs]
    assert sorted(marked) == sorted([(f"r{n}", n)] for n in range(50))
    for run in runs:
        assert_100_watts(run)
    assert not list(Path("/dev/shm").iterdir())


@pytest.mark.parametrize("harm", ["noise", "ones", "specks", "truncate"])
def test_a_workload_that_wrecks_the_marks_file_cannot_touch_the_total(machine, harm):
    machine.add_gpus(100)
    choose = random.Random(1)
    job = Job(machine, " ".join(machine.steps("begin later sleep 0.3 end later 5")))
    size = job.marks.stat().st_size
    with job.marks.open("r+b", 0) as file:
        for _ in range(20):
            if harm == "truncate":
                file.truncate(choose.choice([0, choose.randrange(size)]))
            elif harm == "specks":
                for _ in range(2000):
                    os.pwrite(file.fileno(), choose.randbytes(4), choose.randrange(1 << 18))
            else:
                bytes_ = choose.randbytes(size) if harm == "noise" else b"\xff" * size
                os.pwrite(file.fileno(), bytes_, 0)
            time.sleep(0.03)
    machine.wait_until(lambda: "marks-damaged" in codes(machine.json("show")))
    time.sleep(0.5)
    run = job.finish()
    assert "meter-died" not in codes(run)
    assert_100_watts(run)
    assert [region["units"] for region in run["regions"] if region["name"] == "later"] == [5]
    assert not job.marks.exists()


@contextlib.contextmanager
def as_stranger():
    try:
        os.seteuid(STRANGER)
    except OSError:
        pytest.skip("only root can play another user")
    try:
        yield
    finally:
        os.seteuid(0)


def ask(marks, request):
    """At the socket that the meter names after its marks file."""
    with socket.socket(socket.AF_UNIX) as door:
        door.settimeout(60)
        door.connect(f"\0{marks.name}".ljust(108, "\0"))
        with contextlib.suppress(ConnectionError):
            door.sendall(request + b"\n")
            with door.makefile("rb") as reply:
                return reply.readline()
    return b""


def test_another_user_can_neither_read_nor_forge_marks_or_requests(machine):
    job = Job(machine)
    assert ask(job.marks, b"result").startswith(b"ok {")
    assert ask(job.marks, b"stop 0 complete 0 0").startswith(b"error only the meter's parent")
    with as_stranger():
        for attempt in job.marks.read_bytes, job.marks.unlink, lambda: job.marks.open("ab"):
            with pytest.raises(PermissionError):
                attempt()
        for request in b"result", b"idle", b"stop 0 complete 0 0":
            assert ask(job.marks, request) == b""
    with open(machine.program, "rb") as program:  # the build's folder may be closed to that user
        forged = subprocess.run(
            [f"/proc/self/fd/{program.fileno()}", "mark", "begin", "forged"],
            env={"JOULEMARK_MARKS": str(job.marks)},
            user=STRANGER,
            pass_fds=[program.fileno()],
            capture_output=True,
        )
    assert forged.returncode == 0 and forged.stderr
    assert job.finish()["regions"] == []
