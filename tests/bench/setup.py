"""What is measured, and on which maps."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.bench.measure import Run, run

SOURCES = (".kmap", ".map", ".vmf")
LIGHT = ("--samples", "2", "--bounces", "1")


@dataclass(frozen=True)
class Setup:
    program: Path
    scratch: Path
    threads: int

    def kiln(self, *words: object, threads: int | None = None) -> Run:
        return run([self.program, *words, "--threads", threads or self.threads])


def collect(folder: Path, into: Path, only: list[str]) -> list[Path]:
    """Copies a folder of maps and content, undoing zstd, and lists the maps, smallest first."""
    shutil.copytree(folder, into, copy_function=shutil.copyfile)
    for path in [into, *into.rglob("*/")]:
        path.chmod(0o755)
    for packed in into.rglob("*.zst"):
        subprocess.run(["zstd", "-dqf", "--rm", packed], check=True)
    maps = (path for path in into.rglob("*") if path.suffix.lower() in SOURCES)
    chosen = (path for path in maps if not only or path.stem in only)
    return sorted(chosen, key=lambda path: path.stat().st_size)
