"""What is particular to Windows, with the unpacked zip and conda-forge's Python under Wine."""

import fcntl
import hashlib
import json
import os
import pty
import re
import shutil
import signal
import ssl
import struct
import subprocess
import sys
import termios
import time
import urllib.request
import zipfile
from pathlib import Path

import pytest
from mock_meters import redfish, shelly
from test_plugs import NAMES_A_METER, POWER, certificates, look, refusal  # noqa: F401
from wine_clock import LINUX_CLOCK

PYTHON = os.environ["WINDOWS_PYTHON"] + "/python.exe"
ROOTS = r"HKCU\Software\Microsoft\SystemCertificates\Root\Certificates"
RECORDING = Path(__file__).parents[2] / "recordings/h100-bursts"


def wine(machine, *command, **environment):
    # Python refuses some of the streams that Wine makes of Linux's, so these are plain pipes.
    return subprocess.run(
        ["wine", *map(str, command)],
        cwd=machine.folder,
        env=machine.env | environment,
        input="",
        capture_output=True,
        encoding="utf-8",
        timeout=100,
    )


def test_the_zip_has_a_licence_for_each_library(machine):
    names = {path.stem for path in (machine.build / "unpacked/licences").iterdir()}
    wanted = "joulemark glib2.0 pcre2 jansson libcsv libyaml curl libmicrohttpd mingw-w64 LGPL-2.1"
    assert names >= set(wanted.split())


def test_arguments_and_bytes_arrive_unchanged(machine):
    words = [
        "",
        "a b",
        'say "so"',
        "C:\\a b\\",
        '\\\\"',
        "%PATH%",
        "a&b",
        "*",
        "żółć 能 🔋",
        "x\ny",
    ]
    code = "import sys, json; print(json.dumps([sys.argv[1:], sys.stdin.buffer.read().hex()]))"
    done = machine.call("run", "--idle=0", "--", PYTHON, "-c", code, *words, input="a\n\x1ab")
    assert json.loads(done.stdout) == [words, "610a1a62"], done.stderr


def test_all_32_bits_of_a_status_come_back(machine):
    program = machine.build / "unpacked/joulemark.exe"
    inner = "import ctypes, sys; ctypes.windll.kernel32.ExitProcess(int(sys.argv[1]) - 2**32)"
    outer = "import subprocess, sys; print(subprocess.call(sys.argv[1:]))"
    for status in (2**32 - 1, 0xC0000005):
        run = [program, "run", "--idle=0", "--json=r.json", "--", PYTHON, "-c", inner, status]
        assert int(wine(machine, PYTHON, "-c", outer, *run).stdout) == status
        stored = json.loads((machine.folder / "r.json").read_text())
        assert (stored["status"], stored["exit_status"]) == ("failed", status)
    assert machine.call("run", "--idle=0", "--", "cmd", "/c", "exit 7").returncode == 7
    assert machine.call("run", "--", "no-such-program").returncode == 127


def test_folders_may_have_any_name(machine):
    machine.add_gpus(100)
    folder = machine.folder / "żółć 能 🔋"
    shutil.copytree(machine.build / "unpacked", folder)
    machine.folder = folder
    done = wine(
        machine, folder / "joulemark.exe", "run", "--idle=0", "--json=é能.json", "cmd", "/c"
    )
    assert done.returncode == 0, done.stderr
    assert b"\r" not in (folder / "é能.json").read_bytes()
    run = json.loads((folder / "é能.json").read_text())
    assert machine.json("show", folder / "joulemark-runs" / run["id"])["id"] == run["id"]


def test_a_batch_file_gets_no_argument_that_its_shell_would_run(machine):
    machine.write("a.bat", "@echo %1\r\n")
    assert machine.call("run", "-q", "--idle=0", "--", ".\\a", "x&y").stdout == '"x&y"\n'
    done = machine.call("run", "-q", "--idle=0", "--", ".\\a", '"&echo ran')
    assert (done.returncode, done.stdout) == (126, "")
    assert "batch file" in done.stderr


