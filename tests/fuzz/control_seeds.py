"""Writes each request into the folder that it is given."""

import sys
from pathlib import Path

SEEDS = [
    'facts {"name": "a"}\nnote a b\nembed\nfolder\nsensors\nlive\nsettle\nhorizon\n',
    "region a%20b 1 2 3 4 exact\nlap 5 a\nidle 1\nas html result\nas text region a\n",
    'stop 1 failed 3 4 KILL\namend {"a": 1}\nresult\n',
    "\nembed\nabridge\nfollow 1\nstart\nresult\n",
    "as json result\nas struct region a\nas text result\nas struct result\nlap 1\nlap 2 b\n",
    "plan runs 2\ncontender a {}\nnext\nnext 9 9\nnext 9\nnext 9\nbenched 0\nas text result\n",
    "plan precision 5%25\nplan max-time 1\nplan min-runs 2\nplan max-runs 3\nplan warmup 0\n"
    "plan units 9%20token\nplan seed 1\nplan by-unit\nplan shell-s 0.1\nplan pauses 1\n"
    'contender a {"command": "x --key=y", "parameters": {"n": "1"}}\ncontender b\n'
    + "next 1000000 5\n" * 9
    + "stop 1 complete 0 0\nas html result\nas struct benched 1\n",
    "plan region a\ncontender a\nnext\nnext 1\n",
    'facts {"command": ["a"], "accounting": {"with_estimates": true, "boundary": ["dram"]}, '
    '"cpu_rating": {"thread_w": 5, "low_w": 1, "high_w": 9, "threads": 2}, '
    '"blind_spots": [{"name": "a", "boundary": "gpu-board", "reason": "b"}]}\nas text result\n',
    'join {"job": {"id": "j", "node": "n", "size": 2}, "rank": 0, "pid": 0, "local_size": 1, '
    '"sensors": ["a", "b"], "facts": {"name": "a"}}\nstart \n'
    'leave {"time_ns": 1, "status": "failed", "exit_status": 3, "signal": "INT", "cpu_s": 1}\n',
    'join {"helper": true, "local_size": 2, "sensors": ["a"]}\nstart \nstart \n\f'
    'join {"rank": 1, "space": "a", "sensors": ["a"]}\nstart \nleave {"status": "complete"}\n',
]

for number, seed in enumerate(SEEDS):
    Path(sys.argv[1], f"seed-{number}").write_text(seed)
