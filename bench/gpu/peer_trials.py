"""The work that peers.py gives the meters, and its true energy."""

from __future__ import annotations

import random
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean
from typing import Any

from peer_meters import METERS, Meter
from reference import FADING_S, PAD_EDGES, Card, Edge, burst_j, mean_power_w, tick_period_s
from workloads import Step

Row = dict[str, Any]


def work_for(step: Step, length_s: float) -> None:
    end_s = time.monotonic() + length_s
    while time.monotonic() < end_s:
        step()


class Trials:
    def __init__(self) -> None:
        self.card, self.draw = Card(), random.Random()
        self.edges: list[Edge] = []
        self.steady_w: dict[str, list[float]] = {}
        self.period_s = float("nan")

    def pad(self) -> None:
        """Reads a row of edges on the idle card, and returns at a random phase of the counter."""
        time.sleep(FADING_S)
        self.edges += [self.card.edge() for _ in range(PAD_EDGES)]
        time.sleep(self.draw.uniform(0.005, 0.105))

    def isolated(
        self, meters: dict[str, Meter], steps: dict[str, Step], plan: list[tuple[str, int]]
    ) -> list[Row]:
        """All meters watch each burst. Each is judged on its own window, others' calls included."""
        for step in steps.values():
            work_for(step, 0.3)
        time.sleep(1)
        self.pad()
        rows: list[Row] = []
        for workload, ms in plan:
            begun_s = {}
            for name, meter in reversed(meters.items()):
                meter.begin()
                begun_s[name] = time.monotonic()
            work_for(steps[workload], ms / 1e3)
            for name, meter in meters.items():
                row: Row = {"window": (begun_s[name], time.monotonic()), "reading": meter.end()}
                rows.append(row | {"meter": name, "workload": workload, "ms": ms})
            self.pad()
        self.period_s = tick_period_s(self.edges)
        for row in rows:
            begin_s, end_s = row.pop("window")
            truth_j = burst_j(self.edges, begin_s, end_s, self.period_s)
            row |= {"kind": "isolated", "length_s": end_s - begin_s, "truth_j": truth_j}
        return rows

    def note_steady_power(self, workload: str, step: Step) -> None:
        """The work goes on while another thread reads two edges."""

        def read() -> float:
            time.sleep(FADING_S)
            first = self.card.edge()
            time.sleep(0.25)
            return mean_power_w(first, self.card.edge(), self.period_s)

        with ThreadPoolExecutor() as pool:
            power = pool.submit(read)
            while not power.done():
                step()
        self.steady_w.setdefault(workload, []).append(power.result())

    def back_to_back(
        self, meters: dict[str, Meter], steps: dict[str, Step], lengths_ms: list[int]
    ) -> list[Row]:
        """A pass for each meter, since a peer's calls would leave gaps between the pieces."""
        names = list(steps)
        rows: list[Row] = []
        lengths_ms = self.draw.sample(lengths_ms, len(lengths_ms))
        for workload in names * 5:
            work_for(steps[workload], 0.2)  # the card warms up
        for name, meter in meters.items():
            for index, ms in enumerate(lengths_ms):
                # Among the pieces, so that the card is as warm as it is for them.
                for workload in names if index % 30 == 0 else []:
                    self.note_steady_power(workload, steps[workload])
                workload = names[index % len(names)]
                meter.begin()
                begin_s = time.monotonic()
                work_for(steps[workload], ms / 1e3)
                row: Row = {"length_s": time.monotonic() - begin_s, "reading": meter.end()}
                rows.append(row | {"meter": name, "workload": workload, "ms": ms})
        for row in rows:
            truth_j = fmean(self.steady_w[row["workload"]]) * row["length_s"]
            row |= {"kind": "back to back", "truth_j": truth_j}
        return rows

    def disturbance(self, meter: Meter | None, step: Step, count: int) -> Row:
        """The time and power of five marked pieces of fixed work that is bound by the CPU."""
        begin_s = time.monotonic()
        for _ in range(5):
            if meter:
                meter.begin()
            for _ in range(count):
                step()
            if meter:
                meter.end()
        end_s = time.monotonic()
        self.pad()
        energy_j = burst_j(self.edges, begin_s, end_s, self.period_s)
        return {"time_s": end_s - begin_s, "power_w": energy_j / (end_s - begin_s)}

    def disturbances(
        self, resident: dict[str, Meter], step: Step, rounds: int
    ) -> dict[str, list[Row]]:
        """Meters with a process of their own run only during their turns."""
        start_s = time.monotonic()
        for _ in range(100):
            step()
        count = max(1, round(0.1 * 100 / (time.monotonic() - start_s)))
        self.pad()
        turns: dict[str, list[Row]] = {n: [] for n in ("none", *METERS) if "approx" not in n}
        for _ in range(1 + rounds):
            for name in self.draw.sample(list(turns), len(turns)):
                ready_s = time.monotonic() + 0.25  # the same rest, with a meter to start or not
                fresh = METERS[name]() if name in METERS and name not in resident else None
                time.sleep(max(0, ready_s - time.monotonic()))
                turns[name].append(self.disturbance(fresh or resident.get(name), step, count))
                if fresh:
                    fresh.close()
        return {name: rows[1:] for name, rows in turns.items()}  # the CPU is faster at first
