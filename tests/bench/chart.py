"""Draws how many times as fast as the peer each stage is."""

from pathlib import Path
from statistics import geometric_mean

from matplotlib import rc_context
from matplotlib.figure import Figure

TICKS = [1, 3, 10, 30, 100, 300]


def draw_chart(ratios: dict[str, list[float]], path: Path) -> None:
    """A bar for each stage's geometric mean, and a dot for each level."""
    figure = Figure(figsize=(7, 2.6), layout="constrained")
    axes = figure.subplots()
    for row, levels in enumerate(ratios.values()):
        mean = geometric_mean(levels)
        axes.barh(row, mean - 1, left=1, height=0.6, color="#f2b880")
        axes.plot(levels, [row] * len(levels), "o", markersize=4, color="#7a3b10")
        axes.text(1.05, row, f"{mean:.0f}×", va="center", fontweight="bold")
    axes.set_xscale("log")
    axes.set_xticks(TICKS, [f"{tick}×" for tick in TICKS])
    axes.set_yticks(range(len(ratios)), list(ratios))
    axes.set_xlabel("Speed over ericw-tools. Dots are levels, and bars their geometric mean.")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "kiln"}):
        figure.savefig(path, metadata={"Date": None})
