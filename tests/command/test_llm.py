"""`llm` against scripted servers, whose work draws known power from a simulated GPU."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from mock_llm import DIALECTS, TEMPLATE_TOKENS
from mock_meters import shelly
from results import codes
from traces import Trace
from workings import check_workings

QUICK = ["--idle", "0", "--runs", "3", "--warmup", "1"]


def llm(machine, server, *options):
    return machine.json("llm", "--url", server.url, *QUICK, *options)


def gpu(machine, idle=50, prefill=200, decode=200, **settings):
    machine.add_gpus(idle, **settings)
    return {
        "file": str(machine.folder / "load"),
        "idle": idle,
        "prefill": prefill,
        "decode": decode,
    }


def serve_line(**script):
    program = Path(__file__).with_name("mock_llm.py")
    return shlex.join([sys.executable, str(program), json.dumps(script)])


def prompts_of(server):
    return [request["messages"][0]["content"] for request in server.requests]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_tokens_are_the_servers_count_not_chunks_or_the_budget(machine, mock_llm, dialect):
    server = mock_llm(dialect=dialect, natural_tokens=30, tokens_a_piece=4, reasoning=True)
    run = llm(machine, server)
    assert (run["kind"], run["status"], run["name"]) == ("llm", "complete", "tiny")
    assert (run["requests"], run["units"], run["results"][0]["units"]) == (4, 120, 30)
    assert {(r["temperature"], r["max_tokens"]) for r in server.requests} == {(0, 120)}
    assert len({prompt[:6] for prompt in prompts_of(server)}) == 4
    assert ("cache_prompt" in server.requests[0]) == (dialect == "llama.cpp")


def test_joules_per_token_are_power_over_throughput(machine, mock_llm):
    server = mock_llm(gpu=gpu(machine, prefill=400), prefill_s=0.4, token_s=0.02)
    run = llm(machine, server, "--idle", "0.5", "--max-tokens", "41")
    [result] = run["results"]
    steps = [list(map(float, line.split())) for line in (machine.folder / "load").open()]
    timed = steps[[i for i, (_, watts) in enumerate(steps) if watts == 400][1] :]
    drawn_j = sum((b[0] - a[0]) * a[1] for a, b in zip(timed, timed[1:]) if a[1] > 50)
    assert run["per_unit"]["value"] == pytest.approx(drawn_j / (3 * 41), rel=0.02)
    assert run["per_unit"]["kind"] == "measured"
    assert run["per_request"]["value"] == pytest.approx(41 * run["per_unit"]["value"])
    assert run["per_1000_tokens"]["value"] == pytest.approx(run["per_unit"]["value"] / 3.6)
    idle_j = 50 / run["tokens_per_s"]["value"]
    above = run["above_idle_per_unit"]["value"]
    assert above == pytest.approx(run["per_unit"]["value"] - idle_j, rel=0.01)
    assert run["idle_share"]["value"] == pytest.approx(50 / run["mean_power"]["value"], rel=0.02)
    for part, watts in ("prefill", 400), ("decode", 200):
        drawn = result[part]["per_unit"]["value"] * result[part]["tokens_per_s"]
        assert drawn == pytest.approx(watts, rel=0.05)
    assert run["latency"]["first_token_s"]["p50"] >= 0.39
    assert run["latency"]["per_token_s"]["count"] == 3 * 40
    assert run["idle"]["state"] == run["configuration"]["baseline"] == "loaded"
    assert "gpu-idle" not in codes(run)

    (machine.runs / run["id"] / "run.json").unlink()
    again = machine.json("show", "tiny")
    assert again["results"] == run["results"]
    assert result["decode"]["per_unit"]["uncertainty"]["repeatability"] > 0
    explained = machine.json("show", "--explain")
    check_workings(explained)
    assert {"section": "Result 'tiny', prefill"} in explained["workings"]
    report = machine.call("report", "--markdown", "report.md")
    assert "Prefill/token" in (machine.folder / "report.md").read_text(), report.stderr
    assert "per token" in machine.call("show").stdout


def test_an_echo_of_the_prompt_is_not_taken_for_the_first_token(machine, mock_llm):
    server = mock_llm(echo="user Hello", gpu=gpu(machine), token_s=0.002)
    run = llm(machine, server, "--max-tokens", "10")
    assert "other-text" in codes(run)
    assert run["latency"]["first_token_s"]["p50"] is None
    assert "first piece" in run["results"][0]["prefill"]["per_unit"]["reason"]
    assert run["per_unit"]["value"] > 0


def test_answers_of_unlike_length_repeat_by_the_token(machine, mock_llm):
    lengths = iter([5, 10, 40, 20])
    server = mock_llm(gpu=gpu(machine), token_s=0.03, reply=lambda _: ["w "] * next(lengths))
    [result] = llm(machine, server)["results"]
    assert [sample["units"] for sample in result["samples"]] == [10, 40, 20]
    assert result["repeatable"]


def test_it_repeats_until_precise_by_default(machine, mock_llm):
    server = mock_llm(gpu=gpu(machine), token_s=0.002)
    run = machine.json("llm", "--url", server.url, "--idle", "0", "--precision", "30")
    assert run["bench"]["stopped"] == "precision"
    assert len(run["results"][0]["samples"]) >= 5
    assert run["results"][0]["untimed"]["requests"] >= 2


@pytest.mark.parametrize("slots", [8, 1])
def test_a_sweep_finds_the_gain_of_batching_where_there_is_one(machine, mock_llm, slots):
    server = mock_llm(gpu=gpu(machine), token_s=0.02 if slots > 1 else 0.008, slots=slots)
    run = llm(machine, server, "--concurrency", "1,4", "--max-tokens", "20", "--runs", "2")
    one, four = run["results"]
    assert (one["concurrency"], four["concurrency"], server.most_working) == (1, 4, min(slots, 4))
    assert four["units"] == pytest.approx(4 * 20, rel=0.1)
    assert four["per_unit"]["value"] * four["tokens_per_s"]["value"] == pytest.approx(200, rel=0.2)
    gain = one["per_unit"]["value"] / four["per_unit"]["value"]
    assert (gain > 2) == (slots > 1)
    assert four["whole"]["per_unit"]["value"] == pytest.approx(four["per_unit"]["value"], rel=0.35)
    assert four["per_request"]["value"] == pytest.approx(20 * four["per_unit"]["value"], rel=0.1)
    assert "at the same time" in four["prefill"]["per_unit"]["reason"]
    assert not run.get("comparisons") and "not-compared" not in codes(run)
    assert len(set(prompts_of(server))) == len(server.requests)


def test_servers_alternate_on_identical_requests_at_equal_concurrency(machine, mock_llm):
    card = gpu(machine)
    fast, slow = (mock_llm(gpu=card, token_s=s, models=(f"m{s}",)) for s in (0.01, 0.03))
    run = llm(machine, fast, "--url", slow.url, "--max-tokens", "10", "--concurrency", "1,2")
    assert sorted(prompts_of(fast)) == sorted(prompts_of(slow))
    pairs = [(c["a"]["name"], c["b"]["name"]) for c in run["comparisons"]]
    assert pairs == [("m0.01 x1", "m0.03 x1"), ("m0.01 x2", "m0.03 x2")]
    assert run["comparisons"][0]["total"]["ratio"]["value"] > 1.5


def test_unlike_runs_are_not_compared(machine, mock_llm):
    server = mock_llm(gpu=gpu(machine), token_s=0.002)
    for name, options in ("a", []), ("b", []), ("c", ["--concurrency", "2"]):
        llm(machine, server, "--name", name, "--max-tokens", "30", *options)
    assert len(machine.json("compare", "a", "b")["comparisons"]) == 1
    done = machine.call("compare", "a", "c")
    assert done.returncode == 2 and "concurrency" in done.stderr


@pytest.mark.parametrize(("dialect", "tokens"), [("vllm", 50), ("ollama", 7)])
def test_lengths_are_fixed_or_the_shortfall_is_said(machine, mock_llm, dialect, tokens):
    server = mock_llm(dialect=dialect, natural_tokens=7)
    run = llm(machine, server, "--input-tokens", "300", "--output-tokens", "50")
    assert len(prompts_of(server)[-1].split()) + TEMPLATE_TOKENS == 300
    assert run["results"][0]["units"] == tokens
    assert ("short-answers" in codes(run)) == (tokens < 50)


def test_a_cache_that_is_hit_all_the_same_is_disclosed(machine, mock_llm):
    assert "prompt-cache" in codes(llm(machine, mock_llm(dialect="vllm", cached_tokens=16)))


def test_a_partial_offload_leads_the_summary(machine, mock_llm):
    server = mock_llm(dialect="ollama", on_gpu=0.62, models=("a:latest", "b:3b"))
    run = llm(machine, server, "--model", "a")
    assert run["name"] == "a:latest"
    assert (run["configuration"]["gpu_share"], run["configuration"]["precision"]) == (
        0.62,
        "q4_k_m",
    )
    assert machine.call("show").stdout.startswith("Only 62% of the model is on the GPU")


def test_llama_cpp_tells_its_offload_in_its_log(machine):
    line = f"echo 'load_tensors: offloaded 20/25 layers to GPU'; {serve_line()}"
    assert machine.json("llm", "--serve", line, *QUICK)["configuration"]["gpu_share"] == 0.8


@pytest.mark.parametrize(("held_bytes", "share"), [(480, 0.5), (1300, None)])
def test_less_gpu_memory_than_weights_is_a_partial_offload(machine, mock_llm, held_bytes, share):
    machine.add_gpus(70, pids=f"{os.getpid()}:0:{held_bytes}")
    run = llm(machine, mock_llm())
    assert run["configuration"]["gpu_share"] == share
    assert ("partial-offload" in codes(run)) == bool(share)


def test_only_the_gpus_that_the_server_holds_count(machine, mock_llm):
    machine.add_gpus(300, 70, 500, pids=f"{os.getppid()}:0,{os.getpid()}:1")
    machine.env["CUDA_VISIBLE_DEVICES"] = "0"
    run = llm(machine, mock_llm(token_s=0.001))
    assert run["mean_power"]["value"] == pytest.approx(70, rel=0.02)
    assert [card["index"] for card in run["servers"][0]["gpus"]] == [1]
    assert [sensor["counted"] for sensor in run["sensors"]] == [False, True, False]
    assert "other-process" not in codes(run)


def test_servers_on_different_gpus_are_not_charged_each_others_idle_draw(machine, mock_llm):
    program = "import mock_llm; s = mock_llm.Server(); print(s.url, flush=True); s.serve_forever()"
    here = Path(__file__).parent
    with subprocess.Popen([sys.executable, "-c", program], cwd=here, stdout=-1, text=True) as other:
        try:
            machine.add_gpus(300, 70, pids=f"{other.pid}:0,{os.getpid()}:1")
            urls = ["--url", other.stdout.readline().strip(), "--url", mock_llm().url]
            done = machine.call("llm", *urls, *QUICK)
        finally:
            other.terminate()
    assert done.returncode == 2 and "different GPUs" in done.stderr


def test_it_asks_which_gpu_when_it_cannot_tell(machine, mock_llm):
    machine.add_gpus(300, 70)
    server = mock_llm(token_s=0.001)
    done = machine.call("llm", "--url", server.url, *QUICK)
    assert done.returncode == 2 and "--gpu" in done.stderr
    assert not list(machine.runs.iterdir())
    assert llm(machine, server, "--gpu", "1")["mean_power"]["value"] == pytest.approx(70, rel=0.02)


def test_a_gpu_that_stayed_idle_is_pointed_out(machine, mock_llm):
    machine.add_gpus(70)
    run = llm(machine, mock_llm(token_s=0.001), "--idle", "0.5")
    assert codes(run) & {"gpu-idle", "work-unmeasured"}
    assert "idle" in machine.call("show").stdout.splitlines()[0]


def test_serve_gives_bare_idle_and_the_cost_of_loading(machine):
    card = gpu(machine, idle=80)
    machine.add_gpus(50)
    pid_file = machine.folder / "pid"
    line = serve_line(gpu=card, pid_file=str(pid_file), loading_replies=3, token_s=0.001)
    run = machine.json(
        "llm", "--serve", f"API_KEY=hunter2hunter2 {line} &", *QUICK, "--idle", "0.5"
    )
    assert (run["idle"]["state"], run["idle"]["value"]) == ("bare", pytest.approx(50, rel=0.02))
    assert run["load"]["duration_s"] > 0.3
    asked = machine.json("breakeven", "--once", "tiny/load", "--each", "tiny", "--versus", "9J")
    assert asked["total"]["once"]["value"] == run["load"]["energy"]["value"]
    assert "interleaved" not in codes(asked)
    assert 49 < run["load"]["mean_power"]["value"] < 81
    assert not Path("/proc", pid_file.read_text(), "fd/0").exists()
    assert all("hunter2" not in path.read_text() for path in machine.runs.glob("*/*"))


def test_serve_waits_for_the_last_thread_which_frees_the_gpu(machine):
    """The main thread ends at once on SIGTERM, and so the process shows as a zombie."""
    program = """
