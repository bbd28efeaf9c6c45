"""What the Python package costs: its import, a region, a result, and a run of a million regions.

Usage: PYTHONPATH=build/python python3 bench/python_regions.py. Linux only. With no GPU,
add LD_LIBRARY_PATH=build/tests/fake_nvml: a simulated 100 ms tick.
"""

from __future__ import annotations

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import joulemark

PROGRAM = Path(joulemark.__file__).with_name("joulemark")
TIMED_IMPORT = (
    "import time; t = time.perf_counter(); import joulemark; print(time.perf_counter()-t)"
)


def import_ms(folder: str) -> float:
    environment = {**os.environ, "PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-S", "-c", TIMED_IMPORT]  # -S: nothing is imported beforehand
    return 1e3 * median(float(subprocess.check_output(command, env=environment)) for _ in range(11))


def pair_us(sync: bool, pairs: int = 100_000) -> float:
    start_s = time.thread_time()
    for _ in range(pairs):
        with joulemark.region("predict", units=24, unit="forecast", sync=sync):
            pass
    return (time.thread_time() - start_s) / pairs * 1e6


def new_name_us(batch: int, pairs: int = 5000) -> float:
    names = [f"step {batch} {index}" for index in range(pairs)]
    start_s = time.thread_time()
    for name in names:
        with joulemark.region(name, units=24, unit="forecast"):
            pass
    return (time.thread_time() - start_s) / pairs * 1e6


def result_waits_ms() -> list[float]:
    waits_ms = []
    for _ in range(40):
        with joulemark.region("predict") as span:
            time.sleep(random.uniform(0.01, 0.11))
        start_s = time.perf_counter()
        assert span.energy.value is not None
        waits_ms.append((time.perf_counter() - start_s) * 1e3)
    return waits_ms


def show(label: str) -> None:
    """GNU time, since a child's peak memory as Python sees it includes Python's own."""
    command = ["time", "-f", f"{label}: %e s, %M KiB", str(PROGRAM), "show"]
    print(subprocess.run(command, capture_output=True, text=True, check=True).stderr, end="")


def million(folder: str, names: int) -> None:
    labels = [f"layer {index}" for index in range(names)]
    with joulemark.meter(idle=0) as meter:
        for index in range(1_000_000):
            with joulemark.region(labels[index % names], 1):
                pass
    kept = sum(region["count"] for region in meter.to_dict()["regions"])
    print(f"a million regions under {names} names: {kept} kept")
    show("  show")
    Path(folder, meter.to_dict()["id"], "run.json").unlink()
    show("  show, from the trace alone")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        runs = os.environ["JOULEMARK_DIR"] = f"{folder}/runs"
        print(f"import: {import_ms(folder):.1f} ms")
        print(f"a pair with no meter: {median(pair_us(False) for _ in range(5)):.2f} us")
        with joulemark.meter(idle=0):
            for sync in (False, True):
                print(f"a pair, sync={sync}: {median(pair_us(sync) for _ in range(5)):.2f} us")
            print(f"a pair with a new name and unit: {median(map(new_name_us, range(5))):.2f} us")
        with joulemark.meter(idle=1):
            waits_ms = result_waits_ms()
        print(f"wait for a result: {median(waits_ms):.0f} ms, at most {max(waits_ms):.0f}")
        for names in (10, 1000, 20_000, 100_000):
            million(runs, names)


if __name__ == "__main__":
    main()
