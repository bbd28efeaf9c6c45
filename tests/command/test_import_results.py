"""`joulemark import` of CodeCarbon's, Zeus's and lm-eval's results, and `joulemark export`."""

import csv
import json

import pytest
from results import joules

HEADER = (
    "timestamp,project_name,run_id,duration,cpu_energy,gpu_energy,ram_energy,energy_consumed,"
    "codecarbon_version,gpu_model,on_cloud,pue\n"
)
# 0.001 kWh is 3600 J.
FLUSHED = "2024-05-31T10:00:10,p,a,10,0.0003,0.0009,0.0003,0.0015,2.8.0,1 x NVIDIA T4,N,1.5\n"
STOPPED = "2024-05-31T10:00:20,p,a,20,0.0006,0.0018,0.0006,0.003,2.8.0,1 x NVIDIA T4,N,1.5\n"
NO_GPU = "2024-05-31T11:00:00,q,b,5,0.0007,0,0.0003,0.001,2.8.0,1 x NVIDIA T4,N,1.0\n"


def test_codecarbons_rows_are_not_summed_and_its_pue_is_taken_out(machine):
    first, second = machine.take_in(HEADER + FLUSHED + NO_GPU + STOPPED)
    assert (joules(first), first["duration_s"]) == (pytest.approx(7200), 20)
    assert first["energy"]["kind"] == "estimated"
    kinds = {s["boundary"]: s["energy"]["kind"] for s in first["sensors"]}
    assert kinds == {"cpu-package": "estimated", "gpu-board": "measured", "dram": "estimated"}
    assert second["energy"]["boundary"] == ["cpu-package", "dram"]
    gpu = machine.json("show", "p", "--measured-only")["energy"]
    assert (gpu["value"], gpu["kind"]) == (pytest.approx(4320), "measured")
    assert joules(machine.json("show", "q", "--boundary", "gpu-board")) is None


def test_a_codecarbon_run_counts_once_as_its_file_grows(machine):
    [early] = machine.take_in(HEADER + FLUSHED + STOPPED[:-2])
    assert joules(early) == pytest.approx(3600)
    outcomes = [run["imported"] for run in machine.take_in(HEADER + FLUSHED + STOPPED + NO_GPU)]
    assert outcomes == ["updated", "new"]
    assert machine.take_in(HEADER + FLUSHED)[0]["imported"] == "known"
    assert [joules(r) for r in machine.json("list")["runs"]] == pytest.approx([7200, 3600])


def test_rows_with_no_run_id_are_told_apart_by_their_start(machine):
    runs = machine.take_in(
        "timestamp,experiment_id,project_name,duration,emissions,energy_consumed\n"
        "2021-01-01T10:00:10,x,p,10.2,1,0.001\n"
        "2021-01-01T10:00:20,y,p,19.6,1,0.002\n"
        "2021-01-01T10:00:30,z,p,29.9,,\n"
        "2021-01-01T10:05:00,w,p,30,1,0.004\n"
    )
    assert [joules(run) for run in runs] == pytest.approx([7200, 14400])
    assert "last rows" in runs[0]["energy"]["reason"]


def test_codecarbons_tasks_are_runs_whose_pue_the_user_gives(machine):
    text = (
        "task_name,timestamp,project_name,run_id,duration,energy_consumed\n"
        "load,2024-05-31T10:00:10,p,a,10,0.002\nask,2024-05-31T10:00:15,p,a,5,0.001\n"
    )
    runs = machine.take_in(text, "--pue", "2")
    assert {r["name"]: joules(r) for r in runs} == pytest.approx({"load": 3600, "ask": 1800})


def test_rows_that_ran_together_are_refused(machine):
    assert "line 2: it has 23 cells" in machine.refuse_import(HEADER + FLUSHED[:-1] + STOPPED)


def exported(machine, *options):
    done = machine.call("export", "--codecarbon", "out.csv", *options)
    assert done.returncode == 0, done.stderr
    with (machine.folder / "out.csv").open() as file:
        return list(csv.DictReader(file))


def test_an_export_reads_back_as_the_same_joules_and_never_twice(machine):
    machine.add_gpus(100, 200)
    run = machine.measure(machine.steps("sleep 0.3"), "--name", '=a,"b"')
    machine.take_in("name,citation,joules\ntheirs,A paper,5\n")
    [row] = exported(machine, "--pue", "1.4", "--grid", "500", "--boundary", "gpu-board")
    assert float(row["energy_consumed"]) == pytest.approx(joules(run) * 1.4 / 3.6e6)
    assert float(row["emissions"]) == pytest.approx(float(row["energy_consumed"]) / 2)
    assert float(row["gpu_power"]) == pytest.approx(joules(run) / run["duration_s"])
    assert (row["project_name"], row["gpu_count"], row["cpu_energy"]) == ('\'=a,"b"', "2", "")
    assert exported(machine) == [row]
    assert machine.json("import", "out.csv")["runs"][0]["imported"] == "known"
    machine.env["JOULEMARK_DIR"] = "elsewhere"
    assert joules(machine.json("import", "out.csv")["runs"][0]) == pytest.approx(joules(run))


