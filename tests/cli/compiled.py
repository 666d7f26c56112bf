"""Reads compiled assets as the engine does, with no code in common with the compilers."""

import struct
from types import SimpleNamespace

import numpy as np

from .support import errors, kiln, write

VERTEX = np.dtype(
    [("position", "3f4"), ("normal", "3f4"), ("uv", "2f4"), ("bones", "4u1"), ("weights", "4u1")]
)
BONE = np.dtype([("parent", "i4"), ("name", "u4"), ("pose", "7f4")])
STEPS = [
    int(step)
    for step in """7 8 9 10 11 12 13 14 16 17 19 21 23 25 28 31 34 37 41 45 50 55 60 66 73 80 88
    97 107 118 130 143 157 173 190 209 230 253 279 307 337 371 408 449 494 544 598 658 724 796 876
    963 1060 1166 1282 1411 1552 1707 1878 2066 2272 2499 2749 3024 3327 3660 4026 4428 4871 5358
    5894 6484 7132 7845 8630 9493 10442 11487 12635 13899 15289 16818 18500 20350 22385 24623 27086
    29794 32767""".split()  # noqa: SIM905
]


def compiled(folder, tool, name, data, *flags):
    write(folder, {name: data})
    kiln(folder, tool, name, "-o", "out", *flags)
    return next((folder / "out").glob(name.split(".")[0] + ".k*")).read_bytes()


def refusal(folder, tool, name, data):
    write(folder, {name: data})
    [error] = errors(folder, tool, name, "-o", "out")
    assert error["file"].endswith(name)
    assert not list(folder.glob("out/*"))
    return error


def blocks(data):
    assert data[:8] == b"KRES\1\0\0\0"
    table = struct.iter_unpack("<4sII", data[32 : 32 + 12 * data[24]])
    return {tag.decode(): data[start : start + size] for tag, start, size in table}


def texts(data):
    while data:
        end = 4 + int.from_bytes(data[:4], "little")
        yield data[4:end].decode()
        data = data[end:]


def references(data):
    return list(texts(blocks(data)["REFS"][4:]))


def material(data):
    payload = blocks(data)["DATA"]
    words = list(texts(payload[8 + payload[0] :]))
    return payload[4 : 4 + payload[0]].decode(), list(zip(words[::2], words[1::2], strict=True))


def texture(data):
    payload = blocks(data)["DATA"]
    magic, width, height, kind, flags, count, *mean = struct.unpack_from("<8s5I3f", payload)
    assert magic == b"KRTX\1\0\0\0"
    levels, rest = [], np.frombuffer(payload, "u1", offset=48)
    for level in range(count):
        shape = (max(height >> level, 1), max(width >> level, 1), 4 - kind)
        levels.append(rest[: np.prod(shape)].reshape(shape).astype(int))
        rest = rest[np.prod(shape) :]
    assert not rest.size
    return SimpleNamespace(flags=flags, levels=levels, reflectivity=mean)


def from_adpcm(data, channels, count):
    values, indices = [0] * channels, [0] * channels
    for at in range(count):
        code, side = data[at // 2] >> at % 2 * 4 & 15, at % channels
        step = STEPS[indices[side]]
        change = (step >> 3) + sum(step >> bit for bit in range(3) if code & 4 >> bit)
        values[side] = min(max(values[side] + (-change if code & 8 else change), -32768), 32767)
        indices[side] = min(max(indices[side] + (-1, -1, -1, -1, 2, 4, 6, 8)[code & 7], 0), 88)
        yield values[side]


def sound(data):
    magic, channels, is_adpcm, rate, frames, *loop, peak = struct.unpack_from("<8s2H4If", data)
    count = frames * channels
    assert magic == b"KRAU\1\0\0\0"
    assert len(data) == 64 + ((count + 1) // 2 if is_adpcm else 2 * count)
    values = from_adpcm(data[64:], channels, count) if is_adpcm else np.frombuffer(data[64:], "<i2")
    samples = np.array(list(values), int).reshape(frames, channels)
    return SimpleNamespace(is_adpcm=is_adpcm, rate=rate, loop=loop, peak=peak, samples=samples)


def model(data):
    payload, at = blocks(data)["DATA"], 64
    magic, *counts = struct.unpack_from("<8s5I", payload)
    assert magic == b"KRMD\2\0\0\0"

    def take(kind, count):
        nonlocal at
        array = np.frombuffer(payload, kind, count, at)
        at += array.nbytes
        return array

    kinds = (VERTEX, "u4", "4u4", BONE, "u1")
    vertices, indices, meshes, bones, strings = map(take, kinds, counts)

    def name(offset):
        return strings.tobytes()[offset:].split(b"\0")[0].decode()

    clips = {}
    for offset, frames, rate, loops in take("u4,u4,f4,u4", payload[56]):
        poses = take("7f4", frames * len(bones)).reshape(frames, -1, 7)
        clips[name(offset)] = SimpleNamespace(rate=rate, loops=loops, poses=poses)
    assert at == len(payload)
    return SimpleNamespace(
        vertices=vertices,
        corners=vertices[indices].reshape(-1, 3),
        meshes=[(name(offset), count // 3) for _, count, offset, _ in meshes],
        bones=bones,
        bone_names=[name(bone["name"]) for bone in bones],
        clips=clips,
        bounds=np.frombuffer(payload, "3f4", 2, 32),
    )


def matrix(translation, rotation, scale=(1, 1, 1)):
    x, y, z, w = np.array(rotation, float) / np.linalg.norm(rotation)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    result = np.eye(4)
    result[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * scale
    result[:3, 3] = translation
    return result


def blended(matrices, joints, weights, positions):
    points = np.c_[positions, np.ones(len(positions))]
    return np.einsum(
        "vj,vjab,vb->va", weights / weights.sum(1, keepdims=True), matrices[joints], points
    )[:, :3]


def skinned(shape, poses):
    """The corners of each triangle, where the engine draws them in that pose."""

    def worlds(local):
        found = []
        for parent, pose in zip(shape.bones["parent"], local, strict=True):
            found.append((found[parent] if parent >= 0 else np.eye(4)) @ matrix(pose[:3], pose[3:]))
        return np.array(found)

    corners = shape.corners.ravel()
    assert (corners["weights"].sum(1) == 255).all()
    moves = worlds(poses) @ np.linalg.inv(worlds(shape.bones["pose"]))
    moved = blended(moves, corners["bones"], corners["weights"] / 255, corners["position"])
    return moved.reshape(-1, 3, 3)
