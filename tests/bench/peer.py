"""Runs ericw-tools, the peer that we measure against."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from tests.bench.measure import Run, run


def without_wad_folders(text: bytes) -> bytes:
    def strip(match: re.Match[bytes]) -> bytes:
        return match[1] + re.sub(rb"[^;]*[/\\]", b"", match[2])

    return re.sub(rb'("wad"\s+")([^"]*)', strip, text, count=1)


def copy_level(level: Path, name: str) -> Path:
    """With its portals, but not the side files in which either compiler keeps more."""
    copy = level.with_stem(name)
    for suffix in ".bsp", ".prt":
        shutil.copyfile(level.with_suffix(suffix), copy.with_suffix(suffix))
    return copy


@dataclass(frozen=True)
class Peer:
    folder: Path
    threads: int

    def tool(self, name: str, *words: object) -> Run:
        common = ("-threads", self.threads, "-lowpriority", 0, "-nolog")
        return run([self.folder / name, *common, *words])

    def qbsp(self, source: Path, level: Path) -> Run:
        copy = level.with_suffix(".map")
        copy.write_bytes(without_wad_folders(source.read_bytes()))
        return self.tool("qbsp", "-bsp2", "-leaktest", "-wadpath", source.parent, copy)

    def vis(self, level: Path) -> Run:
        return self.tool("vis", "-nostate", level)

    def light(self, level: Path, *flags: object) -> Run:
        return self.tool("light", *flags, "-lit", level)
