"""`report` on stores whose right figures are known."""

import json
import random
import re
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
import stores
from pytest import approx
from traces import Trace, store

SCENARIO = ["--uses-per-day", "100", "--price", "0.15USD", "--pue", "1.4", "--grid", "400"]
SVG = "{http://www.w3.org/2000/svg}"


class Page(HTMLParser):
    """The text of each section, and the rows of its tables. The conclusion's section is ""."""

    def __init__(self, source):
        super().__init__()
        self.source, self.tags, self.open, self.heading = source, set(), None, ""
        self.text, self.rows = {"": ""}, {"": []}
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.open = self.open if tag in ("span", "strong") else tag
        if tag == "tr":
            self.rows[self.heading].append([])
        elif tag in ("td", "th"):
            self.rows[self.heading][-1].append("")

    def handle_endtag(self, tag):
        self.open = self.open if tag in ("span", "strong") else None

    def handle_data(self, data):
        if self.open == "h2":
            self.heading, self.text[data], self.rows[data] = data, "", []
        elif self.open in ("td", "th"):
            self.rows[self.heading][-1][-1] += data
        elif self.open not in ("style", "title"):
            self.text[self.heading] += data

    def row(self, section, first):
        return next(row[1:] for row in self.rows[section] if row[0] == first)


def report(machine, *arguments):
    done = machine.call("report", "--html", "-", *arguments)
    assert done.returncode == 0, done.stderr
    return Page(done.stdout)


def figures(machine, *arguments):
    assert machine.call("report", "--markdown", "r.md", *arguments).returncode == 0
    paths = sorted(machine.folder.glob("r-figure-*.svg"))
    return [ElementTree.parse(path).getroot() for path in paths]


def shapes(svg, name):
    return [element for element in svg.iter() if element.get("class") == name]


def vertices(path):
    return [(float(x), float(y)) for x, y in re.findall(r"[ML]([\d.]+) ([\d.]+)", path.get("d"))]


def y_value(svg, pixel):
    """Reads a height off the axis, as a reader would."""
    ticks = [
        t for t in shapes(svg, "faint") if t.get("text-anchor") == "end" and t.text[0].isdigit()
    ]
    (y0, v0), (y1, v1) = [(float(t.get("y")) - 4.2, float(t.text)) for t in (ticks[0], ticks[-1])]
    return v0 + (pixel - y0) * (v1 - v0) / (y1 - y0)


def test_with_no_arguments_it_writes_a_page_and_prints_the_conclusion(machine):
    Trace().sensor(200, idle=50).write(machine.runs / "a")
    done = machine.call("report")
    conclusion = "'job' used 2.00 kJ in 10.0 s (measured, GPU board). Above idle it was 1.50 kJ."
    assert done.stdout == f"{conclusion}\nWrote joulemark-report.html\n"
    assert conclusion in Page((machine.folder / "joulemark-report.html").read_text()).text[""]


