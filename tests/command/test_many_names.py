"""Runs with more regions than carry derived figures, of which a summary holds only some."""

import json

import pytest
from pytest import approx

NAMES = 1500
KEY = "sk-" + "x7Qp2" * 8


@pytest.fixture
def marks(machine):
    """The first region is too short to carry derived figures, and the last is the largest."""
    machine.add_gpus(100, tick_s=0)
    steps = [f"begin r{i} sleep {0.0002 if i else 0} end r{i} {i}" for i in range(NAMES)]
    return machine.steps(" ".join([*steps, "begin long sleep 0.5 end long 1"]))


def test_the_stored_run_has_every_region_as_its_trace_gives_it(machine, marks):
    assert machine.call("run", "--idle=0", *marks).returncode == 0
    (path,) = machine.runs.glob("*/run.json")
    stored = json.loads(path.read_text())
    assert [region["units"] for region in stored["regions"]] == [*range(NAMES), 1]
    assert sum("mean_power" in region for region in stored["regions"]) == 1000
    assert stored["regions"][-1]["mean_power"]["value"] == approx(100, rel=0.1)
    assert machine.json("show") == stored
    path.unlink()
    assert machine.json("show") == stored


def test_a_summary_is_the_same_with_and_without_the_small_regions(machine, marks):
    live = machine.call("run", "--idle=0", *marks).stderr
    whole = machine.call("show", "--json", "whole.json").stdout
    assert f"and {NAMES + 1 - 12} smaller regions" in whole and "  long " in whole
    assert live.strip() == whole.strip()
    assert machine.call("show").stdout == whole
    assert machine.call("show", "--all").stdout.count("\n  r") == NAMES + 1  # with the heading
    next(machine.runs.glob("*/run.json")).unlink()
    assert machine.call("show").stdout == whole


def test_json_that_is_asked_for_has_every_region(machine, marks):
    names = [region["name"] for region in machine.measure(marks)["regions"]]
    assert names == [*(f"r{i}" for i in range(NAMES)), "long"]


def test_a_key_in_a_name_that_recurs_is_hidden_each_time(machine):
    urls = [f"https://host/{i % 2}?key={KEY}" for i in range(6)]
    run = machine.measure(machine.steps(" ".join(f"begin {url} end {url} 1" for url in urls)))
    assert [region["count"] for region in run["regions"]] == [3, 3]
    assert not any(KEY in path.read_text() for path in machine.runs.glob("*/*"))
