"""The compilers on whole levels, with the peer beside them."""

import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.bench.measure import CommandFailed, Run, print_table, run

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


def run_stages(setup: Setup, source: Path, threads: int) -> dict[str, Run]:
    """Each stage is a process of its own, so that its peak memory is its own."""
    level = setup.scratch / "level.kbsp"
    operands = {"cleave": (source, "-o", level), "radiance": (level, *LIGHT)}
    return {
        stage: run([setup.kiln, stage, *operands.get(stage, (level,)), "--threads", threads])
        for stage in STAGES
    }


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
    runs = {threads: run_stages(setup, source, threads) for threads in setup.threads}
    rows: list[list[object]] = [[source.stem, count, *runs[count].values()] for count in runs]
    if len(runs) > 1:
        few, many = runs[min(runs)], runs[max(runs)]
        gains = (f"{few[stage].seconds / many[stage].seconds:.2f}x" for stage in STAGES)
        rows.append([source.stem, "gain", *gains])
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
    """The best of five, by Cleave's own log."""
    command = [setup.kiln, "cleave", source, "--quality=check", "--dry-run", "--ignore-leaks"]
    logs = (re.search(r"read (\d+) bytes in ([\d.]+) ms", run(command).output) for _ in range(5))
    milliseconds, size = min((float(log[2]), int(log[1])) for log in logs if log)
    speed = f"{size / milliseconds / 1000:.0f}" if milliseconds else "too quick to tell"
    return [source.stem, size, milliseconds, speed]


def bench_levels(setup: Setup, maps: list[Path], sections: list[str]) -> bool:
    """Returns whether every level built. One that fails does not cost the others' figures."""
    stages: list[list[object]] = []
    totals: list[list[object]] = []
    parses: list[list[object]] = []
    all_built = True
    for source in maps:
        print(f"measuring {source.name}", file=sys.stderr, flush=True)
        try:
            if "parse" in sections:
                parses.append(parse_row(setup, source))
            if "stages" in sections:
                stages += stage_rows(setup, source)
            if "builds" in sections:
                totals.append(total_row(setup, source))
        except CommandFailed as failure:
            print(failure, file=sys.stderr)
            all_built = False
    print_table("Stages", ["Level", "Threads", *STAGES], stages)
    head = ["Level", "kiln build", *PEER_FLAGS, "Peer's time over ours"]
    print_table(f"Whole builds, {max(setup.threads)} threads", head, totals)
    print_table("Parsing", ["Level", "Bytes", "ms", "MB/s"], parses)
    return all_built
