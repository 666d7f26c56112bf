"""`make bench`; docs/performance.md gives the method."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.bench.archives import bench_archives
from tests.bench.awkward import bench_awkward
from tests.bench.chart import draw_chart
from tests.bench.cluster import bench_cluster
from tests.bench.fairness import bench_fairness
from tests.bench.goldsrc import bench_goldsrc
from tests.bench.load import bench_load
from tests.bench.measure import CommandFailed, describe_machine
from tests.bench.parsing import bench_parsing
from tests.bench.peer import Peer
from tests.bench.previews import bench_previews
from tests.bench.project import bench_project
from tests.bench.race import Race
from tests.bench.recipes import bench_recipes
from tests.bench.service import bench_service
from tests.bench.setup import Setup, collect
from tests.bench.stages import bench_builds, bench_growth, bench_rays, bench_threads
from tests.bench.stalled import bench_stalled
from tests.bench.upstream import bench_upstream
from tests.bench.wire import bench_wire

EXAMPLES = Path(__file__).parents[2] / "examples"
SECTIONS = [
    "peer",
    "goldsrc",
    "builds",
    "threads",
    "growth",
    "awkward",
    "rays",
    "previews",
    "upstream",
    "project",
    "parse",
    "archives",
    "recipes",
    "service",
    "wire",
    "fairness",
    "stalled",
    "load",
    "cluster",
]


def words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tests.bench")
    parser.add_argument("--bin", type=Path, default="build/bin", help="the built programs")
    parser.add_argument("--maps", type=Path, default=EXAMPLES, help="maps and their content")
    parser.add_argument("--only", type=words, default=[], help="names of maps, without extension")
    parser.add_argument("--sections", type=words, default=SECTIONS, help=", ".join(SECTIONS))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--peer", type=Path, help="ericw-tools' qbsp, vis and light")
    parser.add_argument("--sdhlt", type=Path, help="the folder of SDHLT's programs")
    parser.add_argument("--engine", type=Path, help="the folder of kerosene-tools")
    parser.add_argument("--earlier", type=Path, help="the folder of an earlier kilnctl")
    parser.add_argument("--judge", type=Path, help="a program that checks a level")
    parser.add_argument("--awkward", type=Path, help="a program that prints awkward maps")
    parser.add_argument("--converged", type=words, default=[], help="maps for reference bakes")
    parser.add_argument("--chart", type=Path, help="an .svg to draw the peer's section in")
    arguments = parser.parse_args()
    if not set(arguments.sections) <= set(SECTIONS):
        parser.error(f"the sections are {', '.join(SECTIONS)}")
    return arguments


def bench_peer(setup: Setup, maps: list[Path], arguments: argparse.Namespace) -> None:
    race = Race(setup, Peer(arguments.peer, setup.threads), arguments.judge, arguments.converged)
    try:
        for source in maps:
            race.run_level(source)
    finally:  # a level that fails does not cost the earlier ones' figures
        race.print_tables()
    if arguments.chart:
        ratios = {stage: [heat.ratio for heat in heats] for stage, heats in race.heats.items()}
        draw_chart(ratios, arguments.chart)


def bench(setup: Setup, maps: list[Path], arguments: argparse.Namespace) -> None:
    classic = [path for path in maps if path.suffix.lower() == ".map"]
    if "peer" in arguments.sections and arguments.peer:
        bench_peer(setup, classic, arguments)
    if "goldsrc" in arguments.sections and arguments.sdhlt:
        bench_goldsrc(setup, arguments.sdhlt, classic)
    if "builds" in arguments.sections:
        bench_builds(setup, maps)
    if "threads" in arguments.sections:
        bench_threads(setup, maps[-1:])
    if "growth" in arguments.sections and classic:
        bench_growth(setup, classic[-1])
    if "awkward" in arguments.sections and arguments.awkward:
        bench_awkward(setup, arguments.awkward)
    if "rays" in arguments.sections:
        bench_rays(setup, maps)
    if "previews" in arguments.sections:
        bench_previews(setup, maps[-1])
    if "upstream" in arguments.sections and arguments.engine:
        bench_upstream(setup, arguments.engine, maps)
    if "project" in arguments.sections:
        bench_project(setup, arguments.engine)
    if "parse" in arguments.sections:
        bench_parsing(setup, maps)
    if "recipes" in arguments.sections:
        bench_recipes(setup)
    if "archives" in arguments.sections:
        bench_archives(setup)
    if "service" in arguments.sections:
        bench_service(setup.program.parent, setup.scratch, EXAMPLES / "room.kmap", maps[-1])
    if "wire" in arguments.sections and classic:
        bench_wire(setup.program.parent, setup.scratch, classic[-1], arguments.earlier)
    if "fairness" in arguments.sections:
        bench_fairness()
    if "stalled" in arguments.sections:
        bench_stalled()
    if "load" in arguments.sections:
        bench_load()
    if "cluster" in arguments.sections:
        bench_cluster(EXAMPLES / "hall.kmap")


def main() -> None:
    arguments = parse_arguments()
    programs = arguments.bin.resolve()
    print(describe_machine(programs))
    with tempfile.TemporaryDirectory(prefix="kiln-bench-") as folder:
        maps = collect(arguments.maps, Path(folder) / "sources", arguments.only)
        if not maps:
            sys.exit(f"{arguments.maps} holds no such maps")
        try:
            bench(Setup(programs / "kiln", Path(folder), arguments.threads), maps, arguments)
        except CommandFailed as failure:
            sys.exit(str(failure))


if __name__ == "__main__":
    main()
