"""What Half-Life's brushes and entities become. The expected values are SDHLT's."""

import numpy as np
import pytest

from tests.cli import goldsrc
from tests.cli.goldsrc import BLOCK, brush, contents, entities_of, lamp, model, point
from tests.conform.level import EMPTY, SKY, SOLID

WATER, LAVA, TRANSLUCENT = -3, -5, -15
FLOATING = (-32, -32, 96), (32, 32, 160)
MIDDLE = 0, 0, 128


@pytest.fixture
def build(tmp_path_factory):
    def level_of(*entities, **keys):
        folder = tmp_path_factory.mktemp("hl")
        return goldsrc.build_in(folder, lamp(origin="200 200 200"), *entities, **keys)

    return level_of


def floating(texture="wall", **sides):
    return brush(*FLOATING, texture, **sides)


def area_drawn(level, model=0):
    """Of the floating block, in sides."""
    low, high = level.face_bounds
    is_own = (low >= FLOATING[0]).all(1) & (high <= FLOATING[1]).all(1) & level.face_is_drawn
    size = np.sort((high - low)[is_own & (level.face_model == model)], axis=1)
    return (size[:, 1] * size[:, 2]).sum() / 64**2


@pytest.mark.parametrize(
    ("texture", "top", "hulls", "sides"),
    [
        ("wall", "skip", [EMPTY] * 4, 5),
        ("wall", "contentempty", [EMPTY] * 4, 5),
        ("wall", "clip", [EMPTY, SOLID, SOLID, SOLID], 5),
        ("wall", "cliphull2", [EMPTY, EMPTY, SOLID, EMPTY], 5),
        ("cliphull1", "cliphull2", [EMPTY, SOLID, SOLID, EMPTY], 0),
        ("wall", "null", [SOLID] * 4, 5),
        ("wall", "nullish", [SOLID] * 4, 5),
        ("wall", "aaatrigger", [SOLID] * 4, 5),
        ("wall", "sky", [SOLID] * 4, 6),
        ("wall", "noclip", [SOLID, EMPTY, EMPTY, EMPTY], 5),
        ("wall", "nullnoclip", [SOLID, EMPTY, EMPTY, EMPTY], 5),
        ("wall", "contentwater", [WATER] * 4, 10),
        ("!water", "null", [WATER] * 4, 10),
        ("!lava", "!lava", [LAVA] * 4, 12),
        ("!water", "contentsolid", [SOLID] * 4, 5),
        ("*water", "*water", [SOLID] * 4, 6),
        ("{bars", "{bars", [SOLID] * 4, 6),
        ("@mist", "@mist", [TRANSLUCENT] * 4, 12),
        ("wall", "a_hidden", [SOLID] * 4, 5),
        ("splitface", "splitface", [EMPTY] * 4, 0),
        ("skip", "hint", [EMPTY] * 4, 0),
    ],
)
def test_a_brush_takes_its_contents_from_all_its_sides(build, texture, top, hulls, sides):
    level = build(inside=floating(texture, top=top))
    assert [contents(level, MIDDLE, hull) for hull in range(4)] == hulls
    assert area_drawn(level) == sides


@pytest.mark.parametrize(
    ("texture", "top"), [("sky", "null"), ("wall", "contentsky"), ("env_sky",) * 2]
)
def test_sky_is_solid_in_the_hulls(build, texture, top):
    level = build(inside=floating(texture, top=top))
    assert [contents(level, MIDDLE, hull) for hull in range(4)] == [SKY, SOLID, SOLID, SOLID]


def test_an_empty_brush_hides_no_face(build):
    level = build(inside=brush(top="skip"))
    assert goldsrc.red(level) > 0


def test_a_liquid_grows_in_the_hulls_and_a_model_shows_it_outward_only(build):
    level = build(model(floating("!water"), "func_water"))
    assert [contents(level, (40, 0, 128), hull, 1) for hull in (0, 1)] == [EMPTY, WATER]
    assert area_drawn(level, 1) == 6


