"""Judges our level beside the peer's. docs/conformance.md gives the method."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from tests.conform.entities import Pairing, pair_entities
from tests.conform.hulls import collides_differently, scatter_in_space
from tests.conform.level import Array, Level, origin_of
from tests.conform.surfaces import (
    Spots,
    colours,
    counterparts,
    light_differs,
    scatter,
    texture_differs,
)

SAMPLES = 20_000
MOST_LIGHT, MOST_FACES, MOST_COLLISION = 0.03, 0.003, 0.003
CROWD_CELL = 128


@dataclass(frozen=True)
class Measure:
    """The points that differ, out of `total`. They lie on a surface, or else in a hull."""

    points: Array
    total: int
    limit: float
    spots: Spots | None = None
    hull: int = 0

    @property
    def share(self) -> float:
        return len(self.points) / max(self.total, 1)

    def worst(self) -> int:
        """The point at the middle of the thickest crowd of them."""
        cells = np.floor(self.points / CROWD_CELL)
        _, cell, count = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
        crowd = np.flatnonzero(cell.ravel() == count.argmax())
        return int(crowd[abs(self.points[crowd] - self.points[crowd].mean(0)).sum(1).argmin()])

    def describe(self) -> dict[str, Any]:
        facts: dict[str, Any] = {"share": self.share, "points": self.total}
        if len(self.points):
            facts["worst"] = self.points[self.worst()].round(1).tolist()
        if len(self.points) and self.spots:
            level, face = self.spots.level, self.spots.face
            classes = np.array(level.model_class)[level.face_model[face]]
            facts["textures"] = dict(Counter(self.spots.textures.tolist()).most_common(3))
            facts["classes"] = dict(Counter(classes.tolist()).most_common(3))
        return facts


@dataclass(frozen=True)
class Comparison:
    measures: dict[str, Measure]
    pairing: Pairing
    brightness: float  # our mean light over theirs
    triangles: tuple[int, int]  # in sight from all spawns: theirs, ours

    @property
    def misses(self) -> list[str]:
        return [
            name
            for name, measure in self.measures.items()
            if (
                measure.share > measure.limit if name == "light" else measure.share >= measure.limit
            )
        ]


def on_surface(spots: Spots, differs: Array, limit: float) -> Measure:
    return Measure(spots.points[differs], len(differs), limit, spots.only(differs))


def compare(theirs: Level, ours: Level, samples: int = SAMPLES) -> Comparison:
    random = np.random.default_rng(0)
    pairing = pair_entities(theirs, ours)

    wanted = scatter(theirs, samples, random)
    found = counterparts(wanted, ours, pairing.our_model)
    a, b = wanted.only(found.face >= 0), found.only(found.face >= 0)

    # Where the peer leaves two faces in one place, they flicker in an engine: either is right.
    rival = counterparts(b, theirs, pairing.their_model)
    is_rival = texture_differs(a, b) & (rival.face >= 0) & ~texture_differs(rival, b)
    a = Spots(theirs, np.where(is_rival, rival.face, a.face), a.points)

    # Nobody meets a face of ours in a pocket that the peer has filled.
    drawn = scatter(ours, samples, random)
    drawn = drawn.only(drawn.is_open_in(theirs))
    is_extra = counterparts(drawn, theirs, pairing.their_model).face < 0

    lit = ~a.is_sky
    measures = {
        "light": on_surface(a.only(lit), light_differs(a, b, pairing.their_style)[lit], MOST_LIGHT),
        "missing": on_surface(wanted, found.face < 0, MOST_FACES),
        "extra": on_surface(drawn, is_extra, MOST_FACES),
        "texture": on_surface(a, texture_differs(a, b), MOST_FACES),
    }
    points = scatter_in_space(theirs, np.concatenate([wanted.points, drawn.points]), random)
    for hull in range(theirs.hull_count):
        differing, total = collides_differently(theirs, ours, hull, points)
        measures[f"hull{hull}"] = Measure(differing, total, MOST_COLLISION, hull=hull)

    spawns = [
        origin_of(e) for e in theirs.entities if e.get("classname", "").startswith("info_player_")
    ]
    their_sight, our_sight = (
        sum(map(level.triangles_in_sight, spawns)) for level in (theirs, ours)
    )
    brightness = (colours(b.only(lit)).sum() + 1) / (colours(a.only(lit)).sum() + 1)
    return Comparison(measures, pairing, float(brightness), (their_sight, our_sight))
