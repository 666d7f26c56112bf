"""How fast sources are read. One is generated, since the examples are too small to time."""

import re
from pathlib import Path

from tests.bench.measure import print_table, run
from tests.bench.setup import Setup

Corner = tuple[int, int, int]
CRATES_A_SIDE = 80
ROUNDS = 9
# A smaller file is read in a millisecond, most of which is the first touch of memory.
LEAST_BYTES = 200_000


def box(low: Corner, high: Corner) -> str:
    sides = []
    for axis in range(3):
        u, v = (axis + 1) % 3, (axis + 2) % 3
        for corner, order in ((low, (u, v)), (high, (v, u))):
            points = [list(corner) for _ in range(3)]
            points[1][order[0]] += 64
            points[2][order[1]] += 64
            plane = " ".join("( {} {} {} )".format(*point) for point in points)
            sides.append(f"{plane} dev/grid 0 0 0 0.25 0.25\n")
    return "{\n" + "".join(sides) + "}\n"


def write_crates(kiln: Path, folder: Path) -> list[Path]:
    """The same field of crates as a .map and as a .kmap."""
    places = [(64 * x, 64 * y) for x in range(CRATES_A_SIDE) for y in range(CRATES_A_SIDE)]
    crates = "".join(box((x, y, 0), (x + 32, y + 32, 32)) for x, y in places)
    source, converted = folder / "crates.map", folder / "crates.kmap"
    source.write_text(
        '{\n"classname" "worldspawn"\n}\n'
        '{\n"classname" "info_player_start"\n"origin" "0 0 99"\n}\n'
        f'{{\n"classname" "func_detail"\n{crates}}}\n'
    )
    run([kiln, "convert", source, "-o", converted])
    return [source, converted]


def parse_row(setup: Setup, source: Path) -> list[object]:
    """The best of several runs, by Cleave's own log."""
    words = ("cleave", source, "--quality=check", "--dry-run", "--ignore-leaks")
    outputs = (setup.kiln(*words).output for _ in range(ROUNDS))
    logs = (re.search(r"read (\d+) bytes in ([\d.]+) ms", output) for output in outputs)
    milliseconds, size = min((float(log[2]), int(log[1])) for log in logs if log)
    return [source.name, size, milliseconds, f"{size / milliseconds / 1000:.0f}"]


def bench_parsing(setup: Setup, maps: list[Path]) -> None:
    sources = [path for path in maps if path.stat().st_size >= LEAST_BYTES]
    sources += write_crates(setup.program, setup.scratch)
    rows = [parse_row(setup, source) for source in sources]
    print_table("Parsing", ["Level", "Bytes", "ms", "MB/s"], rows)