@pytest.mark.parametrize(
    ("flags", "height"),
    [
        ("", 44),
        ("simple", 44),
        ("smallest", 44),
        ("precise", 36),
        ("normalized", 35.8),
        ("legacy", 35.8),
    ],
)
def test_a_clip_type_says_how_far_a_ramp_is_pushed_out(build, flags, height):
    ramp = brush((-128, -128, -16), (128, 128, 0), rise=128)
    level = build(inside=ramp, flags=flags and f"hlcsg -cliptype {flags}")
    assert [contents(level, (0, 0, 64 + height + gap), 1) for gap in (-0.1, 0.1)] == [SOLID, EMPTY]


@pytest.mark.parametrize(("keys", "parts_the_room"), [({}, True), ({"zhlt_detaillevel": 1}, False)])
def test_only_its_level_makes_a_brush_detail(build, keys, parts_the_room):
    for classname in "func_detail", "func_group":
        level = build(model(brush((-32, -32, 0), (32, 32, 256)), classname, **keys))
        assert (" 1 clusters" not in level.said) == parts_the_room


@pytest.mark.parametrize(
    ("first", "second", "texture"),
    [
        ({}, {}, "white"),
        ({"zhlt_coplanarpriority": 1}, {}, "other"),
        ({"zhlt_detaillevel": 1}, {"zhlt_detaillevel": 2, "zhlt_coplanarpriority": 1}, "other"),
    ],
)
def test_of_faces_in_one_plane_the_lowest_level_and_then_the_highest_priority_wins(
    build, first, second, texture
):
    level = build(
        model(floating("other"), "func_detail", **first),
        model(floating("white"), "func_detail", **second),
    )
    assert set(level.face_texture[level.face_is_drawn]) == {"wall", texture}


def test_an_invisible_entity_keeps_its_contents(build):
    level = build(model(floating(), zhlt_invisible=1))
    assert (area_drawn(level, 1), contents(level, MIDDLE, 0, 1)) == (0, SOLID)


def test_a_trigger_has_no_faces(build):
    level = build(model(floating("aaatrigger"), "trigger_once"))
    assert (level.lumps["models"]["count"][1], contents(level, MIDDLE, 1, 1)) == (0, SOLID)


def test_clip_brushes_still_clip_in_an_entity_that_does_not(build):
    level = build(model(floating() + brush(texture="clip"), zhlt_noclip=1))
    assert [contents(level, (0, 0, z), 3, 1) for z in (32, 140)] == [SOLID, EMPTY]


def test_an_origin_is_cut_toward_zero(build):
    pivot = brush((-9, 0, 100), (0, 9, 110), "origin")
    level = build(model(floating() + pivot, "func_rotating"))
    assert entities_of(level, "func_rotating")[0]["origin"] == "-4 4 105"


@pytest.mark.parametrize(
    ("more", "keys"),
    [(brush(texture="boundingbox"), {}), ("", {"zhlt_minsmaxs": "-32 -32 0 32 32 64"})],
)
def test_a_model_may_state_its_bounds(build, more, keys):
    level = build(model(floating() + more, **keys))
    assert np.array_equal(level.model_bounds[1], BLOCK)
    assert contents(level, (0, 0, 32), 0, 1) == EMPTY


def test_an_entity_takes_the_model_of_another_and_follows_it(build):
    pivot = brush((-8, -8, 120), (8, 8, 136), "origin")
    level = build(
        model(
            brush() + brush((92, -8, 24), (108, 8, 40), "origin"), "func_door", zhlt_usemodel="a"
        ),
        point("func_button", "0 100 50", zhlt_usemodel="a"),
        model(floating() + pivot, targetname="a"),
    )
    placed = [(e["classname"], e["model"], e["origin"]) for e in level.entities if "model" in e]
    assert len(level.model_class) == 2
    assert placed[0] == ("func_wall", "*1", "0 0 128")
    assert set(placed[1:]) == {("func_door", "*1", "100 0 32"), ("func_button", "*1", "0 100 50")}


def test_an_entity_is_scaled_about_its_origin_and_moved(build):
    pivot = brush((-8, -8, 120), (8, 8, 136), "origin")
    level = build(model(floating() + pivot, zhlt_transform="0.5 10 0 0"))
    assert np.array_equal(level.model_bounds[1], [(-6, -16, 112), (26, 16, 144)])
    assert "zhlt_transform" not in entities_of(level, "func_wall")[0]


