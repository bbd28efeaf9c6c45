"""Ranks that are started by hand with a launcher's variables, on simulated cards."""

import getpass
import hashlib
import json
import os
import re
import shlex
import signal
import socket

import pytest
from results import codes


def slurm(rank, node="n1", here="0,1", size=2, nodes="n1", job=7):
    variables = {"JOB_ID": job, "STEP_ID": 0, "PROCID": rank, "STEP_NUM_TASKS": size}
    variables |= {"GTIDS": here, "STEP_NODELIST": nodes}
    return {f"SLURM_{k}": str(v) for k, v in variables.items()} | {"SLURMD_NODENAME": node}


def open_mpi(rank):
    world = {"RANK": str(rank), "SIZE": "2", "LOCAL_SIZE": "2"}
    return {f"OMPI_COMM_WORLD_{k}": v for k, v in world.items()} | {"PMIX_NAMESPACE": "9"}


@pytest.fixture
def rank(machine):
    """Starts `run` on a shell line. A rank that reads its input lasts until it is ended."""
    started = []

    def start(variables, line, *options, **more):
        # Tests that run side by side are different jobs.
        own = {
            "SLURM_CLUSTER_NAME": str(machine.folder),
            "OMPI_MCA_orte_hnp_uri": str(machine.folder),
        }
        words = ["run", "--idle", "0", *options, "--", "sh", "-c", line]
        started.append(machine.start(*words, env=machine.env | own | variables, stdin=-1, **more))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def held(process):
    assert process.stdout.readline() == "up\n"
    return process


def end(process, status=0):
    _, said = process.communicate("\n", timeout=100)
    assert process.returncode == status, said
    return said


def work(machine, steps):
    return shlex.join(machine.steps(steps))


HOLD = "echo up; read line"
# Of runs of 2 s, whose ends a busy machine blurs by some tens of milliseconds.
TIMING = 0.03


def watts(run):
    return run["energy"]["value"] / run["duration_s"]


def meters_of(machine):
    traces = machine.runs.glob("*/node-*/*/trace.csv")
    return [machine.json("show", trace)["provenance"]["owner"]["pid"] for trace in traces]


@pytest.mark.parametrize("launcher", [slurm, open_mpi])
def test_ranks_that_see_different_cards_share_one_meter(machine, rank, launcher):
    machine.add_gpus(100, 200, 400, 800)
    line = work(machine, "begin step spin 0.1 sleep 2 end step 5") + "; " + HOLD
    ranks = [
        rank(launcher(i) | {"CUDA_VISIBLE_DEVICES": cards}, line)
        for i, cards in enumerate(["0,1", "1,2"])
    ]
    said = [end(process) for process in [held(process) for process in ranks]]
    job = machine.json("show")
    assert len(meters_of(machine)) == 1
    assert watts(job) == pytest.approx(700, rel=TIMING)
    assert (job["status"], len(job["sensors"]), job["units"]) == ("complete", 3, 10)
    assert job["regions"][0]["count"] == 2
    assert job["estimate"]["cpu_time"]["value"] >= 0.2
    assert ["whole run" in text for text in said] == [False, True]


def test_cards_that_a_cgroup_hides_from_the_others_count_once_each(machine, rank):
    machine.add_gpus(100, 200, 400)
    hidden = ["handle:1=4,handle:2=4", "handle:0=4", "handle:0=4,handle:1=4"]
    line = work(machine, "begin step sleep 2 end step 1") + "; " + HOLD
    ranks = [
        rank(slurm(i, here="0,1,2", size=3) | {"FAKE_NVML_FAULTS": faults}, line)
        for i, faults in enumerate(hidden)
    ]
    for process in [held(process) for process in ranks]:
        end(process)
    job = machine.json("show")
    powers = sorted(sensor["mean_power"]["value"] for sensor in job["sensors"])
    assert powers == pytest.approx([100, 200, 400], rel=TIMING)
    assert job["energy"]["value"] == pytest.approx(
        sum(s["energy"]["value"] for s in job["sensors"])
    )
    assert job["energy"]["high"] is not None
    assert job["units"] == 3


@pytest.mark.parametrize("killed", [False, True])
def test_the_meter_outlives_the_rank_that_started_it(machine, rank, killed):
    machine.add_gpus(100)
    first = held(rank(slurm(0, here="0"), HOLD + "; exit 3"))
    late = held(rank(slurm(1), HOLD + "; " + work(machine, "begin late sleep 2 end late 1")))
    if killed:
        os.killpg(first.pid, signal.SIGKILL)
    end(first, -signal.SIGKILL if killed else 3)  # nothing keeps its streams open
    end(late)
    job = machine.json("show")
    assert watts(job["regions"][0]) == pytest.approx(100, rel=TIMING)
    assert job["energy"]["high"] is not None
    assert job["status"] == ("interrupted" if killed else "failed")
    assert ("rank-killed" in codes(job)) == killed


def test_no_rank_works_during_the_baseline(machine, rank):
    machine.add_gpus(100)
    line = work(machine, "watts 300 sleep 0.3")
    for process in [rank(slurm(i), line, "--idle", "0.6") for i in (0, 1)]:
        end(process)
    assert machine.json("show")["idle"]["value"] == pytest.approx(100, rel=0.01)


def test_a_rank_that_never_comes_is_named_and_not_waited_for(machine, rank):
    machine.add_gpus(100)
    end(rank(slurm(0), "sleep 0.2"))
    job = machine.json("show")
    assert job["job"]["missing_ranks"] == [[1, 1]]
    assert job["energy"]["high"] is None


