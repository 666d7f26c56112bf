"""Reads IBSP as an engine does, and offers it as level.py does Quake's formats. Each triangle is a
face, and collision comes from the brushes."""

import struct
from pathlib import Path
from typing import Any

import numpy as np

from tests.conform.level import EMPTY, NO_STYLE, SOLID, Array, Level, dot, parse_entities, spans

PAGE_SIDE = 128
PLANAR, PATCH, MESH = 1, 2, 3
PATCH_STEPS = 4
TEXELS = 256  # the file has no images, so every texture counts as this wide
SKY_FLAG, NODRAW_FLAG = 0x4, 0x80
SOLID_BIT, PLAYER_CLIP_BIT = 0x1, 0x10000
LIQUIDS = {0x20: -3, 0x10: -4, 0x8: -5}
PLAYER_CENTRE, PLAYER_HALF = np.array([0, 0, 4]), np.array([15, 15, 28])
CELL, STRIDES = 128, np.array([1, 1 << 20, 1 << 40])

SPAN = [("first", "<i4"), ("count", "<i4")]
BRUSH_SPAN = [("first_brush", "<i4"), ("brush_count", "<i4")]
LAYOUTS: dict[str, Any] = {
    "entities": "u1",
    "shaders": [("name", "S64"), ("flags", "<u4"), ("contents", "<u4")],
    "planes": [("normal", "<f4", 3), ("distance", "<f4")],
    "nodes": [("plane", "<i4"), ("children", "<i4", 2), ("bounds", "<i4", 6)],
    "leaves": [("cluster", "<i4"), ("area", "<i4"), ("bounds", "<i4", 6), *SPAN, *BRUSH_SPAN],
    "listed": "<i4",
    "listed_brushes": "<i4",
    "models": [("bounds", "<f4", (2, 3)), *SPAN, *BRUSH_SPAN],
    "brushes": [*SPAN, ("shader", "<i4")],
    "sides": [("plane", "<i4"), ("shader", "<i4")],
    "vertices": [
        *[("position", "<f4", 3), ("uv", "<f4", 2), ("light_uv", "<f4", 2)],
        *[("normal", "<f4", 3), ("colour", "u1", 4)],
    ],
    "indices": "<i4",
    "fogs": [("name", "S64"), ("brush", "<i4"), ("side", "<i4")],
    "surfaces": [
        *[("shader", "<i4"), ("fog", "<i4"), ("kind", "<i4"), *SPAN],
        *[("first_index", "<i4"), ("index_count", "<i4"), ("page", "<i4"), ("rectangle", "<i4", 4)],
        *[("origin", "<f4", 3), ("vectors", "<f4", (3, 3)), ("size", "<i4", 2)],
    ],
    "pages": ("u1", (PAGE_SIDE, PAGE_SIDE, 3)),
    "grid": ("u1", 8),
    "visibility": "u1",
}


def curve_weights(controls: int) -> Array:
    """Of each control point, for each stop along a row of quadratic pieces."""
    pieces = controls // 2
    stops = np.linspace(0, pieces, pieces * PATCH_STEPS + 1)
    piece = np.minimum(stops.astype(int), pieces - 1)
    t, weights = stops - piece, np.zeros((len(stops), controls))
    for i, weight in enumerate(((1 - t) ** 2, 2 * t * (1 - t), t**2)):
        weights[np.arange(len(stops)), 2 * piece + i] = weight
    return weights


def patch_triangles(controls: Array, width: int, height: int) -> Array:
    grid = np.einsum("ar,rcv->acv", curve_weights(height), controls.reshape(height, width, -1))
    grid = np.einsum("bc,acv->abv", curve_weights(width), grid)
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.stack([np.stack([a, b, c], 2), np.stack([a, c, d], 2)]).reshape(-1, 3, grid.shape[2])


