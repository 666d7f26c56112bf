"""Where q3map2 lays luxels and emitters, which decides the light that a mapper has tuned to."""

import numpy as np
import pytest

from tests.conform.quake3_level import Quake3Level
from tests.conform.surfaces import colours, scatter

from .quake import quake_entity
from .support import diagnostics, kiln, write
from .test_quake3_surfaces import (
    BUILD,
    IMAGE,
    LAMP,
    SKY,
    brush,
    build,
    faces_of,
    light_on,
    patch,
    room,
    vertices_of,
)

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


def sheet(z):
    """A flat patch that looks down."""
    spots = 192, 256, 320
    return patch([[(x, y, z) for x in spots] for y in spots])


@pytest.mark.parametrize(
    ("flags", "is_shaded"),
    [("-bsp -meta", True), ("-light -patchshadows", True), ("-light", False), ("-fast", False)],
)
def test_a_patch_casts_a_shadow_unless_the_lights_flags_leave_that_out(build, flags, is_shaded):
    level = build(room(LAMP, inside=sheet(50)), "", f"--tool-flags={flags}")
    assert (light_on(level, (256, 256, 0)) == 0) == is_shaded


@pytest.mark.parametrize(("opening", "is_shaded"), [("-light +", True), ("-light", False)])
def test_an_options_file_keeps_the_scripts_flags_after_a_plus(build, tmp_path, opening, is_shaded):
    write(tmp_path, {"maps/a.map.options": opening + " --no-bounce"})
    level = build(room(LAMP, inside=sheet(50)))
    assert (light_on(level, (256, 256, 0)) == 0) == is_shaded


def test_the_flag_for_backsplash_changes_only_the_usual_one(build):
    tile = brush((224, 224, 508), (288, 288, 512), "t/own", DETAIL)
    for own, has_splash in ("", False), ("q3map_backsplash 10 23", True):
        shader = f"q3map_surfacelight 1000\n{own}"
        level = build(room(inside=tile), shader, "--tool-flags=-backsplash 0 0")
        assert (light_on(level, (256, 256, 508), (0, 0, -1)) > 50) == has_splash


def test_a_glowing_sky_has_backsplash(build):
    pillar = brush((272, 224, 0), (288, 288, 496))
    level = build(room(inside=pillar, ceiling="t/own"), SKY + "q3map_surfacelight 100")
    assert light_on(level, (272, 256, 480), (-1, 0, 0)) == 255


def test_a_two_sided_face_takes_a_lamp_from_behind_but_no_glow(build, tmp_path):
    glow = "q3map_surfacelight 100\nq3map_backsplash 0 0"
    write(tmp_path, {"scripts/u.shader": "textures/t/red\n{\ncull none\nsurfaceparm trans\n}\n"})
    below = (256, 256, 50), (0, 0, -1)
    assert light_on(build(room(LAMP, inside=sheet(50))), *below) > 200
    assert light_on(build(room(inside=sheet(50), ceiling="t/own"), glow), *below) == 0


def test_a_cell_of_a_patch_whose_first_corners_are_one_gives_no_light(build):
    """The cap has two cells of 1,536 square units each. One gives 9 from 200 units above."""
    hub, rim = [(224, 224, 200)] * 3, [(224, 288, 200), (288, 288, 200), (288, 224, 200)]
    cap = patch([hub, hub, rim]).replace("t/red", "t/own")
    level = build(room(inside=cap), "q3map_surfacelight 1000\nq3map_backsplash 0 0")
    assert light_on(level, (256, 256, 0)) == pytest.approx(9, abs=1)


def test_a_patchs_normal_weighs_its_short_side_as_much_as_its_long_one(build):
    bend = patch([[(x, y, z) for y in (128, 256, 384)] for x, z in ((64, 8), (448, 8), (448, 72))])
    normals = vertices_of(build(room(LAMP, inside=bend)), "red")["normal"]
    assert abs(normals[4]).round(2).tolist() == pytest.approx([0.71, 0, 0.71])


