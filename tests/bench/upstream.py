"""The four stages beside Kerosene's own, on the same .kmap."""

from functools import partial
from pathlib import Path

from tests.bench.measure import best_turn_about, print_table, run
from tests.bench.setup import LIGHT, Setup

STAGES = {"cleave": (), "umbra": (), "resonance": (), "radiance": LIGHT}


def bench_upstream(setup: Setup, engine: Path, maps: list[Path]) -> None:
    ours, theirs = setup.scratch / "ours.kmap", setup.scratch / "theirs.kmap"
    rows = []
    for source in maps:
        for copy in ours, theirs:
            setup.kiln("convert", source, "-o", copy)
        row = [source.stem]
        for stage, flags in STAGES.items():
            suffix = ".kmap" if stage == "cleave" else ".kbsp"
            own, other = best_turn_about(
                partial(setup.kiln, stage, ours.with_suffix(suffix), *flags),
                partial(
                    run, [engine / "kerosene-tools", stage, theirs.with_suffix(suffix), *flags]
                ),
            )
            row.append(f"{own.seconds:.3f} s, {other.seconds:.3f} s")
        rows.append(row)
    print_table("Ours and upstream's", ["Level", *STAGES], rows)
