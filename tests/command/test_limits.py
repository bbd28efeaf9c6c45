"""Input past each limit is refused with its cause, under a cap on memory and on CPU time."""

import json
import os
import resource
import socket
import struct
import subprocess
import sys
from contextlib import ExitStack, suppress
from string import ascii_letters

import model_files as write
import pytest
from conftest import BUILD
from results import codes
from served import Exporter, web
from traces import Trace

MIB = 1 << 20
EMPTY_OBJECTS = b"{}," * 5_000_000  # 15 MB, which would take over 1 GB once parsed
NOWHERE = "--serve=false"  # input is refused before a server is started


@pytest.fixture(scope="module", autouse=True)
def unsanitized():
    if "libasan" in subprocess.check_output(["ldd", BUILD / "joulemark"], text=True):
        pytest.skip("the sanitizers cannot run under a cap on memory")


def capped(machine, *arguments, mib=128, **options):
    """The limits are the kernel's: past them the program dies by a signal."""
    with machine.start(*map(str, arguments), **options, preexec_fn=lambda: cap(mib)) as child:
        try:
            output, errors = child.communicate(timeout=60)
        finally:
            child.kill()
    return child.returncode, output + errors


def cap(mib):
    resource.setrlimit(resource.RLIMIT_DATA, (mib * MIB, mib * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


def refusal(machine, *arguments, **options):
    status, text = capped(machine, *arguments, **options)
    assert status in (1, 2), text
    return text


def lines(head, row, count):
    return head + "".join(row.format(i) for i in range(count))


def aliases():
    levels = [f"k{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 10)}]\n" for i in range(9)]
    return "k0: &a0 x\n" + "".join(levels)


def many_gpus():
    seconds = [lines("", f"2026/01/01 00:00:0{s}.0, {{}}, 5 W\n", 257) for s in range(3)]
    return "timestamp, index, power.draw [W]\n" + "".join(seconds)


def wide_log(times, heading):
    rows = [f"{1_700_000_000 + s}," * (times.count(",") + 1) + "5," * 32 + "5\n" for s in range(3)]
    return lines(times, "," + heading, 33) + "\n" + "".join(rows)


def gguf(tensors, keys):
    return b"GGUF" + struct.pack("<IQQ", 3, tensors, keys) + bytes(64)


def nested_graphs():
    graph = b""
    for _ in range(40):
        graph = write.field(1, write.field(5, write.field(6, graph)))
    return write.field(1, 8) + write.field(7, graph)


def many_tensors():
    tensor = b'"t":{"dtype":"U8","shape":[0],"data_offsets":[0,0]}'
    header = b"{" + b",".join([tensor] * 1_000_001) + b"}"
    return struct.pack("<Q", len(header)) + header


def shard_index():
    return json.dumps({"weight_map": {f"t{i}": f"{i}.safetensors" for i in range(10_001)}})


SCORE, LLM = f"score {NOWHERE} --bank", f"llm {NOWHERE} --prompts"
WATTS, RESULTS = "time,watts\n", b'{"results": ['
QUESTION = '{"question": "?", "choices": ["a", "b"], "answer": 0}\n'
TYPED = "name,source,machine,boundary,joules\n"
# The command, the name and content of the file that ends it, and the cause.
FILES = {
    "line": ("import", "a.csv", lambda: WATTS + "1" * 2 * MIB, "longer than 1 MiB"),
    "row": ("import", "a.csv", lambda: WATTS + '1,5\n2,"' + "a\n" * MIB + '"', "none closes it"),
    "cells": ("import", "a.csv", lambda: WATTS + "1,5\n" * 99 + "1," * 5000 + "\n", "4096 cells"),
    "header": ("import", "a.csv", lambda: "title\n" * 101 + WATTS + "1,5\n2,5\n", "header"),
    "header bytes": ("import", "a.csv", lambda: "t" * 300_000 + f"\n{WATTS}1,5\n2,5\n", "header"),
    "bank line": (SCORE, "a.jsonl", lambda: QUESTION + "q" * 2 * MIB, "longer than 1 MiB"),
    "first bank line": (SCORE, "a.csv", lambda: "q" * 2 * MIB + "\n", "longer than 1 MiB"),
    "prompt line": (LLM, "a.txt", lambda: "p" * 2 * MIB, "longer than 1 MiB"),
    "log sensors": ("import", "a.csv", many_gpus, "256 sensors at most"),
    "log columns": ("import", "a.csv", lambda: wide_log("time", "gpu{}"), "32 columns"),
    "EnergiBridge columns": (
        "import",
        "a.csv",
        lambda: wide_log("Delta,Time", "GPU{}_POWER (mWatts)"),
        "32 columns",
    ),
    "log length": ("import", "a.csv", lambda: WATTS + "0,5\n1,5\n400000000,5\n", "over ten years"),
    "runs": (
        "import",
        "a.csv",
        lambda: lines(TYPED, "m{},colleague,pc,wall,5\n", 10_001),
        "10000 runs",
    ),
    "results": ("import", "a.json", lambda: RESULTS + (b" " * 999 + b"\n") * 34_000, "32 MiB"),
    "values": (
        "import",
        "a.json",
        lambda: RESULTS + EMPTY_OBJECTS.replace(b"{}," * 1000, b"{}," * 1000 + b"\n") + b"{}]}",
        "a million values",
    ),
    "JSON depth": ("import", "a.json", lambda: RESULTS + b"[" * 100_000, "depth"),
    "questions": (SCORE, "a.csv", lambda: lines("", "Q{},a,b,c,d,A\n", 100_001), "100,000 quest"),
    "bank text": (SCORE, "a.csv", lambda: lines("", "q" * 99_999 + ",a,b,c,d,A\n", 700), "64 MiB"),
    "options": (
        SCORE,
        "a.jsonl",
        lambda: json.dumps({"question": "?", "choices": list("abcdefghijk"), "answer": 0}),
        "two to ten",
    ),
    "bank depth": (SCORE, "a.jsonl", lambda: '{"question": ' + "[" * 100_000, "depth"),
    "YAML size": ("study", "a.yaml", lambda: "#" * (MIB + 1), "limit of 1 MiB"),
    "YAML depth": ("study", "a.yaml", lambda: "[" * 500_000, "over 32 deep"),
    "YAML aliases": ("study", "a.yaml", aliases, "over 100000 values"),
    "study cells": (
        "study",
        "a.yaml",
        lambda: lines("contenders:\n", "- {{name: c{}, command: 'true'}}\n", 2001),
        "at most 2000 cells",
    ),
    "study name": (
        "study",
        "a.yaml",
        lambda: f"contenders:\n- {{name: {'n' * 81}, command: 'true'}}\n",
        "1 to 80 bytes",
    ),
    "model header": ("fit", "a.safetensors", lambda: struct.pack("<Q", 10**9) + b"{}", "100 MB"),
    "tensors": ("fit", "a.gguf", lambda: gguf(1_000_001, 0), "1000000 tensors"),
    "safetensors tensors": ("fit", "a.safetensors", many_tensors, "1000000 tensors"),
    "keys": ("fit", "a.gguf", lambda: gguf(1, 4097), "4096 keys"),
    "shards": ("fit", "model.safetensors.index.json", shard_index, "10000 shards"),
    "fields": ("fit", "a.onnx", lambda: b"\x08" * 40_000_004, "20000000 fields"),
    "graphs": ("fit", "a.onnx", nested_graphs, "deeper than the limit of 32"),
}


@pytest.mark.parametrize("limit", FILES)
def test_a_file_past_a_limit_is_refused(machine, limit):
    command, name, content, cause = FILES[limit]
    path = machine.folder / machine.write(name, content())
    assert cause in refusal(machine, *command.split(), name, mib=384 if limit == "runs" else 128)
    path.unlink()


SEARCH = "search --minimize loss --param x=1..9"
WORDS = {
    "run --name " + "n" * 256 + " true": "1 to 255 bytes",
    "run --idle 3601 true": "3600",
    "run " + "--sensor file:a,boundary=wall " * 17 + "true": "16 times at most",
    "run --sensor command:yes,boundary=wall true": "printed too much",
    "mark begin " + "n" * 256: "1 to 255 bytes",
    "bench -P n 1 1000000000 echo{n}": "more than 200 commands",
    f"llm {NOWHERE} --concurrency 1001": "1000",
    f"llm {NOWHERE} --concurrency " + ",".join(map(str, range(1, 14))): "1 to 12 numbers",
    "llm " + f"{NOWHERE} " * 17: "at most 16 servers",
    "bench " + "true " * 201: "more than 200 commands",
    f"{SEARCH} --trials 100001 -- echo {{x}}": "100000",
    f"{SEARCH} --repeats 101 -- echo {{x}}": "100",
    f"{SEARCH} --population 1001 -- echo {{x}}": "1000",
    lines(SEARCH, " p{}=1..9", 100)
    + lines(" -- echo {x}", " {{p{}}}", 100): "up to 100 parameters",
    lines(f"{SEARCH} --maximize", " m{}", 8) + " -- echo {x}": "up to 8 objectives",
    lines(f"{SEARCH} --constraint", " m{}<=1", 9) + " -- echo {x}": "up to 8 constraints",
}


@pytest.mark.parametrize("line", WORDS, ids=lambda line: line[:50])
def test_an_argument_past_a_limit_is_refused(machine, line):
    assert WORDS[line] in refusal(machine, *line.split())


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("import", "no row is the header"),
        (SCORE, "not UTF-8 text"),
        (LLM, "not UTF-8 text"),
        ("study", "limit of 1 MiB"),
        ("cost job --scenario", "limit of 1 MiB"),
        ("fit", "not a regular file"),
    ],
)
def test_an_endless_device_is_refused(machine, command, cause):
    Trace().sensor(100).write(machine.runs / "job")
    assert cause in refusal(machine, *command.split(), "/dev/zero")


