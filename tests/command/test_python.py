"""The Python package, in scripts of their own, on a simulated card whose power is known."""

import json
import subprocess
import sys
import textwrap

import pytest
from pytest import approx
from results import check_measured

PRELUDE = """
import json, os, sys, time, warnings
import joulemark

def draw(watts):
    with open(os.environ["FAKE_NVML_LOAD"], "a") as load:
        print(time.clock_gettime(time.CLOCK_BOOTTIME), watts, file=load)

def tell(*values):
    print(json.dumps(values))

def counts(meter):
    return {r["name"]: [r["count"], r["units"]] for r in meter.to_dict()["regions"]}
"""


@pytest.fixture
def python(machine):
    """Runs a script and returns what it tells, with its standard error in `python.stderr`."""
    machine.use_python_package()
    machine.add_gpus(100, tick_s=0.02)

    def run(script, under_run=False, status=0):
        path = machine.folder / "script.py"
        path.write_text(PRELUDE + textwrap.dedent(script))
        before = [machine.program, "run", "-q", "--idle", "0", "--"] if under_run else []
        done = subprocess.run(
            [*before, sys.executable, path], timeout=100, **machine._options({}), check=False
        )
        assert done.returncode == status, done.stderr
        run.stderr = done.stderr
        return json.loads(done.stdout or "null")

    return run


def test_each_span_has_its_own_energy_at_once_and_after_the_meter_has_gone(python, machine):
    first, second, both = python("""
        with joulemark.meter(idle=0) as m:
            with joulemark.region("predict", units=24, unit="forecast") as r:
                time.sleep(0.3)
            first = r.to_dict()
            draw(300); time.sleep(0.1)
            with joulemark.region("predict", unit="forecast") as r:
                time.sleep(0.3)
                r.units = 6
        tell(first, r.to_dict(), m["predict"].to_dict())
    """)
    check_measured(first["energy"], 100 * first["duration_s"])
    check_measured(second["energy"], 300 * second["duration_s"])
    assert second["per_unit"]["value"] == approx(second["energy"]["value"] / 6)
    assert first["per_unit"]["unit"] == second["per_unit"]["unit"] == "J/forecast"
    assert (both["count"], both["units"]) == (2, 30)
    assert both["duration_s"] == approx(first["duration_s"] + second["duration_s"], abs=1e-4)
    stored = machine.json("show")
    assert (stored["name"], stored["status"]) == ("script.py", "complete")
    assert stored["regions"][0]["energy"]["value"] == both["energy"]["value"]


def test_one_span_among_dense_marks_gets_its_whole_time(python):
    spans = python("""
        with joulemark.meter(idle=0):
            held = []
            for _ in range(60):
                with joulemark.region("dense") as r:
                    began = time.perf_counter()
                    time.sleep(0.001)
                    held.append((r, time.perf_counter() - began))
                time.sleep(0.001)
        tell(*[(r.duration_s, inside, r.energy.kind) for r, inside in held])
    """)
    assert all(seen >= 0.99 * inside and kind == "measured" for seen, inside, kind in spans)


def test_under_run_regions_are_readable_and_idle_takes_a_baseline(python, machine):
    machine.add_gpus(100, tick_s=0)
    power, idle, baseline = python(
        """
        idle = joulemark.idle(0.8)
        with joulemark.region("a") as r:
            time.sleep(0.3)
        joulemark.metric("mase", 0.66, item="Seoul")
        tell(r.mean_power.value, idle.value, r.baseline)
        """,
        under_run=True,
    )
    assert (power, idle, baseline) == (approx(100, 0.02), approx(100, 0.02), "bare")
    run = machine.json("show")
    assert run["idle"]["value"] == idle
    assert run["metrics"] == [{"name": "mase", "item": "Seoul", "value": 0.66, "count": 1}]


def test_a_meter_under_run_makes_its_own_run_and_hands_the_marks_back(python, machine):
    (inner,) = python(
        """
        with joulemark.region("around"), joulemark.meter(idle=0) as m, joulemark.region("inner"):
            pass
        with joulemark.region("after"):
            pass
        tell(m.to_dict())
        """,
        under_run=True,
    )
    outer = machine.json("show", inner["parent"])
    assert [r["name"] for r in inner["regions"]] == ["inner"]
    assert [(r["name"], r["count"]) for r in outer["regions"]] == [("around", 1), ("after", 1)]


def test_a_process_that_holds_the_card_has_a_loaded_baseline_and_is_no_stranger(python):
    text, baseline, codes = python("""
        os.environ["FAKE_NVML_PIDS"] = str(os.getpid())
        with joulemark.meter(idle=0) as m:
            text = str(joulemark.idle(0.8))
        tell(text, m.baseline, [note["code"] for note in m.to_dict()["notes"]])
    """)
    assert text.endswith("W (loaded)") and baseline == "loaded"
    assert "idle-loaded" in codes and "other-process" not in codes