class TestWhatAReportOwesItsReader:
    def test_the_scenario(self, machine):
        stores.forecasters(machine)
        assert "None was given, and none is assumed" in report(machine).text["Scenario"]
        (machine.folder / "s.yaml").write_text("uses_per_day: 100\nprice: 0.15 USD\n")
        page = report(machine, "--scenario", "s.yaml", "--pue", "1.4")
        stated = [page.row("Scenario", key)[0] for key in ("uses per day", "price", "pue")]
        assert [text.split()[0] for text in stated] == ["100", "0.15", "1.4"]

    def test_training_and_inference_apart_with_the_break_even(self, machine):
        stores.forecasters(machine)
        page = report(machine, *SCENARIO)
        assert "'trained' is cheaper after about 2,000 forecasts, or about 20" in page.text[""]
        assert "is taken to need none" in page.text[""]
        assert "'zero-shot' costs 6.08 Wh" in page.text[""]  # 36,500 forecasts of 0.6 J
        assert page.row("Training and inference", "A, once")[:2] == ["1.00 kJ", "750 J"]
        assert page.row("Training and inference", "A, each use")[0] == "100 mJ/forecast"
        alone = report(machine, "trained").row("Training and inference", "trained")
        assert alone == ["1.00 kJ", "750 J", "1,000 forecasts", "100 J", "50.0 J"]

    def test_how_each_part_was_metered_and_what_lies_outside(self, machine):
        stores.recorded(machine)
        page = report(machine)
        assert "NVIDIA H100 80GB HBM3 (energy counter, driver 580.178.04" in page.text["Method"]
        assert "The boundary is the GPU board. Outside it lie the CPU, main" in page.text["Method"]
        assert page.row("Method", "generate.py")[2:4] == ["2026-03-02 14:05", "54.0 s"]

    def test_a_range_where_repeatability_failed(self, machine):
        stores.bench(machine, steady=[100, 101, 99], wild=[60, 100, 170])
        page = report(machine)
        assert page.row("Energy", "wild")[0] == "60 to 170 J"
        assert "Repeatability failed for 'wild'" in page.text[""]
        assert "110 J" not in page.source

    def test_the_parameter_count_as_a_secondary_figure(self, machine):
        stores.forecasters(machine)
        machine.json("fit", "--params", "3.09e9", "--memory", "4GB", "--name", "3B")
        page = report(machine)
        assert page.row("Models", "trained")[0] == "12,376"
        assert page.row("Models", "3B")[0].startswith("3,090,000,000")
        assert list(page.text).index("Models") > list(page.text).index("Energy")
        assert "12,376" not in page.text[""]

    def test_absolute_cost_beside_ratios(self, machine):
        stores.bench(machine)
        page = report(machine, "--price", "0.36USD")
        assert re.search(r"150( ± \d)? J against 100 J, a ratio of 1\.50", page.text[""])
        assert page.rows["Energy"][-1][2].startswith("1.50")
        assert page.rows["Energy"][-1][3].startswith("50")
        assert page.row("Scenario", "steady")[-1].startswith(("0.0099", "0.010"))

    def test_the_idle_baseline(self, machine):
        Trace().sensor(200, idle=74).idle(0, 128, "loaded").write(machine.runs / "a")
        page = report(machine)
        assert page.row("Method", "job")[-1] == "74.0 W bare; 128 W loaded"
        assert "idle 74.0 W" in page.text["Where the energy went"]

    def test_whose_machine_gave_each_row(self, machine):
        stores.forecasters(machine)
        stores.imported(machine)
        page = report(machine)
        assert page.row("Energy", "trained")[-1] == "measured, GPU board; 1 run on lab-3"
        assert page.row("Energy", "next door")[-1].endswith("on the lab's workstation")

    def test_borrowed_figures_apart_with_sources(self, machine):
        stores.forecasters(machine)
        stores.imported(machine)
        page = report(machine, "--country", "DE")
        figure, hardware, source = page.row("Borrowed figures", "theirs")
        assert (figure, hardware) == ("1.13 J/token", "a laptop, GPU board")
        assert "Inside the Machine" in source
        assert "Ember" in page.row("Borrowed figures", "grid factor")[-1]
        assert [name for name, rows in page.rows.items() if "theirs" in str(rows)] == [
            "Borrowed figures"
        ]

    def test_blanks_with_what_would_fill_them(self, machine):
        stores.forecasters(machine)
        page = report(machine)
        for part in "Training the base model, if there is one", "Cooling water", "Embodied carbon":
            blank, remedy = page.row("Limits", part)
            assert blank == "[to be measured]" and remedy
        filled = report(machine, "--water", "1.8", "--water-source", "the site's report")
        assert "Cooling water" not in str(filled.rows["Limits"])
        assert filled.row("Borrowed figures", "water factor")[-1] == "the site's report"


def test_its_figures_are_those_of_the_other_commands(machine):
    stores.forecasters(machine)
    rivals = [
        "--once",
        "trained/train",
        "--each",
        "trained/predict",
        "--versus",
        "zero-shot/predict",
    ]
    found = machine.json("report", *rivals, *SCENARIO)
    assert found["breakeven"]["total"] == machine.json("breakeven", *rivals, *SCENARIO[:2])["total"]
    cost = machine.json("cost", "trained/predict", "--training", "trained/train", *SCENARIO)
    assert found["costs"][0]["total"] == cost["total"]
    assert found["comparisons"] == machine.json("compare", "trained", "zero-shot")["comparisons"]
    assert found["runs"][0] == machine.json("show", "trained")


