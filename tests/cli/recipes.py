"""Recipes as Python values, in the shape of their JSON, and the same values spelt as RON."""

import json
import math

from .support import kiln, write

QUARTER = (0, math.sqrt(0.5), 0, math.sqrt(0.5))
OPTIONS = {"cut_slot", "portal", "cut_material_slot", "attach", "group", "storey", "grid"}
OPTIONS |= {"tile_scale", "strands", "normal", "baked_from"}
CHOICES = {"collision", "side", "uv", "facing", "axis", "surface"}
MAPS = {"materials", "params"}
WRAPPERS = {"Float", "Color", "Int", "Bool", "Graph"}


def ron(value, key=""):
    """Tuples are vectors. Each item of a list has a line of its own."""
    if key in OPTIONS or (key == "base_color" and isinstance(value, str)):
        return f"Some({ron(value)})"
    if isinstance(value, tuple):
        return f"({', '.join(map(ron, value))})"
    if isinstance(value, list):
        return "[" + "".join(f"\n{ron(item)}," for item in value) + "]"
    if not isinstance(value, dict):
        return value if key in CHOICES else json.dumps(value).replace("Infinity", "inf")
    if key in MAPS:
        return "{" + ", ".join(f"{json.dumps(k)}: {ron(v)}" for k, v in value.items()) + "}"
    name = next(iter(value), "")
    if name[:1].isupper():
        return f"{name}({ron(value[name])})" if name in WRAPPERS else name + ron(value[name])
    return "(" + ", ".join(f"{k}: {ron(v, k)}" for k, v in value.items()) + ")"


def spelt(value, extension):
    if extension == "ron":
        return ron(value)
    return json.dumps(value, indent=1).replace("Infinity", "inf")


def pose(x=0, y=0, z=0, rotation=(0, 0, 0, 1)):
    return {"translation": (x, y, z), "rotation": rotation}


def node(kind, at=None, labels=None, **fields):
    return {"shape": {kind: fields}, "pose": at or pose(), **(labels or {})}


def box(size, corner=(0, 0, 0), **labels):
    return node("Cuboid", pose(*corner), labels, size=size)


def part(name, geometry, sockets=(), **more):
    element = {"id": "body", "geometry": geometry, "material_slot": "wall", **more}
    return {"id": name, "elements": [element], "sockets": list(sockets)}


def instance(name, of, at=None, **more):
    return {"id": name, "part": of, "pose": at or pose(), "materials": {}, **more}


def recipe(parts, instances, **more):
    materials = {"wall": "dev:orange", "jamb": "dev:door"}
    return {"id": "yard", "materials": materials, "parts": parts, "instances": instances, **more}


def blocks(*boxes, **more):
    """An instance, named by its number, for each (size, corner)."""
    parts = [part(f"p{i}", box(*one)) for i, one in enumerate(boxes)]
    return recipe(parts, [instance(str(i), f"p{i}") for i in range(len(boxes))], **more)


def gates():
    """Two walls with doorways. The second hangs from the first, at a right angle."""
    door = box((1, 2.5, 1), (1, -0.5, -0.25), cut_slot="jamb", portal="way")
    wall = node("Difference", solid=box((3, 2.5, 0.5)), cutters=[door])
    sockets = [{"id": "start", "pose": pose()}, {"id": "end", "pose": pose(3, 0, 0, QUARTER)}]
    attach = {"socket": "start", "target": "a", "target_socket": "end", "facing": "Aligned"}
    instances = [instance("a", "gate", pose(10, 0, 5)), instance("b", "gate", attach=attach)]
    return recipe([part("gate", wall, sockets)], instances)


def report(folder, name, files, *flags):
    """That of a quick build. A file that is not text yet is spelt as its name says."""
    texts = {
        path: value if isinstance(value, str) else spelt(value, path.rpartition(".")[2])
        for path, value in files.items()
    }
    write(folder, texts)
    kiln(folder, "build", name, "-o", "out", "--quality=check", *flags)
    return json.loads((folder / "out/report.json").read_text())