def test_a_luxel_in_the_plane_of_a_mesh_is_lit_from_its_front(build):
    """Walls look each way, since a luxel would otherwise always move the same way."""
    for way, x in (1, 128), (-1, 384):
        wall = patch([[(x, 256 - way * y, z) for y in (-128, 0, 128)] for z in (0, 100, 200)])
        level = build(room(LAMP, inside=wall))
        assert level.face_normal[faces_of(level, "red")[0], 0] == pytest.approx(way)
        assert light_on(level, (x + way / 10, 256, 0)) == pytest.approx(17.5, abs=2)


def test_a_glow_under_a_thin_cover_still_shines_and_is_told_of(build, tmp_path):
    build(room(LAMP))
    cover = brush((64, 64, 0), (448, 448, 2), "t/wall", DETAIL)
    script = "textures/t/own\n{\nq3map_surfacelight 100\nq3map_backsplash 0 0\n}\n"
    write(tmp_path, {"maps/a.map": room(inside=cover, floor="t/own"), "scripts/t.shader": script})
    assert {told["code"] for told in diagnostics(tmp_path, *BUILD)} == {"covered_glow"}
    level = Quake3Level(tmp_path / "out/a.bsp")
    assert light_on(level, (256, 256, 512), (0, 0, -1)) == pytest.approx(17, abs=1.5)


def test_floodlight_has_the_strength_512_unless_it_is_given_and_lights_players_from_above(build):
    """Every ray from the floor's middle is longer than this floodlight's distance."""
    level = build(room(_floodlight="1 1 1 200 100"))
    assert light_on(level, (256, 256, 0)) == pytest.approx(100, abs=1)
    point = level.lumps["grid"][len(level.lumps["grid"]) // 2]
    assert point[[0, 3, 6]] == pytest.approx([50, 150, 0], abs=2)
    far, weak = (build(room(_floodlight=f"1 1 1 4096 {own}")) for own in ("", "128"))
    assert light_on(far, (256, 256, 0)) == pytest.approx(4 * light_on(weak, (256, 256, 0)), abs=4)


def test_a_sky_glows_in_the_colour_of_the_top_of_its_box(build, tmp_path):
    write(tmp_path, {"env/box_up.tga": IMAGE[:18] + b"\x00\x00\x80" * 64 * 64})
    level = build(room(ceiling="t/own"), SKY + "q3map_surfacelight 100\nskyparms env/box - -")
    light = colours(scatter(level, 200, np.random.default_rng(0)))
    assert light[light[:, 1] != 128].max(0).astype(bool).tolist() == [True, False, False]


def test_a_brush_with_one_clear_side_buries_no_luxel(build):
    """It has a roof, and its first side is of plain stone."""
    first, rest = brush((224, 224, 0), (288, 288, 32), "t/own", DETAIL).split("t/own", 1)
    lamp = quake_entity(classname="light", origin="256 256 24", light=10)
    level = build(room(lamp, inside=f"{first}t/wall{rest}"), "surfaceparm trans", AS_Q3MAP2)
    assert light_on(level, (256, 256, 0)) == pytest.approx(75000 / 23**2, abs=12)


def test_a_cel_outline_is_smoothed_by_its_own_angle(build):
    """Each corner of a cube then moves along its diagonal, and the outline stays closed."""
    shader = (
        "q3map_shadeangle 120\nq3map_nonplanar\nq3map_invert\nq3map_offset -2\nsurfaceparm trans"
    )
    cube = quake_entity(
        brush((64, 64, 64), (128, 128, 128)), classname="func_group", _celshader="t/own"
    )
    corners = vertices_of(build(room(LAMP, cube), shader), "own")["position"]
    assert abs(corners - 96) == pytest.approx(32 + 2 / 3**0.5, abs=0.01)


def test_a_two_sided_fog_has_a_back_as_any_other(build):
    fog = (
        "surfaceparm fog\nsurfaceparm nonsolid\nsurfaceparm trans\ncull none\nfogparms ( 1 1 1 ) 99"
    )
    level = build(room(LAMP, inside=brush((0, 0, 0), (512, 512, 16), "t/own")), fog)
    assert set(level.face_normal[faces_of(level, "own"), 2].round()) == {1, -1}


def test_the_sky_limits_floodlight_as_a_ceiling_does(build):
    under = (build(room(ceiling=t, _floodlight="1 1 1 2048 400"), SKY) for t in ("t/own", "t/wall"))
    sky, ceiling = (light_on(level, (256, 256, 0)) for level in under)
    assert sky == ceiling > 50