def test_it_leads_with_the_ladder_and_draws_the_front(machine):
    stores.ladder(machine)
    stores.imported(machine)
    assert "the best step is from '0.5B' to '1.5B'" in report(machine).text[""]
    svg = figures(machine)[0]
    points = [(float(c.get("cx")), float(c.get("cy"))) for c in svg.iter(SVG + "circle")]
    assert [y_value(svg, y) for _, y in points] == approx([15, 70, 95, 55], abs=0.2)
    assert vertices(shapes(svg, "line")[0]) == points[:3]
    assert {"0.5B", "1.5B", "3B", "older 2B"} <= set(svg.itertext())
    assert "theirs" not in str(report(machine).rows["Is the accuracy worth it?"])


def test_its_ladder_is_that_of_the_command_and_a_name_brings_its_fit(machine):
    stores.ladder(machine)
    for name, count in ("1.5B", "1.54e9"), ("3B", "3.09e9"):
        machine.json("fit", "--params", count, "--name", name)
    asked = ["1.5B", "3B", "--memory", "4GB"]
    found, expected = machine.json("report", *asked)["ladder"], machine.json("ladder", *asked)
    assert found["best"]["model"] == "1.5B"
    assert (found["models"], found["steps"]) == (expected["models"], expected["steps"])


def test_the_lines_cross_at_the_break_even(machine):
    stores.forecasters(machine)
    svg = figures(machine)[0]
    a, b = (vertices(line) for line in shapes(svg, "line"))
    rule = vertices(shapes(svg, "stem")[0])[0][0]
    assert dict(a)[rule] == approx(dict(b)[rule], abs=0.2)
    assert [y_value(svg, y) for y in (a[0][1], dict(a)[rule], b[0][1])] == approx(
        [1, 1.2, 0], abs=0.01
    )


def test_typed_rivals_that_never_break_even(machine):
    stores.forecasters(machine)
    page = report(machine, "--once", "300J", "--each", "2J", "--versus", "1J", "--cite", "a paper")
    assert "A never breaks even" in page.text[""]
    assert page.row("Borrowed figures", "A, once") == ["300 J", "a paper"]


def test_a_peak_survives_thinning_and_a_gap_stays_open(machine):
    trace = Trace(86_400).sensor(0, until=-1)
    for second in range(0, 86_401, 60):
        if second == 60_000:
            trace.add("gap", second, sensor=0, name="gauge", span_s=6000, text="suspended")
        elif not 54_000 < second < 60_000:
            peak = 640 if second == 30_000 else 101
            trace.add("g", second, sensor=0, value=100, span_s=60, extra=peak)
    trace.write(machine.runs / "day")
    (svg,) = figures(machine)
    highest = min(y for band in shapes(svg, "band") for _, y in vertices(band))
    assert y_value(svg, highest) == approx(640, abs=1)
    assert len(shapes(svg, "line")) == 2
    assert all(y_value(svg, y) == approx(100, abs=1) for _, y in vertices(shapes(svg, "line")[0]))
    assert "Time (h)" in "".join(svg.itertext())


def test_an_estimate_never_looks_like_a_measurement(machine):
    stores.sensorless(machine)
    page, (load, regions) = report(machine), figures(machine)
    assert "is estimated from a power model, not measured" in page.text[""]
    assert page.row("Where the energy went", "train")[2] == "38 to 95 J est."
    assert len(shapes(regions, "hollow")) == 2 and not shapes(regions, "solid")
    assert "Busy CPU threads" in "".join(load.itertext())
    assert page.row("Method", "no sensor")[-1] == "[to be measured]"
    assert "is not known" in report(machine, "--measured-only").text[""]


