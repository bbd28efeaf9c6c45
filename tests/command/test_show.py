"""`show` and `list` on hand-written traces of simulated sensors."""

import json
import os
import shutil

import pytest
from pytest import approx
from results import code_list, ends
from traces import Trace


class Store:
    def __init__(self, machine):
        self.call, self.root, self.count = machine.call, machine.runs, 0

    def add(self, trace):
        self.count += 1
        name = f"20270101-000000-{self.count:06}-abcd"
        return trace.add("fact", -2, name="id", text=f'"{name}"').write(self.root / name)

    def text(self, *words):
        result = self.call(*words)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def json(self, *words):
        return json.loads(self.text(*words, "--json", "-"))

    def show(self, trace, *options):
        self.add(trace)
        return self.json("show", *options)


@pytest.fixture
def store(machine):
    return Store(machine)


def test_published_figures_per_token(store):
    # Yatawara, "Inside the Machine": Qwen2.5-0.5B at 21.254 W and 27.708 tokens/s, idle 13.834 W.
    run = store.show(Trace().sensor(21.254, idle=13.834).span("generate", 0, 10, 277.08, "token"))
    for part in run, run["regions"][0]:
        assert part["per_unit"]["value"] == approx(0.767, rel=0.005)
        assert part["per_unit"]["unit"] == "J/token"
        assert part["above_idle_per_unit"]["value"] == approx(0.268, rel=0.005)
        assert part["idle_share"]["value"] == approx(0.651, rel=0.005)
        assert part["mean_power"]["value"] == approx(21.254)
        assert part["per_unit_wh"] * 1000 == approx(0.213, rel=0.005)
    assert run["energy"]["uncertainty"]["bias"] == approx(10.627)
    assert run["energy"]["uncertainty"]["repeatability"] is None
    assert (run["format"], run["status"], run["duration_s"], code_list(run)) == (
        1,
        "complete",
        10,
        [],
    )


def test_the_summary(store):
    trace = Trace(40).sensor({-1: 80, 1: 300, 31: 150, 39: 80}, idle=73, name="H100").clocks(1)
    trace.idle(0, 128, "loaded").span("train", 1, 31).span("predict", 31, 39, 144, "forecast")
    store.add(trace)
    assert store.text("show").splitlines() == [
        "job  40.0 s  measured: GPU board (H100, energy counter)",
        "",
        "  region      count   units            energy   above idle   per unit   above idle/unit",
        "  whole run                           10.4 kJ      7.44 kJ",
        "  train           1                   9.00 kJ      6.81 kJ",
        "  predict         1   144 forecasts   1.20 kJ        616 J     8.33 J            4.28 J",
        "",
        "  Mean 259 W; 2.88 Wh in all, 2.31 Wh per 1,000 forecasts in 'predict'."
        " Idle 73.0 W bare (28% of the total), 128 W loaded.",
        "  Not measured: CPU (estimated 160 to 400 J), memory, fans, supply losses."
        " See `joulemark sensors`.",
        "  One run, so repeatability is unknown: see `joulemark bench`."
        " Sensor bias, about 5%, comes on top of any interval.",
    ]


def test_parts_add_and_a_whole_system_sensor_stands_beside_them(store):
    trace = Trace().sensor(25).sensor(10, "cpu-package").sensor(2, "dram")
    run = store.show(trace.sensor(60, "system", role="whole"))
    assert run["energy"]["value"] == approx(370)
    assert run["energy"]["boundary"] == ["cpu-package", "dram", "gpu-board"]
    assert [(s["energy"]["value"], s["counted"]) for s in run["sensors"]] == [
        (approx(250), True),
        (approx(100), True),
        (approx(20), True),
        (approx(600), False),
    ]
    assert "estimate" not in run
    assert store.json("show", "--boundary", "system")["energy"]["value"] == approx(600)
    assert store.json("show", "--boundary", "gpu-board,dram")["energy"]["value"] == approx(270)


def test_a_whole_system_sensor_takes_the_place_of_the_parts_if_alone_or_named(store):
    alone = store.show(Trace().sensor(60, "system", role="whole").clocks(1), "--with-estimates")
    assert (alone["energy"]["value"], alone["energy"]["kind"]) == (approx(600), "measured")
    named = store.show(Trace().sensor(25).sensor(90, "wall", role="whole", facts={"named": True}))
    assert (named["energy"]["value"], named["energy"]["boundary"]) == (approx(900), ["wall"])


