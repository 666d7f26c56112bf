"""Each stage beside the peer's, on the same input, with the quality of both results."""

import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from tests.bench.lightmaps import compare
from tests.bench.measure import Run, best_turn_about, print_table, run
from tests.bench.peer import Peer, copy_level
from tests.bench.setup import LIGHT, Setup

PEER_LIGHT = ("-extra", "-bounce", 1)
PEER_CONVERGED = ("-extra4", "-bounce", 1)
OUR_CONVERGED = ("--samples", 4, "--bounces", 1, "--exhaustive")


@dataclass(frozen=True)
class Heat:
    level: str
    ours: Run
    peers: Run
    quality: dict[str, str]

    @property
    def ratio(self) -> float:
        return self.peers.seconds / self.ours.seconds

    @property
    def memory_share(self) -> float:
        return self.ours.megabytes / self.peers.megabytes


@dataclass
class Race:
    setup: Setup
    peer: Peer
    judge: Path | None
    converged: list[str]  # the levels that also get both reference bakes
    heats: dict[str, list[Heat]] = field(default_factory=dict)  # by stage
    drafts: list[list[object]] = field(default_factory=list)

    def file(self, name: str) -> Path:
        return self.setup.scratch / f"{name}.bsp"

    def info(self, level: Path) -> Any:
        return json.loads(run([self.setup.program, "inspect", level, "--json"]).output)

    def verdict(self, level: Path, *flags: str) -> Any:
        """A fault makes the judge exit 1, and is a result like any other."""
        done = subprocess.run([str(self.judge), *flags, level], stdout=subprocess.PIPE, check=False)
        return json.loads(done.stdout)

    def record(self, stage: str, heat: Heat) -> Heat:
        self.heats.setdefault(stage, []).append(heat)
        print(f"{heat.level} {stage}: {heat.ours}, {heat.peers}, {heat.quality}", file=sys.stderr)
        return heat

    def cleave(self, source: Path) -> Heat:
        level, theirs = self.file("cleave"), self.file("qbsp")
        ours, peers = best_turn_about(
            lambda: self.setup.kiln("cleave", source, "--target", "bsp2", "-o", level),
            lambda: self.peer.qbsp(source, theirs),
        )
        own, other = self.info(level)["counts"], self.info(theirs)["counts"]
        quality = {
            "Faces": f"{own['faces'] / other['faces'] - 1:+.0%}",
            "Clip nodes": f"{own['clip_nodes'] / other['clip_nodes'] - 1:+.0%}",
        }
        return self.record("Cleave", Heat(source.stem, ours, peers, quality))

    def umbra(self, source: Path) -> Heat:
        ours, peers = best_turn_about(
            lambda: self.setup.kiln("umbra", copy_level(self.file("qbsp"), "umbra")),
            lambda: self.peer.vis(copy_level(self.file("qbsp"), "vis")),
        )
        own, other = (self.info(self.file(name))["visible_leaf_pairs"] for name in ("umbra", "vis"))
        quality = {"Visible": f"{own / other - 1:+.2%}"}
        if self.judge:
            quality["Hidden lines"] = str(self.verdict(self.file("umbra"))["hidden"])
        return self.record("Umbra", Heat(source.stem, ours, peers, quality))

    def bake(self, source: Path, name: str, *flags: object) -> Run:
        level = copy_level(self.file("vis"), name)
        return self.setup.kiln("radiance", level, "--content", source.parent, *flags)

    def bake_by_peer(self, name: str, *flags: object) -> Run:
        return self.peer.light(copy_level(self.file("vis"), name), *flags)

    def radiance(self, source: Path) -> Heat:
        ours, peers = best_turn_about(
            lambda: self.bake(source, "radiance", *LIGHT),
            lambda: self.bake_by_peer("light", *PEER_LIGHT),
        )
        self.bake(source, "own", "--samples", 2, "--bounces", 0)
        self.bake_by_peer("other", "-extra", "-bounce", 0)
        direct = compare(self.file("own"), self.file("other"))
        quality = {"Direct": f"{direct.mean:.2f}", "Our error": "-", "Peer's error": "-"}
        if source.stem in self.converged:
            self.bake(source, "own", *OUR_CONVERGED)
            self.bake_by_peer("other", *PEER_CONVERGED)
            for title, pair in ("Our", ("radiance", "own")), ("Peer's", ("light", "other")):
                error = compare(*map(self.file, pair))
                quality[f"{title} error"] = f"{error.mean:.2f}, {error.percentile_99:.0f}"
        return self.record("Radiance", Heat(source.stem, ours, peers, quality))

    def build(self, source: Path, *flags: str) -> Run:
        words = ("build", source, "--target", "bsp2", "-o", self.setup.scratch / "out", *flags)
        return best_turn_about(lambda: self.setup.kiln(*words))[0]

    def run_level(self, source: Path) -> None:
        steps = [step(source).peers for step in (self.cleave, self.umbra, self.radiance)]
        peers = Run(
            sum(step.seconds for step in steps),
            sum(step.cpu_seconds for step in steps),
            max(step.megabytes for step in steps),
            "",
        )
        ours, quality = self.build(source, *LIGHT), {}
        if self.judge:
            faults = self.verdict(self.file(f"out/{source.stem}"), "--complete")["failed"]
            quality["Judge"] = ", ".join(faults) or "passes"
        self.record("Whole build", Heat(source.stem, ours, peers, quality))
        row: list[object] = [source.stem]
        for draft in (self.build(source, "--quality", name) for name in ("check", "fast")):
            row += [draft, f"{steps[0].seconds / draft.seconds:.1f}"]
        self.drafts.append(row)

    def print_tables(self) -> None:
        for stage, heats in self.heats.items():
            rows: list[list[object]] = [
                [heat.level, heat.ours, heat.peers, f"{heat.ratio:.1f}", f"{heat.memory_share:.2f}"]
                + list(heat.quality.values())
                for heat in heats
            ]
            ratio = geometric_mean(heat.ratio for heat in heats)
            share = geometric_mean(heat.memory_share for heat in heats)
            blanks = [""] * len(heats[0].quality)
            rows.append(["Geometric mean", "", "", f"{ratio:.1f}", f"{share:.2f}", *blanks])
            print_table(
                stage, ["Level", "kiln", "Peer", "Speed", "Memory", *heats[0].quality], rows
            )
        head = ["Level", "check", "qbsp over it", "fast", "qbsp over it"]
        print_table("Drafts", head, self.drafts)
