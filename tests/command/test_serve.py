"""`serve` on simulated sensors, as Prometheus and other meters see it."""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from conftest import Machine
from pytest import approx
from served import Exporter, far_away, now_s, rapl, web


@pytest.fixture
def host(tmp_path):
    """The machine that serves."""
    (tmp_path / "host").mkdir()
    return Machine(tmp_path / "host")


def test_parts_add_up_and_nothing_is_stored(host):
    host.add_gpus(100, 50, names='odd "card" \\ {1}')
    (host.folder / "watts").write_text("300 W\n")
    with Exporter(host, "--tdp", "100", "--sensor", "file:watts,boundary=wall") as exporter:
        exporter.wait_for("energy_joules_total", count=3)
        exporter.wait_for("overlapping_energy_joules_total", 'boundary="wall"')
        cards = exporter.values("energy_joules_total", r'name="odd \"card\" \\ {1}"')
        assert len(cards) == 2
        assert exporter.values("energy_joules_total", 'boundary="wall"') == []
        lines = [line for line in exporter.get("/metrics")[1].splitlines() if '"estimated"' in line]
        value, low, high = (float(line.split()[-1]) for line in lines[:3])
        assert low <= value <= high
        assert exporter.values("sensor_unseen_seconds_total", "gpu-board") == [0, 0]
    assert not host.runs.exists()


def test_a_lost_sensor_is_down_and_not_at_zero_watts(host):
    host.add_gpus(100, faults="all=15@1")
    with Exporter(host) as exporter:
        host.wait_until(lambda: exporter.values("sensor_unseen_seconds_total", "gpu")[0] > 0)
        assert exporter.values("sensor_up", "gpu") == [0]
        assert exporter.values("energy_joules_total", "gpu") == []
    assert "The device was lost" in exporter.errors


def test_rapl_leaves_in_whole_joules_once_a_second_on_every_endpoint(host):
    with rapl(host, package=41.7, psys=77.3), Exporter(host, "--trace") as exporter:
        scraped, readings, start_s = set(), set(), now_s()

        def look():
            scraped.update(exporter.values("energy_joules_total"))
            for record in exporter.json("/v1/readings?sensor=psys-0")["records"]:
                if record[0] in ("counter", "gauge"):
                    readings.add((record[1], record[3]))
            return len(readings) >= 4 and len(scraped) >= 3

        host.wait_until(look)
        assert len(scraped) <= now_s() - start_s + 2
    ordered = sorted(readings)
    assert all(b[0] - a[0] >= 10**9 for a, b in zip(ordered, ordered[1:]))
    assert all(joules == int(joules) for joules in scraped | {j for _, j in readings})
    [trace] = host.runs.glob("*/trace.csv")
    assert 4 <= trace.read_text().count("\nc,") <= 2 * (now_s() - start_s + 2)
    run = host.json("show")
    assert run["energy"]["value"] / run["duration_s"] == approx(41.7, rel=0.2)


def test_tokens_outlast_a_restart_and_give_joules_per_token(host):
    host.add_gpus(200)
    start_s, mode = now_s(), ["steady"]

    def metrics(path):
        assert path == "/metrics"
        tokens = {"steady": 1e6 + (now_s() - start_s) * 25, "restarted": 7, "down": 0}[mode[0]]
        lines = [f'vllm:generation_tokens_total{{model_name="{m}"}} {tokens:.9e}' for m in "a}"]
        lines += ["vllm:generation_tokens_total_other 5", "vllm:prompt_tokens_total 3"]
        return "\n".join(lines) if tokens else None

    with web(metrics) as address, Exporter(host, "--llm", address) as exporter:
        [joules] = exporter.wait_for("llm_joules_per_token", "gpu-board")
        assert joules == approx(200 / 50, rel=0.05)
        mode[0] = "down"
        host.wait_until(lambda: exporter.values("llm_up") == [0])
        assert exporter.values("llm_tokens_total") + exporter.values("llm_joules_per_token") == []
        most = (now_s() - start_s) * 50
        mode[0] = "restarted"
        prompt, generated = exporter.wait_for("llm_tokens_total")
        assert prompt == 0
        assert 200 + 14 < generated < most + 14


