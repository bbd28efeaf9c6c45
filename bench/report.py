"""Times `report` on large stores: python3 bench/report.py build/joulemark

The traces are of a simulated GPU. The day-long one holds ten readings and ten marks a second,
far more than a meter keeps. Each figure is the best of three, with the files in the cache.
"""

import sys
import tempfile
from pathlib import Path

from reading import report, save, store, trace

SCENARIO = ["--uses-per-day", "1000", "--price", "0.15USD", "--country", "DE"]


def measure(what: str, root: Path) -> None:
    page = root.parent / "report.html"
    report(what, root, "report", "--html", str(page), *SCENARIO)
    print(f"{'':50}{page.stat().st_size / 1e6:6.2f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "runs")
        day = store(root, trace(86_400, 10, 5, binned=True))
        short = [store(root, trace(30 + index, 10, 1), index) for index in range(1, 100)]
        for folder in short:
            save(folder, sys.argv[1])
        measure("100 runs, one a day long and with no run.json", root)
        save(day, sys.argv[1])
        measure("100 runs, one a day long", root)
        root = Path(scratch, "regions")
        save(store(root, trace(2000, 10, 20_000)), sys.argv[1])
        measure("one run with 20,000 region names", root)


if __name__ == "__main__":
    main()
