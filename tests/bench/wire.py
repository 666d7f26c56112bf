"""The bytes and the time that an edit costs a mapper on a slow link."""

import json
import random
import re
import shutil
import statistics
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from tests.bench.link import Link, link_to
from tests.bench.measure import Run, print_table, run
from tests.bench.service import Daemon, daemon_in
from tests.bench.windows import make_certificates, wine_in

SLOW_ROUNDS = 5
TIME_COLUMNS = ["Edit", "Median", "Longest", "Cuts"]
POINT = r"\( (\S+) (\S+) (\S+) \)"


def move_entity(text: str, classes: str) -> str:
    """The middle one of those classes, by 8 units."""
    found = list(re.finditer(rf'\{{[^{{}}]*"classname" "(?:{classes})"[^{{}}]*\}}', text))
    entity = found[len(found) // 2]
    moved = re.sub(r'("origin" ")(\S+)', lambda key: f"{key[1]}{float(key[2]) + 8:g}", entity[0])
    return text[: entity.start()] + moved + text[entity.end() :]


def add_brush(text: str) -> str:
    """A copy of some brush in the first half, 8 units higher, which cannot open a leak."""
    found = list(re.finditer(r"\{\s*(?:\( [^\n]*\n){6}\}", text))
    brush = random.Random(len(found)).choice(found[: len(found) // 2])
    copy = re.sub(POINT, lambda at: f"( {at[1]} {at[2]} {float(at[3]) + 8} )", brush[0])
    return f"{text[: brush.end()]}\n{copy}{text[brush.end() :]}"


EDITS: dict[str, Callable[[str], str]] = {
    "An item moves": lambda text: move_entity(text, r"(?:item|weapon|info_player)_\w+"),
    "A lamp moves": lambda text: move_entity(text, "light"),
    "A brush is added": add_brush,
}


@dataclass(frozen=True)
class Mapper:
    """Has a copy of the map, and a home of their own."""

    client: list[object]  # the command, after any variables of its environment
    daemon: Daemon
    original: Path
    folder: Path

    def edit(self, change: Callable[[str], str]) -> None:
        source = self.folder / self.original.name
        source.write_bytes(change(source.read_bytes().decode("latin1")).encode("latin1"))

    def build(self, link: Link, *words: object) -> Run:
        data, authority = self.daemon.data, self.daemon.authority
        with link_to(int(self.daemon.address.rpartition(":")[2]), link):
            server = ["--server", link.url]
            if authority:
                server = ["--server", link.url.replace("http", "https"), f"--ca-file={authority}"]
            return run(
                ["env", "-i", f"HOME={self.folder}", *self.client, "build"]
                + [self.folder / self.original.name, "--content", self.original.parent, *words]
                + [*server, "--json", "--token-file", data / "admin.token"]
                + ["--pubkey", data / "kilnd.pub"]
            )


def count_bytes(mapper: Mapper, target: str) -> list[int]:
    shutil.copyfile(mapper.original, mapper.folder / mapper.original.name)
    words = ("--target", target, "-o", mapper.folder / target)
    mapper.build(Link(), *words)
    counts = []
    for change in EDITS.values():
        mapper.edit(change)
        mapper.build(link := Link(), *words)
        counts.append(link.up + link.down)
    return counts


def compile_seconds(daemon: Daemon) -> float:
    """Of the latest build, from when the service took it to its end."""
    [build] = json.load(daemon.request("/v1/builds?limit=1"))["builds"]
    created, ended = (datetime.fromisoformat(build[key]) for key in ("created", "ended"))
    return (ended - created).total_seconds()


def time_edits(mapper: Mapper) -> list[list[object]]:
    words = ("--target", "quake", "--quality", "fast", "--install", mapper.folder / "id1")
    mapper.build(Link(), *words)
    link = Link(bytes_per_second=125_000, round_trip_seconds=0.1, mean_bytes_between_cuts=20_000)
    rows: list[list[object]] = []
    for name, change in EDITS.items():
        added, cuts = [], link.cuts
        for _ in range(SLOW_ROUNDS):
            mapper.edit(change)
            added.append(mapper.build(link, *words).seconds - compile_seconds(mapper.daemon))
        rows.append(
            [name, f"{statistics.median(added):.2f} s", f"{max(added):.2f} s", link.cuts - cuts]
        )
    return rows


def bench_windows(programs: Path, scratch: Path, source: Path) -> None:
    download = programs.parent / "dist/kilnctl-windows-x86_64.zip"
    if not download.exists() or not shutil.which("wine"):
        print("The Windows client is left out: `make test-dist` builds it, and installs Wine.\n")
        return
    folder, prefix = scratch / "Mes cartes, été", scratch / "wine"
    prefix.mkdir()
    with zipfile.ZipFile(download) as archive:
        archive.extractall(folder)
    shutil.copyfile(source, folder / source.name)
    make_certificates(folder)
    with daemon_in(programs, scratch / "tls-data", folder) as daemon, wine_in(prefix) as variables:
        client: list[object] = [f"{name}={value}" for name, value in variables.items()]
        print_table(
            "The same for the Windows client, under Wine and over TLS",
            TIME_COLUMNS,
            time_edits(Mapper([*client, "wine", folder / "kilnctl.exe"], daemon, source, folder)),
        )


def bench_wire(programs: Path, scratch: Path, source: Path, earlier: Path | None) -> None:
    """`earlier` is the folder of a release whose kilnctl sends and fetches whole files."""
    with daemon_in(programs, scratch / "wire-data") as daemon:

        def mapper(name: str, folder: Path) -> Mapper:
            (scratch / name).mkdir(exist_ok=True)
            return Mapper([folder / "kilnctl"], daemon, source, scratch / name)

        rows = []
        for target in "quake", "kerosene":
            ours = count_bytes(mapper("wire", programs), target)
            whole = count_bytes(mapper("whole", earlier), target) if earlier else None
            for i, name in enumerate(EDITS):
                row = [name, target, f"{ours[i] / 1000:,.1f} kB"]
                if whole:
                    row += [f"{whole[i] / 1000:,.0f} kB", f"1/{whole[i] / ours[i]:.1f}"]
                rows.append(row)
        head = ["Edit", "Target", "Bytes", "Whole files", "Share"][: len(rows[0])]
        print_table(f"On the wire, both ways, for {source.name}", head, rows)
        print_table(
            f"Beyond the compile, at 1 Mbit/s and 100 ms with cuts: {SLOW_ROUNDS} edits each",
            TIME_COLUMNS,
            time_edits(mapper("wire", programs)),
        )
    bench_windows(programs, scratch, source)
