"""Our Quake 3 levels in Debian's ioquake3 and DarkPlaces.

ioquake3 loads the level from its package and runs the game's own code on it, which drops every item
to the floor. DarkPlaces drops a player from each spawn. Both end with 0 whatever happens, so only
what they print counts.
"""

import re
import shutil
from pathlib import Path

from . import progs
from .quake import ALONE, darkplaces
from .running import NAME, run

PROGRAMS = Path("/usr/lib/ioquake3")

# Any game but baseq3 stands alone, and needs none of the retail files.
SETTINGS = {
    "com_basegame": "game",
    "dedicated": 1,
    "net_enabled": 0,
    "vm_game": 0,
    "sv_pure": 0,
    "bot_enable": 0,
}


def ioquake3(package: Path, folder: Path) -> str:
    game = folder / "game"
    game.mkdir()
    (game / "default.cfg").write_text("// The engine demands this file.\n")
    for path in [package, *(PROGRAMS / "baseq3").glob("qagame*.so")]:
        shutil.copy(path, game)
    settings = {"fs_basepath": folder, "fs_homepath": folder / "home", **SETTINGS}
    words = [word for name, value in settings.items() for word in ("+set", name, value)]
    return run(
        *ALONE, PROGRAMS / "ioq3ded", *words, "+map", NAME, "+wait", 20, "+quit", home=folder
    )


def check(kiln: Path, source: Path, content: list[Path], scratch: Path) -> list[str]:
    """Builds the source for quake3 in the empty folder `scratch`, and returns what is wrong."""
    maps = scratch / "id1/maps"
    folders = [word for path in content for word in ("--content", path)]
    run(kiln, "build", source, "-o", maps, "--target", "quake3", "--map-name", NAME, *folders)

    log = ioquake3(maps / f"{NAME}.pk3", scratch)
    complaints = re.findall(
        r"^.*(?:ERROR|startsolid|touching 3 areas|CM_\w+:).*", log, re.MULTILINE
    )
    faults = [f"ioquake3: {line}" for line in complaints]
    if "InitGame:" not in log:
        faults.append(f"ioquake3 did not start the game:\n{log}")

    (scratch / "id1/progs.dat").write_bytes(progs.dropping_game(-24, 32).file())
    log = darkplaces(scratch)
    if not re.search(r"^dropped +1", log, re.MULTILINE):
        faults.append(f"no player landed on a floor in DarkPlaces:\n{log}")
    return faults