def test_no_driver_is_loaded_from_the_current_folder_or_the_path(machine):
    machine.add_gpus(100)
    assert len(machine.json("sensors")["sensors"]) == 1
    shutil.copy(Path(machine.env.pop("LD_LIBRARY_PATH")) / "nvml.dll", machine.folder)
    for extra in ({"WINEPATH": f"Z:{machine.folder}"}, {"JOULEMARK_NVML": "nvml.dll"}):
        machine.env |= extra
        assert machine.json("sensors")["sensors"] == []


def test_a_grandchild_counts_in_the_cpu_time(machine):
    steps = machine.steps("spin 1 sleep 2.5")
    done = machine.call(
        "run", "--idle=0", "--", "cmd", "/c", "Z:" + steps[0].replace("/", "\\"), *steps[1:]
    )
    seconds = float(
        re.findall(r"([0-9.]+) s of CPU time", done.stderr)[-1]
    )  # the machine's is first
    assert 0.95 <= seconds < 2, done.stderr


def test_ctrl_c_ends_the_command_and_keeps_the_run(machine):
    machine.add_gpus(100)
    steps = machine.steps("begin a sleep 0.3 end a 1 watts 100 sleep 90")
    keys, terminal = pty.openpty()
    process = machine.start(
        *["run", "--idle=0", "--json=r.json", "--", *steps],
        **dict.fromkeys(("stdin", "stdout", "stderr"), terminal),
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    )
    machine.wait_until((machine.folder / "load").read_text)
    os.write(keys, b"\x03")
    process.wait(timeout=30)
    os.close(keys)
    os.close(terminal)
    run = json.loads((machine.folder / "r.json").read_text())
    assert run["status"] == "interrupted"
    assert [region["name"] for region in run["regions"]] == ["a"]


def test_bench_gives_its_lines_to_cmd(machine):
    machine.add_gpus(100)
    done = machine.call("bench", "--runs=2", "--idle=0", '--setup=echo "a b"> made', "exit 0")
    assert done.returncode == 0, done.stderr
    assert (machine.folder / "made").read_text() == '"a b"\n'


def test_a_command_is_a_sensor(machine):
    (sensor,) = machine.json("sensors", "--sensor=command:echo 42,unit=W,boundary=wall")["sensors"]
    assert sensor["power_w"] == 42


def test_a_certificate_that_windows_trusts_must_also_name_the_host(machine, device, certificates):  # noqa: F811
    bmc, other = (device(redfish(Server=POWER), certificate=each) for each in certificates)
    keys = []
    try:
        for path, _ in certificates:
            der = ssl.PEM_cert_to_DER_cert(path.read_text())
            digest = hashlib.sha1(der).digest()
            # A stored certificate is a list of properties: 3 is its hash, 32 is itself.
            blob = b"".join(
                struct.pack("<3I", n, 1, len(v)) + v for n, v in [(3, digest), (32, der)]
            )
            keys.append(rf"{ROOTS}\{digest.hex().upper()}")
            value = ["/v", "Blob", "/t", "REG_BINARY", "/d", blob.hex()]
            wine(machine, "reg", "add", keys[-1], *value, "/f")
        assert look(machine, f"redfish:{bmc.address}")["power_w"] == 344
        assert "add ca=FILE or pin=" in refusal(machine, f"redfish:{other.address}")
        assert other.requests == []
    finally:
        for key in keys:
            wine(machine, "reg", "delete", key, "/f")


def test_python_names_a_meter_but_passes_on_no_secret(machine, device):
    zipfile.ZipFile(next(machine.build.glob("dist/*.whl"))).extractall(machine.folder / "site")
    plug = device(shelly())
    script = NAMES_A_METER.format(address=plug.address)
    done = wine(machine, PYTHON, "-c", script, PYTHONPATH="site")
    power, message = done.stdout.splitlines()
    assert float(power) == pytest.approx(120, rel=0.005)
    assert "process list" in message
    assert "hunter2" not in message