def test_bad_requests_are_refused_and_sampling_goes_on(host):
    host.add_gpus(100)
    with Exporter(host) as exporter:
        address = ("127.0.0.1", exporter.port)
        slow = [socket.create_connection(address) for _ in range(20)]
        for each in slow:
            each.sendall(b"GET /metrics HTTP/1.1\r\nHost:")
        for request in b"\x00\xff nonsense\r\n\r\n", b"GET /" + b"a" * 20000:
            with socket.create_connection(address, timeout=60) as connection:
                connection.sendall(request)
                try:
                    assert b" 200 " not in connection.recv(100)
                except ConnectionResetError:
                    continue
        assert exporter.get("/metrics", "POST")[0] == 405
        assert exporter.get("/v1/readings")[0] == exporter.get("/other")[0] == 404
        [before] = exporter.wait_for("energy_joules_total", "gpu")
        host.wait_until(lambda: exporter.values("energy_joules_total", "gpu")[0] > before)
        assert exporter.values("sensor_unseen_seconds_total", "gpu") == [0]
        taken = host.call("serve", "--listen", exporter.address)
        assert (taken.returncode, "cannot listen" in taken.stderr) == (1, True)
        for each in slow:
            each.close()


@pytest.mark.parametrize("address", ["9847", ":9847", "localhost", "::1:80", "127.0.0.1:65536"])
def test_an_address_needs_its_host_and_port(host, address):
    done = host.call("serve", "--listen", address)
    assert (done.returncode, "HOST:PORT" in done.stderr) == (2, True)


def drawn_j(host, watts):
    steps = [tuple(map(float, line.split())) for line in (host.folder / "load").open()]
    return sum((b[0] - a[0]) * a[1] for a, b in zip(steps, steps[1:]) if a[1] == watts)


def test_another_machine_is_measured_by_its_own_sensors_and_clock(machine, host):
    host.add_gpus(50, 60)
    machine.add_gpus(999)
    machine.env["FAKE_NVML_LOAD"] = str(host.folder / "load")
    work = machine.steps("sleep 0.5 begin work watts 300 sleep 1 watts 50 end work 1 sleep 0.5")
    with Exporter(host) as exporter, far_away(exporter, delay_s=0.04) as address:
        run = machine.measure(work, "--sensor", f"joulemark:{address},gpu=1")
        refused = machine.call("run", "--sensor", f"joulemark:{address},gpu=2", "--", "true")
    assert "not served" in refused.stderr
    [card] = run["sensors"]
    assert card["id"].startswith("GPU-2222") and card["id"].endswith(address)
    assert (run["energy"]["kind"], run["energy"]["boundary"]) == ("measured", ["gpu-board"])
    energy = run["regions"][0]["energy"]
    assert energy["value"] == approx(drawn_j(host, 300), rel=0.03)
    assert energy["high"] - energy["value"] >= 0.02 * 250  # half the round trip, by the swing


def test_the_estimate_is_the_other_machines_and_idle_gpus_do_not_pass_for_the_work(machine, host):
    host.add_gpus(50)
    busy = ["timeout", "1", "sh", "-c", "while :; do :; done"]
    with Exporter(host, "--tdp", "500") as exporter, far_away(exporter) as address:
        options = ["--tdp", "5", "--idle", "0.5", "--sensor", f"joulemark:{address}"]
        run = machine.measure(["sh", "-c", shlex.join(busy) + "; true"], *options)
    assert (
        run["estimate"]["rating"]["value"]
        == host.measure(["true"], "--tdp", "500")["estimate"]["rating"]["value"]
    )
    assert run["estimate"]["cpu_time"]["source"] == "CPU time of the machine"
    assert "work-unmeasured" in {note["code"] for note in run["notes"]}
    assert run["share"]["energy"]["kind"] == "missing"


def test_the_same_machine_lends_its_cpu_and_each_device_counts_once(machine, host):
    host.add_gpus(100, 100)
    machine.add_gpus(100, 100)
    machine.env["CUDA_VISIBLE_DEVICES"] = "0"
    with rapl(host, package=40), Exporter(host) as exporter:
        run = machine.measure(["sleep", "1.5"], "--sensor", f"joulemark:{exporter.address}")
    assert sorted(s["id"][:9] for s in run["sensors"]) == ["GPU-11111", "package-0"]
    energy = run["energy"]
    assert (energy["kind"], energy["boundary"]) == ("measured", ["cpu-package", "gpu-board"])
    assert energy["value"] / run["duration_s"] == approx(140, rel=0.02)
    assert energy["high"] - energy["value"] >= 0.999


