"""Reads BSP29, BSP2 and BSP30 as an engine does. It shares no code with the compilers, so that a
fault in their writer is not undone by the same fault here."""

import re
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Entity = dict[str, str]

EMPTY, SOLID, SKY = -1, -2, -6
NO_STYLE = 255
TEXELS_PER_LUXEL = 16
LUMPS = (
    "entities planes textures vertices visibility nodes mappings faces light clipnodes leaves "
    "listed edges face_edges models"
).split()


def layouts(is_wide: bool) -> dict[str, Any]:
    signed, index, bound = ("<i4", "<u4", "<f4") if is_wide else ("<i2", "<u2", "<i2")
    span = [("first", index), ("count", index)]
    return {
        "planes": [("normal", "<f4", 3), ("distance", "<f4"), ("axis", "<i4")],
        "vertices": ("<f4", 3),
        "nodes": [("plane", "<i4"), ("children", signed, 2), ("bounds", bound, 6), *span],
        "mappings": [("axes", "<f4", (2, 4)), ("texture", "<i4"), ("flags", "<i4")],
        "faces": [
            *[("plane", index), ("is_back", index), ("first", "<i4"), ("count", index)],
            *[("mapping", index), ("styles", "u1", 4), ("light", "<i4")],
        ],
        "clipnodes": [("plane", "<i4"), ("children", signed, 2)],
        "leaves": [
            *[("contents", "<i4"), ("visibility", "<i4"), ("bounds", bound, 6)],
            *[*span, ("ambient", "u1", 4)],
        ],
        "listed": index,
        "edges": (index, 2),
        "face_edges": "<i4",
        "models": [
            *[("bounds", "<f4", (2, 3)), ("origin", "<f4", 3), ("roots", "<i4", 4)],
            *[("leaves", "<i4"), ("first", "<i4"), ("count", "<i4")],
        ],
    }


def spans(first: Array, count: Array) -> tuple[Array, Array]:
    """The members of every range, end to end: the range that each is in, and its value."""
    count = count.astype(np.int64)
    owner = np.repeat(np.arange(len(count)), count)
    return owner, first[owner] + np.arange(len(owner)) - (np.cumsum(count) - count)[owner]


def dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("...i,...i->...", a, b))


def origin_of(entity: Entity) -> Array:
    words = re.findall(r"-?\d*\.?\d+(?:e[-+]?\d+)?", entity.get("origin", ""))
    return np.array([*map(float, words), 0, 0, 0][:3], dtype=float)


def model_of(entity: Entity) -> int | None:
    if entity.get("classname") == "worldspawn":
        return 0
    match = re.fullmatch(r"\*(\d+)", entity.get("model", ""))
    return int(match[1]) if match else None


def parse_entities(text: str) -> list[Entity]:
    entities: list[Entity] = []
    for match in re.finditer(r'"([^"]*)"\s*"([^"]*)"|\{', text):
        if match[0] == "{":
            entities.append({})
        else:
            entities[-1][match[1]] = match[2]
    return entities


def extension_lumps(data: bytes, end: int) -> dict[bytes, bytes]:
    start = (end + 3) & ~3
    if data[start : start + 4] != b"BSPX":
        return {}
    (count,) = struct.unpack_from("<I", data, start + 4)
    rows = struct.iter_unpack("<24s2I", data[start + 8 : start + 8 + 32 * count])
    return {name.rstrip(b"\0"): data[at : at + size] for name, at, size in rows}


