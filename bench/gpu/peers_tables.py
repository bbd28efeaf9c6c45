"""Prints results of peers.py as Markdown, and draws the README's chart, which needs matplotlib.

Usage: python3 bench/gpu/peers_tables.py RESULT.json... [--chart FILE.svg]
"""

from __future__ import annotations

import argparse
import importlib
import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

Result = dict[str, Any]
OURS = "joulemark"
NO_WORK = "no work"
T_95 = {1: 12.71, 11: 2.201}  # Student's t for the rounds that peers.py makes


def errors(windows: list[Result]) -> dict[tuple[str, int], dict[str, list[float]]]:
    cells: dict[tuple[str, int], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in (row for row in windows if row["workload"] != NO_WORK):
        cells[row["kind"], row["ms"]][row["meter"]].append(abs(row["joules"] / row["truth_j"] - 1))
    return dict(sorted(cells.items(), key=lambda cell: (cell[0][0] != "isolated", cell[0][1])))


def length_text(ms: int) -> str:
    return f"{ms} ms" if ms < 1000 else f"{ms // 1000} s"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def excess_text(turns: dict[str, list[Result]], name: str, key: str) -> str:
    """Over the turn with no meter in the same round, with the 95% interval."""
    shares = [100 * (turn[key] / bare[key] - 1) for turn, bare in zip(turns[name], turns["none"])]
    margin = T_95[len(shares) - 1] * stdev(shares) / len(shares) ** 0.5
    return f"{fmean(shares):+.1f} ± {margin:.1f}%"


def print_doubts(result: Result) -> None:
    """How far the references can be trusted, and whether joulemark's intervals hold them."""
    ours = [row for row in result["windows"] if row["meter"] == OURS]
    empty = [row for row in ours if row["workload"] == NO_WORK]
    idle_w = fmean(row["truth_j"] / row["length_s"] for row in empty)
    noise_j = stdev(row["truth_j"] - idle_w * row["length_s"] for row in empty)
    drift = fmean(stdev(watts) / fmean(watts) for watts in result["steady_w"].values())
    print(
        f"\nThe references' own standard deviation: {noise_j:.2f} J, and {drift:.1%} back to back"
    )
    for kind in ("isolated", "back to back"):
        rows = [row for row in ours if row["kind"] == kind and row["workload"] != NO_WORK]
        slacks_j = [2 * (noise_j if kind == "isolated" else drift * r["truth_j"]) for r in rows]
        held = (r["low"] - j <= r["truth_j"] <= r["high"] + j for r, j in zip(rows, slacks_j))
        print(f"Intervals within twice that of the reference, {kind}: {fmean(held):.0%}")


def print_tables(result: Result) -> None:
    names = list(result["pairs_us"])
    print(f"\n{result['card']}\n")
    print_row("Region", "n", *names, "Best peer / joulemark")
    print_row(*["---"] * (len(names) + 3))
    for (kind, ms), cell in errors(result["windows"]).items():
        means = {name: fmean(cell[name]) for name in names}
        gain = min(error for name, error in means.items() if name != OURS) / means[OURS]
        texts = (
            f"{100 * error:#.2g}%" if error < 0.01 else f"{error:.1%}" for error in means.values()
        )
        print_row(f"{kind}, {length_text(ms)}", len(cell[OURS]), *texts, f"{gain:.1f}")
    print_doubts(result)

    print()
    print_row("Meter", "A pair of marks", "Time added", "Memory", "CPU", "Slow-down", "GPU power")
    print_row(*["---"] * 7)
    for name, footprint in result["footprints"].items():
        added_ms = result["added_ms"].get(name)
        print_row(
            name,
            f"{result['pairs_us'][name]:,.1f} µs",
            f"{added_ms:,.0f} ms" if added_ms else "",
            f"{footprint['memory_mib']:.0f} MiB",
            f"{footprint['cpu']:.2%}",
            *(excess_text(result["disturbances"], name, key) for key in ("time_s", "power_w")),
        )


def draw_chart(results: list[Result], path: Path) -> None:
    matplotlib, pyplot = map(importlib.import_module, ("matplotlib", "matplotlib.pyplot"))
    matplotlib.rcParams.update({"svg.fonttype": "none", "font.family": "sans-serif"})
    cells = errors([row for r in results for row in r["windows"] if row["kind"] == "isolated"])
    lengths_ms = [ms for _, ms in cells]
    figure, axes = pyplot.subplots(figsize=(6.4, 3.4), layout="constrained")
    styles = zip(["#0072b2", "#777777", "#cc79a7", "#d55e00", "#009e73"], "os^vD")
    for name, (colour, marker) in zip(results[0]["pairs_us"], styles):
        percents = [100 * fmean(cell[name]) for cell in cells.values()]
        width = 2.5 if name == OURS else 1.2
        axes.loglog(lengths_ms, percents, marker=marker, ms=4, color=colour, lw=width, label=name)
    axes.minorticks_off()
    axes.set_xticks(lengths_ms, map(length_text, lengths_ms), fontsize=8)
    axes.yaxis.set_major_formatter("{x:g}%")
    axes.set(xlabel="Length of the burst", ylabel="Mean absolute error")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e6e6e6")
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument("--chart", type=Path)
    options = parser.parse_args()
    results = [json.loads(path.read_text()) for path in options.results]
    for result in results:
        print_tables(result)
    if options.chart:
        draw_chart(results, options.chart)


if __name__ == "__main__":
    main()
