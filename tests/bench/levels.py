"""The compilers on whole levels, with the peer beside them."""

import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import mean

from tests.bench.crates import write_crates
from tests.bench.measure import CommandFailed, Run, print_table, run

ROUNDS = 9
# A smaller file is read in a millisecond, most of which is the first touch of memory.
LEAST_PARSED_BYTES = 200_000
STAGES = ("cleave", "umbra", "resonance", "radiance")
SOURCES = (".kmap", ".map", ".vmf")
LIGHT = ("--samples", "2", "--bounces", "1")
PEER_FLAGS = {
    "qbsp": ("-bsp2", "-leaktest"),
    "vis": ("-nostate",),
    "light": ("-extra", "-bounce", "1", "-lit"),
}


@dataclass(frozen=True)
class Setup:
    kiln: Path
    scratch: Path
    threads: list[int]
    peer: Path | None
    peer_limit: float | None


def collect(folder: Path, into: Path, only: list[str]) -> list[Path]:
    """Copies a folder of maps and content, undoing zstd, and lists the maps."""
    shutil.copytree(folder, into, copy_function=shutil.copyfile)
    for path in [into, *into.rglob("*/")]:
        path.chmod(0o755)
    for packed in into.rglob("*.zst"):
        subprocess.run(["zstd", "-dqf", "--rm", packed], check=True)
    maps = (path for path in into.rglob("*") if path.suffix.lower() in SOURCES)
    chosen = (path for path in maps if not only or path.stem in only)
    return sorted(chosen, key=lambda path: path.stat().st_size)


def run_stage(setup: Setup, source: Path, stage: str, threads: int, copy: int = 0) -> Run:
    """Each stage is a process of its own, so that its peak memory is its own."""
    level = setup.scratch / f"level{copy}.kbsp"
    operands = {"cleave": (source, "-o", level), "radiance": (level, *LIGHT)}
    return run([setup.kiln, stage, *operands.get(stage, (level,)), "--threads", threads])


def run_side_by_side(setup: Setup, source: Path, stage: str, copies: int) -> float:
    """The seconds that each of several one-thread runs takes when all run at once."""
    with ThreadPoolExecutor(copies) as pool:
        runs = pool.map(lambda copy: run_stage(setup, source, stage, 1, copy), range(copies))
        return mean(one.seconds for one in runs)


def without_wad_folders(text: bytes) -> bytes:
    def strip(match: re.Match[bytes]) -> bytes:
        return match[1] + re.sub(rb"[^;]*[/\\]", b"", match[2])

    return re.sub(rb'("wad"\s+")([^"]*)', strip, text, count=1)


def run_peer(setup: Setup, peer: Path, source: Path) -> dict[str, Run]:
    copy = setup.scratch / "peer.map"
    copy.write_bytes(without_wad_folders(source.read_bytes()))
    common = ("-threads", max(setup.threads), "-lowpriority", 0, "-nolog")
    runs: dict[str, Run] = {}
    for tool, flags in PEER_FLAGS.items():
        operands = (
            ("-wadpath", source.parent, copy) if tool == "qbsp" else (copy.with_suffix(".bsp"),)
        )
        spent = sum(earlier.seconds for earlier in runs.values())
        limit = None if setup.peer_limit is None else setup.peer_limit - spent
        runs[tool] = run([peer / tool, *common, *flags, *operands], limit)
        if runs[tool].stopped:
            break
    return runs


def stage_rows(setup: Setup, source: Path) -> list[list[object]]:
    """The best of several rounds, in which the counts of threads take turns."""
    few, many = min(setup.threads), max(setup.threads)
    best: dict[tuple[str, int], Run] = {}
    crowded: dict[str, float] = {}
    for _, stage in product(range(ROUNDS), STAGES):
        for threads in setup.threads:
            latest = run_stage(setup, source, stage, threads)
            earlier = best.get((stage, threads), latest)
            best[stage, threads] = min(earlier, latest, key=lambda one: one.seconds)
        if few == 1 < many:
            seconds = run_side_by_side(setup, source, stage, many)
            crowded[stage] = min(crowded.get(stage, seconds), seconds)
    rows: list[list[object]] = [
        [source.stem, threads, *(best[stage, threads] for stage in STAGES)]
        for threads in setup.threads
    ]
    if few < many:
        gains = (best[stage, few].seconds / best[stage, many].seconds for stage in STAGES)
        rows.append([source.stem, "gain", *(f"{gain:.2f}x" for gain in gains)])
    if crowded:
        gains = (many * best[stage, 1].seconds / crowded[stage] for stage in STAGES)
        rows.append([source.stem, "machine's", *(f"{gain:.2f}x" for gain in gains)])
    return rows


def total_row(setup: Setup, source: Path) -> list[object]:
    command = [setup.kiln, "build", source, "-o", setup.scratch / "out", *LIGHT]
    ours = run([*command, "--threads", max(setup.threads)])
    if not setup.peer or source.suffix.lower() != ".map":
        return [source.stem, ours, *["-"] * 4]
    runs = run_peer(setup, setup.peer, source)
    ratio = sum(one.seconds for one in runs.values()) / ours.seconds
    bound = ">" if any(one.stopped for one in runs.values()) else ""
    return [
        source.stem,
        ours,
        *(runs.get(tool, "-") for tool in PEER_FLAGS),
        f"{bound}{ratio:.1f}x",
    ]


def parse_row(setup: Setup, source: Path) -> list[object]:
    """The best of several runs, by Cleave's own log."""
    command = [setup.kiln, "cleave", source, "--quality=check", "--dry-run", "--ignore-leaks"]
    outputs = (run(command).output for _ in range(ROUNDS))
    logs = (re.search(r"read (\d+) bytes in ([\d.]+) ms", output) for output in outputs)
    milliseconds, size = min((float(log[2]), int(log[1])) for log in logs if log)
    speed = f"{size / milliseconds / 1000:.0f}" if milliseconds else "too quick to tell"
    return [source.name, size, milliseconds, speed]


def bench_levels(setup: Setup, maps: list[Path], sections: list[str]) -> bool:
    """Returns whether every level built. One that fails does not cost the others' figures."""
    stages: list[list[object]] = []
    totals: list[list[object]] = []
    parses: list[list[object]] = []
    all_built = True
    for source in maps:
        print(f"measuring {source.name}", file=sys.stderr, flush=True)
        try:
            if "parse" in sections and source.stat().st_size >= LEAST_PARSED_BYTES:
                parses.append(parse_row(setup, source))
            if "stages" in sections:
                stages += stage_rows(setup, source)
            if "builds" in sections:
                totals.append(total_row(setup, source))
        except CommandFailed as failure:
            print(failure, file=sys.stderr)
            all_built = False
    if "parse" in sections:
        parses += [parse_row(setup, path) for path in write_crates(setup.kiln, setup.scratch)]
    print_table("Stages", ["Level", "Threads", *STAGES], stages)
    head = ["Level", "kiln build", *PEER_FLAGS, "Peer's time over ours"]
    print_table(f"Whole builds, {max(setup.threads)} threads", head, totals)
    print_table("Parsing", ["Level", "Bytes", "ms", "MB/s"], parses)
    return all_built
