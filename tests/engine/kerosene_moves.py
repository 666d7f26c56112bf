"""Where the Kerosene engine's player comes to rest, in rooms whose answer is known on paper.

The player's box is 32 units wide and 72 high, with its origin underneath. It stops 1/32 of a unit
short of what it meets. A headless player always walks towards +x.
"""

import itertools
import math
from pathlib import Path

from tests.cli.quake import box, quake_entity

from .kerosene import STANDING, headless, player_in
from .running import NAME, build, demand

CLEARANCE = 1 / 32
LENGTH = 4096
START = quake_entity(classname="info_player_start", origin="40 128 25")


def brush(*corners: tuple[float, float, float]) -> str:
    """The convex hull of the corners."""
    sides = {}
    for a, b, c in itertools.permutations(corners, 3):
        u, v = ([p - q for p, q in zip(end, b, strict=True)] for end in (a, c))
        normal = [u[i - 2] * v[i - 1] - u[i - 1] * v[i - 2] for i in range(3)]
        heights = [
            sum(n * (p - q) for n, p, q in zip(normal, point, b, strict=True)) for point in corners
        ]
        if max(heights) == 0 > min(heights):
            points = " ".join("( {} {} {} )".format(*point) for point in (a, b, c))
            sides[tuple(height == 0 for height in heights)] = f"{points} brick 0 0 0 1 1\n"
    return "{\n" + "".join(sides.values()) + "}\n"


def room(brushes: str = "", owner: str = "worldspawn") -> str:
    walls = ""
    for axis, size in enumerate((LENGTH, 256, 256)):
        for start in -16, size:
            low, high = [-16] * 3, [LENGTH + 16, 272, 272]
            low[axis], high[axis] = start, start + 16
            walls += box(low, high)
    if owner == "worldspawn":
        return quake_entity(walls + brushes, classname=owner)
    return quake_entity(walls, classname="worldspawn") + quake_entity(brushes, classname=owner)


def ends_at(
    engine: Path, folder: Path, text: str, place: tuple[float, ...], *commands: str
) -> None:
    source = folder / "moves.map"
    source.write_text(text + quake_entity(classname="light", origin="128 128 200"))
    build(source, "kerosene", folder, "--quality", "fast")
    log = headless(engine, folder / f"{NAME}.vault", 128, *commands)
    demand(math.dist(player_in(log), place) < 0.02, f"the player at {place}", log)
    demand("on ground: true" in log, "the player on the ground", log)


def touch_slanted_edges(engine: Path, _: Path, folder: Path) -> str:
    # A blade that leans over the player, whose head meets the edge x = 300 - z / 2.
    blade = brush((300, 128, 0), (200, 128, 200), (500, 112, 0), (500, 144, 0))
    head = 72 + CLEARANCE
    stop = 300 - head / 2 - 16 - CLEARANCE * math.hypot(1, 1 / 2)
    # A ridge that rises by one unit in its whole length, on which the player is dropped.
    section = (96, 32), (160, 32), (128, 64)
    ridge = brush(*((x, y, z + x // LENGTH) for x in (0, LENGTH) for y, z in section))
    above = quake_entity(classname="info_player_start", origin="100 128 150")
    top = 64 + (100 + 16) / LENGTH + CLEARANCE
    for owner in "worldspawn", "func_wall":
        ends_at(engine, folder, room(blade, owner) + START, (stop, 128, CLEARANCE))
        ends_at(engine, folder, room(ridge, owner) + above, (100, 128, top), *STANDING)
    return "slanted edges stop the player where they touch, in the world and in a func_wall"


def start_at_other_spawns(engine: Path, _: Path, folder: Path) -> str:
    for kind in "info_player_deathmatch", "info_player_team1", "info_player_teamspawn":
        spawn = quake_entity(classname=kind, origin="600 80 24")
        ends_at(engine, folder, room() + spawn, (600, 80, CLEARANCE), *STANDING)
    return "the player starts at a deathmatch or team spawn if there is no other"


def teleport(engine: Path, _: Path, folder: Path) -> str:
    gate = quake_entity(box((128, 0, 0), (160, 256, 256)), classname="trigger_teleport", target="t")
    end = quake_entity(classname="info_teleport_destination", targetname="t", origin="4000 64 8")
    ends_at(engine, folder, room() + START + gate + end, (LENGTH - 16 - CLEARANCE, 64, CLEARANCE))
    return "a Quake teleporter carries the player"


CHECKS = [touch_slanted_edges, start_at_other_spawns, teleport]
