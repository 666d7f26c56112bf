"""Checks our levels in the real Kerosene engine, which is run as a black box.

Needs `kerosene` and `kerosene-tools` 1.0.0-a4, on PATH or in the folder ENGINE. MAPS names more
maps to check beside the examples, split by spaces, and CONTENT their content folder.
"""

import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KILN = Path(os.environ.get("KILN_BIN", ROOT / "build/bin")) / "kiln"
SOLID, MOVEABLE = 0x1, 0x4000


class Fault(Exception):
    """A check that did not hold."""


def run(*command: object) -> str:
    done = subprocess.run(
        [str(word) for word in command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=600,
        check=False,
    )
    if done.returncode:
        raise Fault(f"{Path(str(command[0])).name} {command[1]} failed:\n{done.stdout}")
    return done.stdout


def demand(condition: object, what: str, output: str) -> None:
    if not condition:
        raise Fault(f"expected {what}:\n{output}")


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


def play(engine: Path, source: Path, folder: Path) -> str:
    # Under a name of its own, so that a map built into the engine cannot stand in for it.
    name = "checked"
    content = ["--content", os.environ["CONTENT"]] if os.environ.get("CONTENT") else []
    run(KILN, "build", source, "-o", folder, "--map-name", name, *content)
    vault, empty = folder / f"{name}.vault", folder / "empty"
    empty.mkdir()
    verdict = run(engine / "kerosene-tools", "vault", "verify", vault)
    demand("entries verified" in verdict, "upstream to verify the vault", verdict)

    headless = ["--portable", "--headless", "640", "+map", name]
    log = run(engine / "kerosene", "--content", empty, "--vault", vault, *headless)
    hulls = plain_fixed_brushes((folder / f"{name}.kbsp").read_bytes())
    # A material that the map names and nobody supplied is the map's doing, not the compiler's.
    warnings = [line for line in re.findall(r"\[(?:WARN|ERROR).*", log) if ".kmat_c" not in line]
    demand(f"mounted {vault}" in log, "the vault to be mounted", log)
    demand(f"map: {name} (" in log, "the map to load", log)
    demand("on ground: true" in log, "the player on the ground", log)
    demand("no warnings" in log and not warnings, "no warnings", log)
    demand(f" {hulls} static hulls" in log, f"{hulls} static hulls", log)
    return f"plays, with {hulls} hulls"


def read_upstreams_level(engine: Path, source: Path, folder: Path) -> str:
    copy = Path(shutil.copy(source, folder / "theirs.kmap"))
    level = copy.with_suffix(".kbsp")
    run(engine / "kerosene-tools", "cleave", copy)
    for stage in ("umbra", "resonance", "radiance"):
        run(engine / "kerosene-tools", stage, level)
    run(KILN, "inspect", level)
    for stage in ("umbra", "resonance", "radiance"):
        run(KILN, stage, level)
    return "upstream's level is read and rebaked"


def main() -> int:
    found = shutil.which("kerosene", path=os.environ.get("ENGINE") or None)
    if not found:
        print("The engine was not found. Put it on PATH, or name its folder with ENGINE=DIR.")
        return 4
    more = [Path(name) for name in os.environ.get("MAPS", "").split()]
    faults = 0
    for source in sorted(ROOT.glob("examples/*.kmap")) + more:
        checks = [play, read_upstreams_level] if source.suffix == ".kmap" else [play]
        for check in checks:
            with tempfile.TemporaryDirectory() as folder:
                try:
                    print(f"{source.name}: {check(Path(found).parent, source, Path(folder))}")
                except Fault as fault:
                    print(f"{source.name}: FAILED: {fault}")
                    faults += 1
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
