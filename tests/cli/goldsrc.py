"""Small Half-Life maps: a room from (-256, -256, 0) to (256, 256, 256), with texels of 160."""

import struct

import numpy as np

from tests.cli.quake import quake_entity
from tests.cli.support import kiln, write
from tests.cli.test_quake_lamps import colour
from tests.conform.level import Level

HEADER = "// Game: Half-Life\n"
BLOCK = (-32, -32, 0), (32, 32, 64)
SLAB = (-64, -64, 64), (64, 64, 72)
TOOLS = (
    "null skip clip cliphull1 cliphull2 hint origin boundingbox bevel noclip nullnoclip sky "
    "env_sky contentempty contentsolid contentwater contentsky aaatrigger splitface "
    "solidhint nullish"
)
TEXTURES = dict.fromkeys(
    f"wall other lamp !water !lava *water @mist a_hidden % %128 {TOOLS}".split(), (160,) * 3
)
TEXTURES |= {"white": (255,) * 3, "black": (0,) * 3, "red": (255, 0, 0), "{bars": (160,) * 3}


def wad(textures):
    """Each is 16 texels wide and of one colour, but for the right half of one with holes."""
    lumps, entries = b"", b""
    for name, rgb in textures.items():
        right = 255 if name.startswith("{") else 0
        mips = [bytes([0] * (side // 2) + [right] * (side // 2)) * side for side in (16, 8, 4, 2)]
        starts = [40 + sum(map(len, mips[:mip])) for mip in range(4)]
        lump = struct.pack("<16s6I", name.encode(), 16, 16, *starts) + b"".join(mips)
        lump += struct.pack("<H", 256) + bytes(rgb) * 256 + bytes(2)
        entries += struct.pack(
            "<3IB3x16s", 12 + len(lumps), len(lump), len(lump), 0x43, name.encode()
        )
        lumps += lump
    return struct.pack("<4s2I", b"WAD3", len(textures), 12 + len(lumps)) + lumps + entries


def side(points, texture):
    normal = np.cross(np.subtract(points[2], points[0]), np.subtract(points[1], points[0]))
    axes = ("0 1 0", "0 0 -1"), ("1 0 0", "0 0 -1"), ("1 0 0", "0 -1 0")
    u, v = axes[2 - int(abs(normal[::-1]).argmax())]
    corners = " ".join("( {} {} {} )".format(*point) for point in points)
    return f"{corners} {texture} [ {u} 0 ] [ {v} 0 ] 0 1 1\n"


def brush(low=BLOCK[0], high=BLOCK[1], texture="wall", top=None, bottom=None, rise=0):
    """With a `rise`, the top is that much higher at the end with the greater x."""
    (x, y, z), (far_x, far_y, far_z) = low, high
    return "{{\n{}}}\n".format(
        side([(x, 0, 0), (x, 1, 0), (x, 0, 1)], texture)
        + side([(far_x, 0, 0), (far_x, 0, 1), (far_x, 1, 0)], texture)
        + side([(0, y, 0), (0, y, 1), (1, y, 0)], texture)
        + side([(0, far_y, 0), (1, far_y, 0), (0, far_y, 1)], texture)
        + side([(0, 0, z), (1, 0, z), (0, 1, z)], bottom or texture)
        + side([(x, 0, far_z), (x, 1, far_z), (far_x, 0, far_z + rise)], top or texture)
    )


def point(classname, origin="0 0 128", **keys):
    return quake_entity(classname=classname, origin=origin, **keys)


def lamp(classname="light", _light="255 255 255 200", **keys):
    return point(classname, _light=_light, **keys)


def model(brushes=None, classname="func_wall", **keys):
    return quake_entity(brushes or brush(*SLAB), classname=classname, **keys)


def room(*entities, inside="", walls="wall", floor="wall", header=HEADER, **world):
    shell = brush((-272, -272, -16), (272, 272, 0), floor)
    shell += brush((-272, -272, 256), (272, 272, 272), walls)
    for start in -272, 256:
        shell += brush((start, -272, 0), (start + 16, 272, 256), walls)
        shell += brush((-256, start, 0), (256, start + 16, 256), walls)
    keys = {"classname": "worldspawn", "mapversion": "220", "wad": "a.wad"} | world
    start = point("info_player_start", "-200 -200 40")
    return header + quake_entity(shell + inside, **keys) + start + "".join(entities)


def compile_map(folder, flags):
    return kiln(folder, "build", "a.map", "-o", "out", "--target=goldsrc", f"--tool-flags={flags}")


def build_in(folder, *entities, flags="hlrad -bounce 0", files=None, **keys):
    """The level, whose `said` is all that the compiler printed."""
    write(folder, {"a.map": room(*entities, **keys), "a.wad": wad(TEXTURES)} | (files or {}))
    said = compile_map(folder, flags)
    level = Level(folder / "out/a.bsp")
    level.said = said
    return level


def red(level, *place, **where):
    return colour(level, *place, **where)[0]


def contents(level, where, hull=0, model=0):
    return level.contents(hull, np.array([where], float), model)[0]


def entities_of(level, classname):
    return [entity for entity in level.entities if entity["classname"] == classname]
