"""A generated content project, built whole, again, and after one texture changes."""

import os
import shutil
import time
import wave
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tests.bench.measure import Run, best_turn_about, print_table, run
from tests.bench.service import daemon_in
from tests.bench.setup import Setup

TEXTURES, SOUNDS, MODELS, MAPS = 500, 100, 50, 5
TEXTURE_SIDES = [128, 256, 256, 512, 256, 512, 256, 128, 512, 1024]
SOUND_RATE, MODEL_RINGS = 44100, 40
HALL = Path(__file__).parents[2] / "examples/hall.kmap"
WALLS = ("dev/grey", "dev/floor", "dev/ceiling", "dev/orange")


def write_texture(path: Path, side: int, seed: int) -> None:
    """Blotches with grain, which compress about as photographs do."""
    random = np.random.default_rng(seed)
    blotches = Image.fromarray(random.integers(40, 200, (16, 16, 3), np.uint8))
    smooth = np.asarray(blotches.resize((side, side), Image.Resampling.BICUBIC), np.int16)
    grainy = np.clip(smooth + random.integers(-6, 7, (side, side, 1)), 0, 255)
    Image.fromarray(grainy.astype(np.uint8)).save(path)


def write_sound(path: Path, seed: int) -> None:
    moments = np.arange(SOUND_RATE * (1 + seed % 5)) / SOUND_RATE
    noise = np.random.default_rng(seed).normal(0, 0.03, len(moments))
    samples = 0.4 * np.sin(2 * np.pi * (110 + 7 * seed) * moments) + noise
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, SOUND_RATE, 0, "NONE", ""))
        sound.writeframes((samples * 32767).astype("<i2").tobytes())


def write_model(path: Path, seed: int) -> None:
    """A vase of 3,000 triangles."""
    count = MODEL_RINGS
    steps = np.linspace(0, 1, count)
    height, turn = np.repeat(steps, count), np.tile(steps, count)
    radius = 0.3 + 0.1 * np.sin(height * (3 + seed % 7))
    x, z = np.cos(2 * np.pi * turn), -np.sin(2 * np.pi * turn)

    def lines(word: str, *columns: NDArray[np.float64]) -> list[str]:
        return [word + "".join(f" {n:.6f}" for n in row) for row in zip(*columns, strict=True)]

    text = lines("v", radius * x, height, radius * z) + lines("vt", turn, height)
    text += [*lines("vn", x, 0 * x, z), f"usemtl set{seed % 10}/t{seed}"]
    for first in (
        row * count + column + 1 for row in range(count - 1) for column in range(count - 1)
    ):
        corners = (first, first + 1, first + count + 1, first + count)
        text.append("f" + "".join(f" {n}/{n}/{n}" for n in corners))
    path.write_text("\n".join(text) + "\n")


def texture_path(content: Path, index: int) -> Path:
    return content / f"art/set{index % 10}/t{index}.{'jpg' if index % 7 == 6 else 'png'}"


def write_project(folder: Path) -> Path:
    content = folder / "content"
    for name in ["maps", "sound", "materials", *(f"art/set{index}" for index in range(10))]:
        (content / name).mkdir(parents=True)
    (folder / "bench.kproj").write_text('project\n{\n\t"name" "bench"\n}\n')
    for index in range(TEXTURES):
        write_texture(texture_path(content, index), TEXTURE_SIDES[index // 10 % 10], index)
    for index in range(SOUNDS):
        write_sound(content / f"sound/s{index}.wav", index)
    for index in range(MODELS):
        write_model(content / f"art/set{index % 10}/m{index}.obj", index)
    for index in range(MAPS):
        text = HALL.read_text()
        for column, wall in enumerate(WALLS):
            text = text.replace(f'"{wall}"', f'"set{column}/t{10 * (index + 1) + column}"')
        (content / f"maps/hall{index}.kmap").write_text(text)
    return folder


def build_upstream(setup: Setup, tools: Path, project: Path, parts: list[str]) -> Run:
    """In a copy, since it writes among the sources and skips what it finds there."""
    copy = setup.scratch / "upstream"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(project, copy, copy_function=os.link)
    only = [f"--only={part}" for part in parts]
    return run([tools, "kiln", "--content", copy / "content", "-q", "-j", setup.threads, *only])


def race_row(
    setup: Setup, engine: Path | None, project: Path, title: str, parts: list[str]
) -> list[object]:
    words = ("build", project, "-o", setup.scratch / "out", "--no-cache", "--only", ",".join(parts))
    if not engine:
        return [title, *best_turn_about(partial(setup.kiln, *words))]
    upstream = partial(build_upstream, setup, engine / "kerosene-tools", project, parts)
    ours, theirs = best_turn_about(partial(setup.kiln, *words), upstream)
    return [title, f"{ours}; upstream {theirs}, {theirs.seconds / ours.seconds:.1f} times as long"]


def rebuild_row(setup: Setup, project: Path, title: str) -> list[object]:
    build = setup.kiln("build", project, "-o", setup.scratch / "out", "--json")
    ends = [event for event in build.events() if "cached" in event]
    ran = [event["stage"] for event in ends if not event["cached"]]
    return [title, f"{build}; {len(ran)} of {len(ends)} tasks ran: {', '.join(ran) or 'none'}"]


def service_rows(setup: Setup, project: Path) -> list[list[object]]:
    upload = Path(shutil.make_archive(str(setup.scratch / "project"), "tar", project)).read_bytes()
    with daemon_in(setup.program.parent, setup.scratch / "project-data") as daemon:
        start = time.perf_counter()
        build = daemon.build(upload, "project.tar")
        seconds = time.perf_counter() - start
    largest = max(build["stages"], key=lambda stage: stage.get("peak_rss_kb", 0))
    task = f"{largest['stage']}, {largest['peak_rss_kb'] / 1024:.0f} MB"
    return [["Through the service", f"{seconds:.2f} s"], ["Its largest task", task]]


def bench_project(setup: Setup, engine: Path | None) -> None:
    os.environ["XDG_CACHE_HOME"] = str(setup.scratch / "cache")
    project = write_project(setup.scratch / "project")
    assets = ["textures", "sounds", "models", "pack"]
    rows = [race_row(setup, engine, project, "All of it", [*assets, "maps"])]
    rows.append(race_row(setup, engine, project, "Without the maps", assets))
    setup.kiln("build", project, "-o", setup.scratch / "out")
    rows.append(rebuild_row(setup, project, "Again"))
    for title, index in ("A texture that no map uses changes", 9), ("One that a map uses", 10):
        write_texture(texture_path(project / "content", index), TEXTURE_SIDES[index // 10], 999)
        rows.append(rebuild_row(setup, project, title))
    counts = f"{TEXTURES} textures, {SOUNDS} sounds, {MODELS} models and {MAPS} maps"
    print_table(
        f"A project of {counts}", ["Measure", "Result"], rows + service_rows(setup, project)
    )
