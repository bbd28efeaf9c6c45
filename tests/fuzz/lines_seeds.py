"""Writes prompts and a logbook into the folder that it is given."""

import sys
from pathlib import Path

SEEDS = [
    "Tell a story.\n\n[And] another.\n",
    '{"prompt": "a\\nb"}\n{"prompt": "c"}\n',
    '{"restart": true}\n{"sitting": "a"}\n{"trial": 1, "repeat": 0, "levels": [1]}\n'
    '{"trial": 1, "repeat": 1, "levels": [1]}\n{"trial": 2',
]

for number, seed in enumerate(SEEDS):
    Path(sys.argv[1], f"seed-{number}").write_text(seed)