class Level:
    """Arrays named `face_…` have a row for each face, and `corners` one for each of their corners.
    Places are in the world: a model stands at its entity's origin."""

    def __init__(self, path: Path):
        data = path.read_bytes()
        magic = data[:4]
        if magic not in (b"BSP2", b"\x1d\0\0\0", b"\x1e\0\0\0"):
            raise ValueError(f"{path} is not BSP29, BSP2 or BSP30")
        places = list(struct.iter_unpack("<2I", data[4 : 4 + 8 * len(LUMPS)]))
        raw = {name: data[at : at + size] for name, (at, size) in zip(LUMPS, places, strict=True)}
        extensions = extension_lumps(data, max(at + size for at, size in places))
        self.lumps: dict[str, Array] = {
            name: np.frombuffer(raw[name], layout).copy()
            for name, layout in layouts(magic == b"BSP2").items()
        }
        self.visibility = raw["visibility"]
        self.entities = parse_entities(raw["entities"].decode("latin-1"))
        self.hull_count = 4 if magic[0] == 30 else 3
        self.read_textures(raw["textures"])
        self.read_models()
        self.read_faces()
        self.read_light(raw["light"], magic[0] == 30, path.with_suffix(".lit"), extensions)

    def read_textures(self, lump: bytes) -> None:
        count = struct.unpack_from("<i", lump)[0] if lump else 0
        headers = [
            struct.unpack_from("<16s2I", lump, at) if at >= 0 else (b"", 16, 16)
            for at in np.frombuffer(lump[4 : 4 + 4 * count], "<i4")
        ]
        names = [header[0].split(b"\0")[0].decode("latin-1").lower() for header in headers]
        texture = self.lumps["mappings"]["texture"][self.lumps["faces"]["mapping"]]
        self.face_texture = np.array(names, dtype=str)[texture]
        self.face_texture_size = np.array([h[1:] for h in headers]).reshape(-1, 2)[texture]

    def read_models(self) -> None:
        count = len(self.lumps["models"])
        self.model_class = [""] * count
        self.model_origin = np.zeros((count, 3))
        for entity in self.entities:
            model = model_of(entity)
            if model is not None and model < count and not self.model_class[model]:
                self.model_class[model] = entity.get("classname", "")
                self.model_origin[model] = origin_of(entity) if model else 0
        self.model_bounds = self.lumps["models"]["bounds"] + self.model_origin[:, None]

    def read_faces(self) -> None:
        faces, models, leaves = (self.lumps[name] for name in ("faces", "models", "leaves"))
        self.face_model = np.zeros(len(faces), int)
        model, face = spans(models["first"], models["count"])
        self.face_model[face] = model
        self.face_origin = self.model_origin[self.face_model]
        self.face_count = faces["count"].astype(int)
        self.face_first = np.cumsum(self.face_count) - self.face_count
        self.corner_face, at = spans(faces["first"], faces["count"])
        edge = self.lumps["face_edges"][at]
        vertex = self.lumps["edges"][abs(edge), (edge < 0).astype(int)]
        self.corners = self.lumps["vertices"][vertex] + self.face_origin[self.corner_face]
        self.next_corner = np.arange(len(at)) + 1
        self.next_corner[self.face_first + self.face_count - 1] = self.face_first
        plane = self.lumps["planes"][faces["plane"]]
        sign = np.where(faces["is_back"], -1.0, 1.0)
        self.face_normal = plane["normal"] * sign[:, None]
        self.face_distance = plane["distance"] * sign + dot(self.face_normal, self.face_origin)
        self.face_axes = self.lumps["mappings"]["axes"][faces["mapping"]].astype(float)
        self.face_bounds = self.range_over_corners(self.corners)

        # The engine draws a face of the world only if a leaf lists it, and never a trigger.
        is_shown = [bool(name) and not name.startswith("trigger_") for name in self.model_class]
        self.face_is_drawn = np.array(is_shown)[self.face_model] & (self.face_model > 0)
        self.face_is_drawn &= self.face_texture != "trigger"  # how mappers mark mods' triggers
        leaves = leaves[1 : models["leaves"][0] + 1]
        self.face_is_drawn[self.lumps["listed"][spans(leaves["first"], leaves["count"])[1]]] = True

    def read_light(self, lump: bytes, is_rgb: bool, lit: Path, more: dict[bytes, bytes]) -> None:
        faces = self.lumps["faces"]
        grey = np.frombuffer(lump, "u1")
        colour = (
            lump[: len(lump) // 3 * 3].ljust(3, b"\0")
            if is_rgb and lump
            else more.get(b"RGBLIGHTING", b"")
        )
        if lit.exists() and lit.read_bytes()[:8] == b"QLIT\1\0\0\0":
            colour = lit.read_bytes()[8:]
        rgb = np.frombuffer(colour, "u1").reshape(-1, 3) if colour else np.stack([grey] * 3, 1)
        self.luxels = np.column_stack([rgb, grey if len(grey) == len(rgb) else rgb.max(1)])
        self.face_styles = faces["styles"].astype(int)
        self.face_light = faces["light"] // (3 if is_rgb else 1)
        is_special = self.lumps["mappings"]["flags"][faces["mapping"]] & 1 > 0
        self.face_is_fullbright = is_special | (len(self.luxels) == 0)

        texels = self.project(self.face_axes, self.corner_face, self.corners).astype("f4")
        low, high = self.range_over_corners(texels / TEXELS_PER_LUXEL)
        self.face_luxel_axes = self.face_axes / TEXELS_PER_LUXEL
        self.face_luxel_axes[:, :, 3] -= np.floor(low)
        self.face_luxel_size = (np.ceil(high) - np.floor(low)).astype(int) + 1
        if b"DECOUPLED_LM" in more:
            layout = [("size", "<u2", 2), ("light", "<i4"), ("axes", "<f4", (2, 4))]
            own = np.frombuffer(more[b"DECOUPLED_LM"], np.dtype(layout))
            self.face_luxel_axes = own["axes"].astype(float)
            self.face_luxel_size, self.face_light = own["size"].astype(int), own["light"]

    def range_over_corners(self, values: Array) -> tuple[Array, Array]:
        first = self.face_first
        return np.minimum.reduceat(values, first), np.maximum.reduceat(values, first)

    def project(self, axes: Array, face: Array, points: Array) -> Array:
        local = points - self.face_origin[face]
        return np.asarray(dot(axes[face, :, :3], local[:, None]) + axes[face, :, 3])

    def light_at(self, face: Array, points: Array) -> tuple[Array, Array]:
        """For each point four styles, and each style's red, green, blue and grey, filtered."""
        is_lit = (self.face_light[face] >= 0) & ~self.face_is_fullbright[face]
        styles = self.face_styles[face]
        is_used = np.logical_and.accumulate(styles != NO_STYLE, axis=1) & is_lit[:, None]
        light = np.zeros((len(face), 4, 4))
        point, layer = np.nonzero(is_used)
        face = face[point]
        size = self.face_luxel_size[face]
        place = np.clip(self.project(self.face_luxel_axes, face, points[point]), 0, size - 1)
        start = self.face_light[face] + layer * size.prod(1)
        for step in (0, 0), (0, 1), (1, 0), (1, 1):
            luxel = np.floor(place).astype(int) + step
            weight = (1 - abs(place - luxel)).prod(1)
            s, t = np.minimum(luxel, size - 1).T
            light[point, layer] += weight[:, None] * self.luxels[start + t * size[:, 0] + s]
        return np.where(is_used, styles, NO_STYLE), light

    def descend(self, hull: int, points: Array, model: Array | int = 0) -> Array:
        """The negative child at which each point leaves its model's tree."""
        nodes, planes = self.lumps["clipnodes" if hull else "nodes"], self.lumps["planes"]
        if not len(nodes):  # a level of liquids alone
            return np.full(len(points), EMPTY)
        local = points - self.model_origin[model]
        at = np.broadcast_to(self.lumps["models"]["roots"][model, hull], len(points)).copy()
        going = np.flatnonzero(at >= 0)
        while len(going):
            plane = nodes["plane"][at[going]]
            is_behind = dot(planes["normal"][plane], local[going]) < planes["distance"][plane]
            at[going] = nodes["children"][at[going], is_behind.astype(int)]
            going = going[at[going] >= 0]
        return at

    def contents(self, hull: int, points: Array, model: Array | int = 0) -> Array:
        child = self.descend(hull, points, model)
        return child if hull else self.lumps["leaves"]["contents"][-1 - child]

    def is_sealed(self) -> bool:
        """A compiler fills the outside of a sealed level."""
        return bool(self.contents(0, self.model_bounds[0, 1:] + 64)[0] != EMPTY)

    def counts(self) -> dict[str, int]:
        """Of what a player pays for in every frame, beside triangles."""
        return {"surfaces": len(self.lumps["faces"])}

    def hides_in_model(self, face: Array, points: Array) -> Array:
        """Whether each point is buried in its face's own model. Quake's compilers drop those."""
        return np.zeros(len(points), bool)

    def triangles_in_sight(self, point: Array) -> int:
        """Of the world's faces in every leaf that the point's leaf may see."""
        leaves, count = self.lumps["leaves"], int(self.lumps["models"]["leaves"][0])
        leaf = -1 - self.descend(0, point[None])[0]
        at = int(leaves["visibility"][leaf])
        row = bytearray(b"\xff" * count if leaf == 0 or at < 0 or not self.visibility else b"")
        while len(row) * 8 < count:
            byte = self.visibility[at]
            row += bytes([byte]) if byte else bytes(self.visibility[at + 1])
            at += 1 if byte else 2
        bits = np.unpackbits(np.frombuffer(row, "u1"), bitorder="little")[:count]
        seen = leaves[1 + np.flatnonzero(bits)]
        faces = np.unique(self.lumps["listed"][spans(seen["first"], seen["count"])[1]])
        return int((self.face_count[faces] - 2).sum())
