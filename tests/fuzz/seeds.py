"""The inputs that each fuzz target starts from, made from our own examples."""

import hashlib
import json
import shutil
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path

from tests.cli.meshes import SHEETS
from tests.cli.studio import studio_model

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


def projects() -> Iterator[bytes]:
    """A few files each, as project.c splits them."""
    groups = [
        ["art/props/lever.*"],
        ["art/props/post.glb"],
        ["art/props/barrel.obj"],
        ["sound/yard/bell.flac", "scripts/*"],
        ["sound/yard/hum.wav", "sound/timbre.kcfg"],
        ["textures/metal/plate/*", "materials/walls/*"],
    ]
    for patterns in groups:
        paths = [path for pattern in patterns for path in sorted(YARD.glob(f"content/{pattern}"))]
        parts = [f"{path.relative_to(YARD)}\n".encode() + path.read_bytes() for path in paths]
        yield b"\n=== ".join(parts)
    for sample in files(SAMPLES / "project", "*"):
        yield sample + b"=== maps/cell.map\n" + (SAMPLES / "map/cell.map").read_bytes()


def requests() -> Iterator[bytes]:
    def request(line: str, body: object = "", *fields: str) -> bytes:
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        head = [f"{line} HTTP/1.1", "Authorization: Bearer $TOKEN", *fields]
        return "\r\n".join([*head, f"Content-Length: {len(body)}", "", ""]).encode() + body

    digest, is_json = hashlib.sha256(b"x").hexdigest(), "Content-Type: application/json"
    blob = request(f"PUT /v1/blobs/{digest}", "x")
    listed = {"files": [{"path": "maps/a.map", "sha256": digest}]}
    part = '--cut\r\nContent-Disposition: form-data; name="{}"{}\r\n\r\n{}\r\n'.format
    form = part("quality", "", "fast") + part("file", '; filename="a/b.map"', "x") + "--cut--\r\n"
    packed = b"\x28\xb5\x2f\xfd\x20\x01\x09\x00\x00x"
    upload = "POST /v1/builds?name=a.map&label=jam:one&subject=ann&supersede=a&samples=2&wait=1"
    yield request(upload, "x", "Idempotency-Key: k") + request("GET /v1/builds?limit=2&label=a:b")
    yield request("POST /v1/builds?name=a.map", packed, "Content-Encoding: zstd")
    yield request("POST /v1/builds", form, "Content-Type: multipart/form-data; boundary=cut")
    yield blob + request("POST /v1/builds", listed | {"name": "a"}, is_json)
    yield blob + request("PUT /v1/content-sets/a", listed) + request("GET /v1/content-sets/a")
    yield request("POST /v1/builds", {"builds": ["a", "b"]}, is_json)
    yield request("POST /v1/blobs/missing", {"sha256": [digest]})
    yield request("POST /v1/tokens", {"owner": "a", "scopes": ["read"], "expires_in": 5})
    yield request("POST /v1/webhooks", {"url": "http://[::1]:1/a"}) + request("GET /metrics")
    yield request("OPTIONS /v1/info", "", "Origin: null") + request("GET /v1/builds?cursor=1")
    yield b"GET /v1/builds/a/events?after=1&link=9999999999.a.00 HTTP/1.1\r\n\r\n"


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
        "model": files(YARD, "*.obj", "*.gltf") + [*SHEETS.values(), studio_model()],
        "service": files(SAMPLES / "service", "*"),
        "project": list(projects()),
        "request": list(requests()),
    }
    yield from ((target, data) for target, inputs in given.items() for data in inputs)
    yield from compiled(kiln, scratch)