import ctypes, os, signal, threading, time, mock_llm
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
def linger():
    while open("/proc/self/stat").read().rpartition(")")[2].split()[0] != "Z":
        time.sleep(0.02)
    time.sleep(0.5)
    open("freed", "w").close()
    os._exit(0)
threading.Thread(target=mock_llm.Server().serve_forever).start()
threading.Thread(target=linger).start()
signal.sigwait([signal.SIGTERM])
ctypes.CDLL(None).pthread_exit(None)
"""
    machine.env["PYTHONPATH"] = str(Path(__file__).parent)
    machine.json("llm", "--serve", shlex.join([sys.executable, "-c", program]), *QUICK)
    assert (machine.folder / "freed").exists()


def test_a_long_load_does_not_make_a_working_gpu_look_idle(machine):
    """As on an H100: 70 W bare, 117 W with a small model, and 124 W while that works."""
    for name, watts in ("works", 124), ("idles", 117):
        trace = Trace().sensor({-1: 70, 5: 117, 6: watts}, idle=70).idle(0, 117, "loaded")
        trace.add("state", 5, sensor=0, value=30, extra=1).span("load", 0, 5).span("steady", 6, 10)
        trace.clocks(1).write(machine.runs / name)
        run = machine.json("show", machine.runs / name)
        assert ("work-unmeasured" in codes(run)) == (name == "idles")


def test_a_server_on_another_machine_has_throughput_and_no_energy(machine, device):
    """By a tunnel, which is told by the name of the program that listens."""
    machine.add_gpus(70, 80)
    tunnel = machine.folder / "ssh"
    tunnel.symlink_to(Path(sys.executable).resolve())
    line = serve_line(token_s=0.001).replace(sys.executable, str(tunnel), 1)
    run = machine.json("llm", "--serve", line, *QUICK)
    for key in "energy", "per_unit":
        assert (run[key]["kind"], run[key]["value"]) == ("missing", None)
        assert "run joulemark on that machine" in run[key]["reason"]
    assert run["tokens_per_s"]["value"] > 0

    plug = device(shelly(lambda: 120.0))
    run = machine.json("llm", "--serve", line, *QUICK, "--sensor", f"shelly:{plug.url}")
    assert (run["energy"]["kind"], run["energy"]["boundary"]) == ("measured", ["wall"])


def test_the_course_protocol_and_the_lag_of_polled_power(machine, mock_llm):
    server = mock_llm(dialect="ollama", gpu=gpu(machine), token_s=0.008)
    run = llm(machine, server, "--protocol", "course", "--idle", "1", "--runs", "2")
    course = run["course"]
    assert [request["max_tokens"] for request in server.requests[:2]] == [8, 120]
    assert len({prompt[6:] for prompt in prompts_of(server)}) == 1
    assert (run["idle"]["state"], course["idle"]["value"]) == ("bare", 50)
    # The card's reading is a mean over 1 s, so it climbs from 50 W to 200 W in that time.
    lagged_w = 200 - 150 / 2 / course["duration_s"]
    assert course["mean_power"]["value"] == pytest.approx(lagged_w, abs=25)
    rate = 120 / course["duration_s"]
    assert course["per_unit"]["value"] == pytest.approx(course["mean_power"]["value"] / rate)
    assert course["above_idle_per_unit"]["value"] == pytest.approx(
        (course["mean_power"]["value"] - 50) / rate
    )
    assert run["per_unit"]["boundary"] == ["gpu-board"]
    assert run["mean_power"]["value"] == pytest.approx(200, rel=0.1)
    assert ("course-gap" in codes(run)) == (abs(course["gap"]) > 0.1)
    check_workings(machine.json("show", "--explain"))


def test_a_full_width_of_streams(machine, mock_llm):
    server = mock_llm(prefill_s=0.2)
    options = ["--concurrency", "128", "--max-tokens", "2", "--runs", "1", "--warmup", "0"]
    assert llm(machine, server, *options)["units"] == 2 * 2 * 128 == 2 * len(server.requests)


@pytest.mark.parametrize(
    "saved",
    [
        "één\n\ntwo words\n".encode(),
        "\ufefféén\r\ntwo words".encode(),
        "één\r\ntwo words\r\n".encode("utf-16"),
        b'{"prompt": "\\u00e9\\u00e9n"}\n{"id": 2, "prompt": "two words"}\n',
    ],
)
def test_prompts_read_the_same_however_they_were_saved(machine, mock_llm, saved):
    (machine.folder / "prompts").write_bytes(saved)
    server = mock_llm()
    llm(machine, server, "--prompts", "prompts", "--max-tokens", "2")
    assert {prompt[8:] for prompt in prompts_of(server)} == {"één", "two words"}
    assert all("two words" not in path.read_text() for path in machine.runs.glob("*/*"))
