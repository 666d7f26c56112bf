"""How often a leak is told in the right place: python -m tests.bench.leaks KILN A.map B.map ...

Each try deletes one brush of the world from a sealed Quake source, and counts if the map then
leaks. It is a hit if the reported position lies where that brush was. See docs/cleave.md.
"""

import argparse
import json
import math
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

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


def height_above(brush: str, point: list[float]) -> float:
    """How far the point is outside the brush's farthest side."""
    heights = []
    for line in brush.splitlines():
        if corners := POINT.findall(line)[:3]:
            a, b, c = ([float(word) for word in corner] for corner in corners)
            u, v = ([p - q for p, q in zip(end, b, strict=True)] for end in (a, c))
            normal = [u[i - 2] * v[i - 1] - u[i - 1] * v[i - 2] for i in range(3)]
            height = sum(n * (p - q) for n, p, q in zip(normal, point, b, strict=True))
            heights.append(height / (math.hypot(*normal) or 1))
    return max(heights)


def leak_of(kiln: Path, text: str) -> dict[str, Any] | None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "try.map"
        source.write_text(text, encoding="latin-1")
        flags = ["--target", "bsp2", "--quality", "check", "--json"]
        done = subprocess.run([kiln, "cleave", source, *flags], capture_output=True, check=False)
    events = map(json.loads, done.stdout.splitlines())
    return next((event for event in events if event.get("code") == "leak"), None)


def tries(kiln: Path, source: Path, seed: int) -> Iterator[tuple[int, float, dict[str, Any]]]:
    """The line of each sealing brush, in a random order, with the report and its distance."""
    text = source.read_text(encoding="latin-1")
    if leak_of(kiln, text):
        sys.exit(f"{source} leaks as it is")
    brushes = world_brushes(text)
    random.Random(seed).shuffle(brushes)
    for brush in brushes:
        if leak := leak_of(kiln, text[: brush.start()] + text[brush.end() :]):
            line = text.count("\n", 0, brush.start()) + 1
            yield line, height_above(brush[0], leak["position"]), leak


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kiln", type=Path)
    parser.add_argument("maps", type=Path, nargs="+")
    parser.add_argument("--tries", type=int, default=200, help="shared among the maps")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    hits = total = 0
    for index, source in enumerate(options.maps):
        share = (options.tries - total) // (len(options.maps) - index)
        for _, (line, distance, leak) in zip(
            range(share), tries(options.kiln, source, options.seed), strict=False
        ):
            total += 1
            hits += distance <= TOUCHING
            if distance > TOUCHING:
                print(f"{source.name}:{line}: {distance:.0f} units off: {leak['message']}")
    print(f"{hits} of {total} gaps touch the place of the deleted brush")
    return 0 if total and hits >= GOAL * total else 1


if __name__ == "__main__":
    sys.exit(main())
