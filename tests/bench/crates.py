"""A source of a few megabytes, since the examples are too small to time a parser on."""

from pathlib import Path

from tests.bench.measure import run

Corner = tuple[int, int, int]
CRATES_A_SIDE = 80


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
