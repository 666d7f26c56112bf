"""Our Half-Life levels in the dedicated server of Xash3D FWGS, with a game of our own."""

import re
import struct
from pathlib import Path

from .quake import ALONE
from .running import NAME, build, demand, run

GAME = Path(__file__).with_name("xash_game.c")
GAME_INFO = 'title "drops"\nmax_edicts 8192\n'
HULLS = range(4)


def spawns_of(level: bytes) -> list[str]:
    start, size = struct.unpack_from("<2I", level, 4)
    entities = level[start : start + size].decode("latin-1").split("}")
    spawns = [entity for entity in entities if '"classname" "info_player_' in entity]
    return re.findall(r'"origin" "([^"]*)"', "".join(spawns))


def play(server: Path, source: Path, folder: Path) -> str:
    game = folder / "valve"
    build(source, "goldsrc", game / "maps")
    run("cc", "-shared", "-fPIC", "-o", game / "game.so", GAME)
    (game / "gameinfo.txt").write_text(GAME_INFO)
    (game / "gfx").mkdir()
    (game / "gfx/conchars").write_bytes(bytes(128 * 128))  # it starts only with a font
    (game / "delta.lst").write_text("")
    words = ["-dll", game / "game.so", "-dev", 1, "-noip", "+sv_lan", 1, "+map", NAME]
    places = [f"XASH3D_BASEDIR={folder}", f"LD_LIBRARY_PATH={server.parent}"]
    places.append("SPAWNS=" + ";".join(spawns_of((game / f"maps/{NAME}.bsp").read_bytes())))
    log = run(*ALONE, "timeout", 60, "env", *places, server, *words, home=folder)
    demand(not re.search(r"Host_Error|Bad surface|Mod_Load\w+:", log), "xash to find no fault", log)
    drops = [re.findall(rf"hull {hull} lands ([01])", log) for hull in HULLS]
    demand(all("1" in of_hull for of_hull in drops), "each hull to land on a floor in xash", log)
    counts = ", ".join(str(of_hull.count("1")) for of_hull in drops)
    return f"xash lands hulls 0 to 3 at {counts} of {len(drops[0])} spawns"
