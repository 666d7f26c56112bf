"""How the cost grows on legal but awkward maps, which a generator prints by kind and size."""

from functools import partial
from pathlib import Path

from tests.bench.measure import Run, best_turn_about, print_table, run
from tests.bench.setup import Setup

# The kind, its smaller size, and a quality of build or the one stage that is timed.
CASES = (
    ("terrain", 600, "fast"),
    ("pillars", 200, "fast"),
    ("copies", 400, "check"),
    ("tangle", 60, "check"),
    ("forest", 20, "umbra"),
    ("ball", 60, "umbra"),
)


def work_on(setup: Setup, source: Path, work: str) -> Run:
    if work == "umbra":
        setup.kiln("cleave", source)
        return setup.kiln("umbra", source.with_suffix(".kbsp"), threads=1)
    return setup.kiln("build", source, "-o", source.with_suffix(""), "--quality", work, threads=1)


def bench_awkward(setup: Setup, generator: Path) -> None:
    rows = []
    folder = setup.scratch / "awkward"
    folder.mkdir()
    for kind, size, work in CASES:
        sources = {count: folder / f"{kind}{count}.map" for count in (size, 10 * size)}
        for count, source in sources.items():
            source.write_text(run([generator, kind, count]).output)
        small, large = best_turn_about(
            *(partial(work_on, setup, s, work) for s in sources.values())
        )
        rows.append([kind, size, work, small, large, f"{large.seconds / small.seconds:.0f}"])
    print_table(
        "Awkward maps, on one thread", ["Map", "Size", "Work", "Once", "Ten times", "Ratio"], rows
    )
