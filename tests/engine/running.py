"""What the checks of all engines share: running a program, and demanding something of its words."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KILN = Path(os.environ.get("KILN_BIN", ROOT / "build/bin")) / "kiln"
CONTENT = [Path(name) for name in os.environ.get("CONTENT", "").split()]

# Under a name of its own, so that a map built into an engine cannot stand in for it.
NAME = "checked"


class Fault(Exception):
    """A check that did not hold."""


class Unfit(Exception):
    """The level passes a limit of the target, so there is nothing to check."""


def run(*command: object, home: Path | None = None) -> str:
    done = subprocess.run(
        [str(word) for word in command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=600,
        check=False,
        env={**os.environ, "HOME": str(home)} if home else None,
    )
    if done.returncode and "[format_limit]" in done.stdout:
        raise Unfit(next(line for line in done.stdout.splitlines() if "[format_limit]" in line))
    if done.returncode:
        raise Fault(f"{' '.join(map(str, command))} ended with {done.returncode}:\n{done.stdout}")
    return done.stdout


def demand(condition: object, what: str, output: str) -> None:
    if not condition:
        raise Fault(f"expected {what}:\n{output}")


def build(source: Path, target: str, folder: Path, *flags: str) -> None:
    content = [word for path in CONTENT for word in ("--content", path)]
    run(
        KILN,
        "build",
        source,
        "-o",
        folder,
        "--target",
        target,
        "--map-name",
        NAME,
        *content,
        *flags,
    )
