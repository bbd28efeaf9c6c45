"""Writes one of each kind of thing into the folder that it is given."""

import sys
from pathlib import Path

SEEDS = [
    "0,GPU-11b,MIG-22,-1",
    "MIG-GPU-11bb/1/0",
    "https://ann:pw@[::1]:80/v1?api_key=x",
    "x=0.001..1.0:log",
    "n=1..8",
    "cell=gru,2.5",
    "energy:predict<=5J",
    "memory<4GiB",
    "316 ± 5 J/token",
    "1,5..2 kWh",
    "0.15USD",
    "6d",
    "1.5 GiB",
    "494,032,768",
    "120 token",
    "bench -L a x,y -P n 1 2.5 -D 0.5 {a}{n}",
    "42,5 W",
    "gpu[01-03,7],login",
    "shelly:localhost,channel=1,refresh=2",
    "file:a,boundary=wall,unit=kWh",
]

for number, seed in enumerate(SEEDS):
    Path(sys.argv[1], f"seed-{number}").write_text(seed)
