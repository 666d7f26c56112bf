"""Runs one command, and prints tables."""

import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class CommandFailed(Exception):
    """A measured command ended with an error."""


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str
    stopped: bool = False  # at its time limit, so both figures are lower bounds

    def events(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.output.splitlines() if line.startswith("{")]

    def __str__(self) -> str:
        return f"{'>' if self.stopped else ''}{self.seconds:.2f} s {self.megabytes:.0f} MB"


def run(command: Sequence[object], limit: float | None = None) -> Run:
    """Wall time and peak resident memory.

    GNU time takes the memory, since a child of Python starts out with Python's own peak.
    """
    words = [str(word) for word in command]
    if limit is not None:
        words = ["timeout", "--foreground", "--signal=KILL", f"{max(limit, 0.01):.2f}", *words]
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        ended = subprocess.run(
            ["/usr/bin/time", "--quiet", "--format=%M", f"--output={usage.name}", *words],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        seconds = time.perf_counter() - start
        megabytes = int(usage.read().split()[-1]) / 1024
    stopped = limit is not None and ended.returncode == 128 + signal.SIGKILL
    if ended.returncode and not stopped:
        raise CommandFailed(f"{' '.join(words)} failed:\n{ended.stdout[-1000:]}")
    return Run(seconds, megabytes, ended.stdout, stopped)


def print_table(title: str, head: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """In Markdown, ready for the docs."""
    if not rows:
        return
    cells = [list(head), *([str(cell) for cell in row] for row in rows)]
    widths = [max(3, *(len(row[i]) for row in cells)) for i in range(len(head))]
    cells.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for row in cells:
        padded = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print("| " + " | ".join(padded) + " |", flush=True)


def describe_machine(programs: Path) -> str:
    version = json.loads(run([programs / "kiln", "version", "--json"]).output)
    return f"kiln {version['version']} on {version['rays']}, {len(os.sched_getaffinity(0))} cores"
