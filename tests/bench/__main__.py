import argparse
import sys
import tempfile
from pathlib import Path

from tests.bench.levels import Setup, bench_levels, collect
from tests.bench.measure import describe_machine
from tests.bench.service import bench_service

EXAMPLES = Path(__file__).parents[2] / "examples"
SECTIONS = ["stages", "builds", "parse", "service"]


def words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tests.bench")
    parser.add_argument("--bin", type=Path, default="build/bin", help="the built programs")
    parser.add_argument("--maps", type=Path, default=EXAMPLES, help="maps and their content")
    parser.add_argument("--only", type=words, default=[], help="names of maps, without extension")
    parser.add_argument("--sections", type=words, default=SECTIONS, help=", ".join(SECTIONS))
    parser.add_argument("--threads", type=words, default="1,2", help="counts of threads")
    parser.add_argument("--peer", type=Path, help="ericw-tools' qbsp, vis and light")
    parser.add_argument("--peer-limit", type=float, help="seconds for the peer on one level")
    arguments = parser.parse_args()
    if not set(arguments.sections) <= set(SECTIONS):
        parser.error(f"the sections are {', '.join(SECTIONS)}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    programs = arguments.bin.resolve()
    print(describe_machine(programs))
    with tempfile.TemporaryDirectory(prefix="kiln-bench-") as folder:
        scratch = Path(folder)
        maps = collect(arguments.maps, scratch / "sources", arguments.only)
        if not maps:
            sys.exit(f"{arguments.maps} holds no such maps")
        threads = [int(count) for count in arguments.threads]
        setup = Setup(programs / "kiln", scratch, threads, arguments.peer, arguments.peer_limit)
        all_built = bench_levels(setup, maps, arguments.sections)
        if "service" in arguments.sections:
            bench_service(programs, scratch, EXAMPLES / "room.kmap", maps[-1])
    return 0 if all_built else 1


if __name__ == "__main__":
    sys.exit(main())