def test_serve_answers_prometheus(machine):
    machine.add_gpus(100)
    process = machine.start("serve", "--listen=127.0.0.1:0")
    try:
        url = process.stdout.readline().split()[-1]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        machine.wait_until(lambda: b"simulated GPU" in opener.open(url, timeout=60).read())
    finally:
        os.killpg(process.pid, signal.SIGINT)
        process.communicate(timeout=60)


def test_the_wheel_installs_and_meters(machine):
    machine.add_gpus(100)
    (wheel,) = machine.build.glob("dist/*.whl")
    (pip,) = Path(PYTHON).parent.glob("Lib/ensurepip/_bundled/pip-*.whl")
    done = wine(machine, PYTHON, pip / "pip", "install", "--no-index", "--target=site", wheel)
    assert done.returncode == 0, done.stderr
    code = """if True:
        import json, time, joulemark
        for _ in range(3):
            with joulemark.meter(idle=0):
                with joulemark.region("é") as region:
                    time.sleep(1)
                found = region.to_dict()
            print(found["energy"]["value"] / found["duration_s"])"""
    found = {"PYTHONPATH": "site", "JOULEMARK_NVML": f"Z:{machine.env['LD_LIBRARY_PATH']}/nvml.dll"}
    done = wine(machine, PYTHON, "-c", code, **found)
    assert list(map(float, done.stdout.split())) == pytest.approx([100] * 3, rel=0.02), done.stderr
    assert "joulemark" in wine(machine, PYTHON, "-m", "joulemark", "--version", **found).stdout


def test_a_replayed_card_gives_the_figures_that_it_gives_on_linux(machine):
    """Both builds watch the same seconds of an H100's steady load."""
    zipfile.ZipFile(next(machine.build.glob("dist/*.whl"))).extractall(machine.folder / "site")
    code = """if True:
        import os, time, joulemark
        def wait(moment_s):
            now_s = joulemark._native.now_ns() / 1e9
            time.sleep(max(0, moment_s + float(os.environ["ZERO"]) - now_s))
        wait(14.5)
        with joulemark.region("step"):
            wait(17.5)"""
    linux = Path(os.environ["LINUX_BUILD"])
    systems = [  # Wine's clock is the raw one
        (machine.build, PYTHON, "site", time.CLOCK_MONOTONIC_RAW, time.CLOCK_MONOTONIC_RAW),
        (linux, sys.executable, linux / "python", time.CLOCK_MONOTONIC, LINUX_CLOCK),
    ]
    processes = []
    for build, python, package, drivers_clock, marks_clock in systems:
        machine.program = build / "joulemark"
        machine.env |= {
            "LD_LIBRARY_PATH": str(build / "tests/replay_nvml"),
            "PYTHONPATH": str(package),
            "REPLAY_DIR": str(RECORDING),
            "REPLAY_ORIGIN": str(time.clock_gettime(drivers_clock) - 4),
            "ZERO": str(time.clock_gettime(marks_clock) - 4),
        }
        run = ["run", "--idle=0", "--json=-", "--", python, "-c", code]
        processes.append(machine.start(*run, stdin=subprocess.PIPE))
    regions = [json.loads(each.communicate(timeout=100)[0])["regions"][0] for each in processes]
    there_w, here_w = (each["energy"]["value"] / each["duration_s"] for each in regions)
    print(f"Windows {there_w:.2f} W, Linux {here_w:.2f} W")
    assert there_w == pytest.approx(here_w, rel=0.01)

    rows = [line.split(",") for line in (RECORDING / "counter.csv").read_text().splitlines()[1:]]
    inside = [(float(s), float(mj) / 1000) for s, mj in rows if 14.5 <= float(s) <= 17.5]
    (first_s, first_j), (last_s, last_j) = inside[0], inside[-1]
    assert there_w == pytest.approx((last_j - first_j) / (last_s - first_s), rel=0.02)
