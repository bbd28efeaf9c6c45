"""`joulemark import` of power logs: any time and watts, nvidia-smi and EnergiBridge."""

import random
from datetime import datetime, timedelta

import pytest
from results import codes, joules

START = datetime(2024, 5, 31, 10, 0, 0)
UNIX = 1717149600  # the same, in UTC


@pytest.fixture(autouse=True)
def in_utc(machine):
    machine.env["TZ"] = "UTC"


def table(header, rows):
    return "".join(f"{line}\n" for line in [header, *rows])


def watts(values, step=1):
    return table("time (s),watts", (f"{i * step:g},{w}" for i, w in enumerate(values)))


def smi_time(seconds):
    return (START + timedelta(seconds=seconds)).strftime("%Y/%m/%d %H:%M:%S.%f")[:-3]


@pytest.mark.parametrize("hole", ["nan", "[N/A]", "null", "unavailable", ""])
def test_a_missing_reading_is_bridged_and_disclosed(machine, hole):
    [run] = machine.take_in(watts([10, 10, hole, 10, 10]))
    assert joules(run) == pytest.approx(40)
    assert "readings-missing" in codes(run)


def test_a_long_hole_is_left_out_and_makes_a_lower_bound(machine):
    [run] = machine.take_in(watts([10] * 11 + ["[N/A]"] * 59 + [10] * 11))
    assert (joules(run), run["energy"]["high"]) == (pytest.approx(200), None)


@pytest.mark.parametrize(
    ("rows", "step"), [(500, 0.1), (500, 60), (8000, 3600), (3000, 0.007), (50000, 1)]
)
def test_a_restless_load_keeps_its_energy(machine, rows, step):
    draw = random.Random(rows)
    values = [draw.choice((60, 60, 300)) for _ in range(rows)]
    [run] = machine.take_in(watts(values, step))
    trapezoid = step * (sum(values) - values[0] / 2 - values[-1] / 2)
    assert joules(run) == pytest.approx(trapezoid, rel=0.01)
    assert run["sensors"][0]["peak_w"] == 300
    assert (machine.runs / run["id"] / "trace.csv").read_text().count("\n") < 9000


@pytest.mark.parametrize(
    ("header", "first", "last"),
    [
        ("time,watts", f"{UNIX},100", f"{UNIX + 90},100"),
        ("timestamp,power_mw", f"{UNIX}000,100000", f"{UNIX + 90}000,1e5"),
        ("time,Power (M Watts)", f"{UNIX},100000", f"{UNIX + 90},1e5"),
        ("time (UTC),Power [kW]", "2024-05-31T10:00:00Z,0.1", "2024-05-31T12:01:30+02:00,0.1"),
        ("Date;Time;Power", "31.05.2024;10:00:00;100,0 W", "31.05.2024;10:01:30;100,0 W"),
        ("time,watts", "5/31/24 10:00 AM,100", "5/31/24 10:01:30 AM,100"),
        ("time,watts", '"May 31, 2024 10:00",100', "31 May 2024 10:01:30,100"),
    ],
)
def test_times_and_units_are_read_in_every_spelling(machine, header, first, last):
    [run] = machine.take_in(table(header, [first, last]))
    assert (joules(run), run["started_at"]) == (pytest.approx(9000), "2024-05-31T10:00:00Z")


