"""The meter's error on a real NVIDIA GPU. Builds load.cu, meters it, and prints a table.

Usage: python3 bench/gpu/accuracy.py [--build build] [--trials 12] [--keep FOLDER]
"""

from __future__ import annotations

import argparse
import csv
import json
import math
import os
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from reference import burst_j, mean_power_w, tick_period_s

HERE = Path(__file__).resolve().parent
# What the reference itself is unsure of: the idle power over the window's padding.
REFERENCE_ERROR_J = 1.0


@dataclass
class Region:
    name: str
    kind: str
    kernel: str
    ms: int
    begin_s: float
    end_s: float
    both_ends_j: float


def compile_load(build: Path) -> Path:
    program, source = build / "gpu_load", HERE / "load.cu"
    if not program.exists():
        flags = ["-O2", "-arch=native", f"-I{HERE.parents[1]}/include", f"-L{build}"]
        libraries = ["-ljoulemark", "-ldl", "-Xlinker", "-rpath=$ORIGIN"]
        subprocess.run(["nvcc", *flags, source, *libraries, "-o", program], check=True)
    return program


def steady_power_w(rows: list[list[str]], kernel: str, period_s: float) -> float:
    edges = [(float(row[1]), float(row[2])) for row in rows if row[0] == kernel]
    return mean(mean_power_w(*pair, period_s) for pair in zip(edges[::2], edges[1::2]))


def print_table(folder: Path) -> None:
    rows = list(csv.reader((folder / "load.csv").read_text().splitlines()))
    edges = [(float(row[1]), float(row[2])) for row in rows if row[0] == "edge"]
    regions = [
        Region(row[1], row[2], row[3], int(row[4]), *map(float, row[5:]))
        for row in rows
        if row[0] == "region"
    ]
    run = json.loads((folder / "run.json").read_text())
    figures = {region["name"]: region["energy"] for region in run["regions"]}
    period_s = tick_period_s(edges)
    steady_w = {level: steady_power_w(rows, level, period_s) for level in ("low", "middle", "high")}
    scores = defaultdict(list)
    for region in regions:
        if region.kind == "back to back":
            truth_j = steady_w[region.kernel] * (region.end_s - region.begin_s)
        else:
            truth_j = burst_j(edges, region.begin_s, region.end_s, period_s)
        figure = figures[region.name]
        covered = figure["low"] - REFERENCE_ERROR_J <= truth_j <= figure["high"] + REFERENCE_ERROR_J
        ours, theirs = abs(figure["value"] / truth_j - 1), abs(region.both_ends_j / truth_j - 1)
        scores[region.kind, region.ms].append((ours, theirs, float(covered)))

    print(run["sensors"][0]["name"], {kernel: round(watts) for kernel, watts in steady_w.items()})
    print("| Region | Length | n | joulemark | Counter at both ends | Interval covers |")
    print("|---|---|---|---|---|---|")
    for (kind, ms), trials in sorted(scores.items()):
        ours, theirs, covers = map(mean, zip(*trials))
        both_ends = "" if math.isnan(theirs) else f"{theirs:.1%}"
        print(f"| {kind} | {ms} ms | {len(trials)} | {ours:.1%} | {both_ends} | {covers:.0%} |")


def measure(build: Path, trials: int, folder: Path) -> None:
    command = [f"{build}/joulemark", "run", "--boundary=gpu-board", f"--json={folder}/run.json"]
    with (folder / "load.csv").open("w") as output:
        subprocess.run(
            [*command, "--", compile_load(build), str(trials)],
            env={**os.environ, "JOULEMARK_DIR": str(folder)},
            stdout=output,
            check=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--trials", type=int, default=12)
    parser.add_argument("--keep", type=Path, help="keep the run here; if it holds one, score that")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        if not (folder / "run.json").exists():
            measure(options.build.resolve(), options.trials, folder)
        print_table(folder)


if __name__ == "__main__":
    main()
