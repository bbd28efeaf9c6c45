"""The meters that peers.py sets side by side, behind one pair of calls.

As a program, `peer_meters.py NAME SECONDS` meters nothing for that long, to show what that costs.
"""

from __future__ import annotations

import atexit
import bisect
import contextlib
import importlib
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from reference import Card

# "joules", and "low" and "high" if the meter gives them; to be asked for once it is closed.
Reading = Callable[[], dict[str, float]]
POLL_S = 0.02


class Meter:
    def begin(self) -> None:
        raise NotImplementedError

    def end(self) -> Reading:
        raise NotImplementedError

    def close(self) -> None:
        pass


class Joulemark(Meter):
    def __init__(self) -> None:
        self.package = importlib.import_module("joulemark")
        self.meter = self.package.meter(idle=0, boundary="gpu-board").start()
        self.count = 0

    def begin(self) -> None:
        # A name of its own for each window, so that no trial learns its level from another.
        self.count += 1
        self.region = self.package.region(f"w{self.count}", sync=False).__enter__()

    def end(self) -> Reading:
        self.region.__exit__(None, None, None)
        name = f"w{self.count}"

        def read() -> dict[str, float]:
            figure = self.meter[name].energy
            return {"joules": float(figure), "low": figure.low, "high": figure.high}

        return read

    def close(self) -> None:
        self.meter.stop()


class Zeus(Meter):
    def __init__(self, approximate: bool = False) -> None:
        warnings.filterwarnings("ignore", module="zeus")  # each 0 J comes with a warning
        self.monitor = importlib.import_module("zeus.monitor").ZeusMonitor(
            gpu_indices=[0], cpu_indices=[], approx_instant_energy=approximate
        )

    def begin(self) -> None:
        self.monitor.begin_window("w", sync_execution=False)

    def end(self) -> Reading:
        joules = float(self.monitor.end_window("w", sync_execution=False).total_energy)
        return lambda: {"joules": joules}


class CodeCarbon(Meter):
    """Only the offline tracker, because the other one contacts outside addresses."""

    def __init__(self, in_background: bool = False) -> None:
        self.tracker = importlib.import_module("codecarbon").OfflineEmissionsTracker(
            country_iso_code="USA", measure_power_secs=1, save_to_file=False, log_level="critical"
        )
        self.in_background = in_background

    def begin(self) -> None:
        (self.tracker.start if self.in_background else self.tracker.start_task)()

    def end(self) -> Reading:
        if self.in_background:
            self.tracker.stop()
        data = self.tracker.final_emissions_data if self.in_background else self.tracker.stop_task()
        return lambda: {"joules": float(data.gpu_energy * 3.6e6)}


class Polling(Meter):
    """The mean of the power readings in a window, times its length. Another process polls."""

    def __init__(self) -> None:
        self.stack = contextlib.ExitStack()
        self.log = Path(self.stack.enter_context(tempfile.TemporaryDirectory())) / "power"
        with self.log.open("w") as log:
            self.poller = subprocess.Popen([sys.executable, __file__, "poll", "inf"], stdout=log)
        atexit.register(self.poller.terminate)
        while not self.log.stat().st_size and self.poller.poll() is None:
            time.sleep(POLL_S)

    def begin(self) -> None:
        self.begin_s = time.monotonic()

    def end(self) -> Reading:
        begin_s, end_s = self.begin_s, time.monotonic()

        def integrate() -> dict[str, float]:
            first, last = (bisect.bisect(self.samples, (t, 0.0)) for t in (begin_s, end_s))
            inside = self.samples[first:last] or self.samples[first - 1 : first]
            return {"joules": fmean(watts for _, watts in inside) * (end_s - begin_s)}

        return integrate

    def close(self) -> None:
        self.poller.terminate()
        self.poller.wait()
        rows = [line.split() for line in self.log.read_text().splitlines()]
        self.samples = [(float(time_s), float(watts)) for time_s, watts in rows]
        self.stack.close()


METERS: dict[str, Callable[[], Meter]] = {
    "joulemark": Joulemark,
    "20 ms polling": Polling,
    "Zeus, approximating": lambda: Zeus(approximate=True),
    "Zeus": Zeus,
    "CodeCarbon": CodeCarbon,
}


def poll(seconds: float) -> None:
    card, end_s = Card(), time.monotonic() + seconds
    while time.monotonic() < end_s:
        print(time.monotonic(), card.read("nvmlDeviceGetPowerUsage"), flush=True)
        time.sleep(POLL_S - time.monotonic() % POLL_S)


def hold(name: str, seconds: float) -> None:
    meter = CodeCarbon(in_background=True) if name == "CodeCarbon" else METERS[name]()
    meter.begin()
    time.sleep(seconds)
    meter.end()
    meter.close()


if __name__ == "__main__":
    if sys.argv[1] == "poll":
        poll(float(sys.argv[2]))
    else:
        hold(sys.argv[1], float(sys.argv[2]))
