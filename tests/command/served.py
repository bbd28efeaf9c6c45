"""A `joulemark serve` on loopback, and the simulated things around one."""

import http.client
import json
import re
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SAMPLE = re.compile(r"joulemark_(\w+)(?:\{(.*)\})? (\S+)")


def now_s():
    return time.clock_gettime(time.CLOCK_BOOTTIME)


class Exporter:
    def __init__(self, machine, *options, port=0, address="127.0.0.1", **launch):
        self.machine = machine
        self.process = machine.start("serve", "--listen", f"{address}:{port}", *options, **launch)
        line = self.process.stdout.readline()
        assert line.startswith(f"Serving http://{address}:"), self.process.communicate()
        self.address = line.split("/")[2]
        self.port = int(self.address.split(":")[1])

    def get(self, path, method="GET"):
        connection = http.client.HTTPConnection(self.address, timeout=60)
        try:
            connection.request(method, path)
            reply = connection.getresponse()
            return reply.status, reply.read().decode()
        finally:
            connection.close()

    def json(self, path):
        return json.loads(self.get(path)[1])

    def values(self, name, having=""):
        """Of the metric's series whose labels hold that text."""
        found = map(SAMPLE.fullmatch, self.get("/metrics")[1].splitlines())
        return [float(m[3]) for m in found if m and m[1] == name and having in (m[2] or "")]

    def wait_for(self, name, having="", count=1):
        def enough():
            values = self.values(name, having)
            return len(values) >= count and values

        return self.machine.wait_until(enough)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.errors = self.process.communicate(timeout=60)[1]
        assert self.process.returncode == 0, self.errors


@contextmanager
def web(answer):
    """Serves answer(path), a text or None for an error, and yields the address."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def log_message(self, *_):
            pass

        def do_GET(self):
            text = answer(self.path)
            body = (text or "").encode()
            self.send_response(503 if text is None else 200)
            self.send_header("Content-Length", str(len(body)))
            with suppress(ConnectionError):  # the client has been stopped
                self.end_headers()
                self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def far_away(exporter, ahead_s=86400, delay_s=0):
    """The exporter as another machine, with its clock ahead, and answers that are slow to come."""

    def answer(path):
        reply = exporter.json(path)
        if "machine" in reply:
            reply["machine"] = f"another, at {exporter.address}"
        else:
            reply["now_ns"] += ahead_s * 10**9
            for record in reply["records"]:
                record[1] += ahead_s * 10**9
        time.sleep(delay_s)
        return json.dumps(reply)

    return web(answer)


@contextmanager
def rapl(machine, **watts):
    """Simulated RAPL zones that draw steadily, such as package=40."""
    zones = {"package": (":0", "package-0"), "dram": (":0:0", "dram"), "psys": (":1", "psys")}
    files, done, start_s = {}, threading.Event(), now_s()
    for key, power_w in watts.items():
        folder = machine.sysfs / f"class/powercap/intel-rapl{zones[key][0]}"
        folder.mkdir(parents=True)
        (folder / "name").write_text(zones[key][1] + "\n")
        (folder / "max_energy_range_uj").write_text("262143328850\n")
        files[(folder / "energy_uj").open("wb", buffering=0)] = power_w

    def write():
        for file, power_w in files.items():
            file.seek(0)
            file.write(b"%012d\n" % (1 + (now_s() - start_s) * power_w * 1e6))

    def keep_writing():
        while not done.wait(0.005):
            write()

    write()
    thread = threading.Thread(target=keep_writing)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        for file in files:
            file.close()