def test_the_estimate_stays_outside_a_measured_total_unless_asked_for(store):
    run = store.show(Trace().sensor(300, idle=70).clocks(2))
    assert (run["energy"]["value"], run["energy"]["kind"]) == (approx(3000), "measured")
    assert ends(run["estimate"]["energy"]) == approx((80, 200), rel=0.02)
    assert run["estimate"]["cpu_time"]["value"] == approx(20)
    assert ends(run["estimate"]["rating"]) == (4, 10)
    both = store.json("show", "--with-estimates")
    assert (both["energy"]["value"], both["energy"]["kind"]) == (approx(3120), "estimated")
    assert both["above_idle"]["value"] == approx(2420)


def test_all_threads_together_draw_no_more_than_the_chip_can(store):
    rating = {"thread_w": 3.5, "low_w": 1.75, "high_w": 25, "machine_high_w": 56}
    trace = Trace().clocks(8).add("fact", 0, name="cpu_rating", text=json.dumps(rating))
    run = store.show(trace)
    assert ends(run["energy"]) == approx((140, 560), rel=0.02)
    assert run["mean_power"]["high"] == approx(56)


@pytest.mark.parametrize(("own", "cpu_s"), [(0.15, 1.5), (0.01, 20)])
def test_on_a_full_machine_a_starved_command_is_told_from_a_waiting_one(store, own, cpu_s):
    run = store.show(Trace(cpu={"threads": 2}).clocks(own, 2))
    assert run["estimate"]["cpu_time"]["value"] == approx(cpu_s)


def test_with_no_sensor_the_energy_is_a_range_and_idle_is_missing(store):
    run = store.show(Trace().clocks(2))
    assert (run["energy"]["kind"], run["sensors"]) == ("estimated", [])
    assert ends(run["energy"]) == approx((80, 200), rel=0.02)
    assert run["idle"]["kind"] == run["above_idle"]["kind"] == "missing"
    strict = store.json("show", "--measured-only")["energy"]
    assert strict["value"] is None
    assert "joulemark sensors" in strict["reason"]


def test_the_accounting_of_the_trace_holds_until_another_is_given(store):
    trace = Trace(accounting={"boundary": ["gpu-board"]}).sensor(25).sensor(10, "cpu-package")
    assert store.show(trace)["energy"]["value"] == approx(250)
    assert store.json("show", "--boundary", "cpu-package")["energy"]["value"] == approx(100)


def test_a_boundary_with_no_sensor_is_missing_or_the_labelled_estimate(store):
    store.add(Trace().sensor(300).clocks(1))
    for boundary in "wall", "gpu-board,dram":
        assert store.json("show", "--boundary", boundary)["energy"]["kind"] == "missing"
    cpu = store.json("show", "--boundary", "cpu-package")["energy"]
    assert (cpu["value"], cpu["kind"]) == (approx(60), "estimated")
    narrow = store.json("show", "--boundary", "gpu-board", "--with-estimates")["energy"]
    assert narrow["kind"] == "measured"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--boundary", "gpu"], "gpu-board"),
        (["--boundary", "wall,gpu-board"], "twice"),
        (["--boundary", ""], "needs a name"),
        (["--measured-only", "--with-estimates"], "contradict"),
        (["one", "two"], "one run"),
    ],
)
def test_options_that_cannot_be_meant_are_refused(store, words, cause):
    result = store.call("show", *words)
    assert result.returncode == 2
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("watts", "idle", "ours", "cpu", "flagged"),
    [
        (75, 74, 0, 1, True),
        (75, None, 0, 1, True),
        (75, None, "nan", 1, True),
        (300, 74, 1, 1, False),
        (300, None, 1, 1, False),
        (300, None, "nan", 1, False),
        ({-1: 74, 2: 200, 4: 74}, None, 0, 1, False),
        (75, 74, 0, 0.01, False),
    ],
)
def test_work_on_an_unmeasured_cpu_leads_the_summary(store, watts, idle, ours, cpu, flagged):
    trace = Trace().sensor(watts, idle=idle, limit_w=700).clocks(cpu)
    run = store.show(trace.add("state", 1, sensor=0, value=40, extra=ours))
    assert run["energy"].get("work_unmeasured", False) == flagged
    assert store.text("show").startswith("The work ran on the CPU") == flagged


@pytest.mark.parametrize(
    ("tree", "total", "cpu_s"), [(0.01, 4, 40), (0.001, 0.2, 0.01), (1, 4, 10)]
)
def test_the_machine_is_counted_only_where_the_command_waited_for_it(store, tree, total, cpu_s):
    run = store.show(Trace().clocks(tree, total))
    assert run["energy"]["value"] == approx(6 * cpu_s)
    assert ("work-elsewhere" in code_list(run)) == (cpu_s == 40)
    assert ("command itself took 100 ms" in store.text("show")) == (cpu_s == 40)


