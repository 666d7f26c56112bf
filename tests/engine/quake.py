"""Our Quake and Half-Life levels in Debian's QuakeSpasm and DarkPlaces.

Both end with 0 when a map is missing, so only what they print counts. They run in a network of
their own, since QuakeSpasm listens on every interface.
"""

import re
import struct
from pathlib import Path

from . import progs
from .running import NAME, build, demand, run

ALONE = ("unshare", "--map-root-user", "--net")


def pak(files: dict[str, bytes]) -> bytes:
    body, directory = b"", b""
    for name, data in files.items():
        directory += struct.pack("<56s2i", name.encode(), 12 + len(body), len(data))
        body += data
    return struct.pack("<4s2i", b"PACK", 12 + len(body), len(directory)) + body + directory


def quakespasm(folder: Path) -> str:
    # Without the retail data it reads no loose map and no argument, only these.
    files = {f"maps/{path.name}": path.read_bytes() for path in (folder / "id1/maps").iterdir()}
    (folder / "quakespasm.pak").write_bytes(pak({**files, progs.SPRITE_NAME: progs.SPRITE}))
    (folder / "id1/gfx.wad").write_bytes(struct.pack("<4s2i", b"WAD2", 0, 12))
    (folder / "id1/autoexec.cfg").write_text(f"developer 1\nmap {NAME}\nquit\n")
    return run(*ALONE, "/usr/games/quakespasm", "-dedicated", 1, "-basedir", folder, home=folder)


def darkplaces(folder: Path) -> str:
    words = f"-nohome +developer 1 +sv_public 0 +map {NAME} +quit".split()
    return run(*ALONE, "/usr/games/darkplaces-server", "-basedir", folder, *words, home=folder)


def add_named_functions(game: progs.Program, level: bytes) -> None:
    """Some maps put a function of the real game in a key, and DarkPlaces stops if it lacks one."""
    for name in sorted(set(re.findall(rb'"(?:use|think|touch|blocked)" "(\w+)"', level))):
        game.begin(name.decode())
        game.emit(progs.DONE)


def play(target: str, source: Path, folder: Path) -> str:
    build(source, target, folder / "id1/maps")
    game = progs.dropping_game(-36, 36) if target == "goldsrc" else progs.dropping_game(-24, 32)
    add_named_functions(game, (folder / f"id1/maps/{NAME}.bsp").read_bytes())
    (folder / "id1/progs.dat").write_bytes(game.file())
    verdicts = []
    for engine in [darkplaces] if target == "goldsrc" else [darkplaces, quakespasm]:
        log = engine(folder)
        demand("Server spawned." in log, f"{engine.__name__} to load the level", log)
        own_model = f"world.model is maps/{NAME}.bsp"
        demand(own_model in log, f"{engine.__name__} to say: {own_model}", log)
        drops = re.findall(r"^dropped +([01])", log, re.MULTILINE)
        demand("1" in drops, f"a player to land on a floor in {engine.__name__}", log)
        verdicts.append(f"{engine.__name__} lands {drops.count('1')} of {len(drops)} players")
    return ", ".join(verdicts)
