"""The true energy of a burst, from the card's counter read on its edges well outside the burst."""

from __future__ import annotations

import ctypes
import time
from collections.abc import Sequence
from itertools import accumulate
from statistics import linear_regression, median

Edge = tuple[float, float]  # when a change of the counter was seen, and its new joules
PAD_EDGES = 6  # in a row, on either side of a burst; load.cu has the same
FADING_S = 0.1  # by then the sensor has shown over 99% of a step


class Card:
    """GPU 0, through NVML."""

    def __init__(self) -> None:
        self.nvml, self.handle = ctypes.CDLL("libnvidia-ml.so.1"), ctypes.c_void_p()
        if self.nvml.nvmlInit_v2() or self.nvml.nvmlDeviceGetHandleByIndex_v2(
            0, ctypes.byref(self.handle)
        ):
            raise OSError("NVML finds no GPU")

    def name(self) -> str:
        text = ctypes.create_string_buffer(96)
        self.nvml.nvmlDeviceGetName(self.handle, text, len(text))
        return text.value.decode()

    def read(self, call: str) -> float:
        value = ctypes.c_ulonglong()
        if status := getattr(self.nvml, call)(self.handle, ctypes.byref(value)):
            raise OSError(f"{call} gave status {status}")
        return value.value / 1e3

    def edge(self) -> Edge:
        """Waits for the counter to change, which leaves no part of a tick out."""
        call, deadline_s = "nvmlDeviceGetTotalEnergyConsumption", time.monotonic() + 2
        before_j = self.read(call)
        while (energy_j := self.read(call)) == before_j:
            if time.monotonic() > deadline_s:
                raise OSError("the counter stands still")
            time.sleep(0.002)  # lets a meter's own call through
        return time.monotonic(), energy_j


def tick_period_s(edges: Sequence[Edge]) -> float:
    """The slope through all edges, most of them neighbours: over 10 s, 0.1% would cost a joule."""
    steps_s = [b[0] - a[0] for a, b in zip(edges, edges[1:])]
    near_s = [step_s for step_s in steps_s if step_s < 1.5 * median(steps_s)]
    period_s = sum(near_s) / len(near_s)
    ticks = list(accumulate((round(step_s / period_s) for step_s in steps_s), initial=0))
    return linear_regression(ticks, [time_s for time_s, _ in edges]).slope


def whole_ticks_s(first: Edge, last: Edge, period_s: float) -> float:
    """An edge is seen up to a call late, but ticks are regular."""
    return round((last[0] - first[0]) / period_s) * period_s


def mean_power_w(first: Edge, last: Edge, period_s: float) -> float:
    return (last[1] - first[1]) / whole_ticks_s(first, last, period_s)


def burst_j(edges: Sequence[Edge], begin_s: float, end_s: float, period_s: float) -> float:
    """The counter across the window, less the idle power that the pads on either side show."""
    before = [edge for edge in edges if edge[0] < begin_s][-PAD_EDGES:]
    after = [edge for edge in edges if edge[0] > end_s][:PAD_EDGES]
    close_s = before[-1][0] + whole_ticks_s(before[-1], after[0], period_s)
    before_j = mean_power_w(before[0], before[-1], period_s) * (begin_s - before[-1][0])
    after_j = mean_power_w(after[0], after[-1], period_s) * (close_s - end_s)
    return after[0][1] - before[-1][1] - before_j - after_j
