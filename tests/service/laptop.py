"""A user of kilnctl, and small Quake sources for them to build."""

import json
import random
import shutil
import struct
import subprocess

from harness import BIN, ROOM


class Laptop:
    """A folder, a home and a token of one's own."""

    def __init__(self, daemon, folder, token=None):
        self.folder, self.api = folder, None if token else daemon.owner()
        self.environment = {
            "HOME": str(folder / "home"),
            "KILN_SERVER": daemon.url,
            "KILN_TOKEN": token or self.api.token,
            "KILN_PUBKEY": str(daemon.public_key),
        }
        shutil.copy(ROOM, folder)

    def start(self, *words):
        return subprocess.Popen(
            [BIN / "kilnctl", *words],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *words, status=0):
        process = self.start(*words)
        output = process.communicate(timeout=100)[0]
        assert process.returncode == status, output
        return output

    def write(self, path, data):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(data.encode() if isinstance(data, str) else data)

    def files(self, folder):
        return sorted(p.name for p in (self.folder / folder).iterdir() if p.suffix != ".minisig")

    def assert_same_as_local(self, *words):
        self.run("build", *words, "-o", "remote")
        subprocess.check_output([BIN / "kiln", "build", *words, "-o", "local"], cwd=self.folder)
        for name in self.files("local"):
            remote, local = (self.folder / side / name for side in ("remote", "local"))
            assert comparable(remote) == comparable(local), name
        return json.loads((self.folder / "remote/report.json").read_text())


def comparable(path):
    """A file's bytes, or a report without the paths that its diagnostics were typed with."""
    if path.name != "report.json":
        return path.read_bytes()
    report = json.loads(path.read_text())
    return {**report, "diagnostics": sorted(d["code"] for d in report["diagnostics"])}


def box(low, high):
    (a, b, c), (x, y, z) = low, high
    planes = [
        (a, b, c, a, b + 1, c, a, b, c + 1),
        (a, b, c, a, b, c + 1, a + 1, b, c),
        (a, b, c, a + 1, b, c, a, b + 1, c),
        (x, y, z, x, y + 1, z, x + 1, y, z),
        (x, y, z, x + 1, y, z, x, y, z + 1),
        (x, y, z, x, y, z + 1, x, y + 1, z),
    ]
    side = "( {} {} {} ) ( {} {} {} ) ( {} {} {} ) brick 0 0 0 1 1\n"
    return "{\n" + "".join(side.format(*plane) for plane in planes) + "}\n"


def quake_entity(brushes="", **keys):
    return "{\n" + "".join(f'"{key}" "{value}"\n' for key, value in keys.items()) + brushes + "}\n"


def quake_room(wad):
    walls = ""
    for axis in range(3):
        for start in -16, 256:
            low, high = [-16] * 3, [272] * 3
            low[axis], high[axis] = start, start + 16
            walls += box(low, high)
    return (
        quake_entity(walls, classname="worldspawn", wad=wad)
        + quake_entity(classname="info_player_start", origin="64 64 32")
        + quake_entity(classname="light", origin="128 128 200")
    )


def brick_wad(side=64):
    texels = side * side
    offsets = [40 + texels * share // 64 for share in (0, 64, 80, 84)]
    texture = struct.pack("<16s6I", b"brick", side, side, *offsets)
    texture += random.Random(1).randbytes(texels * 85 // 64)
    entry = struct.pack("<3I2B2x16s", 12, len(texture), len(texture), 0x44, 0, b"brick")
    return struct.pack("<4s2I", b"WAD2", 1, 12 + len(texture)) + texture + entry
