"""Runs the built joulemark in a folder of its own, with only the sensors that a test adds."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import pytest
from mock_llm import Server
from mock_meters import Device

BUILD = Path(os.environ.get("JOULEMARK_BUILD", Path(__file__).parents[2] / "build"))

# Under nohup or a script's `&`, children would inherit these as ignored, but not a handler.
for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


class Machine:
    def __init__(self, folder):
        self.folder = folder
        self.build = BUILD
        self.program = str(BUILD / "joulemark")
        self.runs = folder / "joulemark-runs"
        self.sysfs = folder / "sys"
        self.sysfs.mkdir()
        inherited = ("JOULEMARK_", "CUDA_", "ROCR_", "HIP_", "NO_COLOR")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(inherited)}
        # The simulated driver also hides a real one.
        self.env |= {
            "JOULEMARK_SYSFS": str(self.sysfs),
            "LD_LIBRARY_PATH": str(BUILD / "tests/fake_nvml"),
            "FAKE_NVML_GPUS": "0",
        }

    def add_gpus(self, *watts, **settings):
        """Simulated cards. The settings are those of tests/drivers/fake_nvml.c, in lower case.

        A busy machine dates a tick some milliseconds late. Where ticks are not the subject,
        tick_s=0 takes that error away, so that a short run can be checked tightly.
        """
        (self.folder / "load").touch()
        settings = {"gpus": len(watts), "watts": ",".join(map(str, watts)), **settings}
        settings["load"] = self.folder / "load"
        self.env |= {f"FAKE_NVML_{key.upper()}": str(value) for key, value in settings.items()}

    def use_python_package(self):
        """Lets a Python that is started with `env` import the joulemark of this build."""
        native = BUILD / "python/joulemark/_native.abi3.so"
        if not native.exists():
            pytest.skip("the Python package was not built; it needs Python's headers")
        self.env["PYTHONPATH"] = str(BUILD / "python")
        needed = subprocess.check_output(["ldd", native], text=True).split()
        if runtime := [word for word in needed if "/libasan" in word]:
            # The sanitizer must be loaded first, and Python does not free all that it allocates.
            self.env |= {"LD_PRELOAD": runtime[0], "ASAN_OPTIONS": "detect_leaks=0"}

    def steps(self, text):
        """The command that does these steps; see tests/workloads/steps.c."""
        return [str(BUILD / "tests/steps"), *text.split()]

    def _options(self, options):
        streams = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        }
        if "input" in options:
            del streams["stdin"]
        return {"cwd": self.folder, "env": self.env, "encoding": "utf-8", **streams, **options}

    def call(self, *arguments, **options):
        return subprocess.run([self.program, *arguments], timeout=100, **self._options(options))

    def start(self, *arguments, **options):
        """In a session of its own, so that a test can signal all that it started and no more."""
        options = self._options({"start_new_session": True, **options})
        return subprocess.Popen([self.program, *arguments], **options)

    def json(self, command, *arguments):
        done = self.call(command, "--json", self.folder / "result.json", *arguments)
        assert done.returncode == 0, done.stderr
        return json.loads((self.folder / "result.json").read_text())

    def measure(self, command, *options):
        """The result of `run`, with no baseline unless the options ask for one."""
        return self.json("run", "--idle", "0", *options, "--", *command)

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def take_in(self, content, *options, name="given.csv"):
        """The runs that `import` makes of a file with this text or these bytes."""
        return self.json("import", self.write(name, content), *options)["runs"]

    def refuse_import(self, content, *options):
        """The message of an `import` that must fail and store nothing."""
        before = sorted(self.runs.glob("**/*"))
        done = self.call("import", self.write("given.csv", content), *options)
        assert done.returncode in (1, 2), done.stdout + done.stderr
        assert sorted(self.runs.glob("**/*")) == before
        return done.stderr

    @staticmethod
    def wait_until(condition):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            assert time.monotonic() < deadline, "waited a minute in vain"
            time.sleep(0.02)
        return result


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture
def stranger():
    """A machine with a copy of the build that its `user`, who is not root, can reach."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        machine = Machine(Path(folder))
        machine.user = 65534 if os.geteuid() == 0 else None
        machine.program = shutil.copy(machine.program, folder)
        shutil.copy(BUILD / "tests/fake_nvml/libnvidia-ml.so.1", folder)
        machine.env["LD_LIBRARY_PATH"] = folder
        yield machine


@pytest.fixture
def mock_llm():
    """Starts scripted language-model servers; the arguments are those of mock_llm.Script."""
    servers = []

    def start(**script):
        servers.append(Server(**script))
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,), daemon=True).start()
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def device():
    """Starts simulated plugs and BMCs; the arguments are those of mock_meters.Device."""
    devices = []

    def start(*arguments, **settings):
        devices.append(Device(*arguments, **settings))
        return devices[-1]

    yield start
    for each in devices:
        each.close()
