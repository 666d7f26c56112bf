"""What keeps a level cheap to draw: few triangles, small clusters and full lightmap pages."""

import io

import numpy as np
import pytest
from PIL import Image

from tests.conform.quake3_level import Quake3Level
from tests.conform.surfaces import scatter

from .quake import quake_entity
from .support import diagnostics, kiln, write
from .test_quake3 import packed
from .test_quake3_surfaces import BUILD, LAMP, brush, build, corners_of, faces_of, light_on, room

__all__ = ["build"]


def tiles(*boxes, texture="t/red"):
    """Each is 8 high, and floats in the room."""
    return "".join(brush((x, y, 32), (x + w, y + h, 40), texture) for x, y, w, h in boxes)


def tops_of(level, name):
    faces = faces_of(level, name)
    corners = level.corners.reshape(-1, 3, 3)[faces[level.face_normal[faces, 2] > 0.99]]
    sides = corners[:, 1:] - corners[:, :1]
    return corners, np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1).sum() / 2


PINWHEEL = [(64, 64, 128, 64), (192, 64, 64, 128), (128, 192, 128, 64), (64, 128, 64, 128)]


@pytest.mark.parametrize(
    ("boxes", "triangles"),
    [
        ([(64, 64, 128, 64), (64, 128, 64, 64)], 4),
        ([*PINWHEEL, (128, 128, 64, 64)], 2),
        (PINWHEEL, 8),
    ],
    ids=["corner", "filled", "ring"],
)
def test_a_flat_region_has_only_the_corners_of_its_outline(build, boxes, triangles):
    corners, area = tops_of(build(room(LAMP, inside=tiles(*boxes))), "red")
    assert (len(corners), area) == (triangles, sum(w * h for _, _, w, h in boxes))


def test_a_corner_stays_where_another_texture_ends_at_it(build):
    beside = tiles((64, 128, 64, 64), texture="t/own")
    level = build(room(LAMP, inside=tiles((64, 64, 128, 64), (128, 128, 64, 32)) + beside))
    assert [128, 160, 40] in tops_of(level, "own")[0].reshape(-1, 3).tolist()


def test_the_corners_that_a_shader_moves_all_stay(build):
    inside = tiles((64, 64, 192, 192), texture="t/own")
    assert len(tops_of(build(room(LAMP, inside=inside), "tessSize 64"), "own")[0]) == 18


def test_a_floor_stays_cut_where_a_fog_ends(build):
    fog = brush((0, 0, 0), (200, 512, 64), "t/own")
    level = build(room(LAMP, inside=fog, floor="t/red"), "surfaceparm fog\nsurfaceparm trans")
    x = corners_of(level, "red").reshape(-1, 3, 3)[:, :, 0]
    assert ((x <= 200).all(1) | (x >= 200).all(1)).all()


def test_no_light_shows_behind_a_thin_wall(build):
    level = build(room(LAMP, inside=brush((292, 0, 0), (296, 512, 512), contents=134217728)))
    assert light_on(level, (290, 256, 0)) > 50
    assert light_on(level, (297, 256, 0)) == 0


def test_clusters_end_at_multiples_of_the_block_size(build):
    places = np.array([[100.0, 100, 100], [300, 100, 100], [100, 300, 100]])
    for size, count in ("1024", 1), ("256", 3), ("256 0 0", 2), ("0", 1):
        level = build(room(LAMP, _blocksize=size))
        assert len(set(level.leaf_at(places)["cluster"])) == count


def test_slanted_charts_nest_and_keep_their_light(build):
    def strip(z):
        points = [(40, 24), (488, 472), (472, 488), (24, 40)]
        sides = [
            f"( {x} {y} 0 ) ( {x} {y} 1 ) ( {u} {v} 0 )"
            for (x, y), (u, v) in zip(points, points[1:] + points[:1], strict=True)
        ]
        caps = [
            f"( 0 0 {z} ) ( 0 1 {z} ) ( 1 0 {z} )",
            f"( 0 0 {z - 2} ) ( 1 0 {z - 2} ) ( 0 1 {z - 2} )",
        ]
        names = ["common/caulk"] * 4 + ["t/red", "common/caulk"]
        lines = [
            f"{p} {n} 0 0 0 1 1 134217728 0 0\n" for p, n in zip(sides + caps, names, strict=True)
        ]
        return "{\n" + "".join(lines) + "}\n"

    strips = "".join(strip(z) for z in range(80, 240, 10))
    lamp = quake_entity(classname="light", origin="256 256 400", light=300)
    group = quake_entity(strips, classname="func_group", _lightmapscale=0.5, _cs=0)
    level = build(room(lamp, group))
    red = level.lumps["surfaces"][np.unique(level.face_surface[faces_of(level, "red")])]
    boxes = np.zeros((len(level.lumps["pages"]), 128, 128), int)
    for page, (x, y, width, height) in zip(red["page"], red["rectangle"], strict=True):
        boxes[page, y : y + height, x : x + width] += 1
    assert len(red) == 16 and boxes.max() > 2
    spots = scatter(level, 4000, np.random.default_rng(0))
    spots = spots.only(spots.textures == "textures/t/red")
    way = (256, 256, 400) - spots.points - (0, 0, 1)
    wanted = 7500 * 300 * way[:, 2] / np.linalg.norm(way, axis=1) ** 3
    assert level.light_at(spots.face, spots.points)[1][:, 0, 0] == pytest.approx(wanted, abs=3)


