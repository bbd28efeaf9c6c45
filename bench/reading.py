"""Times `list` and `show` on large stores: python3 bench/reading.py build/joulemark

The traces are of a simulated GPU. Each figure is the best of three, with the files in the cache.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

SENSOR = {
    "id": "GPU-0",
    "name": "simulated",
    "method": "energy counter",
    "boundary": "gpu-board",
    "role": "part",
}


def trace(seconds: int, spans_per_s: int, names: int, *, binned: bool = False) -> Iterator[str]:
    yield "record,time_s,sensor,value,span_s,extra,name,count,text\nformat,,,1\n"
    yield 'sensor,-1,0,,,,,,"{}"\n'.format(json.dumps(SENSOR).replace('"', '""'))
    yield "idle,0,0,70,1,0.5,bare,1\nc,0,0,0\nstart,0\n"
    per_tick = spans_per_s // 10
    for tick in range(seconds * 10):
        now = (tick + 1) / 10
        if binned:
            yield f"bin,{now},,0.05,0.1,,r{tick % names}\n"
            yield f"tally,{now},,{per_tick},,,r{tick % names},{per_tick}\n"
        for span in range(0) if binned else range(tick * per_tick, (tick + 1) * per_tick):
            begin, end, name = span / spans_per_s, (span + 0.5) / spans_per_s, f"r{span % names}"
            yield f"begin,{begin},,,,,{name}\nend,{end},,,,,{name}\ntally,{end},,1,,,{name},1\n"
        yield f"c,{now},0,{200 * now:.1f}\n"
    yield f"stop,{seconds},,,,,complete\n"


def report(what: str, root: Path, *words: str) -> None:
    environment = {**os.environ, "JOULEMARK_DIR": str(root)}
    times = []
    peak = root.with_name("peak")
    # GNU time, since a child of this script would inherit its peak memory.
    command = ["time", "-o", str(peak), "-f", "%M", sys.argv[1], *words]
    for _ in range(3):
        start = time.perf_counter()
        child = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{what}: failed")
        times.append((time.perf_counter() - start, usage.ru_utime + usage.ru_stime))
    peak_kib = int(peak.read_text())
    wall_s, cpu_s = min(times)
    print(f"{what:50}{wall_s:6.2f} s{cpu_s:6.2f} s CPU{peak_kib / 1024:6.0f} MiB")


def store(root: Path, rows: Iterator[str], index: int = 0) -> Path:
    folder = root / f"20270101-000000-{index:06}-0000"
    folder.mkdir(parents=True)
    with (folder / "trace.csv").open("w") as file:
        file.writelines(rows)
    return folder


def laid_out(value: object) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"
    return json.dumps(value)


def save(folder: Path, program: str) -> None:
    """Writes run.json as a meter lays it out."""
    run = json.loads(subprocess.check_output([program, "show", str(folder), "--json", "-"]))
    members = ",\n".join(f'  "{key}": {laid_out(value)}' for key, value in run.items())
    (folder / "run.json").write_text("{\n" + members + "\n}\n")


def time_list(root: Path) -> None:
    environment = {**os.environ, "JOULEMARK_DIR": str(root)}
    subprocess.run([sys.argv[1], "run", "--quiet", "--", "true"], env=environment, check=True)
    result = next(root.glob("*/run.json")).read_bytes()
    for index in range(9_999):
        folder = root / f"20270101-000000-{index:06}-0000"
        folder.mkdir()
        (folder / "run.json").write_bytes(result)
    report("list, 10,000 runs", root, "list")


def main() -> None:
    cases = {
        "a million spans, binned": trace(1000, 1000, 10, binned=True),
        "a million spans, each kept": trace(10_000, 100, 10),
        "20,000 region names": trace(2000, 10, 20_000),
    }
    with tempfile.TemporaryDirectory() as scratch:
        time_list(Path(scratch, "many"))
        for what, rows in cases.items():
            folder = store(Path(scratch, what), rows)
            report(f"show, {what}, from the trace", folder.parent, "show")
            save(folder, sys.argv[1])
            report(f"show, {what}, from run.json", folder.parent, "show")


if __name__ == "__main__":
    main()