def test_work_that_no_sensor_saw_is_estimated_on_both_sides(machine):
    for name, threads in ("one", 1), ("two", 2):
        Trace(name=name).sensor(50, idle=50).clocks(threads).write(machine.runs / name)
    conclusion = report(machine, "one", "two").text[""]
    assert "'two' used more energy than 'one' (directional)" in conclusion
    assert "ran on a CPU that no sensor saw" in conclusion


def test_an_unasked_break_even_adds_the_estimates_once(machine):
    trained = Trace(name="a").sensor(50, idle=50).clocks(1).span("train", 0, 8)
    trained.span("use", 8, 10, 100, "image").write(machine.runs / "a")
    rival = Trace(name="b").sensor(50, idle=50).clocks(2)
    rival.span("use", 0, 10, 100, "image").write(machine.runs / "b")
    found = machine.json("report")
    # With 6 W a thread: 8 s x 56 W, over 10 s x 62 W less 2 s x 56 W for each 100 images.
    assert found["breakeven"]["breakeven"]["value"] == approx(448 / 5.08)
    assert found["breakeven"]["directional"]
    assert found["costs"][0]["total"]["one_training"]["energy"]["value"] == approx(448)


def test_unlike_runs_are_listed_and_not_compared(machine):
    Trace(name="card").sensor(100).write(machine.runs / "a")
    Trace(name="chip").sensor(20, "cpu-package").write(machine.runs / "b")
    page = report(machine, "card", "chip")
    assert [row[0] for row in page.rows["Energy"]] == ["Result", "card", "chip"]
    assert "their boundaries differ" in page.text["Limits"]


def test_llm_and_score_runs_are_reported(machine, mock_llm):
    machine.add_gpus(100)
    served = ["--url", mock_llm().url, "--idle", "0"]
    machine.json("llm", *served, "--runs", "2", "--warmup", "0")
    served[1] = mock_llm(reply=lambda _: [{"A": -0.1}]).url
    machine.json("score", *served, "--limit", "4")
    page = report(machine)
    assert "J/token" in str(page.rows["Energy"][1]) and len(page.rows["Energy"]) == 2
    assert page.rows["Models"][1][:2] == ["tiny", "1"] and "Prefill/token" in page.rows["Models"][2]
    assert page.rows["Models"][-1][1].startswith("0% (0 to ")  # one letter is never a majority


def test_names_stay_text(machine):
    stores.hostile(machine)
    page = report(machine, "--title", stores.HOSTILE[0])
    assert not page.tags & {"script", "img", "a"}
    assert [row[0] for row in page.rows["Energy"][1:5]] == stores.HOSTILE[:4]
    assert not set("\x1b\u202e") & set(page.source + machine.call("report").stdout)
    drawn = {element.tag for svg in figures(machine) for element in svg.iter()}
    assert drawn <= {SVG + tag for tag in ("svg", "style", "rect", "path", "text", "g", "circle")}


def test_a_damaged_or_newer_run_is_named_and_skipped(machine):
    stores.forecasters(machine)
    for name, text in ("torn", '{"format": 1, "na'), ("future", '{"format": 99}'):
        (machine.runs / name).mkdir()
        (machine.runs / name / "run.json").write_text(text)
    done = machine.call("report", "--html", "-")
    page = Page(done.stdout)
    assert done.returncode == 0 and "torn" in done.stderr and "newer" in done.stderr
    assert "2 runs could not be read" in page.text[""] and "2,000 forecasts" in page.text[""]
    assert "Run torn was skipped" in page.text["Limits"]
    alone = machine.call("report", "future")
    assert alone.returncode == 1 and "newer" in alone.stderr


