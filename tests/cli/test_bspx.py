"""The BSPX lumps of a Quake level's light, read back and held against closed forms."""

import struct

import numpy as np
import pytest
from PIL import Image

from tests.conform.level import Level, extension_lumps

from .quake import box, quake_entity, quake_room
from .support import kiln, names, write

LAMP = np.array([128, 128, 200])


def build(folder, flags, more="", lamp='"_color" "1 0.5 0.25"\n', *words):
    """The standard lumps' grey light, and the BSPX lumps."""
    source = quake_room("").replace('"origin" "128 128 200"\n', f'"origin" "128 128 200"\n{lamp}')
    write(folder, {"a.map": source + more})
    kiln(folder, "build", "a.map", "-o", ".", "--target=quake", "--tool-flags", flags, *words)
    return lumps_of(folder)


def lumps_of(folder):
    data = (folder / "a.bsp").read_bytes()
    places = list(struct.iter_unpack("<2I", data[4:124]))
    at, size = places[8]
    return data[at : at + size], extension_lumps(data, max(a + s for a, s in places))


def decoupled(lumps):
    layout = [("size", "<u2", 2), ("offset", "<i4"), ("axes", "<f4", (2, 4))]
    return np.frombuffer(lumps[b"DECOUPLED_LM"], layout)


def luxel_at(record, point):
    column, row = record["axes"][:, :3] @ point + record["axes"][:, 3]
    assert column == round(column) and row == round(row)
    return record["offset"] + int(row) * record["size"][0] + int(column)


def floor_record(folder, lumps, point, model=0):
    """That of the upward face which holds the point, in its model's own space."""
    level = Level(folder / "a.bsp")
    for face in np.flatnonzero(level.face_model == model):
        corners = level.corners[level.corner_face == face] - level.face_origin[face]
        is_flat = (corners[:, 2] == point[2]).all()
        if is_flat and (corners.min(0) <= point).all() and (point <= corners.max(0)).all():
            return decoupled(lumps)[face]
    raise AssertionError(f"no face holds {point}")


def linear_light(point, cosine, strength=300):
    return (strength - np.linalg.norm(LAMP - point)) * (0.5 + 0.5 * cosine) / 2


def test_colour_moves_from_the_lit_into_the_level(tmp_path):
    grey, lumps = build(tmp_path, "")
    lit = (tmp_path / "a.lit").read_bytes()
    assert lumps == {}
    assert build(tmp_path, "-bspxlit") == (grey, {b"RGBLIGHTING": lit[8:]})
    assert "a.lit" not in names(tmp_path)
    build(tmp_path, "-bspxlit -lit")
    assert (tmp_path / "a.lit").read_bytes() == lit


def test_hdr_light_passes_the_limit_of_a_byte(tmp_path):
    point = np.array([128, 128, 0])
    flags = "-hdr -bspxhdr -world_units_per_luxel 16"
    grey, lumps = build(tmp_path, flags, lamp='"light" "2000"\n"_color" "1 0.5 0.25"\n')
    assert (tmp_path / "a.lit").read_bytes() == b"QLIT\1\0\1\0" + lumps[b"LIGHTING_E5BGR9"]
    sample = luxel_at(floor_record(tmp_path, lumps, point), point)
    packed = int(np.frombuffer(lumps[b"LIGHTING_E5BGR9"], "<u4")[sample])
    light = [(packed >> 9 * i & 511) * 2.0 ** ((packed >> 27) - 24) * 128 for i in range(3)]
    assert light == pytest.approx([900, 450, 225], rel=0.01)
    assert grey[sample] == 255


def test_directions_point_at_the_lamp_in_the_textures_frame(tmp_path):
    _, lumps = build(tmp_path, "-bspxlux -world_units_per_luxel 16")
    for point in np.array([[128, 128, 0], [32, 128, 0], [128, 208, 0]]):
        sample = luxel_at(floor_record(tmp_path, lumps, point), point)
        stored = np.frombuffer(lumps[b"LIGHTINGDIR"], "u1").reshape(-1, 3)[sample] / 128 - 1
        # A floor's s runs along +X and its t along -Y, which the lump negates.
        toward = (LAMP - point) / np.linalg.norm(LAMP - point)
        assert stored == pytest.approx(toward, abs=0.02)


