"""Small Quake sources."""

import random
import struct
from collections.abc import Sequence


def box(low: Sequence[float], high: Sequence[float]) -> str:
    (a, b, c), (x, y, z) = low, high
    planes = [
        (a, b, c, a, b + 1, c, a, b, c + 1),
        (a, b, c, a, b, c + 1, a + 1, b, c),
        (a, b, c, a + 1, b, c, a, b + 1, c),
        (x, y, z, x, y + 1, z, x + 1, y, z),
        (x, y, z, x + 1, y, z, x, y, z + 1),
        (x, y, z, x, y, z + 1, x, y + 1, z),
    ]
    side = "( {} {} {} ) ( {} {} {} ) ( {} {} {} ) brick 0 0 0 1 1\n"
    return "{\n" + "".join(side.format(*plane) for plane in planes) + "}\n"


def quake_entity(brushes: str = "", **keys: object) -> str:
    return "{\n" + "".join(f'"{key}" "{value}"\n' for key, value in keys.items()) + brushes + "}\n"


def quake_room(wad: str) -> str:
    walls = ""
    for axis in range(3):
        for start in -16, 256:
            low, high = [-16] * 3, [272] * 3
            low[axis], high[axis] = start, start + 16
            walls += box(low, high)
    return (
        quake_entity(walls, classname="worldspawn", wad=wad)
        + quake_entity(classname="info_player_start", origin="64 64 32")
        + quake_entity(classname="light", origin="128 128 200")
    )


def brick_wad(side: int = 64) -> bytes:
    texels = side * side
    offsets = [40 + texels * share // 64 for share in (0, 64, 80, 84)]
    texture = struct.pack("<16s6I", b"brick", side, side, *offsets)
    texture += random.Random(1).randbytes(texels * 85 // 64)
    entry = struct.pack("<3I2B2x16s", 12, len(texture), len(texture), 0x44, 0, b"brick")
    return struct.pack("<4s2I", b"WAD2", 1, 12 + len(texture)) + texture + entry
