"""Writes traces of simulated sensors by hand, so that the right figures are known."""

import csv
import json

COLUMNS = ["record", "time_s", "sensor", "value", "span_s", "extra", "name", "count", "text"]
RATING = {"thread_w": 6, "low_w": 4, "high_w": 10, "source": "a test's rating", "threads": 8}


class Trace:
    """A run from 0 to `seconds`. Sensors are read ten times a second."""

    def __init__(self, seconds=10, status="complete", **facts):
        self.seconds, self.rows, self.sensors = seconds, [], 0
        for key, value in {"name": "job", "cpu_rating": RATING, **facts}.items():
            self.add("fact", -2, name=key, text=json.dumps(value))
        self.add("start", 0)
        if status:
            self.add("stop", seconds, name=status)

    def add(self, record, time_s, **cells):
        self.rows.append({"record": record, "time_s": round(time_s, 6), **cells})
        return self

    def sensor(self, watts, boundary="gpu-board", *, idle=None, gauge=None, until=None, **info):
        """`watts` is a number, or maps each time at which the draw changes to the new draw."""
        index, self.sensors = self.sensors, self.sensors + 1
        stated = {"id": f"device-{index}", "name": boundary, "method": "energy counter"}
        stated |= {"boundary": boundary, "role": "part", "bias": 0.05, **info}
        self.add("sensor", -2, sensor=index, text=json.dumps(stated))
        if idle is not None:
            self.idle(index, idle)
        steps, joules = watts if isinstance(watts, dict) else {-1: watts}, 0
        for tick in range(-5, round((self.seconds if until is None else until) * 10) + 1):
            self.add("c", tick / 10, sensor=index, value=joules)
            joules += steps[max(at for at in steps if at <= tick / 10)] / 10
            if gauge is not None:
                self.add("g", tick / 10, sensor=index, value=gauge)
        return self

    def idle(self, sensor, watts, state="bare", *, margin=0, steady=1):
        cells = {"value": watts, "span_s": 1, "extra": margin, "name": state, "count": steady}
        return self.add("idle", -0.5, sensor=sensor, **cells)

    def clocks(self, tree, machine=None):
        """Loads in busy threads."""
        self.sensor(tree, "cpu-package", role="tree-clock")
        return self.sensor(machine or tree, "cpu-package", role="machine-clock")

    def span(self, name, begin, end, units=0, unit=""):
        self.add("begin", begin, name=name).add("end", end, name=name)
        return self.add("tally", end, name=name, count=1, value=units, text=unit)

    def write(self, folder):
        folder.mkdir(parents=True)
        with (folder / "trace.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
            writer.writeheader()
            writer.writerow({"record": "format", "value": 1})
            writer.writerows(
                sorted(self.rows, key=lambda row: (row["time_s"], row["record"] == "stop"))
            )
        return folder


def store(machine, name, trace):
    """As the latest of the machine's runs."""
    folder = machine.runs / f"20270101-000000-{len(list(machine.runs.glob('*'))):06}-abcd"
    return trace.add("fact", -2, name="name", text=json.dumps(name)).write(folder)
