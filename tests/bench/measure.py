"""Runs one command, and prints tables."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ENOUGH_SECONDS = 5


class CommandFailed(Exception):
    """A measured command ended with an error."""


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str

    def events(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.output.splitlines() if line.startswith("{")]

    def __str__(self) -> str:
        return f"{self.seconds:.{3 if self.seconds < 1 else 2}f} s {self.megabytes:.0f} MB"


def run(command: Sequence[object], status: int = 0) -> Run:
    """Wall time, processor time and peak resident memory.

    GNU time takes the memory, since a child of Python starts out with Python's own peak.
    """
    words = [str(word) for word in command]
    with tempfile.NamedTemporaryFile("r") as usage, tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        child = subprocess.Popen(
            ["/usr/bin/time", "--quiet", "--format=%M", f"--output={usage.name}", *words],
            stdout=log,
            stderr=subprocess.STDOUT,
        )
        _, ended, spent = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(ended)
        seconds = time.perf_counter() - start
        megabytes = int(usage.read().split()[-1]) / 1024
        log.seek(0)
        output = log.read().decode(errors="replace")
    if child.returncode != status:
        raise CommandFailed(f"{' '.join(words)} failed:\n{output[-1000:]}")
    return Run(seconds, spent.ru_utime + spent.ru_stime, megabytes, output)


def best_turn_about(*contenders: Callable[[], Run], rounds: int = 5) -> list[Run]:
    """The quickest run of each. A slow one stops early, since noise matters less to it."""
    runs: list[list[Run]] = [[] for _ in contenders]
    for _ in range(rounds):
        for contender, own in zip(contenders, runs, strict=True):
            if sum(one.seconds for one in own) < ENOUGH_SECONDS:
                own.append(contender())
    return [min(own, key=lambda one: one.seconds) for own in runs]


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
