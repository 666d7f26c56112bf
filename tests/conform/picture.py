"""Draws the place where two levels differ most: the peer's, ours, and where they differ."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from tests.conform.compare import Comparison
from tests.conform.hulls import contents_with_models
from tests.conform.level import EMPTY, SKY, SOLID, Array, Level, dot
from tests.conform.surfaces import Spots, colours, inward_normals, light_differs, texture_differs

SIDE = 280
NEAR, FAR = 1, 1500
ACROSS = np.linspace(-1, 1, SIDE)
RED, BLUE = (255, 40, 40), (60, 110, 255)


def camera_for(level: Level, point: Array, normal: Array) -> tuple[Array, Array]:
    """An eye as far back from the point as there is room, and its right, down and forward."""
    ways = normal + np.random.default_rng(0).uniform(-0.55, 0.55, (12, 3))
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    path = point + ways[:, None] * np.arange(2, 256, 4)[:, None]
    is_open = ~np.isin(contents_with_models(level, 0, path.reshape(-1, 3)), (SOLID, SKY))
    room = np.logical_and.accumulate(is_open.reshape(len(ways), -1), axis=1).sum(1)
    way = room.argmax()
    right = np.cross(-ways[way], (0, 0, 1))
    right /= np.linalg.norm(right)
    return path[way, room[way] * 3 // 4], np.array([right, np.cross(-ways[way], right), -ways[way]])


def view(level: Level, eye: Array, axes: Array) -> Spots:
    """What each pixel shows, with face -1 for nothing."""
    rays = np.stack([*np.meshgrid(ACROSS, ACROSS), np.ones((SIDE, SIDE))], 2) @ axes
    seen = (level.corners - eye) @ axes.T
    x, y, z = seen.T
    margins = np.column_stack([z - NEAR, FAR - z, z - x, z + x, z - y, z + y])
    height = level.face_normal @ eye - level.face_distance
    in_view = (level.range_over_corners(margins)[1] > 0).all(1) & (height > 0)
    pixels = np.clip((seen[:, :2] / np.maximum(z, NEAR)[:, None] + 1) * SIDE / 2, 0, SIDE)
    low, high = level.range_over_corners(pixels.astype(int))
    is_cut = level.range_over_corners(z)[0] < NEAR
    low[is_cut], high[is_cut] = 1, SIDE
    inward = inward_normals(level)
    depth, shown = np.full((SIDE, SIDE), float(FAR)), np.full((SIDE, SIDE), -1)
    for face in np.flatnonzero(in_view & level.face_is_drawn):
        (left, top), (right, bottom) = np.maximum(low[face] - 1, 0), high[face] + 1
        box = np.s_[top:bottom, left:right]
        edges = np.s_[level.face_first[face] : level.face_first[face] + level.face_count[face]]
        distance = -height[face] / np.minimum(rays[box] @ level.face_normal[face], -1e-9)
        inside = (eye + rays[box] * distance[..., None]) @ inward[edges].T
        hits = (inside > dot(inward[edges], level.corners[edges]) - 0.01).all(2)
        hits &= distance < depth[box]
        depth[box][hits], shown[box][hits] = distance[hits], face
    return Spots(level, shown.ravel(), (eye + rays * depth[..., None]).reshape(-1, 3))


def shade(pixels: Spots) -> Array:
    """The light, on a faint checkerboard that follows the texture's coordinates."""
    image = np.tile((40.0, 0, 40), (SIDE * SIDE, 1))
    spots = pixels.only(pixels.face >= 0)
    checks = 1 - 0.12 * (np.floor(spots.texels / 16).sum(1) % 2)
    light = 255 * np.minimum(colours(spots) / 255, 1) ** 0.6 * checks[:, None]
    image[pixels.face >= 0] = np.where(spots.is_sky[:, None], (90, 130, 170), light)
    return image


def surface_panels(theirs: Level, ours: Level, spot: Spots, styles: Array) -> list[Array]:
    camera = camera_for(spot.level, spot.points[0], spot.normals[0])
    a, b = view(theirs, *camera), view(ours, *camera)
    is_shared = (a.face >= 0) & (b.face >= 0) & (abs(a.points - b.points).max(1) < 1)
    panels = [shade(a), shade(b)]
    marks = panels[0] / 2
    marks[~is_shared & ((a.face >= 0) | (b.face >= 0))] = 255, 220, 0
    shared, a, b = np.flatnonzero(is_shared), a.only(is_shared), b.only(is_shared)
    is_brighter = colours(b).sum(1) > colours(a).sum(1)
    differs = light_differs(a, b, styles)
    marks[shared[differs]] = np.where(is_brighter[differs, None], RED, BLUE)
    marks[shared[texture_differs(a, b)]] = 0, 200, 0
    return [*panels, marks]


def hull_panels(theirs: Level, ours: Level, hull: int, point: Array) -> list[Array]:
    """A level slice through the point, one unit to a pixel."""
    plan = np.stack([*np.meshgrid(ACROSS, -ACROSS), np.zeros((SIDE, SIDE))], 2)
    points = point + plan.reshape(-1, 3) * SIDE / 2
    a, b = (contents_with_models(level, hull, points)[:, None] for level in (theirs, ours))
    panels = [np.where(c == SOLID, 50, np.where(c == EMPTY, 220, (70, 160, 170))) for c in (a, b)]
    return [*panels, np.where(a == b, panels[0] / 2, np.where(b == SOLID, RED, BLUE))]


def draw_worst(theirs: Level, ours: Level, comparison: Comparison, path: Path) -> None:
    """A strip of three panels for each measure that misses, or else for the nearest to it."""
    measures = comparison.measures
    nearest = max(measures, key=lambda name: measures[name].share / measures[name].limit)
    names = comparison.misses or [nearest]
    if not measures[nearest].share:
        return
    sheet = Image.new("RGB", (3 * SIDE, len(names) * (SIDE + 14)))
    for row, name in enumerate(names):
        measure, top = measures[name], row * (SIDE + 14)
        worst = measure.worst()
        if measure.spots:
            spot = measure.spots.only(np.array([worst]))
            panels = surface_panels(theirs, ours, spot, comparison.pairing.their_style)
        else:
            panels = hull_panels(theirs, ours, measure.hull, measure.points[worst])
        place = " ".join(f"{value:.0f}" for value in measure.points[worst])
        titles = f"peer: {path.parent.name}", "kiln", f"{name} {measure.share:.2%}, at {place}"
        for column, (panel, title) in enumerate(zip(panels, titles, strict=True)):
            pixels = panel.reshape(SIDE, SIDE, 3).astype("u1")
            sheet.paste(Image.fromarray(pixels), (column * SIDE, top + 14))
            ImageDraw.Draw(sheet).text((column * SIDE + 2, top), title)
    sheet.save(path)