@pytest.mark.parametrize(("pids", "strangers"), [("4999998", 0), ("4999998,4999999", 1)])
def test_in_a_container_one_of_the_hosts_pids_is_a_cuda_users_own(python, machine, pids, strangers):
    machine.add_gpus(100, tick_s=0.02, pids=pids)
    (machine.folder / "nvidia-uvm").write_text("a stand-in for the device")
    (codes,) = python("""
        import mmap
        device = mmap.mmap(os.open("nvidia-uvm", os.O_RDWR), 1)
        with joulemark.meter(idle=0) as m:
            time.sleep(0.05)
        tell([note["code"] for note in m.to_dict()["notes"]])
    """)
    assert codes.count("other-process") == strangers


def test_with_no_sensor_the_process_itself_is_estimated_and_says_so(python, machine):
    machine.add_gpus()
    text, cpu_s = python("""
        with joulemark.meter() as m:
            until = time.process_time() + 0.2
            while time.process_time() < until:
                pass
        tell(str(m.energy), m.to_dict()["estimate"]["cpu_time"]["value"])
    """)
    assert text.endswith("(estimated)")
    assert cpu_s >= 0.19


def test_with_no_meter_nothing_is_recorded_imported_or_made_up(python, machine):
    value, text, idle, loaded = python("""
        with joulemark.region("a", units=1) as r:
            joulemark.metric("m", 1)
        loaded = [name for name in ("torch", "jax", "cupy", "numpy") if name in sys.modules]
        tell(r.energy.value, str(r.energy), joulemark.idle().kind, loaded)
    """)
    assert (value, idle, loaded) == (None, "missing", [])
    assert text.startswith("[to be measured] (no meter")
    assert not machine.runs.exists() and python.stderr == ""


def test_a_decorated_function_of_any_kind_is_open_until_its_work_is_done(python):
    results, regions = python("""
        import asyncio

        @joulemark.region("plain", units=2)
        def plain():
            time.sleep(0.02)
            return 1

        @joulemark.region("generator", units=2)
        def generator():
            time.sleep(0.02)
            yield (yield 0)

        @joulemark.region("coroutine", units=2)
        async def coroutine():
            await asyncio.sleep(0.02)
            return 3

        @joulemark.region("stream", units=2)
        async def stream():
            await asyncio.sleep(0.02)
            try:
                yield 0
            except KeyError:
                yield 4

        async def main():
            items = stream()
            await items.__anext__()
            caught = await items.athrow(KeyError())
            assert [item async for item in items] == []
            return [await coroutine(), caught]

        with joulemark.meter(idle=0) as m:
            items = generator()
            next(items)
            results = [plain(), items.send(2), *items, *asyncio.run(main()), plain.__name__]
        tell(results, m.to_dict()["regions"])
    """)
    assert results == [1, 2, 3, 4, "plain"]
    assert [(r["count"], r["units"], r["duration_s"] > 0.019) for r in regions] == [(1, 2, 1)] * 4


def test_threads_that_share_a_name_count_once_and_can_all_read(python):
    kinds, count, open_s, run_s = python("""
        from concurrent.futures import ThreadPoolExecutor
        import threading
        together = threading.Barrier(16)

        def request(_):
            with joulemark.region("request", units=1) as r:
                together.wait()
                time.sleep(0.2)
            return r.energy.kind

        with joulemark.meter(idle=0) as m, ThreadPoolExecutor(16) as pool:
            kinds = list(pool.map(request, range(16)))
        tell(kinds, counts(m), m["request"].duration_s, m.duration_s)
    """)
    assert kinds == ["measured"] * 16 and count == {"request": [16, 16]}
    assert 0.2 <= open_s <= run_s


def test_children_mark_but_a_fork_that_leaves_the_block_does_not_end_the_run(python):
    regions, status, left = python("""
        import subprocess
        spawned = "import joulemark\\nwith joulemark.region('spawned', 1): pass"
        with joulemark.meter(idle=0) as m:
            if os.fork() == 0:
                with joulemark.region("forked", 1):
                    sys.exit()
            os.wait()
            subprocess.run([sys.executable, "-c", spawned], env=dict(os.environ), check=True)
            status = m.to_dict()["status"]
        tell(counts(m), status, [key for key in os.environ if key.endswith(("_MARKS", "K_RUN"))])
    """)
    assert regions == {"forked": [1, 0], "spawned": [1, 1]}
    assert (status, left, python.stderr) == ("running", [], "")


