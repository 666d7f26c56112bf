"""The inputs that each fuzz target starts from, made from our own examples."""

import shutil
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[2]
SAMPLES, YARD = ROOT / "tests/fuzz/samples", ROOT / "examples/yard"
ROOM, KEEP = ROOT / "examples/room.kmap", ROOT / "tests/engine/keep.map"
ARENA = ROOT / "tests/engine/arena/maps/arena.map"
BUILDS = {
    "kerosene": ("kbsp", ROOM),
    "quake": ("quake", SAMPLES / "map/cell.map"),
    "bsp2": ("quake", KEEP),
    "goldsrc": ("quake", SAMPLES / "map/cell.map"),
    "quake3": ("quake3", SAMPLES / "map/patch.map"),
    "qfusion": ("quake3", SAMPLES / "map/cell.map"),
}

Seed = tuple[str, bytes]  # the target, and an input


def files(folder: Path, *patterns: str) -> list[bytes]:
    return [path.read_bytes() for pattern in patterns for path in sorted(folder.rglob(pattern))]


def tiny_wads() -> list[bytes]:
    sizes = [256, 64, 16, 4]
    texture = struct.pack("<16s6I", b"wall", 16, 16, *(40 + sum(sizes[:i]) for i in range(4)))
    texture += bytes(sum(sizes)) + struct.pack("<H", 256) + bytes(768)
    size = len(texture)
    return [
        struct.pack("<4sII", magic, 1, 12 + size)
        + texture
        + struct.pack("<3IB3x16s", 12, size, size, kind, b"wall")
        for magic, kind in ((b"WAD2", 0x44), (b"WAD3", 0x43))
    ]


def compiled(kiln: Path, scratch: Path) -> Iterator[Seed]:
    def run(*words: object) -> None:
        subprocess.run([kiln, *map(str, words)], cwd=scratch, check=True, capture_output=True)

    for target, (name, source) in BUILDS.items():
        level = scratch / f"{target}.{'kbsp' if target == 'kerosene' else 'bsp'}"
        run("cleave", source, "--target", target, "-o", level)
        for side in files(scratch, f"{target}.ksurf", f"{target}.*prt") + [b""]:
            yield "stages", struct.pack("<I", level.stat().st_size) + level.read_bytes() + side
        for stage in "umbra", "radiance", *(["resonance"] if target == "kerosene" else []):
            run(stage, level, "--fast")
        yield name, level.read_bytes()
        run("entities", "export", level, "-o", f"{target}.ent")
    run("build", YARD, "-o", "yard", "--quality=fast", "--no-cache")
    run("vault", "unpack", "yard/yard.vault", "-o", "unpacked")
    run("vault", "pack", YARD / "content/materials", "-o", "small.vault")
    shutil.make_archive(str(scratch / "small"), "zip", YARD / "content/scripts")
    yield from (("text", data) for data in files(scratch, "*.ent", "*.*prt"))
    patterns = "small.*", "*.kwalk", "*.ktex", "*.kmat_c", "*.kmdl"
    yield from (("container", data) for data in files(scratch, *patterns) if len(data) < 9000)


def all_seeds(kiln: Path, scratch: Path) -> Iterator[Seed]:
    maps = [*files(SAMPLES / "map", "*"), *(path.read_bytes() for path in (ROOM, KEEP, ARENA))]
    given = {
        "map": maps,
        "cleave": [data + b"\n" * target for data in maps for target in range(len(BUILDS))],
        "recipe": files(ROOT / "examples", "*.ron") + files(SAMPLES / "recipe", "*"),
        "text": files(SAMPLES / "text", "*") + files(YARD, "*.kmat", "*.kcfg", "*.kproj"),
        "container": tiny_wads() + files(YARD, "*.png", "*.tga", "*.jpg"),
        "model": files(YARD, "*.obj", "*.gltf"),
        "service": files(SAMPLES / "service", "*"),
    }
    yield from ((target, data) for target, inputs in given.items() for data in inputs)
    yield from compiled(kiln, scratch)
