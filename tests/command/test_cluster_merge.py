"""Jobs from traces whose figures are known."""

import shutil

import pytest
from traces import Trace


def node(machine, index, watts, seconds=10, *, job="j", nodes="n[1-2]", size=2, **more):
    """The node's clock is a year off for each index."""
    ranks = [{"rank": index - 1, "status": "complete"}]
    fact = {"id": job, "size": size, "node": f"n{index}", "nodelist": nodes, "ranks": ranks}
    run_id = more.pop("run_id", f"{job}-{index}")
    facts = {"id": run_id, "job": fact | more.pop("fact", {})}
    trace = Trace(seconds, started_at=f"{2000 + index}-01-01T00:00:00Z", **facts, **more)
    trace.sensor(watts, idle=50).clocks(1).span("step", 1, 3, 4, "token")
    trace.folder = machine.runs / job / f"node-n{index}" / run_id
    return trace


def store(*traces):
    return [trace.write(trace.folder) for trace in traces]


def joules(holder, key="energy"):
    return pytest.approx(holder[key]["value"], rel=1e-6)


def test_nodes_add_whatever_their_clocks_say(machine):
    store(node(machine, 1, 100), node(machine, 2, 300, 20))
    job = machine.json("show")
    assert (joules(job), joules(job, "above_idle"), joules(job, "idle")) == (7000, 5500, 100)
    assert (job["duration_s"], job["units"], joules(job, "per_unit")) == (20, 8, 100)
    assert (joules(job["regions"][0]), joules(job["regions"][0], "per_unit")) == (800, 100)
    assert [(each["name"], joules(each)) for each in job["nodes"]] == [("n1", 1000), ("n2", 6000)]
    assert [sensor["node"] for sensor in job["sensors"]] == ["n1", "n2"]
    assert job["energy"]["uncertainty"]["bias"] == pytest.approx(350)
    assert joules(machine.json("show", "--with-estimates")) == 7000 + 30 * 6


def test_a_unit_costs_its_region_on_every_node_though_one_rank_counts_for_all(machine):
    first, second = node(machine, 1, 100), node(machine, 2, 300)
    for row in second.rows:
        row |= {"value": 0} if row["record"] == "tally" else {}
    store(first, second.span("load", 4, 9))
    job = machine.json("show")
    assert (job["units"], job["per_unit_of"]["name"], joules(job, "per_unit")) == (4, "step", 200)


@pytest.mark.parametrize(
    ("training", "unit"), [("train", "row"), ("train", "step"), ("sgd", "row")]
)
def test_training_on_every_node_stays_out_of_what_the_first_alone_predicts(machine, training, unit):
    nodes = node(machine, 1, 100), node(machine, 2, 300)
    for each in nodes:
        each.rows = [row for row in each.rows if row.get("name") != "step"]
        if training != "train":
            each.span("train", 0, 6)
        each.span(training, 1, 5, 900, unit)
    store(nodes[0].span("predict", 7, 9, 20, "row"), nodes[1])
    job = machine.json("show")
    assert (job["units"], job["unit"], job["per_unit_of"]["name"]) == (20, "row", "predict")
    assert joules(job, "per_unit") == 10


def test_a_node_that_marks_nothing_makes_a_unit_a_lower_bound(machine):
    silent = node(machine, 2, 300)
    silent.rows = [row for row in silent.rows if row.get("name") != "step"]
    store(node(machine, 1, 100), silent)
    job = machine.json("show")
    assert (joules(job), joules(job, "per_unit"), job["per_unit"]["high"]) == (4000, 50, None)


def test_every_command_takes_a_job_as_one_run(machine):
    store(node(machine, 1, 100), node(machine, 2, 300))
    store(node(machine, 1, 200, job="k"), node(machine, 2, 600, job="k"))
    assert [joules(run) for run in machine.json("list")["runs"]] == [4000, 8000]
    assert "2.00" in machine.call("compare", "j", "k").stdout
    assert "1,000 tokens cost 100 kJ" in machine.call("cost", "j").stdout
    assert [joules(run) for run in machine.json("report")["runs"]] == [4000, 8000]
    machine.call("report", "j", "--html", "j.html")
    assert "n2 gpu-board" in (machine.folder / "j.html").read_text()
    assert "sum over the nodes" in machine.call("show", "--explain", "j").stdout


def test_a_folder_copied_twice_counts_once_and_its_finished_copy_wins(machine):
    first, _ = store(node(machine, 1, 100), node(machine, 2, 300))
    shutil.copytree(first.parent, machine.runs / "j/j/node-n1")
    node(machine, 2, 300, 4, status=None).write(machine.runs / "j/node-n2/0-early")
    job = machine.json("show")
    assert (joules(job), job["status"], job["units"]) == (4000, "complete", 8)


def test_missing_and_dead_nodes_are_named_and_make_a_lower_bound(machine):
    world = {"nodes": "n[1-2],gpu[08-10]", "size": 5}
    store(node(machine, 1, 100, **world), node(machine, 2, 300, 5, status=None, **world))
    job = machine.json("show")
    assert (joules(job), job["energy"]["high"], job["status"]) == (2500, None, "recovered")
    assert job["job"]["missing_nodes"] == ["gpu08", "gpu09", "gpu10"]
    assert job["job"]["missing_ranks"] == [[2, 4]]
    assert job["per_unit"]["kind"] == job["regions"][0]["per_unit"]["kind"] == "missing"
    text = machine.call("show").stdout
    assert all(words in text for words in ["at least", "early on n2", "gpu08, gpu09, gpu10"])


@pytest.mark.parametrize("nodes", ["n[1-99999999999]", "n[2-1]", "n[1-", "n[]"])
def test_a_bad_list_of_nodes_still_leaves_the_ranks_to_go_by(machine, nodes):
    store(node(machine, 1, 100, nodes=nodes))
    assert machine.json("show")["job"]["missing_ranks"] == [[1, 1]]


@pytest.mark.parametrize("number", [-5, -(2**31), 2**31 - 1, 1e300])
def test_a_number_that_no_rank_can_have_stands_for_none(machine, number):
    store(node(machine, 1, 100), node(machine, 2, 300, fact={"ranks": [{"rank": number}]}))
    assert machine.json("show")["job"]["missing_ranks"] == [[1, 1]]


def test_an_unreadable_run_is_named(machine):
    _, second = store(node(machine, 1, 100), node(machine, 2, 300))
    (second / "trace.csv").write_text("not a trace\n")
    job = machine.json("show")
    assert (joules(job), job["energy"]["high"]) == (1000, None)
    assert "run-unreadable" in [note["code"] for note in job["notes"]]


def test_a_device_that_two_meters_saw_at_once_is_not_added_twice(machine):
    twin = node(machine, 1, 100, run_id="twin", fact={"ranks": [{"rank": 1}]}, nodes="n1")
    store(node(machine, 1, 100, nodes="n1"), twin)
    job = machine.json("show")
    assert (joules(job), job["energy"]["high"]) == (1000, None)


def test_two_launches_with_one_id_are_not_added(machine):
    store(node(machine, 1, 100), node(machine, 2, 300, fact={"ranks": [{"rank": 0}]}))
    assert "two launches" in machine.json("show")["energy"]["reason"]


def test_nodes_with_different_sensors_give_a_bound_until_narrowed(machine):
    store(node(machine, 1, 100).sensor(40, "cpu-package"), node(machine, 2, 300))
    job, narrow = machine.json("show"), machine.json("show", "--boundary", "gpu-board")
    assert (joules(job), job["energy"]["high"]) == (4400, None)
    assert joules(narrow) == 4000
    assert narrow["energy"]["high"] is not None