def test_a_sleeper_beside_a_stranger_is_not_sure_to_have_cost_the_machines_time(store):
    run = store.show(Trace().clocks(0.001, 2).span("nap", 2, 7))
    # 10 ms of its own at 4 W, up to 20 s of the machine's at 10 W.
    assert (run["energy"]["low"], run["energy"]["high"]) == approx((0.04, 200), rel=0.05)
    assert run["regions"][0]["energy"]["low"] == approx(0.02, rel=0.1)
    assert run["estimate"]["cpu_time"]["kind"] == "estimated"
    known = store.show(Trace(focus={"cpu": "machine"}).clocks(0.001, 2))
    assert known["energy"]["low"] == approx(80, rel=0.01)


def test_a_command_too_small_for_the_clock_gets_a_small_range(store):
    energy = store.show(Trace(0.1).clocks(0))["energy"]
    assert 0 < energy["low"] < energy["value"] < energy["high"] < 1


def test_unseen_time_makes_a_lower_bound(store):
    trace = Trace().sensor(100, idle=40, until=6).span("early", 1, 2).span("late", 8, 9)
    run = store.show(trace)
    assert (run["energy"]["value"], run["energy"]["high"]) == (approx(600), None)
    assert (run["above_idle"]["value"], run["above_idle"]["high"]) == (approx(360), None)
    assert run["mean_power"]["value"] == approx(100)
    early, late = (region["energy"] for region in run["regions"])
    assert early["high"] is not None
    assert late["kind"] == "missing"
    assert code_list(run) == ["unseen-time"]
    assert "at least" in store.text("show")


def test_a_sensor_that_saw_nothing_is_missing(store):
    run = store.show(Trace().sensor(100, idle=40).sensor(100, until=-1))
    assert (run["energy"]["value"], run["energy"]["high"]) == (approx(1000), None)
    assert run["sensors"][1]["energy"]["value"] is None
    assert code_list(run) == ["no-readings"]


@pytest.mark.parametrize(("watts", "code"), [(60, "below-idle"), (70.5, "within-idle")])
def test_above_idle_may_be_negative_or_within_the_baselines_interval(store, watts, code):
    run = store.show(Trace().sensor(watts).idle(0, 70, margin=1))
    above = (watts - 70) * 10
    assert ends(run["above_idle"]) == approx((above - 10, above + 10), abs=1)
    assert code_list(run) == [code]


def test_a_loaded_or_unsteady_baseline_says_so(store):
    run = store.show(Trace().sensor(300).idle(0, 128, "loaded", steady=0))
    assert (run["idle"]["state"], run["idle"]["steady"]) == ("loaded", False)
    assert code_list(run) == ["idle-unsteady", "idle-loaded"]


def test_a_counter_that_disagrees_with_power_is_reported_with_both_numbers(store):
    run = store.show(Trace().sensor(40, gauge=70))
    assert (run["energy"]["value"], run["energy"]["source"]) == (approx(400), "energy counter")
    assert "700 J against 400 J" in store.text("show")


@pytest.mark.parametrize(("seconds", "gauge"), [(10, 42.4), (0.5, 70)])
def test_a_small_gain_or_a_short_run_is_recorded_without_alarm(store, seconds, gauge):
    run = store.show(Trace(seconds).sensor(40, gauge=gauge))
    check = run["sensors"][0]["check"]
    assert check["integrated_j"] / check["counter_j"] == approx(gauge / 40)
    assert code_list(run) == []


def test_each_trouble_is_noted_once(store):
    trace = Trace().sensor(300, facts={"index": 0}).sensor(300, facts={"index": 1, "shared": True})
    trace.add("state", -1, sensor=0, value=90, text="thermal")
    trace.add("state", -0.2, sensor=0, value=70).add("begin", 4, name="epoch")
    for second in range(1, 9):
        trace.add("state", second, sensor=second % 2, value=70, count=1, text="power cap")
        trace.add("note", second, name="marks-dropped", count=second, text="Dropped.")
    run = store.show(trace)
    assert code_list(run) == [
        "throttled",
        "other-process",
        "shared-gpu",
        "unclosed-region",
        "marks-dropped",
    ]
    assert "gpu-board #0, gpu-board #1: Throttled during the run (power cap)" in store.text("show")
    assert "Dropped. (8 times)" in store.text("show")
    assert run["regions"][0]["energy"]["value"] == approx(3600)


def test_a_region_too_short_to_resolve_says_so(store):
    trace = Trace().sensor({-1: 70, 5: 300, 5.1: 70}).span("a", 5.01, 5.012).span("b", 5.05, 5.06)
    assert "short-region" in code_list(store.show(trace))


