"""A real Prometheus scrapes simulated sensors; the files of deploy/ are checked."""

import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from pytest import approx
from served import Exporter, now_s, web

DEPLOY = Path(__file__).parents[3] / "deploy"


@contextmanager
def prometheus(machine, target):
    """Yields a function from a query and a time to its values."""
    job = {"job_name": "joulemark", "static_configs": [{"targets": [target]}]}
    config = {"global": {"scrape_interval": "1s"}, "scrape_configs": [job]}
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = ["prometheus", f"--web.listen-address={address}", "--storage.tsdb.path=data"]
    command += ["--config.file", machine.write("prometheus.yml", json.dumps(config))]

    def query(text, time_s=None):
        arguments = urlencode({"query": text, "time": time_s or time.time()})
        try:
            reply = build_opener(ProxyHandler({})).open(
                f"http://{address}/api/v1/query?{arguments}"
            )
        except OSError:
            return []
        return [float(each["value"][1]) for each in json.load(reply)["data"]["result"]]

    with subprocess.Popen([*command, "--log.level=error"], cwd=machine.folder) as process:
        try:
            yield query
        finally:
            process.terminate()


def gained_in_trace(machine, from_s, to_s):
    """The GPUs' joules between two of the trace's times, as `show` works them out from it."""
    [trace] = machine.runs.glob("*/trace.csv")
    rows = trace.read_text().splitlines()
    for mark, time_s in ("begin", from_s), ("end", to_s):
        readings = (i for i, row in enumerate(rows) if row.startswith(("c,", "g,")))
        place = next(i for i in readings if float(rows[i].split(",")[1]) > time_s)
        rows.insert(place, f"{mark},{time_s:.6f},,,,,window")
    trace.write_text("\n".join(rows) + "\n")
    trace.with_name("run.json").unlink()
    return machine.json("show", "--boundary", "gpu-board")["regions"][0]["energy"]["value"]


def test_prometheus_agrees_with_the_trace_and_runs_the_dashboard(machine):
    machine.add_gpus(60, 40, names='odd "card" \\ {1}')
    machine.write("watts", "300 W\n")

    def tokens(_):
        return f"llamacpp:tokens_predicted_total {now_s() * 50:.0f}\n"

    options = ["--trace", "--tdp", "100", "--sensor", "file:watts,boundary=wall", "--llm"]
    with web(tokens) as llm, Exporter(machine, *options, llm) as exporter:
        origin_s = time.time()  # the trace's, to a fraction of a second
        with prometheus(machine, exporter.address) as query:
            machine.wait_until(lambda: query("joulemark_energy_joules_total"))
            from_s = time.time()
            steps = machine.steps("sleep 4 watts 400 sleep 7 watts 60 sleep 5")
            subprocess.run(steps, env=machine.env, check=True, capture_output=True)
            span_s = int(time.time() - from_s)
            selector = 'joulemark_energy_joules_total{kind="measured"}'
            [increase_j] = query(f"sum(increase({selector}[{span_s}s]))", from_s + span_s)
            assert query("sum(resets({__name__='joulemark_energy_joules_total'}[1m]))") == [0]

            for panel in json.loads((DEPLOY / "grafana.json").read_text())["panels"]:
                for target in panel["targets"]:
                    text = target["expr"].replace("$instance", ".*")
                    text = text.replace("$__rate_interval", "10s").replace("$__range", "1m")
                    assert query(text), text

        time.sleep(1)  # so that the run's end lies past the window's
        page = exporter.get("/metrics")[1]
        assert page.count("# TYPE") == 10  # every family is there to be checked
        done = subprocess.run(
            ["promtool", "check", "metrics"], input=page, text=True, capture_output=True
        )
        assert (done.returncode, done.stdout + done.stderr) == (0, "")

    traced_j = gained_in_trace(machine, from_s - origin_s, from_s - origin_s + span_s)
    print(f"increase() {increase_j:.0f} J, trace {traced_j:.0f} J over {span_s} s")
    # increase() stretches what lies between its first and last scrape over the whole window, by a
    # second in all; and either end may be two seconds stale, at 120 W.
    scraped_j = increase_j * (span_s - 1) / span_s + 110
    assert traced_j > 2 * 400 * 7
    assert scraped_j == approx(traced_j, abs=240)


def test_systemd_accepts_the_unit(machine):
    text = (DEPLOY / "joulemark.service").read_text()
    unit = machine.write("joulemark.service", text.replace("/usr/bin/joulemark", machine.program))
    command = ["systemd-analyze", "verify", machine.folder / unit]
    done = subprocess.run(command, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert "joulemark" not in done.stdout + done.stderr


def test_the_daemonset_fits_the_kubernetes_schema(machine):
    def validate(text):
        program = Path(sys.executable).with_name("kubernetes-validate")
        path = machine.folder / machine.write("daemonset.yaml", text)
        return subprocess.run([program, "--strict", path], capture_output=True).returncode

    text = (DEPLOY / "daemonset.yaml").read_text()
    assert validate(text) == 0
    assert validate(text.replace("readOnly:", "readonly:")) != 0
