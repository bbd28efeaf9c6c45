"""Writes metadata of both versions into the folder that it is given."""

import struct
import sys
from pathlib import Path

NAME = "RAPL_Package0_PKG\0".encode("utf-16-le")
SIZED = struct.pack("<H", len(NAME)) + NAME

Path(sys.argv[1], "seed-1").write_bytes(bytes(70) + SIZED)
Path(sys.argv[1], "seed-2").write_bytes(bytes(66) + struct.pack("<H", 2) + (bytes(4) + SIZED) * 2)
