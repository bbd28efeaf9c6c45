"""Times every command and both APIs on a small input, a usual one and ten times that.

Usage: python3 bench/scaling.py BUILD [CASE...]. Linux only. There is no sensor; stored traces are
of a simulated GPU, and the server is the tests' scripted one. Times include the workload's.
The last line names the cases whose CPU time or peak memory grew faster than the input.
"""

import importlib
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from fit import experts, write
from reading import save, store, trace

BUILD = Path(sys.argv[1]).resolve()
PROGRAM = str(BUILD / "joulemark")
Server = importlib.import_module("mock_llm").Server
TALKER, EXAMINEE = Server(), Server(reply=lambda _: [{"A": -0.1}])
MOST_GROWTH = 15  # for ten times the input: room for a sort, the caches and noise
REGIONS = """
import joulemark, sys
with joulemark.meter(idle=0):
    for _ in range(int(sys.argv[1])):
        with joulemark.region("step", 1):
            pass
"""


def command(line: str, *more: str) -> list[str]:
    return [PROGRAM, *line.split(), *more]


def stored(line: str, *, runs: int = 1, seconds: int = 10, names: int = 2) -> list[str]:
    """Fills the store with finished runs, whose folders stand for RUNS in the line."""
    folders = []
    for index in range(runs):
        folder = store(Path("joulemark-runs"), trace(seconds + index % 50, 10, names), index)
        rows = (folder / "trace.csv").read_text()
        facts = f'fact,0,,,,,name,,"""m{index}"""\nmetric,0,,{(index + 1) / runs},,,accuracy\n'
        (folder / "trace.csv").write_text(rows.replace("start,0\n", "start,0\n" + facts))
        save(folder, PROGRAM)
        folders.append(str(folder))
    return command(line.replace("RUNS", " ".join(folders)))


def unfinished(seconds: int) -> list[str]:
    store(Path("joulemark-runs"), trace(seconds, 10, 5))
    return command("show")


def given(line: str, name: str, head: str, row: str, count: int) -> list[str]:
    Path(name).write_text(head + "".join(row.format(1_700_000_000 + i) for i in range(count)))
    return command(f"{line} {name}")


def marked(names: int, pairs: int) -> list[str]:
    steps = " ".join(f"begin r{i % names} end r{i % names} 1" for i in range(pairs))
    return command(f"run --idle 0 -- {BUILD}/tests/steps {steps}")


def scripted(marks: int) -> list[str]:
    loop = f'for i in $(seq {marks}); do "$0" mark metric loss "$i" || exit; done'
    return command("run --idle 0 -- sh -c", loop, PROGRAM)


STUDY = "repeats: none\nprotocol: {idle: 0}\ncontenders:\n"
CELL = "- {{name: c{0}, command: [echo, '{0}']}}\n"
LLM = f"llm --url {TALKER.url} --idle 0 --warmup 0 --runs 2 --max-tokens"
SCORE = f"score --url {EXAMINEE.url} --idle 0 --bank"
SEARCH = "search --idle 0 --param x=0.0..1.0 --minimize loss --trials {} -- {} mark metric loss"
BREAKEVEN = "breakeven --once m0/r0 --each m0/r1 --versus m1/r1"
# Each case's usual size, and what makes an input of a given size and returns the command.
CASES: dict[str, tuple[int, Callable[[int], list[str]]]] = {
    "run, region names": (1000, lambda n: marked(n, n)),
    "sensors, simulated GPU": (1, lambda n: ["env", f"FAKE_NVML_GPUS={n}", PROGRAM, "sensors"]),
    "list, runs": (100, lambda n: stored("list", runs=n)),
    "show, region names": (2000, lambda n: stored("show", seconds=n // 10 + 1, names=n)),
    "show, seconds of trace": (3600, unfinished),
    "mark, calls": (100, scripted),
    "bench, runs": (100, lambda n: command(f"bench --idle 0 --warmup 0 --runs {n + 1} true")),
    "compare, runs": (20, lambda n: stored("compare RUNS", runs=n + 1)),
    "llm, tokens an answer": (400, lambda n: command(LLM, str(n + 1))),
    "score, questions": (100, lambda n: given(SCORE, "b.csv", "", "Is {0}?,a,b,c,d,A\n", n)),
    "fit, experts": (50, lambda n: command(f"fit {write.shards(Path('m'), experts(32, n), 8)}")),
    "ladder, models": (20, lambda n: stored("ladder", runs=n + 1)),
    "breakeven, stored runs": (100, lambda n: stored(BREAKEVEN, runs=n + 1)),
    "cost, region names": (2000, lambda n: stored("cost m0/r0", seconds=n // 10 + 1, names=n)),
    "report, runs": (20, lambda n: stored("report", runs=n)),
    "study, cells": (20, lambda n: given("study", "s.yaml", STUDY, CELL, n + 1)),
    "search, trials": (200, lambda n: command(SEARCH.format(n + 1, PROGRAM), "{x}")),
    "import, rows": (500_000, lambda n: given("import", "l.csv", "time,watts\n", "{},9\n", n + 1)),
    "C, spans": (2000, lambda n: marked(1, n)),
    "Python, spans": (100_000, lambda n: [sys.executable, "-c", REGIONS, str(n)]),
}


def measure(build: Callable[[int], list[str]], size: int) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and MiB of the largest process."""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        # GNU time, since a child of this script would inherit its peak memory.
        words = ["time", "-o", "peak", "-f", "%M", *build(size)]
        start_s = time.perf_counter()
        with Path("output").open("w") as output:
            _, status, usage = os.wait4(
                subprocess.Popen(words, stdout=output, stderr=output).pid, 0
            )
        wall_s = time.perf_counter() - start_s
        if status:
            sys.exit(Path("output").read_text()[-1000:])
        return wall_s, usage.ru_utime + usage.ru_stime, int(Path("peak").read_text()) / 1024


def main() -> None:
    os.environ.pop("JOULEMARK_DIR", None)
    os.environ.update(JOULEMARK_SYSFS="sys", PYTHONPATH=str(BUILD / "python"))
    os.environ.update(LD_LIBRARY_PATH=str(BUILD / "tests/fake_nvml"), FAKE_NVML_GPUS="0")
    for server in TALKER, EXAMINEE:
        threading.Thread(target=server.serve_forever, daemon=True).start()
    outgrown = []
    for name, (usual, build) in CASES.items():
        if sys.argv[2:] and name.split(",")[0] not in sys.argv[2:]:
            continue
        rows = [measure(build, size) for size in (1, usual, 10 * usual)]
        cells = [f"{wall:.3f} s, {cpu:.3f} s CPU, {mib:.0f} MiB" for wall, cpu, mib in rows]
        print(f"{name:24}{usual:8,}", *(f"{cell:>32}" for cell in cells), flush=True)
        if any(rows[2][column] > MOST_GROWTH * rows[1][column] for column in (1, 2)):
            outgrown.append(name)
    print("Grew faster than the input:", "; ".join(outgrown) or "none")


if __name__ == "__main__":
    main()
