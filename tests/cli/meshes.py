"""One model in each format of misc_model: a square of 64 units that faces up, named "sheet"."""

import struct
from pathlib import Path

SHADER = b"textures/t/red"
CORNERS = (0, 0), (1, 0), (1, 1), (0, 1)
TRIANGLES = struct.pack("<6i", 0, 2, 1, 0, 3, 2)
COORDINATES = b"".join(struct.pack("<2f", *corner) for corner in CORNERS)
OBJ = b"""v 0 0 0\nv 64 0 0\nv 64 64 0\nv 0 64 0\nvt 0 1\nvt 1 1\nvt 1 0\nvt 0 0
usemtl textures/t/red\nf 1/1 2/2 3/3 4/4\n"""


def md3() -> bytes:
    places = b"".join(struct.pack("<4h", 4096 * x, 4096 * y, 0, 0) for x, y in CORNERS)
    body = TRIANGLES + struct.pack("68s", SHADER) + COORDINATES + places
    surface = struct.pack("<4s68s9i", b"IDP3", b"sheet", 1, 1, 4, 2, 108, 132, 200, 232, 264)
    header = struct.pack("<4si68x8i", b"IDP3", 15, 1, 0, 1, 0, 108, 164, 164, 428)
    return header + bytes(56) + surface + body


def iqm() -> bytes:
    text = struct.pack("x6s25s", b"sheet", SHADER)
    mesh = struct.pack("<6I", 1, 7, 0, 4, 0, 2)
    arrays = struct.pack("<10I", 0, 0, 7, 3, 244, 1, 0, 7, 2, 292)
    places = b"".join(struct.pack("<3f", 64 * x, 64 * y, 0) for x, y in CORNERS)
    header = struct.pack("<12I60x", 2, 324, 0, 32, 124, 1, 156, 2, 4, 180, 2, 220)
    return b"INTERQUAKEMODEL\0" + header + text + mesh + arrays + TRIANGLES + places + COORDINATES


ASE = (Path(__file__).parents[1] / "fuzz/samples/model/sheet.ase").read_bytes()
SHEETS = {"ase": ASE, "md3": md3(), "iqm": iqm(), "obj": OBJ}