def test_a_log_runs_through_midnight_and_the_end_of_summer_time(machine):
    [run] = machine.take_in("time,watts\n23:59:30,10\n00:00:30,10\n")
    assert joules(run) == pytest.approx(600)
    machine.env["TZ"] = "CET-1CEST,M3.5.0,M10.5.0/3"
    times = ["01:30", "02:00", "02:30", "02:00", "02:30", "03:00"]
    [run] = machine.take_in(table("time,watts", (f"2024-10-27 {t},10" for t in times)))
    assert joules(run) == pytest.approx(10 * 2.5 * 3600)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["0,10", "9,10", "3,10"], "line 4: the time goes back"),
        (["0,10", "1,-5", "2,10"], "line 3: '-5' is no possible reading"),
        (["0,10", "1,10 V", "2,10"], "line 3: '10 V'"),
        (["0,10", ",10", "2,10"], "line 3: '' is not a time"),
        (["01/02/2024 10:00,1", "01/02/2024 10:01,1"], "line 2: '01/02/2024 10:00' may have"),
        (["28:27.2,1", "28:27.3,1"], "has lost its date"),
        (["45443.41667,1", "45443.41668,1"], "a spreadsheet's days"),
        (["0,[N/A]", "1,[N/A]"], "two times or more"),
        ([], "two times or more"),
    ],
)
def test_a_bad_log_is_refused_with_its_cause(machine, rows, cause):
    assert cause in machine.refuse_import(table("time,watts", rows))


def test_a_bad_file_keeps_the_others_out_too(machine):
    good = machine.write("good.csv", watts([1, 1]))
    assert "--header" in machine.refuse_import("0,10\n1,10\n", good)
    [run] = machine.take_in("0,10\n1,10\n", "--header", "time,watts")
    assert joules(run) == pytest.approx(10)


@pytest.mark.parametrize(("ending", "seconds"), [("3,12", 2), ("3,", 2), ("3", 2), ("3,120", 3)])
def test_a_cut_last_line_is_left_out_and_a_whole_one_kept(machine, ending, seconds):
    [run] = machine.take_in(watts([120] * 3) + ending)
    assert joules(run) == pytest.approx(120 * seconds)
    assert ("cut-line" in codes(run)) == (seconds == 2)


def test_a_log_counts_once_as_it_grows_and_is_saved_again(machine):
    rows = [f"{smi_time(i)},{100.25 + i}" for i in range(20)]
    [first] = machine.take_in(table("time,watts", rows[:10])[:-2])
    [grown] = machine.take_in(table("time,watts", rows))
    resaved = table("time,watts", rows).replace(",", ";").replace(".25", ",25").encode("utf-16")
    [again] = machine.take_in(resaved, name="copy.csv")
    [older] = machine.take_in(table("time,watts", rows[:5]))
    assert [run["imported"] for run in (grown, again, older)] == ["updated", "known", "known"]
    [stored] = machine.json("list")["runs"]
    assert (stored["id"], joules(stored)) == (first["id"], pytest.approx(19 * 109.75, rel=0.002))


def test_logs_that_only_start_alike_are_different_runs(machine):
    for values in ([0] * 99 + [5], [0] * 99 + [9], [0] * 50 + [1]):
        assert machine.take_in(watts(values).rstrip())[0]["imported"] == "new"


def test_marks_give_regions_units_and_above_idle(machine):
    log = table(
        "time,watts", (f"{UNIX + i / 10},{200 if 50 < i <= 150 else 50}" for i in range(201))
    )
    marks = table("name,begin,end,units,unit", ["work,5.05,12,60,token", "work,9,15.05,40,token"])
    options = ["--marks", machine.write("marks.csv", marks), "--idle-watts", "50"]
    [run] = machine.take_in(log, *options, "--boundary", "gpu-board", "--name", "job")
    [work] = run["regions"]
    assert (work["count"], work["units"], work["per_unit"]["unit"]) == (2, 100, "J/token")
    assert joules(work) == pytest.approx(2000, rel=0.01)
    assert run["above_idle"]["value"] == pytest.approx(1500, rel=0.01)
    assert machine.json("show", "job", "--boundary", "gpu-board")["energy"] == run["energy"]
    machine.write("marks.csv", table("name,begin,end", [f"work,{UNIX + 3600},{UNIX + 3601}"]))
    assert "set TZ" in machine.refuse_import(log, *options)