@pytest.mark.parametrize(
    ("command", "head", "row", "cause"),
    [
        (LLM, "", "p" * 10_000, "256 MiB"),
        ("import a.csv --marks", "name,begin,end", "r,1,2", "a million spans"),
    ],
    ids=["prompts", "spans"],
)
def test_an_endless_pipe_is_refused(machine, command, head, row, cause):
    machine.write("a.csv", WATTS + "0,5\n1,5\n2,5\n3,5\n")
    endless = ["sh", "-c", 'echo "$0"; exec yes "$1"', head, row]
    with subprocess.Popen(endless, stdout=subprocess.PIPE) as pipe:
        assert cause in refusal(machine, *command.split(), "/dev/stdin", stdin=pipe.stdout, mib=384)


@pytest.mark.parametrize("name", ["run.json", "trace.csv"])
@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("/dev/zero")])
def test_a_pipe_or_a_device_in_a_run_stops_no_other_run(machine, name, make):
    Trace(name="sound").sensor(100).write(machine.runs / "sound")
    (machine.runs / "odd").mkdir()
    make(machine.runs / "odd" / name)
    assert f"{name}: it is not a regular file" in refusal(machine, "show", "odd")
    assert "sound" in capped(machine, "list")[1]


@pytest.mark.parametrize(
    ("name", "cause"), [("run.json", "limit of 1 GiB"), ("trace.csv", "line of over 1 MiB")]
)
def test_a_huge_file_in_a_run_is_refused(machine, name, cause):
    (machine.runs / "odd").mkdir(parents=True)
    write.write_sparse(machine.runs / "odd" / name, b"", 1024 * MIB + 1)
    assert cause in refusal(machine, "show", "odd")


