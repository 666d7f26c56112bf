"""A whole default build of each Half-Life map, beside SDHLT's four programs."""

import shutil
from pathlib import Path
from statistics import geometric_mean

from tests.bench.measure import Run, best_turn_about, print_table, run
from tests.bench.setup import Setup
from tests.conform.compare import compare
from tests.conform.level import Level
from tests.conform.source import stage

PROGRAMS = "sdHLCSG", "sdHLBSP", "sdHLVIS", "sdHLRAD"


def build_with_peer(peer: Path, source: Path, threads: int) -> Run:
    """It seeks the WADs in the current folder."""
    common = "-nolog", "-high", "-threads", threads, source.stem
    steps = [run(["env", "-C", source.parent, peer.resolve() / name, *common]) for name in PROGRAMS]
    return Run(
        sum(step.seconds for step in steps),
        sum(step.cpu_seconds for step in steps),
        max(step.megabytes for step in steps),
        "",
    )


def race(setup: Setup, peer: Path, source: Path) -> tuple[Run, Run, float]:
    """Our run, the peer's, and the share of the surface that the two light differently."""
    folder = setup.scratch / "goldsrc" / source.stem
    ours = stage(source, setup.scratch / "sources", folder / "ours", wad_version=3).ours
    theirs = shutil.copytree(ours.parent, folder / "theirs") / ours.name
    words = "build", ours, "--target", "goldsrc", "--no-cache", "-o", folder
    own, peers = best_turn_about(
        lambda: setup.kiln(*words), lambda: build_with_peer(peer, theirs, setup.threads)
    )
    levels = Level(theirs.with_suffix(".bsp")), Level(folder / f"{ours.stem}.bsp")
    return own, peers, compare(*levels).measures["light"].share


def bench_goldsrc(setup: Setup, peer: Path, maps: list[Path]) -> None:
    rows: list[list[object]] = []
    speeds, efforts = [], []
    for source in maps:
        own, peers, share = race(setup, peer, source)
        speeds.append(peers.seconds / own.seconds)
        efforts.append(peers.cpu_seconds / own.cpu_seconds)
        rows.append(
            [source.stem, own, peers, f"{speeds[-1]:.1f}", f"{efforts[-1]:.1f}", f"{share:.1%}"]
        )
    means = (f"{geometric_mean(ratios):.1f}" for ratios in (speeds, efforts))
    rows.append(["Geometric mean", "", "", *means, ""])
    head = ["Level", "kiln", "SDHLT", "Speed", "By processor time", "Light differs"]
    print_table("Half-Life", head, rows)