@pytest.mark.parametrize("seed", range(8))
def test_values_of_the_wrong_type_do_no_harm(machine, seed):
    def mangled(value):
        if chance.random() < 0.04:
            return chance.choice([None, -1e308, 1e308, 0, -1, "", [], {}, [None], True])
        if isinstance(value, dict):
            return {key: mangled(inner) for key, inner in value.items()}
        return [mangled(inner) for inner in value] if isinstance(value, list) else value

    chance = random.Random(seed)
    stores.forecasters(machine)
    stores.sensorless(machine)
    stores.ladder(machine)
    stores.bench(machine)
    for run in machine.json("report")["runs"]:
        text = json.dumps({**{key: mangled(value) for key, value in run.items()}, "format": 1})
        (machine.runs / run["id"] / "run.json").write_text(text)
    page = report(machine, *SCENARIO, "--latex", "r.tex")
    assert not re.search(r"\(null\)|[ML\"]-?(nan|inf)", page.source)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["absent"], 1, "'absent' is no run's folder"),
        (["--each", "1J"], 2, "--once E --each E --versus E"),
        (["--scenario", "typo.yaml"], 2, "prize"),
        (["--html", "x", "--latex", "x"], 2, "cannot both go to x"),
        (["--html", "nowhere/x"], 2, "its folder does not exist"),
    ],
)
def test_a_bad_request_is_explained_and_writes_nothing(machine, arguments, status, cause):
    stores.forecasters(machine)
    (machine.folder / "typo.yaml").write_text("pue: 1.2\nprize: 0.15\n")
    before = set(machine.folder.iterdir())
    done = machine.call("report", *arguments)
    assert (done.returncode, cause in done.stderr) == (status, True), done.stderr
    assert set(machine.folder.iterdir()) == before


def test_an_empty_store_says_how_to_make_a_run(machine):
    done = machine.call("report")
    assert done.returncode == 1 and "joulemark run" in done.stderr


def test_a_large_store_gives_its_latest_runs(machine):
    stores.bench(machine, "run-000")
    for index in range(1, 203):
        shutil.copytree(machine.runs / "run-000", machine.runs / f"run-{index:03}")
    page = report(machine)
    assert "Left out: 3 older runs" in page.text["Limits"] and len(page.source) < 2e6


def test_only_earlier_reports_and_named_files_are_replaced(machine):
    stores.forecasters(machine)
    theirs = [machine.folder / n for n in ("joulemark-report.html", "r-figure-2.svg", "README.md")]
    for path in theirs:
        path.write_text("mine")
    for _ in range(2):
        assert "Wrote joulemark-report-2.html" in machine.call("report").stdout
        assert machine.call("report", "--latex", "paper.tex").returncode == 0
    assert "r-figure-2.svg" in machine.call("report", "--markdown", "r.md").stderr
    assert machine.call("report", "--model-card", "README.md").returncode == 1
    assert [path.read_text() for path in theirs] == ["mine"] * 3
    assert not (machine.folder / "r.md").exists()
    machine.call("report", "--html", theirs[0])
    assert theirs[0].read_text().startswith("<!DOCTYPE html>")


def test_a_model_card_gives_the_trainings_grams(machine):
    stores.forecasters(machine)
    card = machine.call("report", "trained", "--model-card", "-", *SCENARIO).stdout
    grams = 1000 / 3.6e6 * 1.4 * 400
    assert float(re.search(r"^  emissions: (.*)$", card, re.M)[1]) == approx(grams, rel=0.005)
    assert '  hardware_used: "Simulated GPU"\n' in card
    assert "- **Hours used:** 0.00139\n" in card
    assert "- **Inference energy:** 100 J (measured, GPU board) per 1,000 forecasts\n" in card


@pytest.mark.parametrize("arguments", [["trained"], ["zero-shot", *SCENARIO]])
def test_a_model_card_invents_no_emissions(machine, arguments):
    stores.forecasters(machine)
    card = machine.call("report", "--model-card", "-", *arguments).stdout
    assert "emissions:" not in card and "**Carbon Emitted:** [More Information Needed]" in card


def test_a_runs_note_is_listed_once_though_the_ladder_repeats_it(machine):
    for name, watts, accuracy in (("small", 100, 0.5), ("large", 200, 0.7)):
        trace = Trace(name=name).sensor({-1: watts}).span("predict", 1, 9, 100)
        trace.add("metric", 9, name="accuracy", value=accuracy)
        if name == "small":
            trace.add("state", 2, sensor=0, value=80, text="power cap")
        store(machine, name, trace)
    assert "Throttled" in machine.call("ladder").stdout
    assert machine.call("report", "--markdown", "-").stdout.count("Throttled during") == 1
