"""Writes small glTF files, and poses any as the glTF specification says."""

import base64
import json
import struct

import numpy as np

from .compiled import blended, matrix

WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
KINDS = {5121: "u1", 5123: "u2", 5125: "u4", 5126: "f4"}
REST = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
METRE = 1 / 0.0254


class Gltf:
    def __init__(self, document=None, buffers=None):
        self.json = document or {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": []}
        self.buffers = buffers or [b""]

    def add(self, values, code=5126):
        array = np.array(values, KINDS[code]).reshape(len(values), -1)
        index = len(self.json["accessors"])
        view = {"buffer": 0, "byteOffset": len(self.buffers[0]), "byteLength": array.nbytes}
        kind = next(name for name, width in WIDTHS.items() if width == array.shape[1])
        self.json["bufferViews"].append(view)
        self.json["accessors"].append(
            {"bufferView": index, "componentType": code, "count": len(array), "type": kind}
        )
        self.buffers[0] += array.tobytes() + bytes(-array.nbytes % 4)
        return index

    def text(self, uri=None):
        uri = (
            uri
            or "data:application/octet-stream;base64," + base64.b64encode(self.buffers[0]).decode()
        )
        buffers = [{"byteLength": len(self.buffers[0]), "uri": uri}]
        return json.dumps({**self.json, "buffers": buffers}, indent=1)

    def binary(self):
        data = self.buffers[0]
        text = json.dumps({**self.json, "buffers": [{"byteLength": len(data)}]}).encode()
        text += b" " * (-len(text) % 4)
        head = struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
        return head + text + struct.pack("<I4s", len(data), b"BIN") + data

    def read(self, index):
        accessor = self.json["accessors"][index]
        view = self.json["bufferViews"][accessor["bufferView"]]
        kind, width = np.dtype(KINDS[accessor["componentType"]]), WIDTHS[accessor["type"]]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = (view.get("byteStride", width * kind.itemsize), kind.itemsize)
        return np.ndarray(
            (accessor["count"], width), kind, self.buffers[view["buffer"]], start, strides
        )

    def sample(self, sampler, time):
        times, values = self.read(sampler["input"])[:, 0], self.read(sampler["output"])
        mode = sampler.get("interpolation", "LINEAR")
        keys = values[1::3] if mode == "CUBICSPLINE" else values
        at = max(np.searchsorted(times, time + 1e-6) - 1, 0)
        if mode == "STEP" or time <= times[0] or at == len(times) - 1:
            return keys[at]
        span, a, b = times[at + 1] - times[at], keys[at], keys[at + 1]
        t = (time - times[at]) / span
        if mode == "CUBICSPLINE":
            tangents = (t**3 - 2 * t**2 + t) * values[3 * at + 2] + (t**3 - t**2) * values[
                3 * at + 3
            ]
            return (2 * t**3 - 3 * t**2 + 1) * a + (3 * t**2 - 2 * t**3) * b + span * tangents
        if len(a) == 3:
            return a + t * (b - a)
        angle = max(np.arccos(min(abs(a @ b), 1)), 1e-6)
        return (np.sin(angle * (1 - t)) * a + np.copysign(np.sin(angle * t), a @ b) * b) / angle

    def worlds(self, clip, time):
        nodes = [{**REST, **node} for node in self.json["nodes"]]
        for channel in clip["channels"] if clip else []:
            value = self.sample(clip["samplers"][channel["sampler"]], time)
            nodes[channel["target"]["node"]][channel["target"]["path"]] = value
        queue = [
            (root, np.eye(4)) for root in self.json["scenes"][self.json.get("scene", 0)]["nodes"]
        ]
        for index, above in queue:
            node = nodes[index]
            local = matrix(*(node[key] for key in REST))
            world = above @ (np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else local)
            queue.extend((child, world) for child in node.get("children", []))
            yield index, world

    def triangles(self, clip=None, time=0):
        """In the engine's axes and units, anticlockwise."""
        worlds, found = dict(self.worlds(clip, time)), []
        for index, world in worlds.items():
            node = self.json["nodes"][index]
            for primitive in (
                self.json["meshes"][node["mesh"]]["primitives"] if "mesh" in node else []
            ):
                parts = {key: self.read(at) for key, at in primitive["attributes"].items()}
                points = parts["POSITION"] @ world[:3, :3].T + world[:3, 3]
                if "skin" in node:
                    skin = self.json["skins"][node["skin"]]
                    binds = self.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).mT
                    moves = np.array([worlds[joint] for joint in skin["joints"]]) @ binds
                    points = blended(
                        moves, parts["JOINTS_0"], parts["WEIGHTS_0"], parts["POSITION"]
                    )
                if "indices" in primitive:
                    points = points[self.read(primitive["indices"])]
                order = [0, 2, 1] if np.linalg.det(world) < 0 else [0, 1, 2]
                found.append(points.reshape(-1, 3, 3)[:, order])
        return np.concatenate(found)[..., [2, 0, 1]] * METRE