def test_c_code_in_the_same_process_marks_the_same_meter(python):
    (regions,) = python("""
        import ctypes
        library = ctypes.CDLL("libjoulemark.so.0")
        with joulemark.meter(idle=0) as m:
            library.jm_begin(b"c")
            library.jm_end(b"c", ctypes.c_double(3))
        tell(counts(m))
    """)
    assert regions == {"c": [1, 3]}


def test_an_exception_ends_the_span_and_counts_only_delivered_units(python, machine):
    python(
        """
        with joulemark.meter(idle=0), joulemark.region("promised", 24):
            with joulemark.region("counted") as r:
                r.units += 5
                raise KeyError("mine")
        """,
        status=1,
    )
    run = machine.json("show")
    assert "KeyError: 'mine'" in python.stderr and run["status"] == "failed"
    assert [(r["count"], r["units"]) for r in run["regions"]] == [(1, 0), (1, 5)]


def test_bad_marks_warn_at_the_users_line_and_the_run_keeps_the_rest(python):
    caught, regions, per_unit = python("""
        with joulemark.meter(idle=0) as m, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for units in (-1, float("nan"), "many"):
                with joulemark.region("bad", units) as r:
                    pass
            for name in ("x" * 256, "", "a\\0b", "good"):
                with joulemark.region(name, 2):
                    pass
            joulemark.metric("loss", float("inf"))
        tell([(str(w.message), w.filename) for w in caught], counts(m), r.per_unit.kind)
    """)
    texts = " ".join(text for text, _ in caught)
    assert texts.count("without its units") == 3 and texts.count("1 to 255 bytes") == 6
    assert "'loss' is left out" in texts
    assert all(file.endswith("script.py") for _, file in caught)
    assert (regions, per_unit) == ({"bad": [3, 0], "good": [1, 2]}, "missing")


def test_a_bad_option_is_refused_by_name(python):
    python("joulemark.meter(idle=-1).start()", status=1)
    assert "ValueError: --idle" in python.stderr


def test_a_meter_that_dies_raises_nothing(python):
    kinds = python("""
        with joulemark.meter(idle=0) as m:
            (pid,) = open(f"/proc/self/task/{os.getpid()}/children").read().split()
            os.kill(int(pid), 9)
            with joulemark.region("a") as r:
                time.sleep(0.05)
            during = r.energy.kind, joulemark.idle(0.1).kind
        tell(*during, m.energy.kind, m["a"].energy.kind)
    """)
    assert kinds == ["missing"] * 4
    assert "MeterWarning: joulemark has no result" in python.stderr


def test_a_meter_that_cannot_start_raises_nothing(python, machine):
    machine.add_gpus(100, faults="init=crash")
    (kind,) = python("""
        with joulemark.meter() as m, joulemark.region("a"):
            pass
        tell(m.energy.kind)
    """)
    assert kind == "missing" and "cannot meter this" in python.stderr


def test_a_cell_that_starts_a_meter_twice_leaves_one_and_exit_stores_it(python, machine):
    python("""
        for _ in range(2):
            m = joulemark.meter(idle=0).start()
            with joulemark.region("a", 1, "item"):
                pass
    """)
    runs = [json.loads(path.read_text()) for path in sorted(machine.runs.glob("*/run.json"))]
    assert [(r["status"], r["parent"], r["unit"]) for r in runs] == [
        ("interrupted", None, "item"),
        ("complete", None, "item"),
    ]


def test_meters_may_stop_in_any_order(python):
    regions = python("""
        a, b, c = (joulemark.meter(idle=0).__enter__() for _ in range(3))
        b.stop(), c.stop()
        with joulemark.region("late"):
            pass
        tell(counts(a.stop()), counts(b), counts(c))
    """)
    assert regions == [{"late": [1, 0]}, {}, {}]


def test_names_stay_text_in_a_notebooks_table(python):
    html, text = python("""
        with joulemark.meter("<i>", idle=0) as m, joulemark.region("<script>é\\r&\\x1b"):
            time.sleep(0.01)
        tell(m._repr_html_(), str(m))
    """)
    assert "&lt;script&gt;é\\x0d&amp;\\x1b</td>" in html and "<i>" not in html
    assert "\n  <script>é\\x0d&\\x1b " in text


def test_a_span_that_the_meter_has_forgotten_is_missing_and_still_in_the_total(python):
    early, late, count = python("""
        with joulemark.meter(idle=0) as m:
            with joulemark.region("a") as early:
                time.sleep(0.01)
            for i in range(5000):
                with joulemark.region(f"r{i}") as late:
                    pass
        tell(early.energy.reason, late.energy.kind, counts(m)["a"])
    """)
    assert "latest few thousand" in early and late == "measured" and count == [1, 0]


