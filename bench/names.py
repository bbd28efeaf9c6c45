"""What `run` keeps and costs at 100,000 marks a second, as the names of regions grow in number.

Usage: python3 bench/names.py BUILD [SECONDS]. Linux only. The GPUs are simulated.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

BUILD = Path(sys.argv[1]).resolve()
SECONDS = int(sys.argv[2]) if sys.argv[2:] else 15
SPANS_PER_S = 50_000
WORKLOAD = f"""
import joulemark, sys, time
names = [f"GET https://example.com/v1/items/{{i:012}}" for i in range(int(sys.argv[1]))]
start_s = time.monotonic()
for i in range({SECONDS * SPANS_PER_S}):
    with joulemark.region(names[i % len(names)], 1, sync=False):
        pass
    if i % 100 == 0:
        time.sleep(max(0, start_s + i / {SPANS_PER_S} - time.monotonic()))
print(time.process_time())
"""


def measure(gpus: int, names: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(JOULEMARK_DIR=folder, FAKE_NVML_GPUS=str(gpus))
        metered = [str(BUILD / "joulemark"), "run", "--idle=0", "-q", sys.executable, "-c"]
        command = ["time", "-f", "%U %S %M", *metered, WORKLOAD, str(names)]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        run = json.loads(next(Path(folder).glob("*/run.json")).read_text())
    user_s, system_s, peak_kib = map(float, done.stderr.split()[-3:])
    spans = SECONDS * SPANS_PER_S
    lost = spans - sum(region["count"] for region in run["regions"])
    mark_us = (user_s + system_s - float(done.stdout)) / (2 * spans) * 1e6
    print(
        f"{gpus} GPUs, {names:7,} names: {lost:7,} of {spans:,} spans lost, "
        f"{mark_us:.1f} us of the meter's CPU a mark, {peak_kib / 1024:.0f} MiB",
        flush=True,
    )


def main() -> None:
    os.environ["PYTHONPATH"] = str(BUILD / "python")
    os.environ["LD_LIBRARY_PATH"] = str(BUILD / "tests/fake_nvml")
    for gpus, names in (1, 10), (1, 1000), (1, 20_000), (1, 100_000), (8, 100_000):
        measure(gpus, names)


if __name__ == "__main__":
    main()