def test_two_jobs_on_one_node_are_not_joined(machine, rank):
    ranks = [rank(slurm(i, job=job), HOLD) for job in (7, 8) for i in (0, 1)]
    for process in [held(process) for process in ranks]:
        end(process)
    assert [run["status"] for run in machine.json("list")["runs"]] == ["complete"] * 2


def test_a_dead_meter_stops_no_rank(machine, rank):
    machine.add_gpus(100)
    ranks = [rank(slurm(i), "sleep 0.4; " + HOLD) for i in (0, 1)]
    for process in ranks:
        held(process)
    os.kill(meters_of(machine)[0], signal.SIGKILL)
    assert all("the meter died" in end(process) for process in ranks)
    machine.wait_until(lambda: machine.json("show")["status"] == "recovered")
    assert "node-died" in codes(machine.json("show"))


def test_a_driver_that_crashes_leaves_the_ranks_unmetered(machine, rank):
    machine.add_gpus(100, faults="init=crash")
    assert all("unmetered" in end(p, 4) for p in [rank(slurm(i), "exit 4") for i in (0, 1)])


def test_a_meter_that_answers_nonsense_leaves_the_rank_unmetered(machine, rank):
    def digest(text):
        return hashlib.sha256(text.encode()).hexdigest()

    step = digest(f"{machine.folder}\n")[:12]
    place = f"{getpass.getuser()} job-{digest(step)[:12]} {socket.gethostname()}"
    job = {"JOULEMARK_JOB": str(machine.folder), "JOULEMARK_RANKS": "2", "JOULEMARK_RANK": "0"}
    with socket.socket(socket.AF_UNIX) as door:
        door.bind(f"\0joulemark-node-{digest(place)}".ljust(108, "\0"))
        door.listen()
        door.settimeout(100)
        process = rank(job, "exit 4")
        with door.accept()[0] as caller:
            caller.sendall(b"ok {\n")
            assert "made no sense, so the command runs unmetered" in end(process, 4)


@pytest.mark.parametrize("job", ["7\n", "7" * 300], ids=["line end", "too long"])
def test_a_slurm_id_that_is_no_number_stays_out_of_the_folders_name(machine, rank, job):
    for process in [held(rank(slurm(i, job=job), HOLD)) for i in (0, 1)]:
        end(process)
    assert re.fullmatch("slurm-[0-9a-f]{12}", machine.json("show")["id"])


def test_the_launchers_wiring_reaches_the_command(machine, rank):
    inlet, outlet = os.pipe()
    wiring = {"PMI_FD": str(outlet), "JOULEMARK_MARKS": "/of/another/host"}
    line = 'echo wired >/dev/fd/$PMI_FD; test -f "$JOULEMARK_MARKS"'
    ranks = [rank(slurm(i) | wiring, line, pass_fds=[outlet]) for i in (0, 1)]
    os.close(outlet)
    with open(inlet) as pipe:
        assert pipe.read() == "wired\n" * 2
    for process in ranks:
        end(process)


def test_each_node_says_one_line_and_the_json_is_the_whole_job(machine, rank):
    machine.add_gpus(100)
    places = [slurm(i, f"n{i + 1}", str(i), nodes="n[1-2]") for i in (0, 1)]
    said = [end(p) for p in [rank(place, "sleep 0.2", "--json", "job.json") for place in places]]
    job = json.loads((machine.folder / "job.json").read_text())
    assert [text.count("\n") for text in said] == [1, 1]
    assert job == machine.json("show", job["id"])
    assert (job["status"], len(job["nodes"])) == ("complete", 2)


@pytest.mark.parametrize(
    "variables",
    [
        {"SLURM_JOB_ID": "7", "SLURM_PROCID": "0", "SLURM_NTASKS": "4", "SLURM_GTIDS": "0"},
        slurm(0, here="0", size=1),
    ],
    ids=["batch script", "lone task"],
)
def test_runs_in_a_row_in_a_script_are_no_ranks(machine, rank, variables):
    for _ in range(2):
        end(rank(variables, "true"))
    assert [run.get("kind") for run in machine.json("list")["runs"]] == [None, None]


def test_a_job_can_be_named_by_hand(machine, rank):
    job = {"JOULEMARK_JOB": str(machine.folder), "JOULEMARK_RANKS": "2"}
    for process in [held(rank(job | {"JOULEMARK_RANK": str(i)}, HOLD)) for i in (0, 1)]:
        end(process)
    assert [each["rank"] for each in machine.json("show")["nodes"][0]["ranks"]] == [0, 1]


def test_a_run_around_a_launcher_says_that_it_sees_one_machine(machine):
    (machine.folder / machine.write("srun", "#!/bin/sh\n")).chmod(0o755)
    assert "launcher" in codes(machine.measure(["./srun"]))


def test_a_job_that_cannot_be_stored_is_still_summarised(machine, rank):
    unwritable = {"JOULEMARK_DIR": machine.write("a-file", "")}
    said = "".join(end(p) for p in [rank(slurm(i) | unwritable, "true") for i in (0, 1)])
    assert "not stored" in said
    assert said.count("whole run") == 1


def test_a_run_inside_a_rank_is_not_that_rank_again(machine, rank):
    end(rank(slurm(0, here="0"), f"{machine.program} run --idle 0 -- true"))
    job, inner = machine.json("list")["runs"]
    assert (job["kind"], inner["parent"]) == ("job", job["id"])
