"""Pairs two entity lumps, and so the models and light styles, which compilers number freely."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from tests.conform.level import Array, Entity, Level, model_of, origin_of

FIRST_SWITCHED_STYLE = 32
STYLE_KEYS = "style", "switchshadstyle"
# The game sizes triggers and moves doors by their bounds.
BOUNDS_TOLERANCE = 0.25


@dataclass(frozen=True)
class Pairing:
    our_model: Array  # for each of theirs, or -1
    their_model: Array
    their_style: Array  # for each of ours
    differences: list[str]


def place_of(level: Level, entity: Entity) -> Array:
    model = model_of(entity)
    if model and model < len(level.model_bounds):
        return np.asarray(level.model_bounds[model]).ravel()
    return np.tile(origin_of(entity), 2)


def wiring_of(entities: list[Entity]) -> Array:
    return np.array([repr((e.get("targetname"), e.get("target"))) for e in entities], dtype=str)


def pair_up(theirs: Level, ours: Level) -> tuple[list[tuple[Entity, Entity]], list[str]]:
    """Within a class: by their names, then nearest first, then in order. Tells of the rest."""
    classes: dict[str, tuple[list[Entity], list[Entity]]] = defaultdict(lambda: ([], []))
    for side, level in enumerate((theirs, ours)):
        for entity in level.entities:
            classes[entity.get("classname", "")][side].append(entity)
    pairs, left_over = [], []
    for name, (a, b) in classes.items():
        here = np.array([place_of(theirs, entity) for entity in a]).reshape(-1, 1, 6)
        there = np.array([place_of(ours, entity) for entity in b]).reshape(1, -1, 6)
        is_stranger = wiring_of(a)[:, None] != wiring_of(b)
        cost = np.round(abs(here - there).sum(2)) + 1e9 * is_stranger
        free_a, free_b = set(range(len(a))), set(range(len(b)))
        for at in np.argsort(cost, axis=None, kind="stable"):
            if not free_a or not free_b:
                break
            i, j = divmod(int(at), len(b))
            if i in free_a and j in free_b:
                free_a.remove(i)
                free_b.remove(j)
                pairs.append((a[i], b[j]))
        left_over += [f"{name}: absent"] * len(free_a) + [f"{name}: added"] * len(free_b)
    return pairs, left_over


def switched_style(entity: Entity, key: str) -> int | None:
    value = entity.get(key, "")
    return int(value) if value.isdecimal() and FIRST_SWITCHED_STYLE <= int(value) < 255 else None


def same_value(a: str | None, b: str | None) -> bool:
    if not a or not b or a == b:
        return (a or "") == (b or "")
    try:
        x, y = (np.array(value.split(), dtype=float) for value in (a, b))
    except ValueError:
        return False
    return x.shape == y.shape and bool((abs(x - y) < 1e-3).all())


def is_for_the_game(entity: Entity, key: str) -> bool:
    """The game drops keys that start with `_`, though engines read some of worldspawn's."""
    if entity.get("classname") == "worldspawn":
        return key not in ("wad", "_wad") and not key.startswith("_tb_")
    return not key.startswith("_")


def pair_entities(theirs: Level, ours: Level) -> Pairing:
    pairs, differences = pair_up(theirs, ours)
    our_model = np.full(len(theirs.model_class), -1)
    their_model = np.full(len(ours.model_class), -1)
    styles: dict[int, int] = {}
    for a, b in pairs:
        name, keys = a.get("classname", ""), set(a) | set(b)
        i, j = model_of(a), model_of(b)
        if i is not None and j is not None and i < len(our_model) and j < len(their_model):
            our_model[i], their_model[j] = j, i
            keys.discard("model")
            if i and abs(place_of(theirs, a) - place_of(ours, b)).max() > BOUNDS_TOLERANCE:
                differences.append(f"{name}: bounds of *{i}")
        for key in STYLE_KEYS:
            i, j = switched_style(a, key), switched_style(b, key)
            if i and j and styles.setdefault(j, i) == i:
                keys.discard(key)
        differences += [
            f"{name}: {key} is {b.get(key)!r}, not {a.get(key)!r}"
            for key in sorted(keys)
            if is_for_the_game(a, key) and not same_value(a.get(key), b.get(key))
        ]
    their_style = np.arange(256)
    their_style[list(styles)] = list(styles.values())
    return Pairing(our_model, their_model, their_style, differences)
