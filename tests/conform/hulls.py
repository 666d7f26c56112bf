"""Where two levels stop, or wet, a point or a moving box differently."""

import numpy as np

from tests.conform.level import EMPTY, SOLID, Array, Level

# Past the reach of the largest box, so that both sides of every clipping plane are sampled.
REACH = 80


def scatter_in_space(level: Level, surface: Array, random: np.random.Generator) -> Array:
    """Points about the surface, where hulls differ, and as many anywhere, for lone clip brushes."""
    low, high = np.sort(level.model_bounds[0], axis=0)
    anywhere = random.uniform(low, high, surface.shape)
    return np.concatenate([surface + random.uniform(-REACH, REACH, surface.shape), anywhere])


def contents_with_models(level: Level, hull: int, points: Array) -> Array:
    """With every model where the map puts it, but for those that the game never makes solid."""
    contents = level.contents(hull, points)
    is_open = np.flatnonzero(contents != SOLID)
    places = points[is_open]
    near, models = [is_open[:0]], [is_open[:0]]
    for model, name in enumerate(level.model_class):
        if model and name and not name.startswith(("trigger_", "func_illusionary")):
            low, high = level.model_bounds[model]
            near.append(is_open[((places > low - REACH) & (places < high + REACH)).all(1)])
            models.append(np.full(len(near[-1]), model))
    point = np.concatenate(near)
    inside = level.contents(hull, points[point], np.concatenate(models))
    contents[point[inside != EMPTY]] = inside[inside != EMPTY]
    return contents


def collides_differently(theirs: Level, ours: Level, hull: int, points: Array) -> tuple[Array, int]:
    """The points that differ, and how many count: those that are open in either level."""
    a, b = (contents_with_models(level, hull, points) for level in (theirs, ours))
    return points[a != b], int(((a != SOLID) | (b != SOLID)).sum())
