"""Where two levels stop, or wet, a point or a moving box differently."""

import numpy as np

from tests.conform.level import EMPTY, SOLID, Array, Level, model_of, origin_of

# Past the reach of the largest box, so that both sides of every clipping plane are sampled.
REACH = 80
MOST_PROBED, RAYS, STEP, RAY_LENGTH = 1000, 32, 8, 1024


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


def is_in_pocket(level: Level, other: Level, hull: int, points: Array) -> Array:
    """Of points that are open in `level` alone: no ray from there reaches space that is open in
    both. Compilers differ in which closed pockets they fill, and nobody meets those. But a pocket
    with an entity in it is a room, so if `other` buries any entity, nothing is excused."""
    standing = [origin_of(e) for e in level.entities if "origin" in e and model_of(e) is None]
    places = np.reshape(standing, (-1, 3)) + 0.1  # off the floor's own plane
    if ((level.contents(hull, places) != SOLID) & (other.contents(hull, places) == SOLID)).any():
        return np.zeros(len(points), bool)
    is_closed = np.ones(len(points), bool)
    point = np.repeat(np.arange(len(points)), RAYS)
    way = np.random.default_rng(0).normal(size=(len(point), 3))
    way /= np.linalg.norm(way, axis=1, keepdims=True)
    for distance in range(STEP, RAY_LENGTH, STEP):
        tips = points[point] + way * distance
        is_open = level.contents(hull, tips) != SOLID
        is_closed[point[is_open & (other.contents(hull, tips) != SOLID)]] = False
        point, way = (rays[is_open & is_closed[point]] for rays in (point, way))
        if not len(point):
            break
    return is_closed


def collides_differently(theirs: Level, ours: Level, hull: int, points: Array) -> tuple[Array, int]:
    """The points that differ, and how many count: those open in either level, but for pockets."""
    a, b = (contents_with_models(level, hull, points) for level in (theirs, ours))
    stride = 1 + int((a != b).sum()) // MOST_PROBED  # so many that a part tells the share
    a, b, points = a[::stride], b[::stride], points[::stride]
    differing, counted = points[a != b], int(((a != SOLID) | (b != SOLID)).sum())
    is_excused = np.zeros(len(differing), bool)
    for level, other in (theirs, ours), (ours, theirs):
        is_alone = level.contents(hull, differing) != SOLID
        is_alone &= other.contents(hull, differing) == SOLID
        is_excused[is_alone] = is_in_pocket(level, other, hull, differing[is_alone])
    return differing[~is_excused], counted - int(is_excused.sum())
