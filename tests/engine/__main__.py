"""Checks our levels in real engines, which are run as black boxes; see docs/targets.md.

TARGETS names the targets to check, MAPS more sources beside our own, CONTENT their content folders,
ENGINE the folder of Kerosene's programs if they are not on PATH, and XASH the dedicated server of
Xash3D FWGS. Spaces part the names.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from . import kerosene, kerosene_moves, quake, quake3, xash
from .running import CONTENT, KILN, ROOT, Fault, Unfit

Check = Callable[[Path, Path], str]

KEROSENE = shutil.which("kerosene", path=os.environ.get("ENGINE") or None)
XASH = os.environ.get("XASH")
TARGETS = ["kerosene", "quake", "bsp2", "goldsrc", "quake3"]
YARD = ROOT / "examples/yard"
ARENA = ROOT / "tests/engine/arena/maps/arena.map"
MOVES = Path(kerosene_moves.__file__)


def play_quake3(source: Path, folder: Path) -> str:
    if faults := quake3.check(KILN, source, CONTENT, folder):
        raise Fault("\n".join(faults))
    return "ioquake3 starts a game, darkplaces lands a player"


def checks_of(target: str, source: Path) -> list[Check]:
    engine = Path(KEROSENE or "").parent
    if source == YARD:
        return [partial(kerosene.play_project, engine)] if target == "kerosene" else []
    if source == MOVES:
        return [partial(check, engine) for check in kerosene_moves.CHECKS if target == "kerosene"]
    if target == "quake3":
        return [play_quake3]
    if source == ARENA:
        return []
    if target == "goldsrc" and XASH:
        return [partial(xash.play, Path(XASH).resolve())]
    if target != "kerosene":
        return [partial(quake.play, target)]
    rebaking = [partial(kerosene.read_upstreams_level, engine)] if source.suffix == ".kmap" else []
    return [partial(kerosene.play, engine), *rebaking]


def holds(check: Check, target: str, source: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        try:
            print(f"{source.name}, {target}: {check(source, Path(folder))}", flush=True)
        except Unfit as limit:
            print(f"{source.name}, {target}: skipped: {limit}")
        except Fault as fault:
            print(f"{source.name}, {target}: FAILED: {fault}")
            return False
    return True


def main() -> int:
    wanted = os.environ.get("TARGETS", "").split()
    targets = wanted or list(TARGETS)
    if "kerosene" in targets and not KEROSENE:
        print("kerosene: skipped: its engine is not on PATH, nor in the folder ENGINE")
        if wanted:
            return 4
        targets.remove("kerosene")
    if "goldsrc" in targets and not XASH:
        print("goldsrc: Xash3D FWGS is skipped, since XASH does not name its server")
    sources = [*sorted(ROOT.glob("examples/*.kmap")), ROOT / "examples/house.ron"]
    sources += [ROOT / "tests/engine/keep.map", ARENA, YARD, MOVES]
    sources += map(Path, os.environ.get("MAPS", "").split())
    results = [
        holds(check, target, source)
        for source in sources
        for target in targets
        for check in checks_of(target, source)
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
