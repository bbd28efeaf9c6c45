"""Writes traces, and the results that the built joulemark makes, into the folder it is given."""

import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from mock_llm import Server
from traces import Trace

CORPUS = Path(sys.argv[1]).resolve()
PROGRAM = Path("build/joulemark").resolve()
if not PROGRAM.exists():
    subprocess.run(["make", "all"], check=True, stdout=subprocess.DEVNULL)
READERS = 11  # the commands of stored.c that read a run
JOB_READERS = 2  # and those, after them, that read a job
SERVER = Server()
threading.Thread(target=SERVER.serve_forever, daemon=True).start()
COMMANDS = [
    "run --idle 0 true",
    "bench --idle 0 --runs 3 true :",
    "search --idle 0 --param x=1..2 --minimize time --trials 2 -- true {x}",
    f"llm --url {SERVER.url} --idle 0 --runs 2 --warmup 0 --max-tokens 4",
    f"score --url {SERVER.url} --idle 0 --limit 2",
    "fit --params 7B",
    "import results.json",
    "import rows.csv",
]

with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    os.environ["JOULEMARK_DIR"] = "runs"
    Path("rows.csv").write_text(
        "name,source,machine,boundary,watts,idle,tokens/s,accuracy,questions\n"
        "a,colleague,laptop,gpu-board,21.2,13,27.7,15%,20\n"
    )
    Path("results.json").write_text('{"results": {"t": {"acc": 0.5, "acc_stderr": 0.1}}}')
    trace = Trace(1).sensor({-1: 50, 0.3: 90}, idle=50, gauge=70).clocks(1)
    trace.span("predict", 0.2, 0.8, 20, "token").add("metric", 1, name="accuracy", value=0.5)
    trace.write(Path("runs/trace"))
    for command in [*COMMANDS, "show trace --json runs/trace/run.json"]:
        subprocess.run([PROGRAM, *command.split()], check=True, capture_output=True)
    for number, path in enumerate(sorted(Path("runs").glob("*/*"))):
        for command in range(READERS):
            (CORPUS / f"seed-{number}-{command}").write_bytes(path.read_bytes() + bytes([command]))
    ranks = [{"rank": 0, "status": "complete"}]
    job = {"id": "j", "size": 2, "node": "n1", "nodelist": "n[1-3]", "ranks": ranks}
    part = Trace(1, id="r1", job=job | {"elsewhere": ["a"]}).sensor(90, idle=50).clocks(1)
    part.span("step", 0.2, 0.8, 4, "token").add("metric", 1, name="loss", value=0.5)
    part.write(Path("runs/part"))
    subprocess.run(
        [PROGRAM, "show", "part", "--json", "runs/part/run.json"], check=True, capture_output=True
    )
    for path in Path("runs/part").iterdir():
        for command in range(READERS, READERS + JOB_READERS):
            (CORPUS / f"seed-{path.stem}-{command}").write_bytes(
                path.read_bytes() + bytes([command])
            )