STAND_IN = """
    from types import SimpleNamespace as Stub
    waited, state = [], Stub(ready=False, capturing=False)
    sys.modules["torch"] = Stub(
        _C=Stub(_cuda_hasPrimaryContext=lambda index: index == 2),
        cuda=Stub(is_initialized=lambda: state.ready, device_count=lambda: 4,
                  synchronize=waited.append, is_current_stream_capturing=lambda: state.capturing))

    def waits(**options):
        waited.clear()
        with joulemark.region("a", **options):
            at_begin = len(waited)
        return at_begin, list(waited)
"""


def test_a_region_waits_only_for_the_devices_that_a_simulated_torch_has_in_use(python):
    unused, used, unwanted, capturing, broken = python(
        STAND_IN
        + """
    unused = waits()
    state.ready = True
    used, unwanted = waits(), waits(sync=False)
    state.capturing = True
    capturing = waits()
    del state.capturing
    tell(unused, used, unwanted, capturing, waits())
    """
    )
    assert used == [1, [2, 2]]
    assert unused == unwanted == capturing == broken == [0, []]
    assert "could not wait for the GPU" in python.stderr


SIMULATED_CUDA = """
int waited, retained, current;
int cuDeviceGetCount(int *count) { *count = 3; return 0; }
int cuDeviceGet(int *device, int index) { *device = index; return 0; }
int cuDevicePrimaryCtxGetState(int device, int *flags, int *on) { *on = device == 1; return 0; }
int cuDevicePrimaryCtxRetain(long *context, int device) { *context = device; retained++; return 0; }
int cuDevicePrimaryCtxRelease_v2(int device) { retained--; return 0; }
int cuCtxPushCurrent_v2(long context) { current = context; return 0; }
int cuCtxPopCurrent_v2(long *context) { current = 0; return 0; }
int cuCtxSynchronize(void) { waited = 10 * waited + current; return 0; }
"""


def test_with_a_simulated_cupy_a_region_waits_for_the_contexts_that_exist(python, machine):
    compiler = ["cc", "-xc", "-", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-o", "cuda.so"]
    subprocess.run(compiler, input=SIMULATED_CUDA, text=True, cwd=machine.folder, check=True)
    state = python("""
        import ctypes
        from types import SimpleNamespace as Stub
        stream = Stub(ptr=0, is_capturing=lambda: True)
        sys.modules["cupy"] = Stub(cuda=Stub(get_current_stream=lambda: stream))
        with joulemark.region("before the driver is loaded"):
            pass
        cuda = ctypes.CDLL("./cuda.so")
        for stream.ptr in (0, 4096):
            with joulemark.region("a"):
                pass
        tell(*(ctypes.c_int.in_dll(cuda, key).value for key in ("waited", "retained", "current")))
    """)
    assert state == [11, 0, 0] and python.stderr == ""


def test_the_c_example_meters_itself(machine):
    machine.add_gpus(100, tick_s=0.02)
    done = subprocess.run([machine.build / "live"], timeout=100, **machine._options({}), check=True)
    run = machine.json("show")
    (region,) = run["regions"]
    joules = [float(line.split()[2]) for line in done.stdout.splitlines() if line[:4] == "size"]
    assert len(joules) == region["count"] == 3
    assert sum(joules) == approx(100 * region["duration_s"], rel=0.03)
    assert "whole run" in done.stdout and done.stderr == ""
    assert (run["name"], run["status"]) == ("live", "complete")


def test_no_secret_is_stored_from_a_url_in_a_name_or_from_the_command_line(machine):
    machine.use_python_package()
    machine.add_gpus(100)
    script = """
import joulemark, time
url = "https://me:hush1@example.org/v1?api_key=hush2"
with joulemark.meter(idle=0):
    with joulemark.region(url) as r, joulemark.region("pass=2"):
        time.sleep(0.2)
    joulemark.metric("latency", 1, item=url)
    print(round(r.mean_power.value, -1))
"""
    command = [sys.executable, machine.write("job.py", script), "--api-key", "hush3"]
    done = machine.call("run", "--idle=0", "env", "HF_TOKEN=hush4", *command)
    assert done.stdout == "100.0\n"
    stored = "".join(path.read_text() for path in machine.runs.glob("*/*"))
    assert len(list(machine.runs.glob("*/run.json"))) == 2
    assert "hush" not in stored + done.stderr
    assert "https://[redacted]@example.org/v1?api_key=[redacted]" in stored
    assert "pass=2" in stored
