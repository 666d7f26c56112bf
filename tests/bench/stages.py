"""Our own stages: their shares of a build, what threads gain, and how they grow with the level."""

import json
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tests.bench.measure import Run, best_turn_about, print_table, run
from tests.bench.setup import LIGHT, Setup
from tests.bench.tiling import tile

STAGES = ("cleave", "umbra", "radiance")
COPIES = 10


def run_stage(setup: Setup, stage: str, source: Path, level: Path, threads: int | None) -> Run:
    """Each is a process of its own, so that its peak memory is its own."""
    operands = {
        "cleave": (source, "--target", "bsp2", "-o", level),
        "umbra": (level,),
        "radiance": (level, "--content", source.parent, *LIGHT),
        "build": (source, "--target", "bsp2", "-o", level.with_suffix(""), *LIGHT),
    }
    return setup.kiln(stage, *operands[stage], threads=threads)


def bench_builds(setup: Setup, maps: list[Path]) -> None:
    rows = []
    for source in maps:
        words = ("build", source, "-o", setup.scratch / "out", "--json")
        [build] = best_turn_about(partial(setup.kiln, *words))
        times = {event["stage"]: event["wall_ms"] for event in build.events() if "wall_ms" in event}
        shares = (times[stage] / 1000 / build.seconds for stage in (*STAGES, "resonance"))
        rows.append([source.stem, build, *(f"{share:.0%}" for share in shares)])
    print_table("Normal builds for Kerosene", ["Level", "Build", *STAGES, "resonance"], rows)


def side_by_side(runs: list[Callable[[], Run]]) -> Run:
    with ThreadPoolExecutor(len(runs)) as pool:
        started = [pool.submit(one) for one in runs]
    ended = [one.result() for one in started]
    return max(ended, key=lambda one: one.seconds)


def thread_row(setup: Setup, source: Path, stage: str) -> list[object]:
    count = setup.threads
    levels = [setup.scratch / f"level{copy}.bsp" for copy in range(count)]
    alone: list[Callable[[], Run]] = [
        partial(run_stage, setup, stage, source, level, 1) for level in levels
    ]
    together = partial(run_stage, setup, stage, source, levels[0], count)
    one, many, crowded = best_turn_about(alone[0], together, partial(side_by_side, alone), rounds=9)
    # While one thread works alone the others idle, so idle time gives the serial time.
    serial = (count * many.seconds - many.cpu_seconds) / (count - 1) / many.cpu_seconds
    gains = one.seconds / many.seconds, count * one.seconds / crowded.seconds
    return [source.stem, stage, one, many, *(f"{gain:.2f}" for gain in gains), f"{serial:.1%}"]


def bench_threads(setup: Setup, maps: list[Path]) -> None:
    stages = (*STAGES, "build") if setup.threads > 1 else ()
    rows = [thread_row(setup, source, stage) for source in maps for stage in stages]
    head = ["Level", "Stage", "1 thread", f"{setup.threads} threads", "Gain", "Machine's", "Serial"]
    print_table("Threads", head, rows)


def bench_growth(setup: Setup, source: Path) -> None:
    large = source.with_name(f"{source.stem}_tiled.map")
    large.write_bytes(tile(source.read_bytes(), COPIES))
    rows = []
    for stage in STAGES:
        one, many = best_turn_about(
            partial(run_stage, setup, stage, source, setup.scratch / "one.bsp", None),
            partial(run_stage, setup, stage, large, setup.scratch / "many.bsp", None),
        )
        rows.append([stage, one, many, f"{many.seconds / one.seconds:.1f}"])
    large.unlink()
    print_table(f"Growth of {source.stem}", ["Stage", "Once", f"{COPIES} copies", "Ratio"], rows)


def bench_rays(setup: Setup, maps: list[Path]) -> None:
    level, rows = setup.scratch / "rays.bsp", []
    for source in maps:
        _, _, bake = (run_stage(setup, stage, source, level, None) for stage in STAGES)
        traced = int(re.findall(r"(\d+) rays", bake.output)[-1])
        bare = json.loads(run([setup.program.parents[1] / "tests/bench/ray_rate", level]).output)
        rates = bare["embree"], bare["packets"], traced / bake.cpu_seconds / 1e6
        rows.append([source.stem, *(f"{rate:.1f}" for rate in rates)])
    head = ["Level", "Embree, bare", "Packets, bare", "A whole bake"]
    print_table("Millions of rays a second on one core", head, rows)
