"""Scrapes `joulemark serve` over loopback, with eight simulated GPUs: latency and memory.

Usage: python bench/serve.py BUILD [SCRAPES]. It stops after five minutes at the latest.
"""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

LONGEST_S = 300
REQUEST = b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n"


def scrape(connection: socket.socket) -> bytes:
    connection.sendall(REQUEST)
    reply = b""
    while piece := connection.recv(65536):
        reply += piece
        head, ended, body = reply.partition(b"\r\n\r\n")
        if ended and len(body) == int(head.split(b"Content-Length: ")[1].split()[0]):
            return body
    raise ConnectionError("the server hung up")


def resident_kib(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0])


def cpu_s(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(port: int, pid: int, count: int) -> None:
    times_ms: list[float] = []
    deadline_s, before_s = time.monotonic() + LONGEST_S, cpu_s(pid)
    with socket.create_connection(("127.0.0.1", port), timeout=30) as connection:
        while len(times_ms) < count and time.monotonic() < deadline_s:
            start_s = time.perf_counter()
            page = scrape(connection)
            times_ms.append((time.perf_counter() - start_s) * 1000)
            if len(times_ms) % max(count // 5, 1) == 0:
                print(f"{len(times_ms):9} scrapes: {resident_kib(pid)} KiB resident", flush=True)
    times_ms.sort()
    median, p99, p999 = (times_ms[int(share * len(times_ms))] for share in (0.5, 0.99, 0.999))
    each_us = 1e6 * (cpu_s(pid) - before_s) / len(times_ms)
    print(f"{len(times_ms)} scrapes of {len(page)} bytes, {each_us:.0f} us of CPU time each")
    print(f"median {median:.3f} ms, p99 {p99:.3f} ms, p99.9 {p999:.3f} ms")
    unseen = [line for line in page.splitlines() if line.startswith(b"joulemark_sensor_unseen")]
    print(f"unseen by the sensors meanwhile: {sum(float(line.split()[-1]) for line in unseen)} s")


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    env = os.environ | {"LD_LIBRARY_PATH": str(build / "tests/fake_nvml"), "FAKE_NVML_GPUS": "8"}
    command = [str(build / "joulemark"), "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            port = int(server.stdout.readline().split(":")[2].split("/")[0])
            time.sleep(3)  # for the first readings
            measure(port, server.pid, int(sys.argv[2]) if sys.argv[2:] else 1_000_000)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
