"""A light user's builds while another user sends the heaviest work that the quotas allow."""

import io
import json
import math
import random
import re
import statistics
import time
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import count

from tests.bench.measure import CommandFailed, print_table
from tests.bench.service import milliseconds
from tests.service.harness import ROOM, Client, Daemon, Daemons

ROUNDS, GAP_S, SETTLE_S = 15, 0.2, 3
QUALITIES = ("check", "fast")
MAPS_A_ZIP, SLABS, CROWD = 4, 1500, 30
SLOW_LIGHT = {"exhaustive": True, "samples": 8, "bounces": 8}

Vector = tuple[float, ...]


def box(centre: Vector, halves: Vector, turn: float = 0, tilt: float = 0) -> str:
    a, b, c, d = math.cos(turn), math.sin(turn), math.cos(tilt), math.sin(tilt)
    axes = [(a, b, 0), (-b * c, a * c, d), (b * d, -a * d, c)]

    def point(*along: float) -> str:
        steps = [[s * x for x in axis] for s, axis in zip(along, axes, strict=True)]
        return "( {:.3f} {:.3f} {:.3f} )".format(*map(sum, zip(centre, *steps, strict=True)))

    sides = []
    for axis in range(3):
        for sign in (1, -1):
            corners = [[0.0] * 3 for _ in range(3)]
            corners[0][(axis + 1) % 3], corners[2][(axis + 2) % 3] = 64 * sign, 64
            for corner in corners:
                corner[axis] = sign * halves[axis]
            sides.append(" ".join(point(*corner) for corner in corners) + " wall 0 0 0 1 1\n")
    return "{\n" + "".join(sides) + "}\n"


def slow_map() -> str:
    """A room of thin slabs that cross each other, which even a check takes long to cut up."""
    chance = random.Random(1)
    brushes = [
        box(
            tuple(sign * 1040 * (i == axis) for i in range(3)),
            tuple(16 if i == axis else 1056 for i in range(3)),
        )
        for axis in range(3)
        for sign in (1, -1)
    ]
    for _ in range(SLABS):
        centre = tuple(chance.uniform(-300, 300) for _ in range(3))
        brushes.append(box(centre, (400, 400, 1), chance.uniform(0, 6), chance.uniform(0, 3)))
    start = '{\n"classname" "info_player_start"\n"origin" "950 950 950"\n}\n'
    return '{\n"classname" "worldspawn"\n' + "".join(brushes) + "}\n" + start


def project(source: str, suffix: str) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr("kiln.json", json.dumps(SLOW_LIGHT))
        for number in range(MAPS_A_ZIP):
            files.writestr(f"maps/m{number}{suffix}", source)
    return archive.getvalue()


def send_until_refused(hub: Client, subjects: list[str]) -> int:
    """Checks of slow maps and exhaustive `fast` bakes in turn. Gives how many were accepted."""
    hall = ROOM.with_name("hall.kmap").read_text()
    uploads = {"check": project(slow_map(), ".map"), "fast": project(hall, ".kmap")}
    for sent in count():
        quality, subject = QUALITIES[sent % 2], subjects[sent // 2 % len(subjects)]
        answer = hub.send(uploads[quality], name="heavy.zip", quality=quality, subject=subject)
        if answer.status_code == 429:
            break
        if not answer.ok:
            raise CommandFailed(answer.text)
    return sent


def raised(height: re.Match[str], by: int) -> str:
    return f" {int(height[1]) + by})"


def rooms() -> Iterator[str]:
    """Each is higher than the last, so that it is not in the cache."""
    text = ROOM.read_text()
    for more in count():
        yield re.sub(r" (1[6-9]\d)\)", partial(raised, by=more), text)


def median_ms(user: Client, quality: str, sources: Iterator[str]) -> float:
    def build() -> None:
        built = user.build(next(sources), name=ROOM.name, quality=quality, subject="light")
        if built["state"] != "succeeded":
            raise CommandFailed(f"the room's build failed: {built}")
        if any(stage["cached"] for stage in built["stages"] if stage["stage"] == "cleave"):
            raise CommandFailed("the room was in the cache")

    times = []
    for _ in range(ROUNDS):
        time.sleep(GAP_S)
        times.append(milliseconds(build))
    return statistics.median(times)


def check_still_busy(hub: Client) -> None:
    if hub.ok("GET", "/v1/builds?state=failed")["builds"]:
        raise CommandFailed("some of the heavy work failed")
    running = hub.ok("GET", "/v1/builds?state=running&limit=200")["builds"]
    if {build["options"]["quality"] for build in running} != set(QUALITIES):
        raise CommandFailed("the heavy work ended before the measurement did")


def measure(daemon: Daemon, subject_count: int) -> Iterator[list[str]]:
    hub, sources = daemon.owner(), rooms()
    users = {"Another owner": daemon.owner()}
    if subject_count == 1:
        users["Another subject of its owner"] = hub
    cases = [(name, user, quality) for name, user in users.items() for quality in QUALITIES]
    idle = [median_ms(user, quality, sources) for _, user, quality in cases]
    sent = send_until_refused(hub, [f"heavy {number}" for number in range(subject_count)])
    time.sleep(SETTLE_S)
    busy = [median_ms(user, quality, sources) for _, user, quality in cases]
    check_still_busy(hub)
    heavy = "One subject" if subject_count == 1 else f"{subject_count} subjects of one owner"
    for (name, _, quality), idle_ms, busy_ms in zip(cases, idle, busy, strict=True):
        times = [f"{idle_ms:.0f} ms", f"{busy_ms:.0f} ms", f"{busy_ms / idle_ms:.1f}"]
        yield [f"{heavy}, {sent} builds", name, quality, *times]


def bench_fairness() -> None:
    rows: list[list[str]] = []
    for subject_count in (1, CROWD):
        with Daemons() as daemons:
            rows += measure(daemons.start(), subject_count)
    head = ["Heavy user", "Light user", "Quality", "Idle", "Beside it", "Ratio"]
    print_table(f"Fairness, on {ROOM.name}: medians of {ROUNDS}", head, rows)