def test_a_log_is_cut_to_the_span_and_regions_of_a_run(machine):
    machine.add_gpus(100)
    live = machine.measure(machine.steps("begin work sleep 0.2 end work 4"))
    start = datetime.fromisoformat(live["started_at"].replace("Z", "+00:00")).timestamp()
    rows = (f"{start + i / 10:.3f},250" for i in range(-100, int(10 * live["duration_s"]) + 100))
    [run] = machine.take_in(table("time,watts", rows), "--during", live["id"])
    assert (run["parent"], run["units"]) == (live["id"], 4)
    assert joules(run) == pytest.approx(250 * live["duration_s"], rel=1e-3)
    assert joules(run["regions"][0]) == pytest.approx(250 * live["regions"][0]["duration_s"], 1e-3)


def test_nvidia_smis_mean_over_a_second_is_undone(machine):
    def mean(now):  # of 100 W, and 400 W from 4 to 6 s; the driver reports it 70 ms late
        return 100 + 300 * max(0, min(now - 0.07, 6) - max(now - 1.07, 4))

    rows = (f"{smi_time(i / 10)}, {mean(i / 10):.2f} W" for i in range(101))
    marks = machine.write("marks.csv", "name,begin,end\nburst,4,6\n")
    [run] = machine.take_in(table("timestamp, power.draw [W]", rows), "--marks", marks)
    assert joules(run["regions"][0]) == pytest.approx(800, rel=0.01)  # the rows there give 630
    assert joules(run) == pytest.approx(1600, rel=0.005)
    assert run["energy"]["boundary"] == ["gpu-board"]


def two_gpus(names, cells):
    rows = [f"{smi_time(i // 2 + i % 2 / 250)}, {cells(i % 2)}" for i in range(22)]
    header = f"timestamp, {names}"
    return table(header, [*rows[:10], header, *rows[10:]]).replace("\n", "\r\n")


def test_each_gpu_is_a_sensor(machine):
    log = two_gpus("index, uuid, power.draw [W]", lambda g: f"{g}, GPU-{g}, {100 + 200 * g} W")
    [run] = machine.take_in(log.encode("utf-16"))
    assert [s["id"] for s in run["sensors"]] == ["GPU-0", "GPU-1"]
    assert joules(run) == pytest.approx(4000, rel=1e-3)
    assert run["energy"]["high"] is not None
    assert joules(machine.take_in(log, "--gpu", "1")[0]) == pytest.approx(3000, rel=1e-3)


def test_gpus_that_no_column_tells_apart_are_not_taken_for_one(machine):
    log = two_gpus("power.draw [W]", lambda g: 100 + 200 * g)
    assert "--turns" in machine.refuse_import(log)
    assert joules(machine.take_in(log, "--turns", "2")[0]) == pytest.approx(4000, rel=1e-3)


@pytest.mark.parametrize(
    ("step", "cells", "options", "column", "power"),
    [
        (0.1, "10, 20, 30", [], "power.draw.average", 20),
        (0.01, "10, 20, 30", [], "power.draw.instant", 30),
        (0.01, "10, [N/A], [Not Supported]", [], "power.draw", 10),
        (0.1, "10, 20, 30", ["--column", "power.draw"], "power.draw", 10),
    ],
)
def test_the_power_column_that_was_used_is_named(machine, step, cells, options, column, power):
    header = "timestamp, power.draw [W], power.draw.average [W], power.draw.instant [W]"
    rows = (f"{smi_time(i * step)}, {cells}" for i in range(101))
    [run] = machine.take_in(table(header, rows), *options)
    assert run["energy"]["source"] == f"integrated '{column} [W]'"
    assert run["mean_power"]["value"] == pytest.approx(power)


def test_energibridges_counters_wrap_and_its_nested_domains_count_once(machine):
    header = "Delta,Time,DRAM_ENERGY (J),GPU0_POWER (mWatts),PACKAGE_ENERGY (J),PP0_ENERGY (J)"
    rows = (
        f"200,{UNIX * 1000 + 200 * i},{i / 2},100000,{(262100 + 6 * i) % 2**18},{4 * i}"
        for i in range(51)
    )
    [run] = machine.take_in(table(header, rows))
    assert [joules(sensor) for sensor in run["sensors"]] == pytest.approx([300, 25, 1000])
    assert joules(run) == pytest.approx(1325)
    assert run["energy"]["high"] is not None


