"""Where q3map2 lays luxels and emitters, which decides the light that a mapper has tuned to."""

import numpy as np
import pytest

from tests.conform.quake3_level import Quake3Level

from .quake import quake_entity
from .support import kiln, write
from .test_quake3_surfaces import BUILD, LAMP, SKY, brush, build, faces_of, light_on, patch, room

__all__ = ["build"]

DETAIL = 1 << 27
AS_Q3MAP2 = "--tool-flags=-light -fast"
# On the floor this falls by a byte for each two units along X, from 250 at the lamp's foot.
RULER = quake_entity(classname="light", origin="0.5 256 2", light=266.7, fade=0.5, spawnflags=1)


def lattice_of(level, name):
    """The width of the luxels on the texture's top, and where along X and Y one of them lies."""
    faces = faces_of(level, name)
    axes = level.face_luxel_axes[faces[level.face_normal[faces, 2] > 0.99][0]]
    rows = axes[np.argmax(abs(axes[:, :2]), axis=0)]
    width = 1 / rows[[0, 1], [0, 1]]
    return abs(width).round(1).tolist(), ((0.5 - rows[:, 3]) * width % abs(width)).round(1).tolist()


def slab(low, high, texture="t/red"):
    """It floats, under a bar whose shadow keeps its luxels from being merged."""
    bar = brush((low[0] + 20, low[1] + 20, 60), (low[0] + 40, low[1] + 40, 70), "t/wall", DETAIL)
    return brush((*low, 32), (*high, 40), texture, DETAIL) + bar


def test_luxels_start_at_the_corner_of_all_that_touches_in_a_plane(build):
    alone = slab((203, 205), (299, 301))
    assert lattice_of(build(room(LAMP, inside=alone)), "red") == ([16, 16], [11, 13])
    beside = slab((150, 200), (203, 301), "t/own")
    assert lattice_of(build(room(LAMP, inside=alone + beside)), "red") == ([16, 16], [6, 8])
    apart = quake_entity(beside, classname="func_group")
    assert lattice_of(build(room(LAMP, apart, inside=alone)), "red") == ([16, 16], [11, 13])


def test_a_group_does_not_take_the_size_of_the_worlds_luxels(build):
    group = quake_entity(slab((144, 208), (208, 304), "t/own"), classname="func_group")
    level = build(room(LAMP, group, inside=slab((224, 208), (320, 304)), _lightmapscale=0.5))
    assert [lattice_of(level, name)[0] for name in ("red", "own")] == [[8, 8], [16, 16]]


@pytest.mark.parametrize(("contents", "taken_at"), [(0, 128), (DETAIL, 120)])
def test_a_luxel_on_a_wall_stays_there_unless_the_wall_is_detail(build, contents, taken_at):
    wall = brush((128, 192, 0), (192, 320, 64), "t/wall", contents)
    level = build(room(RULER, inside=wall), "", AS_Q3MAP2)
    assert light_on(level, (127.9, 256, 0)) == pytest.approx(250 - taken_at / 2, abs=1.2)


def test_a_luxel_past_an_edge_takes_no_light_from_beyond_a_wall(build):
    """q3map2 would light the floor's last luxel, which lies 4 units beyond this wall."""
    wall = brush((244, 0, 0), (252, 512, 512))
    lamp = quake_entity(classname="light", origin="300 256 40", light=300)
    level = build(room(lamp, inside=wall, floor="t/red"), "", AS_Q3MAP2)
    assert light_on(level, (260, 256, 0)) > 200
    assert light_on(level, (243, 256, 0)) == 0


def test_flags_of_the_light_imply_one_sample(build):
    sun = SKY + "q3map_sun 1 1 1 100 0 90"
    roof = brush((0, 0, 100), (258, 512, 108), "t/wall", DETAIL)
    text = room(inside=roof, ceiling="t/own")
    assert light_on(build(text, sun, "--tool-flags=-light"), (256, 256, 0)) == 0
    for words in (), ("--tool-flags=-light -samples 2",):
        assert light_on(build(text, sun, *words), (256, 256, 0)) == pytest.approx(37.5, abs=7)


def test_an_emitter_casts_its_shadows_from_the_middle_of_its_box(build):
    """Both triangles of the ceiling then shine from its centre, which the lid hides."""
    glow = "q3map_surfacelight 100\nq3map_backsplash 0 0"
    lid = brush((224, 224, 480), (288, 288, 488), "t/wall", DETAIL)
    assert light_on(build(room(ceiling="t/own"), glow), (256, 256, 0)) == pytest.approx(17, abs=1)
    assert light_on(build(room(ceiling="t/own", inside=lid), glow), (256, 256, 0)) == 0


def test_each_brush_side_glows_for_itself_though_it_is_drawn_with_others(build):
    glow = "q3map_surfacelight 100\nq3map_backsplash 0 0"
    halves = "".join(brush((x, 0, 504), (x + 256, 512, 512), "t/own") for x in (0, 256))
    lid = brush((224, 224, 480), (288, 288, 488), "t/wall", DETAIL)
    assert light_on(build(room(inside=halves + lid), glow), (256, 256, 0)) == pytest.approx(
        17, abs=1
    )


@pytest.mark.parametrize(("size", "has_splash"), [(999, True), (32, False)])
def test_an_emitter_that_is_subdivided_has_no_backsplash(build, size, has_splash):
    tile = brush((224, 224, 508), (288, 288, 512), "t/own", DETAIL)
    level = build(room(inside=tile), f"q3map_surfacelight 1000\nq3map_lightsubdivide {size}")
    assert (light_on(level, (256, 256, 508), (0, 0, -1)) > 50) == has_splash


def test_a_patch_has_luxels_for_the_length_of_its_curve(build):
    """A quarter of a cylinder, whose control points span 512 units and whose curve is 415 long."""
    arch = patch(
        [[(x, y, z) for y in (128, 256, 384)] for x, z in ((128, 8), (384, 8), (384, 264))]
    )
    level = build(room(LAMP, inside=arch))
    surface = level.lumps["surfaces"][level.face_surface[faces_of(level, "red")[0]]]
    spans = np.ptp(level.lumps["vertices"][surface["first"] :][:9]["light_uv"], axis=0) * 128
    assert sorted(spans.round()) == [16, 26]


def test_no_sun_comes_through_a_leak(build, tmp_path):
    sky = brush((0, 0, 200), (64, 64, 216), "t/own")
    start = quake_entity(classname="info_player_start", origin="40 40 32")
    text = quake_entity(brush((0, 0, -16), (512, 512, 0)) + sky, classname="worldspawn") + start
    script = f"textures/t/own\n{{\n{SKY}q3map_sun 1 1 1 100 0 90\n}}\n"
    write(tmp_path, {"maps/a.map": text, "scripts/t.shader": script})
    kiln(tmp_path, *BUILD, "--ignore-leaks")
    level = Quake3Level(tmp_path / "out/a.bsp")
    assert [light_on(level, (x, x, 0)) for x in (32, 256)] == pytest.approx([100, 0], abs=1)
