"""Compares the light of two Quake levels that have the same faces.

python3 -m tests.bench.lightmaps FIRST.bsp SECOND.bsp
"""

import struct
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

VERTICES, TEXINFO, FACES, LIGHTING, EDGES, SURFEDGES = 3, 6, 7, 8, 12, 13
LUXEL_TEXELS = 16
NO_STYLE = 255

Samples = NDArray[np.int16]  # a row of red, green and blue for each
Layers = dict[tuple[int, int], Samples]  # by face and style


@dataclass(frozen=True)
class Difference:
    """Of stored bytes, over each channel of each sample of each layer that either level has."""

    mean: float
    percentile_99: float
    bias: float  # how much brighter the second is, in the mean
    samples: int

    def __str__(self) -> str:
        return f"mean {self.mean:.2f}, 99th percentile {self.percentile_99:.0f}"


def read_lumps(data: bytes) -> list[bytes]:
    places = struct.iter_unpack("<ii", data[4:124])
    return [data[offset : offset + size] for offset, size in places]


def read_faces(lump: bytes, wide: bool) -> NDArray[np.void]:
    index = "<i4" if wide else "<u2"
    fields = [("plane", index), ("side", index), ("first", "<i4"), ("count", index)]
    fields += [("texinfo", index), ("styles", "4u1"), ("offset", "<i4")]
    return np.frombuffer(lump, np.dtype(fields))


def lightmap_sizes(lumps: list[bytes], faces: NDArray[np.void], wide: bool) -> NDArray[np.int64]:
    """Width and height, with the rounding of QuakeSpasm: sums in doubles, then one to a float."""
    vertices = np.frombuffer(lumps[VERTICES], "<f4").reshape(-1, 3).astype(np.float64)
    edges = np.frombuffer(lumps[EDGES], "<u4" if wide else "<u2").reshape(-1, 2)
    texinfo = np.frombuffer(lumps[TEXINFO], "<f4").reshape(-1, 10)[:, :8].astype(np.float64)
    counts = faces["count"].astype(np.int64)
    starts = np.cumsum(counts) - counts
    walked = np.frombuffer(lumps[SURFEDGES], "<i4")[
        np.arange(counts.sum()) + np.repeat(faces["first"] - starts, counts)
    ]
    points = vertices[edges[np.abs(walked), (walked < 0).astype(np.int64)]]
    axes = texinfo[np.repeat(faces["texinfo"], counts)].reshape(-1, 2, 4)
    texels = ((axes[:, :, :3] * points[:, None, :]).sum(axis=2) + axes[:, :, 3]).astype(np.float32)
    low = np.floor(np.minimum.reduceat(texels, starts) / LUXEL_TEXELS)
    high = np.ceil(np.maximum.reduceat(texels, starts) / LUXEL_TEXELS)
    return np.asarray(high - low + 1, np.int64)


def read_layers(level: Path) -> Layers:
    """Colours come from a BSP30 itself, or from the .lit beside the level, or else are grey."""
    data = level.read_bytes()
    lumps = read_lumps(data)
    wide = data[:4] in (b"BSP2", b"2PSB")
    sample_bytes = 3 if data[0] == 30 else 1
    light = np.frombuffer(lumps[LIGHTING], np.uint8).reshape(-1, sample_bytes)
    lit = level.with_suffix(".lit")
    if sample_bytes == 1 and lit.exists():
        light = np.frombuffer(lit.read_bytes()[8:], np.uint8).reshape(len(light), 3)
    colours = np.broadcast_to(light, (len(light), 3)).astype(np.int16)

    faces = read_faces(lumps[FACES], wide)
    counts = lightmap_sizes(lumps, faces, wide).prod(axis=1).tolist()
    layers = {}
    for face, (styles, offset) in enumerate(
        zip(faces["styles"].tolist(), faces["offset"].tolist(), strict=True)
    ):
        for layer, style in enumerate(styles):
            if style == NO_STYLE or offset < 0:
                break
            first = offset // sample_bytes + layer * counts[face]
            layers[face, style] = colours[first : first + counts[face]]
    return layers


def compare(first: Path, second: Path) -> Difference:
    """A layer that only one of the levels has is black in the other."""
    ones, others = read_layers(first), read_layers(second)
    changes = np.concatenate([others.get(key, 0) - ones.get(key, 0) for key in ones | others])
    sizes = np.abs(changes)
    return Difference(
        float(sizes.mean()), float(np.percentile(sizes, 99)), float(changes.mean()), len(changes)
    )


if __name__ == "__main__":
    difference = compare(Path(sys.argv[1]), Path(sys.argv[2]))
    print(f"{difference}, bias {difference.bias:+.2f}, over {difference.samples} samples")