def test_the_game_finds_switchable_lights_under_a_class_that_it_knows(build):
    level = build(
        lamp("light_surface", _tex="lamp", targetname="a"),
        lamp("light_surface", _tex="other", convertto="light_spot"),
        point("light_shadow", targetname="b", target="door"),
        model(targetname="door", zhlt_lightflags=2),
    )
    _, surface, shadow = entities_of(level, "light")
    assert (surface["_tex"], surface["style"]) == ("lamp", "32")
    assert (shadow["convertfrom"], shadow["style"]) == ("light_shadow", "33")
    assert entities_of(level, "light_spot")[0]["_tex"] == "other"


def test_styles_are_dealt_by_name_in_the_order_of_the_file(build):
    level = build(
        lamp(targetname="a", style=5),
        model(style=-1),
        model(style=-2),
        lamp(targetname="b", zhlt_usestyle="a"),
        lamp(targetname="c", zhlt_usestyle="null", style=3),
        lamp(targetname="a"),
        model(style=-3, targetname="a"),
    )
    lights = [(e.get("targetname"), e.get("style")) for e in entities_of(level, "light")[1:]]
    assert lights == [(None, "32"), ("b", "32"), ("c", "3"), ("a", "32")]
    assert [e["style"] for e in entities_of(level, "func_wall")] == ["33", "-34", "32"]


def test_the_game_finds_the_sun_for_its_models_last_and_in_angles(build):
    level = build(
        lamp("info_sunlight", "10 20 30", angles="0 40 0", pitch=-50),
        lamp("light_environment", "0", angles="0 70 0", pitch=-60),
        walls="sky",
    )
    real, fake = entities_of(level, "light_environment")
    assert (real["angles"], real.get("pitch")) == ("-60 70 0", None)
    assert (fake["_fake"], fake["_light"], fake["angles"]) == ("1", "10 20 30", "-50 40 0")
    assert level.entities[-1] is fake
    assert not entities_of(level, "info_sunlight")


@pytest.mark.parametrize(
    ("texture", "sides", "is_mixed"),
    [
        ("wall", {"top": "origin"}, True),
        ("wall", {"top": "hint"}, True),
        ("wall", {"top": "boundingbox"}, True),
        ("boundingbox", {}, True),
        ("!water", {"top": "!lava"}, True),
        ("skip", {"top": "contentsolid"}, True),
        ("wall", {"top": "!water", "bottom": "null"}, True),
        ("skip", {"top": "hint"}, False),
        ("skip", {"top": "contentempty", "bottom": "wall"}, False),
        ("skip", {"top": "clip"}, False),
        ("cliphull1", {"top": "cliphull2"}, False),
        ("null", {"top": "!water"}, False),
        ("wall", {"top": "sky", "bottom": "null"}, False),
    ],
)
def test_a_mix_of_sides_that_sdhlt_refuses_is_told(build, texture, sides, is_mixed):
    assert ("mixed_contents" in build(inside=floating(texture, **sides)).said) == is_mixed


@pytest.mark.parametrize(("rise", "is_told"), [(0.1, True), (0.5, True), (8, False)])
def test_a_bent_side_stays_solid_and_a_slight_bend_is_named(build, rise, is_told):
    """The top is two triangles, and its far corner lies `rise` under the plane of the first."""
    low, high = (-200, -200, 100), (200, 200, 240)
    corners = (-200, -200, 104), (-200, 200, 180), (200, -200, 104), (200, 200, 180 - rise)
    flat = goldsrc.side([(-200, 0, 240), (-200, 1, 240), (200, 0, 240)], "wall")
    bent = goldsrc.side(corners[:3], "wall") + goldsrc.side(corners[:0:-1], "wall")
    level = build(inside=brush(low, high).replace(flat, bent))
    assert ("bent_side" in level.said) == is_told
    points = np.random.default_rng(0).uniform(low, high, (4000, 3))
    points = points[level.contents(0, points) == SOLID]
    assert 1000 < len(points) < 2000
    assert all((level.contents(hull, points) == SOLID).all() for hull in (1, 2, 3))
