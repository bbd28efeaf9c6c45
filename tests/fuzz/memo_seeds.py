"""Writes memos, a result and a manifest into the folder that it is given."""

import sys
from pathlib import Path

SEEDS = [
    '{"format": 1, "inputs": {}, "mentions": {"a": "b"}}',
    '{"inputs": {}, "mentions": {}, "failure": "it failed"}',
    '{"inputs": {}, "id": "a"}',
    '{"layers": [{"mediaType": "a.image.projector", "digest": "sha256:2", "size": NaN}, '
    '{"mediaType": "a.image.model", "digest": "sha256:1"}]}',
]

for number, seed in enumerate(SEEDS):
    Path(sys.argv[1], f"seed-{number}").write_text(seed)