class Quake3Level(Level):
    def __init__(self, path: Path):
        data = path.read_bytes()
        if data[:8] != b"IBSP\x2e\0\0\0":
            raise ValueError(f"{path} is not IBSP 46")
        places = struct.iter_unpack("<2I", data[8 : 8 + 8 * len(LAYOUTS)])
        self.lumps = {
            name: np.frombuffer(data[at : at + size], np.dtype(layout))
            for (name, layout), (at, size) in zip(LAYOUTS.items(), places, strict=True)
        }
        self.entities = parse_entities(self.lumps["entities"].tobytes().decode("latin-1"))
        self.hull_count = 2
        self.read_models()
        self.read_triangles(*self.cut_surfaces())
        self.index_brushes()

    def cut_surfaces(self) -> tuple[Array, Array]:
        """The surface of each triangle, and its corners: position, both coordinates and colour."""
        surfaces, vertices = self.lumps["surfaces"], self.lumps["vertices"]
        values = np.column_stack([vertices[k] for k in ("position", "uv", "light_uv", "colour")])
        has_triangles = np.isin(surfaces["kind"], (PLANAR, MESH))
        owner, at = spans(surfaces["first_index"], surfaces["index_count"] * has_triangles)
        owners = [owner[::3]]
        corners = values[surfaces["first"][owner] + self.lumps["indices"][at]]
        triangles = [corners.reshape(-1, 3, values.shape[1])]
        for i in np.flatnonzero(surfaces["kind"] == PATCH):
            first, count = surfaces["first"][i], surfaces["count"][i]
            triangles.append(patch_triangles(values[first : first + count], *surfaces["size"][i]))
            owners.append(np.full(len(triangles[-1]), i))
        return np.concatenate(owners), np.concatenate(triangles).astype(float)

    def read_triangles(self, surface: Array, corners: Array) -> None:
        surfaces, models, leaves = (self.lumps[k] for k in ("surfaces", "models", "leaves"))
        u, v = (corners[:, i, :3] - corners[:, 0, :3] for i in (1, 2))
        normal = np.cross(v, u)
        length = np.linalg.norm(normal, axis=1)
        self.surface_triangles = np.bincount(surface[length > 1e-6], minlength=len(surfaces))
        surface, corners, u, v, normal, length = (
            a[length > 1e-3] for a in (surface, corners, u, v, normal, length)
        )
        surface_model = np.zeros(len(surfaces), int)
        model, owned = spans(models["first"], models["count"])
        surface_model[owned] = model
        self.face_surface, self.face_model = surface, surface_model[surface]
        self.face_origin = self.model_origin[self.face_model]
        self.face_count, self.face_first = np.full(len(surface), 3), 3 * np.arange(len(surface))
        self.corner_face = np.repeat(np.arange(len(surface)), 3)
        self.corners = corners[:, :, :3].reshape(-1, 3) + self.face_origin[self.corner_face]
        self.next_corner = (self.face_first[:, None] + (1, 2, 0)).ravel()
        self.face_normal = normal / length[:, None]
        self.face_distance = dot(self.face_normal, self.corners[::3])
        self.face_bounds = self.range_over_corners(self.corners)

        # Whatever the corners carry is a linear function of the place.
        frame = np.stack([u, v, self.face_normal], 1)
        rises = np.concatenate([corners[:, 1:, 3:] - corners[:, :1, 3:], 0 * corners[:, :1, 3:]], 1)
        slopes = np.linalg.solve(frame, rises).transpose(0, 2, 1)
        offsets = corners[:, 0, 3:] - dot(slopes, corners[:, :1, :3])
        axes = np.concatenate([slopes, offsets[:, :, None]], 2)
        self.face_axes, self.face_luxel_axes = axes[:, :2] * TEXELS, axes[:, 2:4] * PAGE_SIDE
        self.face_colour_axes = axes[:, 4:]
        self.face_texture_size = np.full((len(surface), 2), TEXELS)

        shaders = self.lumps["shaders"]
        names = [
            "sky " * bool(flags & SKY_FLAG) + name.split(b"\0")[0].decode("latin-1").lower()
            for name, flags in zip(shaders["name"], shaders["flags"], strict=True)
        ]
        shader = surfaces["shader"][surface]
        self.face_texture = np.array(names, dtype=str)[shader]
        self.face_light = surfaces["page"][surface]
        # The colours of a flat face's corners follow how it is cut, so only a mesh's are judged.
        self.face_is_fullbright = (self.face_light < 0) & (surfaces["kind"][surface] != MESH)
        self.surface_is_drawn = shaders["flags"][surfaces["shader"]] & NODRAW_FLAG == 0
        is_shown = [bool(name) and not name.startswith("trigger_") for name in self.model_class]
        is_listed = np.array(is_shown)[surface_model] & (surface_model > 0)
        leaves = leaves[leaves["cluster"] >= 0]
        is_listed[self.lumps["listed"][spans(leaves["first"], leaves["count"])[1]]] = True
        self.face_is_drawn = (is_listed & self.surface_is_drawn)[surface]

    def light_at(self, face: Array, points: Array) -> tuple[Array, Array]:
        rgb = self.project(self.face_colour_axes, face, points)[:, :3]
        pages = self.lumps["pages"]
        mapped = np.flatnonzero((self.face_light[face] >= 0) & (self.face_light[face] < len(pages)))
        place = self.project(self.face_luxel_axes, face[mapped], points[mapped]) - 0.5
        rgb[mapped] = 0
        for step in (0, 0), (0, 1), (1, 0), (1, 1):
            luxel = np.floor(place).astype(int) + step
            s, t = np.clip(luxel, 0, PAGE_SIDE - 1).T
            weight = (1 - abs(place - luxel)).prod(1)
            rgb[mapped] += weight[:, None] * pages[self.face_light[face[mapped]], t, s]
        styles, light = np.full((len(face), 4), NO_STYLE), np.zeros((len(face), 4, 4))
        is_lit = ~self.face_is_fullbright[face]
        styles[is_lit, 0] = 0
        light[is_lit, 0, :3] = rgb[is_lit]
        return styles, light

    def index_brushes(self) -> None:
        """Sorts the brushes that a trace can meet by the cells of a grid that they reach."""
        brushes, models, leaves = (self.lumps[k] for k in ("brushes", "models", "leaves"))
        self.brush_contents = self.lumps["shaders"]["contents"][brushes["shader"]]
        self.brush_model = np.full(len(brushes), -1)
        listed = spans(leaves["first_brush"], leaves["brush_count"])[1]
        self.brush_model[self.lumps["listed_brushes"][listed]] = 0
        # q3map2 also writes a leaf for each model, which the world's tree does not reach.
        model, brush = spans(models["first_brush"], models["brush_count"])
        self.brush_model[brush[model > 0]] = model[model > 0]
        met = np.flatnonzero(self.brush_model >= 0)
        planes = self.lumps["sides"]["plane"][brushes["first"][met, None] + np.arange(6)]
        distances = self.lumps["planes"]["distance"][planes] + 32  # and the player's box
        low = np.floor(-distances[:, 0::2] / CELL).astype(int)
        size = np.floor(distances[:, 1::2] / CELL).astype(int) - low + 1
        owner, index = spans(np.zeros(len(met), int), np.maximum(size, 0).prod(1))
        x, y, _ = size[owner].T
        keys = (
            low[owner] + np.column_stack([index % x, index // x % y, index // (x * y)])
        ) @ STRIDES
        order = np.argsort(keys, kind="stable")
        self.cell_keys, self.cell_brushes = keys[order], met[owner[order]]

    def leaf_at(self, points: Array) -> Array:
        nodes, planes = self.lumps["nodes"], self.lumps["planes"]
        at, going = np.zeros(len(points), int), np.arange(len(points))
        while len(going):
            plane = nodes["plane"][at[going]]
            is_behind = dot(planes["normal"][plane], points[going]) < planes["distance"][plane]
            at[going] = nodes["children"][at[going], is_behind.astype(int)]
            going = going[at[going] >= 0]
        return np.asarray(self.lumps["leaves"][-1 - at])

    def contents(self, hull: int, points: Array, model: Array | int = 0) -> Array:
        """Hull 0 is a point, and hull 1 a standing player."""
        models = np.broadcast_to(model, len(points))
        local = points - self.model_origin[models]
        found = np.where((models == 0) & (self.leaf_at(local)["cluster"] < 0), SOLID, EMPTY)
        wanted = np.floor(local / CELL).astype(int) @ STRIDES
        first = np.searchsorted(self.cell_keys, wanted)
        count = (np.searchsorted(self.cell_keys, wanted, "right") - first) * (found == EMPTY)
        point, at = spans(first, count)
        brush = self.cell_brushes[at]
        is_own = self.brush_model[brush] == models[point]
        point, brush, side = point[is_own], brush[is_own], 0
        held = np.zeros(len(points), "u4")
        while len(point):
            sides = self.lumps["brushes"][brush]
            plane = self.lumps["planes"][self.lumps["sides"]["plane"][sides["first"] + side]]
            height = dot(plane["normal"], local[point] + hull * PLAYER_CENTRE) - plane["distance"]
            is_behind = height < hull * abs(plane["normal"]) @ PLAYER_HALF
            side += 1
            is_in = is_behind & (side == sides["count"])
            np.bitwise_or.at(held, point[is_in], self.brush_contents[brush[is_in]])
            point, brush = point[is_behind & ~is_in], brush[is_behind & ~is_in]
        for bit, liquid in LIQUIDS.items() if hull == 0 else ():
            found[held & bit > 0] = liquid
        found[held & (SOLID_BIT | hull * PLAYER_CLIP_BIT) > 0] = SOLID
        return found

    def hides_in_model(self, face: Array, points: Array) -> Array:
        return np.asarray(self.contents(0, points, self.face_model[face]) == SOLID)

    def triangles_in_sight(self, point: Array) -> int:
        leaves, rows = self.lumps["leaves"], self.lumps["visibility"]
        cluster = int(self.leaf_at(point[None])["cluster"][0])
        seen = leaves[leaves["cluster"] >= 0]
        if cluster >= 0 and len(rows):
            size = int(rows[:8].view("<i4")[1])
            bits = np.unpackbits(rows[8 + cluster * size :][:size], bitorder="little")
            seen = seen[bits[seen["cluster"]] > 0]
        surfaces = np.unique(self.lumps["listed"][spans(seen["first"], seen["count"])[1]])
        return int((self.surface_triangles * self.surface_is_drawn)[surfaces].sum())

    def counts(self) -> dict[str, int]:
        """Given a single page, ioquake3 reads a second, so a level needs two."""
        return {"surfaces": len(self.lumps["surfaces"]), "pages": max(len(self.lumps["pages"]), 2)}