def test_decoupled_lightmaps_have_their_density_and_a_plain_copy(tmp_path):
    door = quake_entity(
        box((-16, -16, -8), (16, 16, 0)),
        classname="func_wall",
        origin="67 70 100",
        _world_units_per_luxel=2,
    )
    plain, _ = build(tmp_path, "", door)
    plain_faces = Level(tmp_path / "a.bsp").lumps["faces"]
    grey, lumps = build(tmp_path, "-world_units_per_luxel 4", door)
    for point in np.array([[100, 140, 0], [204, 60, 0]]):
        record = floor_record(tmp_path, lumps, point)
        assert abs(record["axes"][:, :3]).max() == 1 / 4
        expected = linear_light(point, 200 / np.linalg.norm(LAMP - point))
        assert grey[luxel_at(record, point)] == pytest.approx(expected, abs=1.5)

    record = floor_record(tmp_path, lumps, np.array([0, 0, 0]), model=1)
    assert abs(record["axes"][:, :3]).max() == 1 / 2
    column, row = np.round(record["axes"][:, 3]).astype(int)
    centre = np.array([67, 70, 100])
    expected = linear_light(centre, 100 / np.linalg.norm(LAMP - centre))
    assert grey[record["offset"] + row * record["size"][0] + column] == pytest.approx(
        expected, abs=2
    )

    # The world's first face, as an engine without BSPX reads it.
    faces = Level(tmp_path / "a.bsp").lumps["faces"]
    start, end = plain_faces["light"][:2]
    copy = np.frombuffer(grey, "u1")[faces["light"][0] :][: end - start].astype(int)
    assert end > start and abs(copy - np.frombuffer(plain[start:end], "u1")).mean() < 1.5

    smaller, lumps = build(tmp_path, "-world_units_per_luxel 4 -novanilla", door)
    assert len(smaller) == len(grey) - len(plain)
    assert len(lumps[b"RGBLIGHTING"]) == 3 * len(smaller)


def grid_point(lump, place):
    """Walks the octree as an engine does, and returns each style's colour, or None if buried."""
    step, size, first = (
        np.frombuffer(lump, t, 3, at) for t, at in (("f4", 0), ("i4", 12), ("f4", 24))
    )
    index = np.round((place - first) / step).astype(int)
    assert (index >= 0).all() and (index < size).all()
    reference, node_count = struct.unpack_from("<2I", lump, 37)
    while reference < 1 << 30:
        (*split,) = struct.unpack_from("<3i", lump, 45 + 44 * reference)
        child = int((index >= split) @ np.array([4, 2, 1]))
        reference = struct.unpack_from("<I", lump, 45 + 44 * reference + 12 + 4 * child)[0]
    if reference < 1 << 31:
        return None
    at = 45 + 44 * node_count + 4
    for _ in range(reference - (1 << 31) + 1):
        low, extent = np.frombuffer(lump, "i4", 6, at).reshape(2, 3)
        at, points = at + 24, []
        for _ in range(extent.prod()):
            count = 0 if lump[at] == 255 else lump[at]
            layers = {
                lump[i]: list(lump[i + 1 : i + 4]) for i in range(at + 1, at + 1 + 4 * count, 4)
            }
            points.append(None if lump[at] == 255 else layers)
            at += 1 + 4 * count
    x, y, z = index - low
    return points[(z * extent[1] + y) * extent[0] + x]


def test_the_light_grid_holds_each_style_and_marks_what_is_buried(tmp_path):
    block = quake_entity(box((180, 180, 0), (250, 250, 70)), classname="func_detail")
    flicker = quake_entity(classname="light", origin="32 32 64", style=1, light=100)
    _, lumps = build(tmp_path, "-lightgrid -lightgrid_dist 16 16 16", block + flicker, "")
    lump = lumps[b"LIGHTGRID_OCTREE"]
    assert grid_point(lump, np.array([128, 128, 96])) == {0: [98] * 3}
    place = np.array([32, 32, 32])
    layers = grid_point(lump, place)
    assert layers[1] == [34] * 3
    assert layers[0][0] == pytest.approx(
        linear_light(place, 168 / np.linalg.norm(LAMP - place)), abs=1
    )
    assert grid_point(lump, np.array([208, 208, 32])) is None