def with_images(level, images):
    """The level's light, as an engine would take it from pages of any size."""
    pages = np.stack([np.array(Image.open(io.BytesIO(data)).convert("RGB")) for data in images])

    def light(spots, offset):
        place = level.project(level.face_luxel_axes, spots.face, spots.points) * len(pages[0]) / 128
        x, y = place.astype(int).T
        return pages[level.face_light[spots.face] + offset, y, x]

    return light


@pytest.mark.parametrize(
    ("flags", "side"), [("-external", 128), ("-lightmapsize 256", 256), ("-lightmapsize 4096", 256)]
)
def test_external_lightmaps_hold_the_same_light_and_directions(build, tmp_path, flags, side):
    text = room(quake_entity(classname="light", origin="99 99 99", light=900), _lightmapscale=0.3)
    inside = build(text, "", "--tool-flags=-light -deluxe")
    outside = build(text, "", f"--tool-flags=-light -deluxe {flags}", "--previews")
    files = packed(tmp_path / "out/a.pk3")
    images = [files[name] for name in sorted(files) if name.startswith("maps/a/lm_")]
    assert len(outside.lumps["pages"]) == 0 and Image.open(io.BytesIO(images[0])).width == side
    assert len(images) == 2 * -(len(inside.lumps["pages"]) // 2 // -((side // 128) ** 2))
    spots = scatter(inside, 2000, np.random.default_rng(0))
    x, y = inside.project(inside.face_luxel_axes, spots.face, spots.points).astype(int).T
    for offset in 0, 1:
        wanted = inside.lumps["pages"][inside.face_light[spots.face] + offset, y, x]
        assert (with_images(outside, images)(spots, offset) == wanted).all(1).mean() > 0.999
    view = np.array(Image.open(tmp_path / "out/a.png"), int)
    build(text, "", "--tool-flags=-light -deluxe", "--previews")
    assert abs(np.array(Image.open(tmp_path / "out/a.png"), int) - view).mean() < 0.5


def test_radiance_writes_external_lightmaps_beside_the_level_and_no_stale_ones(build, tmp_path):
    build(room(LAMP))
    write(tmp_path, {"maps/a/lm_0000.tga": "old", "maps/a/lm_0001.tga": "old", "maps/a/x.txt": ""})
    kiln(tmp_path, "cleave", "maps/a.map", "--target=quake3")
    kiln(tmp_path, "radiance", "maps/a.bsp", "--tool-flags=-light -external")
    assert sorted(path.name for path in (tmp_path / "maps/a").iterdir()) == ["lm_0000.tga", "x.txt"]
    assert Image.open(tmp_path / "maps/a/lm_0000.tga").size == (128, 128)


def test_lightmaps_stay_in_the_level_for_an_engine_that_reads_no_others(build, tmp_path):
    build(room(LAMP))
    [told] = diagnostics(tmp_path, *BUILD, "--game=openarena", "--tool-flags=-light -external")
    assert told["code"] == "unsupported" and len(Quake3Level(tmp_path / "out/a.bsp").lumps["pages"])


def test_an_edge_that_is_drawn_anew_gains_the_corners_that_lie_on_it(build):
    """The room's side goes on behind a low wall, and is cut anew along that wall's top."""
    wall = brush((0, 0, 0), (16, 448, 384)) + brush((0, 128, 0), (16, 192, 448))
    detail = brush((0, 384, 0), (128, 448, 128), "t/red", 1 << 27)
    detail += brush((0, 448, 0), (16, 512, 128), "t/wall", 1 << 27)
    level = build(room(LAMP, inside=detail + wall))
    triangles = level.corners.reshape(-1, 3, 3).tolist()
    edges = {(tuple(three[i - 1]), tuple(three[i])) for three in triangles for i in range(3)}
    points = np.unique(level.corners.reshape(-1, 3), axis=0)
    assert [0, 128, 384] in points.tolist()
    for start, end in (np.array(edge) for edge in edges if edge[::-1] not in edges):
        is_in_line = np.linalg.norm(np.cross(points - start, end - start), axis=1) < 1e-3
        is_between = ((points - start) * (points - end)).sum(1) < 0
        assert points[is_in_line & is_between].tolist() == []