def test_a_small_result_with_too_many_values_gives_way_to_the_trace(machine):
    Trace().sensor(100).write(machine.runs / "odd")
    (machine.runs / "odd/run.json").write_bytes(b"[" + EMPTY_OBJECTS + b"{}]")
    status, text = capped(machine, "show", "odd")
    assert status == 0 and "computed from its trace" in text
    (machine.runs / "odd/trace.csv").unlink()
    assert "a million values, or one in 6 bytes" in refusal(machine, "show", "odd")


STORED = {
    "size": (lambda path: write.write_sparse(path, b"", 1024 * MIB + 1), "limit of 1 GiB"),
    "values": (lambda path: path.write_bytes(b"[" + EMPTY_OBJECTS + b"{}]"), "a million values"),
    "pipe": (os.mkfifo, "not a regular file"),
}


@pytest.mark.parametrize("limit", STORED)
def test_a_searchs_logbook_past_a_limit_is_refused(machine, limit):
    search = f"{SEARCH} --idle 0 --trials 1 -- echo {{x}}".split()
    machine.call(*search)
    (logbook,) = machine.runs.glob("search-*.jsonl")
    logbook.unlink()
    make, cause = STORED[limit]
    make(logbook)
    assert cause in refusal(machine, *search)


@pytest.mark.parametrize("limit", STORED)
def test_a_step_whose_memo_is_past_a_limit_is_run_again(machine, limit):
    plan = "contenders:\n- {name: a, command: sh -c 'echo >>calls'}\n"
    plan += "protocol: {idle: 0, runs: 1, warmup: 0}\n"
    assert machine.call("study", machine.write("a.yaml", plan)).returncode == 0
    first = (machine.folder / "calls").read_text()
    for memo in list(machine.runs.glob(".studies/*.json")):
        memo.unlink()
        STORED[limit][0](memo)
    assert capped(machine, "study", "a.yaml")[0] == 0
    assert (machine.folder / "calls").read_text() == 2 * first != ""