@pytest.mark.parametrize("idle", [["--idle=0.2"], []])
def test_a_baseline_lasts_until_served_rapl_has_given_one(machine, host, idle):
    with rapl(host, package=40), Exporter(host) as exporter:
        run = machine.json("run", *idle, "--sensor", f"joulemark:{exporter.address}", "true")
    assert run["idle"]["value"] == approx(40, abs=3)


def test_a_server_that_restarts_leaves_a_gap(machine, host):
    with rapl(host, package=100):
        with Exporter(host) as first:
            sensor = f"joulemark:{first.address},remote"
            command = ["sh", "-c", "echo started; read line; sleep 0.5"]
            options = ["--idle", "0", "--json", "result.json", "--sensor", sensor]
            run = machine.start("run", *options, "--", *command, stdin=-1)
            assert run.stdout.readline() == "started\n"
        with Exporter(host, port=first.port) as second:
            second.wait_for("energy_joules_total", "package")
            run.communicate("\n", timeout=60)
    result = json.loads((machine.folder / "result.json").read_text())
    assert result["energy"]["high"] is None
    assert 0 < result["energy"]["value"] < 100 * result["duration_s"]


def behind_a_tunnel(machine, host):
    """The options of an `llm` whose server seems to be elsewhere, and loads the host's card."""
    host.add_gpus(50)
    tunnel = machine.folder / "ssh"
    tunnel.symlink_to(Path(sys.executable).resolve())
    gpu = {"file": str(host.folder / "load"), "idle": 50, "prefill": 200, "decode": 200}
    script = json.dumps({"token_s": 0.02, "gpu": gpu})
    line = shlex.join([str(tunnel), str(Path(__file__).with_name("mock_llm.py")), script])
    return ["--serve", line, "--idle", "0", "--runs", "3", "--warmup", "0", "--max-tokens", "40"]


def test_llm_in_a_container_measures_by_the_serve_of_its_host(machine, host):
    """Both share one kernel. The host goes by an address of its own, which is not loopback."""
    quick = behind_a_tunnel(machine, host)
    own = subprocess.run(["hostname", "-I"], capture_output=True, text=True).stdout.split()
    if not own or ":" in own[0]:
        pytest.skip("this machine has no IPv4 address but loopback")
    with Exporter(host, address=own[0]) as exporter:
        run = machine.json("llm", *quick, "--sensor", f"joulemark:{exporter.address}")
    assert run["per_unit"]["value"] == approx(drawn_j(host, 200) / run["units"], rel=0.15)


def test_llm_does_not_take_a_serve_on_loopback_for_a_distant_servers(machine, host):
    quick = behind_a_tunnel(machine, host)
    with Exporter(host) as exporter:
        run = machine.json("llm", *quick, "--runs=1", "--sensor", f"joulemark:{exporter.address}")
    assert ",remote" in run["per_unit"]["reason"]


def test_llm_measures_a_remote_server_by_its_machine(machine, host):
    quick = behind_a_tunnel(machine, host)
    machine.add_gpus(999)
    with Exporter(host) as exporter, far_away(exporter) as address:
        run = machine.json("llm", *quick, "--sensor", f"joulemark:{address}")
    per_token = run["results"][0]["per_unit"]
    assert (per_token["kind"], per_token["boundary"]) == ("measured", ["gpu-board"])
    assert per_token["value"] == approx(drawn_j(host, 200) / run["units"], rel=0.03)


@pytest.mark.parametrize("count", [128, 256])
def test_requests_that_come_at_once_are_all_answered(host, count):
    """With epoll, libmicrohttpd sat on these numbers of requests until it dropped them."""
    request = b"HEAD / HTTP/1.1\r\nHost: a\r\n\r\n"
    with Exporter(host) as exporter, ExitStack() as held:
        address = ("127.0.0.1", exporter.port)
        clients = [held.enter_context(socket.create_connection(address, 60)) for _ in range(count)]
        for client in clients:
            client.sendall(request)
            client.recv(1000)
        exporter.process.send_signal(signal.SIGSTOP)
        try:
            os.waitpid(exporter.process.pid, os.WUNTRACED)
            for client in clients:
                client.sendall(request)
        finally:
            exporter.process.send_signal(signal.SIGCONT)
        assert [client.recv(1000)[9:12] for client in clients] == [b"200"] * count
