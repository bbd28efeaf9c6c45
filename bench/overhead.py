"""What the meter itself costs, with the sensors that it finds here: time added, memory and CPU.

Usage: python3 bench/overhead.py [--build build] [--settling 30] [--seconds 20]. Linux only.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

DENSE_MARKS = """
import ctypes, sys, time
library = ctypes.CDLL(sys.argv[1])
end = time.monotonic() + float(sys.argv[2])
while time.monotonic() < end:
    library.jm_begin(b"step")
    time.sleep(0.03)
    library.jm_end(b"step", ctypes.c_double(1))
"""


def wall_ms(command: list[str], times: int) -> list[float]:
    results = []
    for _ in range(times):
        start = time.perf_counter()
        subprocess.run(command, check=True)
        results.append((time.perf_counter() - start) * 1e3)
    return results


def meter_of(supervisor: int) -> int:
    children = Path(f"/proc/{supervisor}/task/{supervisor}/children").read_text().split()
    return next(int(p) for p in children if b"\0meter" in Path(f"/proc/{p}/cmdline").read_bytes())


def cpu_s(pid: int) -> float:
    return time.clock_gettime(~pid << 3 | 2)  # Linux's id for a process's CPU clock


def status_mib(pid: int, key: str) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(key)) / 1024


def watch(label: str, command: list[str], settling_s: float, seconds: float) -> None:
    with subprocess.Popen(command) as supervisor:
        time.sleep(max(settling_s, 0.3))  # the meter has to be there
        pids = [supervisor.pid, meter_of(supervisor.pid)]
        before_s = sum(map(cpu_s, pids))
        time.sleep(seconds)
        share = (sum(map(cpu_s, pids)) - before_s) / seconds
        start_s = before_s - share * settling_s
        peaks = [status_mib(pid, "VmHWM") for pid in pids]
    print(f"{label}: {share:.2%} of a core, and {start_s:.2f} s of CPU once", end="; ")
    print(f"{peaks[1]:.1f} MiB, and {peaks[0]:.1f} MiB in `run`")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument(
        "--settling", type=float, default=30, help="seconds to learn a card's clock"
    )
    options = parser.parse_args()
    run = [f"{options.build}/joulemark", "run", "--quiet", "--idle", "0", "--"]
    length = str(options.seconds + options.settling + 0.5)
    with tempfile.TemporaryDirectory() as os.environ["JOULEMARK_DIR"]:
        bare_ms, metered_ms = median(wall_ms(["true"], 20)), wall_ms([*run, "true"], 20)
        added = f"{median(metered_ms) - bare_ms:.1f} ms, at most {max(metered_ms) - bare_ms:.1f}"
        print(f"time added to a command: {added}")
        watch("away from marks", [*run, "sleep", length], options.settling, options.seconds)
        marking = [sys.executable, "-c", DENSE_MARKS, f"{options.build}/libjoulemark.so", length]
        watch("among dense marks", [*run, *marking], options.settling, options.seconds)


if __name__ == "__main__":
    main()