def test_a_counter_that_stands_still_is_not_zero_joules(machine):
    rows = (f"200,{UNIX * 1000 + 200 * i},0,{i}" for i in range(11))
    [run] = machine.take_in(table("Delta,Time,DRAM_ENERGY (J),PACKAGE_ENERGY (J)", rows))
    assert (joules(run), run["energy"]["boundary"]) == (pytest.approx(10), ["cpu-package"])


def test_readings_that_leap_are_not_taken_for_a_mean(machine):
    draw = random.Random(1)
    values = [draw.choice((75, 320, 650)) for _ in range(2001)]
    rows = (f"{smi_time(i / 10)}, {w}" for i, w in enumerate(values))
    marks = table("name,begin,end", (f"a,{t},{t + 2}" for t in range(100, 190, 4)))
    log = table("timestamp, power.draw [W]", rows)
    [run] = machine.take_in(log, "--marks", machine.write("marks.csv", marks))
    assert joules(run) == pytest.approx(sum(values) / 10, rel=0.01)


@pytest.mark.parametrize(
    ("columns", "cells", "seconds"),
    [("", "", 3), (", name", ", Tesla T4", 1), (", power.draw.average [W]", ", [N/A]", 1)],
)
def test_a_small_cards_snapshots_are_not_taken_for_a_mean(machine, columns, cells, seconds):
    rows = (
        f"{smi_time(i / 10)}, {70 if 0 <= i - 40 < 10 * seconds else 10}{cells}" for i in range(101)
    )
    marks = machine.write("marks.csv", f"name,begin,end\nburst,3.95,{3.95 + seconds}\n")
    [run] = machine.take_in(table(f"timestamp, power.draw [W]{columns}", rows), "--marks", marks)
    assert joules(run["regions"][0]) == pytest.approx(70 * seconds, rel=0.03)
    assert "assumed" not in codes(run)


def test_the_box_that_a_mean_makes_of_a_brief_burst_is_no_step(machine):
    rows = (f"{smi_time(i / 10)}, {130 if 40 <= i < 50 else 100}" for i in range(101))
    [run] = machine.take_in(table("timestamp, power.draw [W]", rows))
    assert "assumed" in codes(run)


def test_a_log_that_names_no_hardware_does_not_pass_for_a_wall_meters(machine):
    [run] = machine.take_in(watts([10] * 60), "--name", "bare")
    assert (joules(run), run["energy"]["boundary"]) == (pytest.approx(590), [])
    text = machine.call("show", "bare").stdout
    assert "boundary not stated" in text
    assert "Not measured" not in text
    [plug] = machine.take_in(watts([20] * 60).replace("watts", "apower"), "--name", "plug")
    assert plug["energy"]["boundary"] == ["wall"]
    assert (
        "boundaries differ: unstated against wall" in machine.call("compare", "bare", "plug").stderr
    )
    [again] = machine.take_in(watts([10] * 60), "--boundary", "wall")
    assert (again["id"], again["energy"]["boundary"]) == (run["id"], ["wall"])


@pytest.mark.parametrize("options", [[], ["--boundary", "wall"]])
def test_the_meters_of_one_log_add_up(machine, options):
    rows = (f"{i // 2},{'ab'[i % 2]},{10 + 10 * (i % 2)}" for i in range(122))
    [run] = machine.take_in(table("time,device,watts", rows), *options)
    assert joules(run) == pytest.approx(30 * 60)


def test_a_wall_meter_that_stood_at_zero_measured_nothing(machine):
    rows = "time,watts\n" + "".join(f"{second},0\n" for second in range(60))
    assert "0 W throughout" in machine.take_in(rows)[0]["energy"]["reason"]
    switched_on = rows + "".join(f"{second},100\n" for second in range(60, 121))
    assert machine.take_in(switched_on)[0]["energy"]["value"] == pytest.approx(6050, rel=0.01)
