"""Writes what a rank hears, with and without a helper, into the folder that it is given."""

import sys
from pathlib import Path

RUN = '{"provenance": {"job": {"node": "n", "size": 2, "ranks": [{"rank": 0}]}}, "regions": [{}]}'
SEEDS = [
    f'ok \nok ["a"]\nok {{}}\nok marks\nok {RUN}\n',
    'ok \nok ["a"]\nerror b\nok {"a": ["a"]}\nok {}\nok marks\nok marks\nok \nok \n',
]

for number, seed in enumerate(SEEDS):
    Path(sys.argv[1], f"seed-{number}").write_text(seed)