def test_the_densest_search_that_can_be_written_is_within_the_limits(machine):
    """A hundred short names with one digit each, repeated to over a million values."""
    names = [*ascii_letters, *(a + b for a in "ab" for b in ascii_letters)][:100]
    search = ["search", "--idle=0", "--minimize=m", "--param", *(f"{name}=1..9" for name in names)]
    command = ["--trials=1", "--", "false", *(f"{{{name}}}" for name in names)]
    machine.call(*search, *command)
    (result,), (logbook,) = machine.runs.glob("*/run.json"), machine.runs.glob("search-*.jsonl")
    trial = next(line for line in result.read_text().splitlines() if '"params"' in line)
    result.write_text(result.read_text().replace(trial, ",\n".join([trial] * 9000)))
    assert "result-damaged" not in codes(machine.json("show"))
    logbook.write_text(logbook.read_text() + logbook.read_text().splitlines(True)[-1] * 9000)
    assert "limit" not in machine.call(*search, *command).stderr


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("model.safetensors.index.json", b'{"weight_map": {'),
        ("a.gguf", gguf(0, 1)[:24] + struct.pack("<Q", 10**8)),
    ],
    ids=["index", "GGUF"],
)
def test_a_models_long_index_or_header_is_refused(machine, name, head):
    write.write_sparse(machine.folder / name, head, 10**8 + 100)
    assert "limit of 100 MB" in refusal(machine, "fit", name)


@pytest.mark.parametrize("layers", [1024, 1025, 10**9])
def test_a_model_with_too_many_layers_gets_no_cache(machine, layers):
    config = {"num_hidden_layers": layers, "hidden_size": 8, "num_attention_heads": 2}
    config["architectures"] = ["LlamaForCausalLM"]
    path = write.safetensors(machine.folder / "m.safetensors", {"w": ("F32", 4)}, config)
    status, text = capped(machine, "fit", path, "--json", "-")
    assert (status, "limit of 1,024 layers" in text) == (0, layers > 1024)


def test_a_large_configuration_is_refused(machine):
    path = write.safetensors(machine.folder / "m.safetensors", {"w": ("F32", 4)})
    machine.write("config.json", "{}" + " " * 2 * MIB)
    assert "limit of 2 MiB" in refusal(machine, "fit", path)


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (200, b" " * 17 * MIB, "limit of 16777216 bytes"),
        (200, b"[" + EMPTY_OBJECTS + b"{}]", "a million values"),
        (500, b"[" + EMPTY_OBJECTS + b"{}]", "500"),
        (200, b"[" * 100_000, "depth"),
    ],
    ids=["size", "values", "values in an error", "depth"],
)
def test_a_servers_reply_past_a_limit_is_refused(machine, device, status, body, cause):
    server = device({"/v1/models": (status, body)})
    assert cause in refusal(machine, "llm", "--url", server.url, "--idle", "0")


def test_a_long_answer_is_refused(machine, mock_llm):
    server = mock_llm(reply=lambda _: ["w" * 5 * MIB])
    text = refusal(machine, "llm", "--url", server.url, "--idle", "0", "--max-tokens", "2")
    assert f"limit of {4 * MIB + 2 * 8192} bytes" in text


def test_an_event_with_too_many_values_is_refused(machine, mock_llm):
    server = mock_llm(faults={"*": "dense"})
    assert "a million values" in refusal(machine, "llm", "--url", server.url, "--idle", "0")


def test_a_meters_long_file_is_refused(machine):
    machine.write("a", "1" * 70_000)
    assert "64 KiB" in refusal(machine, "run", "--sensor", "file:a,boundary=wall", "true")


def test_a_plugs_long_reply_is_refused(machine, device):
    plug = device({"/shelly": b" " * 2 * MIB})
    text = refusal(machine, "run", "--sensor", f"shelly:{plug.address}", "true")
    assert "limit of 1048576 bytes" in text


