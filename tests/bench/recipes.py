"""What it costs to turn a recipe into brushes, as a town grows."""

import math
from pathlib import Path

from tests.bench.measure import Run, best_turn_about, print_table
from tests.bench.setup import Setup

SIZES = (1000, 10000)
INSTANCES_A_HOUSE = 8
PLOT_METRES = 12


def pose(x: float = 0, y: float = 0, z: float = 0, yaw: float = 0) -> str:
    half = math.radians(yaw) / 2
    return f"(translation: ({x}, {y}, {z}), rotation: (0, {math.sin(half)}, 0, {math.cos(half)}))"


def node(shape: str, at: str = pose()) -> str:
    return f"(shape: {shape}, pose: {at})"


def part(name: str, geometry: str, **sockets: str) -> str:
    listed = ", ".join(f'(id: "{socket}", pose: {at})' for socket, at in sockets.items())
    element = (
        f'(id: "e", material_slot: "wall", cut_material_slot: Some("cut"), geometry: {geometry})'
    )
    return f'(id: "{name}", elements: [{element}], sockets: [{listed}])'


def parts() -> list[str]:
    def wall(name: str, cutter: str) -> str:
        solid = node("Cuboid(size: (5.75, 3, 0.25))", pose(z=-0.25))
        geometry = node(f"Difference(solid: {solid}, cutters: [{cutter}])")
        return part(name, geometry, start=pose(), end=pose(6, yaw=90))

    window = node("Cuboid(size: (1, 1.2, 1))", pose(1, 1, -0.5))
    roof = "Hull(points: [(0, 0, 0), (6, 0, 0), (0, 0, 6), (6, 0, 6), (2, 2, 3), (4, 2, 3)])"
    corners = {
        "front": pose(0, 0.2, 6),
        "top": pose(0, 3.2),
        "a": pose(2, 0, 7),
        "b": pose(4, 0, 7),
    }
    return [
        part("floor", node("Cuboid(size: (6, 0.2, 6))"), **corners),
        wall("door", node("Cuboid(size: (1.2, 2.3, 1))", pose(2.4, -0.1, -0.5))),
        wall("windows", node(f"Array(solid: {window}, count: 2, step: {pose(3)})")),
        part("roof", node(roof), start=pose()),
        part("post", node("Cylinder(radius: 0.15, height: 2.5, segments: 12)"), start=pose()),
    ]


def house(number: int, at: str) -> list[str]:
    """Eight instances, of which all but the floor are attached."""
    links = [("door", 0, "front"), *(("windows", wall, "end") for wall in (1, 2, 3))]
    links += [("roof", 0, "top"), ("post", 0, "a"), ("post", 0, "b")]
    instances = [f'(id: "{number}.0", part: "floor", materials: {{}}, pose: {at})']
    for own, (name, target, socket) in enumerate(links, 1):
        attach = f'socket: "start", target: "{number}.{target}", target_socket: "{socket}"'
        instances.append(
            f'(id: "{number}.{own}", part: "{name}", materials: {{}}, pose: {pose()}, '
            f"attach: Some(({attach}, facing: Aligned)))"
        )
    return instances


def write_town(folder: Path, instances: int) -> Path:
    houses = instances // INSTANCES_A_HOUSE
    side = math.isqrt(houses) + 1
    lines: list[str] = []
    for number in range(houses):
        x, z = (PLOT_METRES * (place - side // 2) for place in divmod(number, side))
        lines += house(number, pose(x, 0, z, yaw=number * 7 % 30))
    path = folder / f"town{instances}.ron"
    path.write_text(
        '(id: "town", merged: true, materials: {"wall": "dev:orange", "cut": "dev:grey"},\n'
        "parts: [" + ",\n".join(parts()) + "],\ninstances: [" + ",\n".join(lines) + "])\n"
    )
    return path


def bench_recipes(setup: Setup) -> None:
    """The whole of `kiln convert`: reading, cutting, the overlap report and the .kmap's text."""
    towns = [write_town(setup.scratch, size) for size in SIZES]

    def convert(town: Path) -> Run:
        return setup.kiln("convert", town, "-o", town.with_suffix(".kmap"))

    small, large = best_turn_about(lambda: convert(towns[0]), lambda: convert(towns[1]))
    rows = [
        [
            size,
            town.with_suffix(".kmap").read_bytes().count(b"\tsolid\n"),
            run,
            f"{run.seconds / small.seconds:.1f}",
            f"{run.cpu_seconds / small.cpu_seconds:.1f}",
            f"{run.megabytes / small.megabytes:.1f}",
        ]
        for size, town, run in zip(SIZES, towns, (small, large), strict=True)
    ]
    print_table(
        "Recipes",
        ["Instances", "Brushes", "To a .kmap", "Time ratio", "CPU ratio", "Memory ratio"],
        rows,
    )
