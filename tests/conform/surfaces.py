"""Points on one level's surface, and what another level shows at the same places."""

from dataclasses import dataclass

import numpy as np

from tests.conform.level import NO_STYLE, SKY, SOLID, Array, Level, dot, spans

LIGHT_BYTES, LIGHT_SHARE = 4, 0.12
TEXEL_TOLERANCE = 0.5
# Compilers weld vertices and snap planes, so one surface differs a little between them.
PLANE_TOLERANCE, EDGE_TOLERANCE, LEAST_COSINE = 0.25, 0.05, 0.999


@dataclass(frozen=True)
class Spots:
    """Points, each on a face of the level."""

    level: Level
    face: Array
    points: Array

    def only(self, chosen: Array) -> "Spots":
        return Spots(self.level, self.face[chosen], self.points[chosen])

    @property
    def normals(self) -> Array:
        return np.asarray(self.level.face_normal[self.face])

    @property
    def textures(self) -> Array:
        return np.asarray(self.level.face_texture[self.face])

    @property
    def texels(self) -> Array:
        return self.level.project(self.level.face_axes, self.face, self.points)

    @property
    def is_sky(self) -> Array:
        return np.char.startswith(self.textures, "sky")

    def is_open_in(self, level: Level) -> Array:
        return ~np.isin(level.contents(0, self.points + self.normals / 2), (SOLID, SKY))


def scatter(level: Level, count: int, random: np.random.Generator) -> Spots:
    """Evenly by area over the faces that are drawn, less the points that are buried."""
    face = level.corner_face
    apex = level.corners[level.face_first[face]]
    u, v = level.corners - apex, level.corners[level.next_corner] - apex
    area = np.linalg.norm(np.cross(u, v), axis=1) * level.face_is_drawn[face]
    if not area.sum():
        return Spots(level, face[:0], apex[:0])
    chosen = random.choice(len(area), count, p=area / area.sum())
    weights = random.dirichlet((1, 1, 1), count)
    points = apex[chosen] + u[chosen] * weights[:, :1] + v[chosen] * weights[:, 1:2]
    spots = Spots(level, face[chosen], points)
    spots = spots.only(spots.is_open_in(level))
    return spots.only(~level.hides_in_model(spots.face, spots.points + spots.normals / 2))


def faces_near(level: Level, points: Array) -> tuple[Array, Array]:
    """Pairs of a point and a drawn face whose bounds reach the point's cell of a grid."""
    drawn = np.flatnonzero(level.face_is_drawn)
    cell = max(64.0, float(abs(level.corners).max(initial=0)) / 64)
    low = np.floor((level.face_bounds[0][drawn] - 1) / cell).astype(int)
    size = np.floor((level.face_bounds[1][drawn] + 1) / cell).astype(int) - low + 1
    owner, index = spans(np.zeros(len(drawn), int), size.prod(1))
    x, y, _ = size[owner].T
    cells = low[owner] + np.column_stack([index % x, index // x % y, index // (x * y)])
    strides = np.array([1, 1 << 20, 1 << 40])
    order = np.argsort(cells @ strides, kind="stable")
    keys, wanted = (cells @ strides)[order], np.floor(points / cell).astype(int) @ strides
    first = np.searchsorted(keys, wanted)
    point, at = spans(first, np.searchsorted(keys, wanted, "right") - first)
    return point, drawn[owner[order[at]]]


def inward_normals(level: Level) -> Array:
    """For the edge from each corner. Faces wind clockwise, so one that does not holds no point,
    as an engine would cull it. An edge too short to have a direction bounds nothing."""
    along = level.corners[level.next_corner] - level.corners
    inward = np.cross(along, level.face_normal[level.corner_face])
    length = np.linalg.norm(inward, axis=1, keepdims=True)
    return np.asarray(inward * (length > 0.25) / np.maximum(length, 1e-9))


def counterparts(spots: Spots, level: Level, models: Array) -> Spots:
    """The same points on the other level's faces, with face -1 where it has none. `models` gives
    the other level's number for each model."""
    point, face = faces_near(level, spots.points)
    is_close = level.face_model[face] == models[spots.level.face_model[spots.face]][point]
    is_close &= dot(level.face_normal[face], spots.normals[point]) > LEAST_COSINE
    point, face = point[is_close], face[is_close]
    height = abs(dot(level.face_normal[face], spots.points[point]) - level.face_distance[face])
    pair, corner = spans(level.face_first[face], level.face_count[face])
    depth = dot(inward_normals(level)[corner], spots.points[point[pair]] - level.corners[corner])
    outside = np.zeros(len(face))
    np.maximum.at(outside, pair, -depth)
    fits = np.flatnonzero((height < PLANE_TOLERANCE) & (outside < EDGE_TOLERANCE))

    # Where faces overlap, the one that is painted alike is meant.
    own, other = spots.only(point[fits]), Spots(level, face[fits], spots.points[point[fits]])
    cost = (height + outside)[fits] + texture_differs(own, other) + (own.textures != other.textures)
    fits = fits[np.argsort(cost, kind="stable")]
    placed, best = np.unique(point[fits], return_index=True)
    found = np.full(len(spots.face), -1)
    found[placed] = face[fits[best]]
    return Spots(level, found, spots.points)


def texture_differs(theirs: Spots, ours: Spots) -> Array:
    """A texture repeats, and a sky is drawn without coordinates."""
    size = np.maximum(theirs.level.face_texture_size[theirs.face], 1)
    shift = abs((ours.texels - theirs.texels + size / 2) % size - size / 2)
    is_moved = (shift > TEXEL_TOLERANCE).any(1) & ~theirs.is_sky
    return np.asarray(is_moved | (ours.textures != theirs.textures))


def light_differs(theirs: Spots, ours: Spots, styles: Array) -> Array:
    """In any channel of any style. `styles` gives their number for each of our styles."""
    their_styles, their_light = theirs.level.light_at(theirs.face, theirs.points)
    our_styles, our_light = ours.level.light_at(ours.face, ours.points)
    our_styles = styles[our_styles]
    differs = (
        theirs.level.face_is_fullbright[theirs.face] != ours.level.face_is_fullbright[ours.face]
    )
    layers = np.column_stack([their_styles, our_styles]).T
    for style in layers[(layers != NO_STYLE).any(1)]:
        a = (their_light * (their_styles == style[:, None])[:, :, None]).sum(1)
        b = (our_light * (our_styles == style[:, None])[:, :, None]).sum(1)
        differs |= (abs(a - b) > LIGHT_BYTES + LIGHT_SHARE * a).any(1) & (style != NO_STYLE)
    return np.asarray(differs & ~theirs.is_sky)


def colours(spots: Spots) -> Array:
    """With every style on."""
    light = spots.level.light_at(spots.face, spots.points)[1].sum(1)[:, :3]
    return np.where(spots.level.face_is_fullbright[spots.face, None], 128.0, light)
