"""Our levels in the Kerosene engine 1.0.0-a4, and its own levels in kiln."""

import re
import shutil
import struct
from pathlib import Path

from .running import KILN, NAME, build, demand, run

SOLID, MOVEABLE = 0x1, 0x4000
READERS = {".ktex": "alchemy", ".kmat_c": "alchemy", ".kmdl": "forge", ".kaud": "timbre"}

# A headless player walks towards +x whichever way the start faces, so the end of that walk proves
# nothing. It may be between two teleporters, or at the foot of a steep slope, where the engine
# takes the slope for the ground even in a level from its own compiler.
STANDING = ("+sv_maxspeed", "0")


def plain_fixed_brushes(level: bytes) -> int:
    """The brushes that must each give the engine's physics a hull."""

    def records(lump: int) -> list[tuple[int, ...]]:
        offset, size = struct.unpack_from("<2I", level, 8 + 16 * lump)
        return list(struct.iter_unpack("<3I", level[offset : offset + size]))

    sides = records(12)
    return sum(
        contents & (SOLID | MOVEABLE) == SOLID
        and not any(bevel for _, _, bevel in sides[first : first + count])
        for first, count, contents in records(11)
    )


def headless(engine: Path, vault: Path, ticks: int, *commands: str) -> str:
    empty = vault.parent / "empty"
    empty.mkdir(exist_ok=True)
    flags = ["--content", empty, "--vault", vault, "--portable", "--headless", ticks]
    return run(engine / "kerosene", *flags, "+map", NAME, *commands)


def player_in(log: str) -> list[float]:
    places = re.findall(r"player at Vec3\((.*)\)", log)
    demand(places, "the player's place", log)
    return [float(word) for word in places[0].split(",")]


def play(engine: Path, source: Path, folder: Path) -> str:
    build(source, "kerosene", folder)
    vault = folder / f"{NAME}.vault"
    verdict = run(engine / "kerosene-tools", "vault", "verify", vault)
    demand("entries verified" in verdict, "upstream to verify the vault", verdict)

    log = headless(engine, vault, 640)
    hulls = plain_fixed_brushes((folder / f"{NAME}.kbsp").read_bytes())
    # A material that the map names and nobody supplied is the map's doing, not the compiler's.
    warnings = [line for line in re.findall(r"\[(?:WARN|ERROR).*", log) if ".kmat_c" not in line]
    demand(f"mounted {vault}" in log, "the vault to be mounted", log)
    demand(f"map: {NAME} (" in log, "the map to load", log)
    demand("no warnings" in log and not warnings, "no warnings", log)
    demand(f" {hulls} static hulls" in log, f"{hulls} static hulls", log)
    log = headless(engine, vault, 320, *STANDING)
    demand("on ground: true" in log, "a player who stands still to be on the ground", log)
    return f"plays, with {hulls} hulls"


def play_project(engine: Path, project: Path, folder: Path) -> str:
    """The example project, as it ships."""
    run(KILN, "build", project, "-o", folder, "--ship", "--no-cache")
    shutil.unpack_archive(folder / "yard.zip", folder)
    vault, files = folder / "yard/content/yard.vault", folder / "files"
    run(engine / "kerosene-tools", "vault", "unpack", vault, "-o", files)
    compiled = [path for path in sorted(files.rglob("*")) if path.suffix in READERS]
    for path in compiled:
        run(engine / "kerosene-tools", READERS[path.suffix], "info", path)

    sounds = [word for name in ("hum", "bell", "gust") for word in ("+play", f"yard.{name}")]
    flags = ["--portable", "--headless", "640", "+map", "yard", *sounds]
    log = run(engine / "kerosene", "--content", vault.parent, *flags)
    demand(f"mounted {vault}" in log and "map: yard (" in log, "the map to load", log)
    demand("1 props, 7 static hulls, 0 movers, 11 bodies" in log, "three props to have bodies", log)
    demand("no warnings" in log and "[WARN" not in log, "no warnings", log)
    return f"plays with its props and sounds, and upstream reads its {len(compiled)} assets"


def read_upstreams_level(engine: Path, source: Path, folder: Path) -> str:
    copy = Path(shutil.copy(source, folder / "theirs.kmap"))
    level = copy.with_suffix(".kbsp")
    run(engine / "kerosene-tools", "cleave", copy)
    for stage in ("umbra", "resonance", "radiance"):
        run(engine / "kerosene-tools", stage, level, "--fast")
    run(KILN, "inspect", level)
    for stage in ("umbra", "resonance", "radiance"):
        run(KILN, stage, level)
    return "upstream's level is read and rebaked"