@pytest.mark.parametrize("last_line", [STOPPED[:-1], STOPPED[:50]])
def test_a_row_added_to_a_file_with_no_final_newline_starts_its_own_line(machine, last_line):
    machine.take_in(HEADER + NO_GPU)
    machine.write("out.csv", HEADER + FLUSHED + last_line)
    rows = exported(machine)
    assert [row["run_id"] for row in rows] == ["a", "a", "b"]
    assert (rows[2]["timestamp"], rows[2]["energy_consumed"]) == ("2024-05-31T11:00:00", "0.001")
    assert len(machine.json("import", "out.csv")["runs"]) == 2


def test_an_export_leaves_any_other_file_alone(machine):
    machine.take_in(HEADER + NO_GPU)
    path = machine.folder / machine.write("out.csv", HEADER.replace(",", ";"))
    assert "name a new one" in machine.call("export", "--codecarbon", path).stderr
    assert path.read_text() == HEADER.replace(",", ";")


ZEUS = (
    "start_time,window_name,elapsed_time,gpu0_energy,gpu1_energy\n"
    "1717149601.0,step,2.0,200.0,100.0\n"
    "1717149603.0,blink,0.01,0.0,0.0\n"
    "1717149604.0,step,2.0,250.0,150.0\n"
    "1717149600.0,epoch,7.0,600.0,400.0\n"
    "1717149610.0,test,1.0,60.0,40.0\n"
)


def test_zeus_windows_are_regions_and_nested_ones_count_once(machine):
    machine.take_in(ZEUS[: ZEUS.index("1717149600")])
    [run] = machine.take_in(ZEUS)
    assert (joules(run), run["duration_s"], run["imported"]) == (1100, 8, "updated")
    regions = {r["name"]: (r["count"], joules(r)) for r in run["regions"]}
    assert regions == {"step": (2, 700), "blink": (1, None), "epoch": (1, 1000), "test": (1, 100)}


def test_zeus_windows_that_overlap_in_part_make_a_lower_bound(machine):
    [run] = machine.take_in(ZEUS + "1717149610.5,late,1.0,60.0,40.0\n")
    assert (joules(run), run["energy"]["high"]) == (1100, None)


def test_lm_evals_group_gives_the_accuracy_and_its_key_is_not_kept(machine):
    results = {
        "results": {
            "all": {"alias": "all", "name": "all"},
            "quiz": {"alias": "quiz", "sample_len": 20, "acc,none": 0.95, "acc_stderr,none": 0.05},
            "quiz_a": {"acc,none": 0.9, "acc_stderr,none": "N/A", "acc_norm,none": 0.8},
            "quiz_b": {"acc,none": 1.0, "acc_stderr,none": float("nan")},
        },
        "groups": {"quiz": {}},
        "group_subtasks": {"all": ["quiz"], "quiz": ["quiz_a", "quiz_b"]},
        "n-samples": {"quiz_a": {"effective": 10}, "quiz_b": {"effective": 10}},
        "config": {"model_args": "api_key=hunter2,model=org/NaN", "model_num_parameters": 7},
    }
    [run] = machine.take_in(json.dumps(results, indent=2), name="results.json")
    assert (run["name"], run["accuracy"]["value"]) == ("org/NaN", 0.95)
    assert run["accuracy"]["low"] == pytest.approx(0.7639, abs=1e-4)  # Wilson, 19 of 20
    assert "energy" not in run
    assert "hunter2" not in (machine.runs / run["id"] / "run.json").read_text()
    [again] = machine.take_in(json.dumps(results), "--task", "quiz_a", "--metric", "acc_norm")
    assert (again["id"], again["accuracy"]["value"]) == (run["id"], 0.8)
    assert (run["bank"]["questions"], again["bank"]["questions"]) == (20, 10)


def test_of_several_lm_eval_tasks_none_is_picked_silently(machine):
    text = json.dumps(
        {"results": {"a": {"acc": 0, "acc_stderr": 0}, "b": {"acc": 0.5, "acc_stderr": 0.1}}}
    )
    [run] = machine.take_in(text)
    assert "--task" in run["accuracy"]["reason"]
    assert [(t["value"], t["standard_error"]) for t in run["tasks"]] == [(0, 0), (0.5, 0.1)]
    [run] = machine.take_in(text, "--task", "b")
    assert run["accuracy"]["high"] == pytest.approx(0.696, abs=1e-3)
    failed = text.replace('"acc": 0,', '"acc": NaN,')
    assert machine.take_in(failed)[0]["accuracy"]["value"] is None
    assert "no result for task 'c'" in machine.refuse_import(text, "--task", "c")
    assert "line 1: this is not JSON" in machine.refuse_import(text[:-9])
    assert "--pue does not apply" in machine.refuse_import(text, "--pue", "2")


def test_lm_evals_accuracy_joins_energy_in_a_ladder_and_a_report(machine):
    rows = "".join(f"{name},wall meter,{j},BF16\n" for name, j in {"s": 1, "m": 2, "l": 4}.items())
    machine.take_in("name,source,J/token,precision\n" + rows)
    for name, task, share in [("s", "quiz", 0.4), ("m", "quiz", 0.7), ("l", "other", 0.9)]:
        config = {"model_args": f"pretrained={name}", "model_dtype": "torch.bfloat16"}
        machine.take_in(json.dumps({"results": {task: {"acc": share}}, "config": config}))
    done = machine.call("ladder", "s", "m", "l")
    assert "another test of quality" in done.stdout
    assert len(machine.json("ladder", "s", "m", "l")["steps"]) == 1
    assert machine.call("report", "--markdown", "report.md").returncode == 0
    assert "is not known: no figure" not in (machine.folder / "report.md").read_text()