@pytest.mark.parametrize("code", ["bad-units:a", "unit-conflict:a", "region-in-doubt:a"])
def test_nothing_is_divided_by_an_incomplete_count(store, code):
    trace = Trace().sensor(100).span("a", 1, 2, 10, "token").span("b", 3, 4, 5, "token")
    run = store.show(trace.add("note", 5, name=code, text="Some units are lost."))
    assert [region["per_unit"]["value"] for region in run["regions"]] == [None, approx(20)]
    assert run["per_unit"]["value"] is None


def test_many_regions_are_cut_to_the_largest(store):
    trace = Trace(30).sensor(100).span("large", 25, 30)
    for i in range(1200):
        trace.span(f"step{i}", i / 50, i / 50 + 0.01)
    regions = store.show(trace)["regions"]
    assert len(regions) == 1201
    assert sum("mean_power" in region for region in regions) == 1000
    short = store.text("show")
    assert "large" in short
    assert "and 1189 smaller regions" in short
    assert store.text("show", "--all").count("\n  step") == 1200


def test_metrics_and_unknown_facts_are_kept(store):
    trace = Trace(rack="B7", parent="outer").sensor(100)
    for second, loss in (1, 0.9), (2, 0.4):
        trace.add("metric", second, name="loss", value=loss)
    run = store.show(trace.add("metric", 3, name="mase", value=0.66, text="Seoul"))
    assert [tuple(metric.values()) for metric in run["metrics"]] == [
        ("loss", None, 0.4, 2),
        ("mase", "Seoul", 0.66, 1),
    ]
    assert (run["provenance"]["rack"], run["parent"]) == ("B7", "outer")


def test_names_cannot_command_the_terminal(store):
    evil = "\x1b]0;x\x07\u202e"
    trace = Trace(name=evil).sensor(100, name=evil).span(evil, 1, 2, 3, evil)
    store.add(trace.add("note", 3, sensor=0, name="x", text=evil))
    assert not set("\x1b\x07\u202e") & set(store.text("show") + store.text("list"))


def test_a_run_on_another_host_is_running_while_its_trace_grows(store):
    folder = store.add(Trace(5, status=None, owner={"pid": 1, "space": "elsewhere"}).sensor(100))
    live = store.json("show")
    assert (live["status"], live["energy"]["high"]) == ("running", approx(500, rel=0.02))
    os.utime(folder / "trace.csv", (0, 0))
    dead = store.json("show")
    assert dead["status"] == "recovered"
    assert (dead["energy"]["value"], dead["energy"]["high"]) == (approx(500), None)


def test_a_run_is_found_by_id_name_or_path_after_a_rename_or_a_copy(store):
    first = store.add(Trace(1, name="a").sensor(10))
    store.add(Trace(2, name="a").sensor(10))
    store.add(Trace(3, name="b").sensor(10))
    renamed = first.rename(store.root / "zebra")
    copy = shutil.copytree(renamed, store.root.parent / "paper" / "data")
    for reference in first.name, "zebra", "paper/data/", copy / "trace.csv":
        assert store.json("show", reference)["duration_s"] == 1
    assert store.json("show", "a")["duration_s"] == 2
    assert store.json("show")["duration_s"] == 3
    assert [run["duration_s"] for run in store.json("list")["runs"]] == [1, 2, 3]
    assert "'c' is no run" in store.call("show", "c").stderr


@pytest.mark.parametrize("content", ["", '{"format": 1, "status": "comp', "[]", '{"format": 1}'])
def test_a_damaged_result_falls_back_to_the_trace(store, content):
    (store.add(Trace().sensor(100)) / "run.json").write_text(content)
    run = store.json("show")
    assert (run["energy"]["value"], code_list(run)) == (approx(1000), ["result-damaged"])


def test_a_result_opens_without_its_trace_however_it_is_laid_out(store):
    folder = store.add(Trace().sensor(100, idle=40).span("a", 1, 2, 5))
    before = store.text("show", "--json", "kept.json"), store.text("list")
    (store.root.parent / "kept.json").rename(folder / "run.json")
    (folder / "trace.csv").unlink()
    assert (store.text("show"), store.text("list")) == before


def test_list_names_and_skips_what_it_cannot_read(store):
    damaged, newer, good = (store.add(Trace().sensor(100)) for _ in range(3))
    (damaged / "trace.csv").write_bytes(b"\0\xff\n")
    (newer / "run.json").write_text('{"format": 2}')
    result = store.call("list")
    assert result.returncode == 0
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["run", good.name]
    assert damaged.name in result.stderr
    assert [run["path"] for run in store.json("list")["skipped"]] == [str(damaged), str(newer)]
    refusal = store.call("show", newer.name)
    assert refusal.returncode == 1
    assert "newer joulemark" in refusal.stderr


def test_an_empty_store_says_how_to_fill_it(store):
    assert store.json("list")["runs"] == []
    assert "joulemark run" in store.call("show").stderr
