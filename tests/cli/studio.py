"""A studio model of Half-Life."""

import struct
from typing import Any


def studio_model() -> bytes:
    """One flat triangle, 40 units along X and Y, or 20 in body 1. In skin 0 the half of its texture
    with the greater X is a hole."""
    bone, part, shapes, mesh, textures, skins, strip, owners, vertices, pixels = (
        244, 356, 432, 656, 676, 836, 840, 868, 872, 944
    )  # fmt: skip
    data = bytearray(pixels + 4 + 768)
    fields: list[tuple[Any, ...]] = [
        (0, "4si", b"IDST", 10),
        (72, "i", len(data)),
        (140, "2i", 1, bone),
        (180, "8i", 2, textures, pixels, 1, 2, skins, 1, part),
        (bone + 32, "i", -1),
        (part + 64, "3i", 2, 1, shapes),
        (shapes + 72, "5i", 1, mesh, 3, owners, vertices),
        (shapes + 184, "5i", 1, mesh, 3, owners, vertices + 36),
        (mesh, "2i", 1, strip),
        (textures + 64, "4i", 0x40, 4, 1, pixels),
        (skins, "2h", 0, 1),
        (strip, "13h", 3, 0, 0, 0, 0, 1, 0, 4, 0, 2, 0, 0, 0),
        (vertices, "18f", 0, 0, 0, 40, 0, 0, 0, 40, 0, 0, 0, 0, 20, 0, 0, 0, 20, 0),
        (pixels, "4B", 0, 0, 255, 255),
    ]
    for offset, layout, *values in fields:
        struct.pack_into(f"<{layout}", data, offset, *values)
    return bytes(data)
