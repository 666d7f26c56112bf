"""The GLB and the picture of a level, in one format of each family."""

from functools import partial
from pathlib import Path

from tests.bench.measure import best_turn_about, print_table
from tests.bench.setup import Setup

LEVELS = {"kerosene": ".kbsp", "bsp2": ".bsp", "quake3": ".bsp"}


def bench_previews(setup: Setup, source: Path) -> None:
    rows = []
    for target, extension in LEVELS.items():
        folder = setup.scratch / f"previews-{target}"
        setup.kiln("build", source, "--target", target, "-o", folder)
        level, model = folder / (source.stem + extension), folder / "level.glb"
        preview = partial(setup.kiln, "preview", level, "--content", source.parent, "-o")
        runs = best_turn_about(partial(preview, model), partial(preview, folder / "view.png"))
        rows.append([target, *runs, f"{model.stat().st_size / 1e6:.1f} MB"])
    print_table(f"Previews of {source.stem}", ["Target", "GLB", "1280 × 720", "GLB's size"], rows)
