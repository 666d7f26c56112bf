"""How often a leak is told in the right place: python -m tests.bench.leaks KILN A.map B.map ...

Each try deletes one brush of the world from a sealed Quake source, and counts if the map then
leaks. It is a hit if the reported opening touches the place where that brush was. How often the
reported position lies there is counted too. See docs/cleave.md.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

TOUCHING = 1.0
GOAL = 0.95
BRUSH = re.compile(r"^\{\s*\n(?:\s*\(.*\n)+\s*\}", re.MULTILINE)
POINT = re.compile(r"\(\s*(\S+)\s+(\S+)\s+(\S+)\s*\)")
CLASS = re.compile(r'"classname"\s+"([^"]*)"')


def world_brushes(text: str) -> list[re.Match[str]]:
    """Editors write an entity's keys before its brushes."""
    classes = [(found.start(), found[1]) for found in CLASS.finditer(text)]
    return [
        brush
        for brush in BRUSH.finditer(text)
        if max(pair for pair in classes if pair[0] < brush.start())[1]
        in ("worldspawn", "func_group")
    ]


def touches(brush: str, low: list[float], high: list[float]) -> bool:
    """Whether the box reaches the brush, by the sides of both."""
    sides = [POINT.findall(line)[:3] for line in brush.splitlines()]
    a, b, c = np.array([side for side in sides if side], float).transpose(1, 0, 2)
    normals = np.cross(a - b, c - b)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-9)
    normals = np.vstack([normals, np.eye(3), -np.eye(3)])
    distances = np.concatenate([(normals[: len(b)] * b).sum(1), high, np.negative(low)])
    distances[len(b) :] += TOUCHING
    # What they share is convex, so it has a corner where three of those planes meet.
    triples = np.array(list(combinations(range(len(normals)), 3)))
    triples = triples[abs(np.linalg.det(normals[triples])) > 1e-6]
    corners = np.linalg.solve(normals[triples], distances[triples, None])[..., 0]
    return bool((corners @ normals.T - distances < 0.01).all(1).any())


def leak_of(kiln: Path, text: str) -> dict[str, Any] | None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "try.map"
        source.write_text(text, encoding="latin-1")
        flags = ["--target", "bsp2", "--quality", "check", "--json"]
        done = subprocess.run([kiln, "cleave", source, *flags], capture_output=True, check=False)
    events = map(json.loads, done.stdout.splitlines())
    return next((event for event in events if event.get("code") == "leak"), None)


def tries(kiln: Path, source: Path, seed: int) -> Iterator[tuple[int, str, dict[str, Any]]]:
    """The line of each sealing brush, in a random order, with its text and the report."""
    text = source.read_text(encoding="latin-1")
    if leak_of(kiln, text):
        sys.exit(f"{source} leaks as it is")
    brushes = world_brushes(text)
    random.Random(seed).shuffle(brushes)
    for brush in brushes:
        if leak := leak_of(kiln, text[: brush.start()] + text[brush.end() :]):
            line = text.count("\n", 0, brush.start()) + 1
            yield line, brush[0], leak


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kiln", type=Path)
    parser.add_argument("maps", type=Path, nargs="+")
    parser.add_argument("--tries", type=int, default=200, help="shared among the maps")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    hits = centred = total = 0
    for index, source in enumerate(options.maps):
        share = (options.tries - total) // (len(options.maps) - index)
        for _, (line, brush, leak) in zip(
            range(share), tries(options.kiln, source, options.seed), strict=False
        ):
            total += 1
            centre = leak["position"]
            corners = [list(map(float, at)) for at in POINT.findall(leak["message"])] or [
                centre
            ] * 2
            is_hit = touches(brush, *corners)
            hits += is_hit
            centred += touches(brush, centre, centre)
            if not is_hit:
                print(f"{source.name}:{line}: {leak['message']}")
    print(
        f"{hits} of {total} gaps touch the place of the deleted brush, and {centred} positions do"
    )
    return 0 if total and hits >= GOAL * total else 1


if __name__ == "__main__":
    sys.exit(main())