@pytest.mark.parametrize(
    ("far", "size_and_first"),
    [("192 384 128", (4, 10, 3, 64, 64, 32)), ("192 192 32", (8, 8, 8, 0, 0, 0))],
)
def test_the_light_grid_spans_its_hints_if_they_have_a_volume(tmp_path, far, size_and_first):
    hints = (
        quake_entity(classname="info_null", origin=origin, _lightgrid_hint=1)
        for origin in ("64 64 32", far)
    )
    lump = build(tmp_path, "-lightgrid", "".join(hints), "")[1][b"LIGHTGRID_OCTREE"]
    assert struct.unpack_from("<3i3f", lump, 12) == size_and_first
    assert grid_point(lump, np.array([128, 128, 96])) == {0: [98] * 3}


def test_the_light_grid_takes_bounce_from_every_side(tmp_path):
    """Every wall has 20 and gives back 127/255 * pi/2 of it. A sphere is four cosine-weighted
    hemispheres, and the mean of a direction's largest component is 0.831."""
    lamp = '"light" "40"\n"delay" "3"\n"_anglescale" "0"\n'
    _, lumps = build(tmp_path, "-lightgrid -lightgrid_dist 16 16 16 -bounce 1", "", lamp)
    byte = grid_point(lumps[b"LIGHTGRID_OCTREE"], np.array([128, 128, 128]))[0][0]
    assert byte == pytest.approx(20 + 20 * 127 / 255 * np.pi / 2 * 4 * 0.831, abs=2)


def test_lighting_again_in_place_replaces_the_lumps(tmp_path):
    flags = "-bspx -lightgrid -world_units_per_luxel 8"
    built = build(tmp_path, flags)
    kiln(tmp_path, "cleave", "a.map", "--target=quake")
    kiln(tmp_path, "umbra", "a.bsp")
    for _ in range(2):
        kiln(tmp_path, "as", "light", *flags.split(), "a")
        assert lumps_of(tmp_path) == built
    kiln(tmp_path, "as", "light", "a")
    assert lumps_of(tmp_path)[1] == {}


@pytest.mark.parametrize(
    "flags", ["-bspxlit", "-hdr", "-bspxhdr", "-bspxonly -world_units_per_luxel 8"]
)
def test_previews_draw_the_same_light_from_each_form(tmp_path, flags):
    def picture(flags):
        build(tmp_path, flags, "", '"_color" "1 0.5 0.25"\n', "--previews")
        return np.asarray(Image.open(tmp_path / "a.png").convert("RGB")).astype(int)

    plain = picture("")
    assert plain[..., 0].mean() > 2 * plain[..., 2].mean() > 0
    assert abs(picture(flags) - plain).mean() < 1


def floor_in_preview(folder, *flags):
    """The bytes of light at the floor's centre, from a picture that shows x as x / (1 + x)."""
    camera = "128 128 60 90 0"
    kiln(
        folder,
        "preview",
        "a.bsp",
        "-o",
        "a.png",
        "--size=9x9",
        "--camera",
        camera,
        "--light-only",
        *flags,
    )
    shown = ((np.asarray(Image.open(folder / "a.png"))[4, 4, :3] / 255 + 0.055) / 1.055) ** 2.4
    return 128 * (shown / (1 - shown.max())) ** (1 / 2.2)


def test_previews_draw_the_direction_and_the_grid(tmp_path):
    _, lumps = build(tmp_path, "-bspxlux -lightgrid -lightgrid_dist 16 16 16")
    above = grid_point(lumps[b"LIGHTGRID_OCTREE"], np.array([128, 128, 16]))[0]
    assert above[0] > floor_in_preview(tmp_path)[0] + 5
    assert floor_in_preview(tmp_path, "--light-grid") == pytest.approx(above, abs=2.5)
    assert floor_in_preview(tmp_path, "--light-direction") == pytest.approx(
        [128, 128, 255], rel=0.04
    )

    build(tmp_path, "")
    assert "-lightgrid" in kiln(
        tmp_path, "preview", "a.bsp", "-o", "a.png", "--light-grid", status=2
    )
