"""joulemark, Zeus, CodeCarbon and 20 ms polling, side by side on GPU 0, in about six minutes.

Usage: python3 bench/gpu/peers.py RESULT.json [--simulated]
Needs joulemark's wheel, torch, transformers, psutil, zeus and codecarbon. peers_tables.py prints a
stored result again. docs/accuracy.md has the method.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import peer_meters
import peers_tables
import workloads
from peer_meters import METERS, Meter
from peer_trials import Row, Trials
from peers_tables import NO_WORK
from workloads import Step

ISOLATED_TRIALS = {20: 10, 50: 10, 200: 6, 1000: 3, 10000: 1}  # for each workload
EMPTY_TRIALS = 12
BACK_TO_BACK_MS = [20, 50, 200] * 18 + [1000] * 5
SETTLING_S, WATCHED_S = 30, 20


def holding(name: str, seconds: float) -> list[str]:
    """The command with which a meter watches nothing for that long."""
    if name == "joulemark":
        return ["joulemark", "run", "--quiet", "--idle=0", "--", "sleep", str(seconds)]
    role = "poll" if name == "20 ms polling" else name
    return [sys.executable, peer_meters.__file__, role, str(seconds)]


def time_added_ms(name: str) -> float:
    lengths_ms = []
    for _ in range(3):
        start_s = time.monotonic()
        subprocess.run(holding(name, 0), check=True, stdout=subprocess.DEVNULL)
        lengths_ms.append((time.monotonic() - start_s) * 1e3)
    return median(lengths_ms)


def footprints(meanwhile: Callable[[], None]) -> dict[str, Row]:
    """Each meter's processes, left running beside no work, once they have settled."""
    psutil = importlib.import_module("psutil")
    names, start_s = [name for name in METERS if "approx" not in name], time.monotonic()
    holders = [subprocess.Popen(holding(name, 999), stdout=subprocess.DEVNULL) for name in names]
    try:
        meanwhile()
        time.sleep(max(0, start_s + SETTLING_S - time.monotonic()))
        if any(holder.poll() is not None for holder in holders):
            raise OSError("a meter did not keep running")
        roots = [psutil.Process(holder.pid) for holder in holders]
        trees = [[p for p in (r, *r.children(True)) if p.name() != "sleep"] for r in roots]
        before_s = [sum(cpu_s(p.pid) for p in tree) for tree in trees]
        time.sleep(WATCHED_S)
        return {
            name: {
                "cpu": (sum(cpu_s(p.pid) for p in tree) - spent_s) / WATCHED_S,
                "memory_mib": sum(p.memory_info().rss for p in tree) / 2**20,
            }
            for name, tree, spent_s in zip(names, trees, before_s)
        }
    finally:
        for holder in holders:
            holder.terminate()
            holder.wait()


def cpu_s(pid: int) -> float:
    return time.clock_gettime(~pid << 3 | 2)  # Linux's id for a process's CPU clock


def pair_us(meter: Meter) -> float:
    lengths_us = []
    for _ in range(30):
        start_s = time.perf_counter()
        meter.begin()
        meter.end()
        lengths_us.append((time.perf_counter() - start_s) * 1e6)
    return median(lengths_us)


def measure(simulated: bool, save: Callable[..., None]) -> None:
    steps: dict[str, Step] = {}
    even_steps: dict[str, Step] = {}

    def load() -> None:
        eager, even = [workloads.simulated()] * 2 if simulated else workloads.real()
        steps.update(eager)
        even_steps.update(even)

    save(footprints=footprints(load))
    trials, meters = Trials(), {name: make() for name, make in METERS.items()}
    counts = {50: 1} if simulated else ISOLATED_TRIALS
    plan = [(w, ms) for w in steps for ms, n in counts.items() for _ in range(n)]
    plan += [(NO_WORK, 20)] * (2 if simulated else EMPTY_TRIALS)
    trials.draw.shuffle(plan)
    # The long ones go last, because they leave the card warm.
    plan.sort(key=lambda trial: trial[1] >= 10000)
    rows = trials.isolated(meters, steps | {NO_WORK: lambda: time.sleep(0.005)}, plan)
    rows += trials.back_to_back(meters, even_steps, [50] * 3 if simulated else BACK_TO_BACK_MS)
    pairs_us = {name: pair_us(meter) for name, meter in meters.items()}
    for meter in meters.values():
        meter.close()
    rows = [{**row.pop("reading")(), **row} for row in rows]
    save(card=trials.card.name(), pairs_us=pairs_us, windows=rows, steady_w=trials.steady_w)
    if blind := {row["meter"] for row in rows if row["ms"] >= 1000 and not row["joules"] > 0}:
        raise OSError(f"{blind} did not find the GPU, so this is no fair comparison")
    resident = {name: meters[name] for name in ("Zeus", "CodeCarbon")}
    save(disturbances=trials.disturbances(resident, [*steps.values()][-1], 2 if simulated else 12))
    save(added_ms={name: time_added_ms(name) for name in ("joulemark", *resident)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path)
    parser.add_argument("--simulated", action="store_true", help="rehearse on the fake driver")
    options, result = parser.parse_args(), {}

    def save(**parts: Any) -> None:
        result.update(parts)
        brief = json.loads(json.dumps(result), parse_float=lambda text: round(float(text), 5))
        options.result.write_text(json.dumps(brief))

    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("JOULEMARK_DIR", scratch)
        measure(options.simulated, save)
    peers_tables.print_tables(result)


if __name__ == "__main__":
    main()