def marked(machine, call, count, mib=128):
    """Makes this call for each i. The marks file holds them all, however late the meter comes."""
    program = f"""if True:
        from ctypes import CDLL, c_double
        jm = CDLL({str(BUILD / "libjoulemark.so")!r})
        for i in range({count}): jm.{call}"""
    status, text = capped(machine, "run", "--idle=0", "-q", sys.executable, "-Sc", program, mib=mib)
    assert status == 0, text
    return json.loads(next(machine.runs.glob("*/run.json")).read_text())


def test_a_long_name_is_left_out(machine):
    run = marked(machine, "jm_begin(b'n' * [255, 256, 50_000_000][i])", 3)
    assert [region["name"] for region in run["regions"]] == ["n" * 255]
    assert any(code.startswith("long-name") for code in codes(run))


def test_regions_past_the_limit_are_left_out(machine):
    run = marked(machine, "jm_begin(b'%x' % i)", 100_100, mib=256)
    assert len(run["regions"]) == 100_000 and "too-many-regions" in codes(run)


def test_metrics_past_the_limit_of_names_are_left_out(machine):
    run = marked(machine, "jm_metric(b'%x' % i, None, c_double(1))", 30_000)
    assert len(run["metrics"]) == 10_000
    assert sum(code.startswith("metric-flood:") for code in codes(run)) == 100


def test_a_flood_of_one_metric_is_thinned(machine):
    run = marked(machine, "jm_metric(b'm', None, c_double(i))", 110_000)
    rows = next(machine.runs.glob("*/trace.csv")).read_text().count("\nmetric,")
    assert 100_000 <= rows <= 100_020 + 10 * run["duration_s"] and "metric-flood:m" in codes(run)


def test_a_models_long_page_of_metrics_is_refused(machine):
    pages = ["vllm:generation_tokens_total 5\n".ljust(8 * MIB, "#")]
    with (
        web(lambda _: pages[0]) as address,
        Exporter(machine, "--llm", address, preexec_fn=lambda: cap(128)) as exporter,
    ):
        machine.wait_until(lambda: exporter.values("llm_up") == [1])
        pages[0] += "#"
        machine.wait_until(lambda: exporter.values("llm_up") == [0])
    assert "8 MiB" in exporter.errors


def answer_to(connection, request):
    """The status, or nothing if the connection is dropped."""
    with suppress(ConnectionError):
        connection.sendall(request)
        return connection.recv(1000)[9:12]
    return b""


@pytest.mark.parametrize(
    ("rest", "answers"),
    [
        (b"A: " + b"a" * 8000 + b"\r\n\r\n", [b"200"]),
        (b"A: " + b"a" * 17_000 + b"\r\n\r\n", [b"431", b""]),
        (b"Content-Length: 1000000000\r\n\r\nbody", [b""]),
    ],
    ids=["within", "header", "body"],
)
def test_a_request_past_a_limit_is_refused(machine, rest, answers):
    with Exporter(machine, preexec_fn=lambda: cap(128)) as exporter:
        with socket.create_connection(("127.0.0.1", exporter.port), timeout=60) as connection:
            assert answer_to(connection, b"GET / HTTP/1.1\r\nHost: a\r\n" + rest) in answers
        assert exporter.get("/")[0] == 200


def test_connections_past_the_limits_are_dropped(machine):
    with Exporter(machine, preexec_fn=lambda: cap(128)) as exporter, ExitStack() as held:

        def status_from(host):
            connection = socket.create_connection(("127.0.0.1", exporter.port), 60, (host, 0))
            return answer_to(held.enter_context(connection), b"HEAD / HTTP/1.1\r\nHost: a\r\n\r\n")

        assert [status_from("127.0.0.1") for _ in range(257)] == [b"200"] * 256 + [b""]
        assert [status_from("127.0.0.2") for _ in range(255)] == [b"200"] * 255
        leaving = held.enter_context(
            socket.create_connection(("127.0.0.1", exporter.port), 60, ("127.0.0.2", 0))
        )
        with socket.create_connection(("127.0.0.1", exporter.port), 0.2, ("127.0.0.3", 0)) as late:
            with pytest.raises(TimeoutError):  # it waits its turn
                answer_to(late, b"HEAD / HTTP/1.1\r\nHost: a\r\n\r\n")
            leaving.close()
            late.settimeout(60)
            assert answer_to(late, b"") == b"200"
