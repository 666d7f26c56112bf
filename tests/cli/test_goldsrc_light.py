"""Half-Life's light. The expected bytes are known on paper, or are what SDHLT stores."""

import struct

import pytest

from tests.cli import goldsrc
from tests.cli.goldsrc import SLAB, brush, lamp, model, point, red
from tests.cli.studio import studio_model
from tests.cli.support import errors, write
from tests.cli.test_quake_lamps import colour
from tests.conform.level import NO_STYLE

DOWN = 0, 0, -1
ASIDE = 128, 0, 0
PANEL = (-32, -32, 128), (32, 32, 136)


@pytest.fixture
def build(tmp_path_factory):
    return lambda *entities, **keys: goldsrc.build_in(
        tmp_path_factory.mktemp("hl"), *entities, **keys
    )


def near(value, bytes_off=1):
    return pytest.approx(value, abs=bytes_off)


def stored(light):
    return 256 * (2 * light / 256) ** 0.55


def sun(**keys):
    return lamp("light_environment", **{"_light": "255 255 255 50", "pitch": -90} | keys)


def panel(texture="lamp"):
    return brush(*PANEL, "null", bottom=texture)


@pytest.mark.parametrize(
    ("flags", "middle", "aside"), [("-bounce 0", 150, 85), ("-bounce 1", 157, 94), ("", 159, 98)]
)
def test_a_lamp_falls_off_with_the_square_and_bounces_eight_times(build, flags, middle, aside):
    level = build(lamp(), flags=f"hlrad {flags}")
    assert [red(level), red(level, ASIDE)] == near([middle, aside])


@pytest.mark.parametrize(
    ("light", "flags", "expected"),
    [
        ("255 128 64 200", "", (150, 103, 70)),
        ("255 128 64 400", "", (255, 175, 119)),
        ("255 128 64 400", "-limiter 188", (188, 129, 88)),
        ("255 128 64 400", "-pre25", (188, 129, 88)),
        ("255 128 64 400", "-limiter -1", (255, 255, 220)),
        ("200", "", (150,) * 3),
        ("200", "-scale 1", (103,) * 3),
        ("200", "-dscale 0.5", (103,) * 3),
        ("200", "-fade 2", (103,) * 3),
        ("200", "-gamma 1", (97,) * 3),
        ("200", "-colourscale 2 1 0", (150, 103, 0)),
        ("200", "-colourgamma 0.55 1 1", (150, 97, 97)),
        ("0", "", (0,) * 3),
        ("0", "-ambient .1 .1 .1", (72,) * 3),
        ("0", "-minlight 30", (30,) * 3),
    ],
)
def test_light_is_stored_by_the_curve_and_its_flags(build, light, flags, expected):
    level = build(lamp(_light=light), flags=f"hlrad -bounce 0 {flags}")
    assert tuple(colour(level)) == near(expected)


@pytest.mark.parametrize(
    ("lamps", "byte"),
    [
        ([lamp(_fade=2)], 103),
        ([lamp(), lamp(_light="-100 100 100")], stored(48.5 - 6.06)),
        ([lamp("light_torch")], 150),
        ([lamp(target="nobody")], 0),
        ([lamp(target="t"), point("info_target", "0 0 8", targetname="t")], 141),
        ([lamp("light_spot", angle=-2, _cone=45)], 150),
        ([lamp(origin="0 0 260")], 0),
    ],
)
def test_a_lamp_follows_its_keys(build, lamps, byte):
    assert red(build(*lamps)) == near(byte, 3)


def test_a_spot_fades_between_its_cones(build):
    assert red(build(lamp("light_spot", pitch=-90, _cone=30, _cone2=60)), ASIDE) == near(52)


@pytest.mark.parametrize(
    ("inner", "outer", "expected"),
    [
        (160, 180, [207, 146, 78]),
        (100, 140, [245, 165, 82]),
        (120, 120, [245, 166, 78]),
        (60, 90, [245, 166, 85]),
    ],
)
def test_a_spot_wider_than_a_right_angle_darkens_what_is_behind_it(build, inner, outer, expected):
    spot = lamp("light_spot", pitch=-90, _cone=inner, _cone2=outer)
    level = build(spot, lamp(_light="255 255 255 300"))
    assert [red(level, (x, 0, 256), normal=DOWN) for x in (64, 128, 240)] == near(expected)


def test_a_style_stores_what_it_adds_to_the_steady_light(build):
    level = build(lamp(), lamp(targetname="a"))
    assert [red(level), red(level, style=32)] == near([150, 70])


def test_every_style_bounces_within_itself(build):
    level = build(lamp(style=5), flags="")
    assert [red(level), red(level, ASIDE, style=5)] == near([0, 98])


def test_a_face_keeps_the_steady_light_and_its_three_brightest_styles(build):
    lamps = [lamp(_light=str(100 + 20 * style), style=style) for style in range(6)]
    level = build(*lamps)
    assert [red(level, style=style) > 0 for style in range(6)] == [1, 0, 0, 1, 1, 1]


def test_a_black_face_has_no_style_but_an_offset_from_which_a_whole_lightmap_can_be_read(build):
    level = build(lamp("light_spot", pitch=-90))
    is_black = level.face_styles[:, 0] == NO_STYLE
    assert is_black.any() and not is_black.all()
    assert level.face_light.min() >= 0
    assert level.face_light[~is_black].max() + 17 * 17 <= len(level.luxels)


@pytest.mark.parametrize(
    ("suns", "flags", "byte"),
    [
        ([sun()], "", 163),
        ([sun(pitch=-30)], "", 118),
        ([sun()], "-sky 0", 153),
        ([sun(), sun()], "", stored(112.5)),
        ([sun(_spread=20)], "-sky 0", stored(49)),
        ([sun(_light="0", _diffuse_light="400")], "", 153),
        ([sun(_light="0", _diffuse_light="0", _diffuse_light2="2400")], "", 153),
        ([lamp("light_spot", "255 255 255 50", pitch=-90, _sky=1)], "", 163),
    ],
)
def test_suns_add_and_each_has_a_sky(build, suns, flags, byte):
    assert red(build(*suns, walls="sky", flags=f"hlrad -bounce 0 {flags}")) == near(byte)


def test_a_sky_switches_with_its_sun(build):
    level = build(sun(targetname="day"), walls="sky")
    assert [red(level), red(level, style=32)] == near([0, 163])


@pytest.mark.parametrize(("texture", "byte"), [("lamp", 99), ("white", 156), ("black", 0)])
def test_a_texture_casts_its_light_times_what_it_reflects(build, texture, byte):
    level = build(point("info_texlights", **{texture: 1000}), inside=panel(texture))
    assert red(level) == near(byte, 2)


def test_an_emitting_face_adds_its_own_glow(build):
    glow = point("info_texlights", lamp=20)
    assert red(build(glow, inside=panel()), (0, 0, 128), DOWN) == near(92)
    both = build(glow, lamp(origin="0 0 1"), inside=panel())
    assert red(both, (0, 0, 128), DOWN) == near(stored(20 + 50), 2)


@pytest.mark.parametrize("name", ["classname", "origin", "model", "targetname"])
def test_a_file_may_name_a_texture_as_a_key_is_named(build, name):
    files = {"lights.rad": f"{name} 9 9 9\nlamp 0 1000 0\n"}
    assert tuple(colour(build(inside=panel(), files=files))) == near((0, 99, 0))


@pytest.mark.parametrize(("count", "is_told"), [(100, False), (500, True)])
def test_more_bounces_than_are_made_draw_a_warning(build, count, is_told):
    said = build(lamp(), flags=f"hlrad -bounce {count}").said
    assert ("bounces are asked for, and kiln makes at most 100" in said) == is_told


def test_a_spot_aims_at_the_first_entity_of_its_targets_name_in_any_case(build):
    marks = [point("info_target", f"{i} 0 250", targetname=f"mark{i}") for i in range(100)]
    below = point("info_target", "0 0 0", targetname="Goal")
    above = point("info_target", "0 0 250", targetname="goal")
    spot = lamp("light_spot", target="goal")
    assert red(build(spot, *marks, below, above)) > 100
    assert red(build(spot, *marks, above, below)) == 0


def test_a_file_beats_the_list_and_a_surface_light_beats_both(build):
    listed, files = point("info_texlights", lamp="1000 0 0"), {"lights.rad": "lamp 0 1000 0\n"}
    assert tuple(colour(build(listed, inside=panel(), files=files))) == near((0, 99, 0))
    own = files | {"a.rad": "lamp 1000 1000 0\n"}
    assert tuple(colour(build(listed, inside=panel(), files=own))) == near((99, 99, 0))
    surface = lamp("light_surface", "0 0 1000", _tex="lamp")
    assert tuple(colour(build(listed, surface, inside=panel(), files=files))) == near((0, 0, 99))


@pytest.mark.parametrize(
    ("keys", "byte"),
    [
        ({"_scale": 2}, 99 * 2**0.55),
        ({"_texcolor": "255 255 255"}, 156),
        ({"_frange": 40}, 99),
        ({"_frange": 20}, 0),
        ({"_fdist": 20}, 0),
        ({"_fclass": "func_wall"}, 99),
        ({"_fclass": "func_door"}, 0),
        ({"_fname": "panel"}, 99),
        ({"_fname": "other"}, 0),
        ({"_texlightgap": 200}, 99),
        ({"_cone": 45, "_cone2": 45}, 99),
    ],
)
def test_a_surface_light_follows_its_keys(build, keys, byte):
    surface = lamp("light_surface", "1000", origin="0 0 100", _tex="lamp", **keys)
    assert red(build(surface, model(panel(), targetname="panel"))) == near(byte, 2)


@pytest.mark.parametrize("keys", [{"_texlightgap": 100}, {"_cone": 30, "_cone2": 40}])
def test_a_gap_or_a_cone_keeps_a_surface_light_off_the_wall(build, keys):
    wall = (256, 0, 64), (-1, 0, 0)
    assert red(build(lamp("light_surface", "1000", _tex="lamp"), inside=panel()), *wall) > 20
    assert (
        red(build(lamp("light_surface", "1000", _tex="lamp", **keys), inside=panel()), *wall) == 0
    )


def test_the_nearest_surface_light_takes_a_face(build):
    panels = "".join(
        brush((x, -16, 32), (x + 32, 16, 40), "null", bottom="lamp") for x in (-160, 128)
    )
    lights = [
        lamp("light_surface", light, origin=f"{x} 0 60", _tex="lamp")
        for x, light in ((-144, "500 0 0"), (144, "0 0 500"))
    ]
    level = build(*lights, inside=panels)
    assert colour(level, (-144, 0, 0)).argmax() == 0
    assert colour(level, (144, 0, 0)).argmax() == 2


@pytest.mark.parametrize(
    ("entities", "style"),
    [
        ([lamp("light_surface", "1000", _tex="lamp", targetname="a"), model(panel())], 32),
        ([point("info_texlights", lamp=1000), model(panel(), style=7)], 7),
        (
            [
                point("info_texlights", lamp=1000),
                point("light", targetname="first"),
                model(panel(), style=-3, targetname="a"),
                point("light", targetname="a"),
            ],
            33,
        ),
    ],
)
def test_a_texture_light_may_have_a_style(build, entities, style):
    level = build(*entities)
    assert [red(level), red(level, style=style)] == near([0, 99])


def test_bounced_light_takes_the_colour_of_the_texture(build):
    up = lamp("light_spot", "400", pitch=90, _cone=40)
    red_byte, green, blue = colour(build(up, walls="red", flags=""))
    assert red_byte > 60 and green == blue == 0


@pytest.mark.parametrize(
    ("entities", "keys", "byte"),
    [
        ([model(_minlight=0.5)], {}, 174),
        ([model()], {"_minlight": 0.5}, 0),
        ([], {"inside": brush(*SLAB), "_minlight": 0.5}, 174),
        ([], {"inside": brush(*SLAB, "%128")}, 175),
        ([model(brush(*SLAB, "%"), _minlight=0.1)], {}, 255),
        ([point("info_minlights", **{"%": 0.5})], {"inside": brush(*SLAB, "%")}, 174),
    ],
)
def test_a_minimum_light_is_a_share_of_full_light(build, entities, keys, byte):
    assert red(build(lamp(_light="0"), *entities, **keys), (0, 0, 72)) == near(byte)


@pytest.mark.parametrize(
    ("entity", "inside", "byte"),
    [
        (model(), "", 150),
        (model(zhlt_lightflags=2), "", 0),
        (model(brush(*SLAB, "null"), zhlt_lightflags=2), "", 150),
        (model(zhlt_lightflags=2, zhlt_customshadow=0.5), "", 103),
        (model(brush(*SLAB, "!water"), "func_water"), "", 150),
        ("", brush(*SLAB, "null"), 0),
        ("", brush(*SLAB, "noclip"), 0),
        ("", brush(*SLAB, "{bars"), 0),
        ("", brush(*SLAB, "!water"), 0),
        ("", brush(*SLAB, "@mist"), 0),
        ("", brush(*SLAB, top="skip"), 150),
        ("", brush(*SLAB, top="clip"), 150),
    ],
)
def test_shadows_come_from_contents_and_from_opaque_models(build, entity, inside, byte):
    assert red(build(lamp(), entity, inside=inside)) == near(byte)


def test_a_sky_face_on_a_solid_brush_lets_no_sun_in(build):
    lid = brush((-256, -256, 200), (256, 256, 256), bottom="sky")
    assert red(build(sun(), inside=lid, walls="sky", flags="hlrad -bounce 0 -sky 0")) == 0


def test_no_light_creeps_down_a_wall_into_water(build):
    pool = brush((-256, -256, 0), (256, 256, 24), "!water")
    level = build(lamp(), inside=pool, flags="")
    assert [red(level, (256, 0, z), (-1, 0, 0)) > 0 for z in (22, 26)] == [False, True]


@pytest.mark.parametrize(
    ("keys", "shaded"),
    [
        ({}, [True, False, False]),
        ({"skin": 1}, [True, True, False]),
        ({"zhlt_shadowmode": 2}, [True, True, False]),
        ({"body": 1, "skin": 1}, [True, False, False]),
        ({"angles": "0 90 0"}, [False, False, True]),
        ({"zhlt_studioshadow": 0}, [False] * 3),
    ],
)
def test_a_studio_model_casts_its_shadow(build, keys, shaded):
    keys = {"zhlt_studioshadow": 1, "model": "models/a.mdl", "scale": 5} | keys
    files = {"models/a.mdl": studio_model()}
    level = build(sun(), point("cycler", **keys), walls="sky", files=files)
    assert [red(level, (x, 32, 0)) < 80 for x in (32, 128, -32)] == shaded


@pytest.mark.parametrize("files", [{}, {"models/a.mdl": studio_model()[:700]}])
def test_a_studio_model_that_is_missing_or_cut_short_is_named(build, files):
    level = build(lamp(), point("env_static", model="models/a.mdl"), files=files)
    assert "models/a.mdl casts no shadow" in level.said


def test_models_that_are_all_holes_cannot_take_endless_time(tmp_path):
    data = bytearray(studio_model())
    data[944:948] = [255] * 4
    struct.pack_into("<i", data, 660, len(data))
    data += struct.pack("<h", 30000) + struct.pack("<12h", *[0] * 4, 1, 0, 0, 0, 2, 0, 0, 0) * 10000
    shadow = point("env_static", model="a.mdl", scale=50)
    write(tmp_path, {"a.map": goldsrc.room(*[shadow] * 3), "a.mdl": bytes(data) + bytes(2)})
    (error,) = errors(tmp_path, "build", "a.map", "-o", "out", "--target=goldsrc", status=3)
    assert error["code"] == "map_limit" and "corners and pieces" in error["message"]


@pytest.mark.parametrize(
    ("entity", "words"),
    [
        (lamp(style=64), 'style "64"'),
        (lamp(style=300), 'style "300"'),
        (lamp(_fade=-1), '_fade "-1"'),
        (model(light_origin="nobody"), 'light_origin "nobody"'),
        (lamp("light_surface", _tex="wal"), '_tex "wal"'),
        (lamp("light_surface", "255 200", _tex="wall"), '_light "255 200"'),
    ],
)
def test_a_key_that_cannot_work_is_named(build, entity, words):
    assert words in build(lamp(), entity).said


def test_keys_that_work_draw_no_warning(build):
    lists = [point(f"info_{name}", wall=1) for name in ("texlights", "minlights", "smoothvalue")]
    placed = model(light_origin="here"), point("info_target", targetname="here")
    surface = lamp("light_surface", _tex="WALL")
    assert "warning" not in build(lamp(style=63), surface, *lists, *placed).said


def test_light_shadow_puts_what_a_model_stops_into_its_own_style(build):
    door = model(zhlt_lightflags=2, targetname="door")
    level = build(lamp(), door, point("light_shadow", target="door", targetname="open"))
    assert [red(level), red(level, style=32)] == near([0, 150])


@pytest.mark.parametrize(
    ("flags", "keys", "style", "layers"),
    [
        (0, {"targetname": "on"}, 0, {0: 159, 32: 19}),
        (2, {"targetname": "on"}, 0, {0: 155, 32: 18}),
        (0, {}, 0, {0: 178}),
        (0, {"style": 3}, 3, {3: 178}),
        (0, {"targetname": "on"}, 3, {3: 159, 32: 0}),
    ],
)
def test_light_bounce_puts_what_a_model_reflects_into_its_own_style(
    build, flags, keys, style, layers
):
    slab = model(brush(*SLAB, "white"), targetname="slab", zhlt_lightflags=flags)
    level = build(lamp(style=style), slab, point("light_bounce", target="slab", **keys), flags="")
    assert {s: red(level, (0, 0, 256), normal=DOWN, style=s) for s in layers} == near(layers, 2)
    assert "warning" not in level.said


def test_a_light_bounce_without_a_model_is_named(build):
    assert "names no brush entity" in build(lamp(), point("light_bounce", target="lost")).said


def test_a_model_is_lit_and_casts_where_its_light_origin_is(build):
    far = brush((128, 128, 8), (192, 192, 16))
    place = point("info_target", "0 0 60", targetname="here")
    level = build(lamp(_light="100"), place, model(far, zhlt_lightflags=2, light_origin="here"))
    assert [red(level), red(level, (160, 160, 16))] == near([0, stored(1e5 / 64**2)], 3)


def test_a_stripped_model_has_no_light(build):
    assert red(build(lamp(), model(zhlt_striprad=1)), (0, 0, 72)) == 0


def test_light_is_copied_to_the_floor_below_a_model(build):
    source = point("info_target", "4 -4 8", targetname="bright")
    level = build(lamp(), source, point("cycler", "132 -4 8", zhlt_copylight="bright"))
    assert red(level, ASIDE) == near(150)


@pytest.mark.parametrize(
    ("texture", "entity", "flags", "is_smooth"),
    [
        ("wall", "", "", True),
        ("wall", "", "-smooth 20", False),
        ("wall", point("info_smoothvalue", wall=20), "", False),
        ("other", "", "", False),
        ("other", "", "-smooth2 -1", True),
    ],
)
def test_faces_of_one_texture_are_shaded_as_one(build, texture, entity, flags, is_smooth):
    ramp = brush((0, -256, -16), (256, 256, 0), texture, rise=192)
    level = build(sun(), entity, inside=ramp, walls="sky", flags=f"hlrad -bounce 0 -sky 0 {flags}")
    assert red(level, (-240, 100, 0)) == near(153)
    assert (red(level, (-1, 100, 0)) > 151) != is_smooth


def coarse(source, shift=0):
    """The floors' luxels become 64 units wide, and move that far along x."""
    return source.replace(
        "[ 1 0 0 0 ] [ 0 -1 0 0 ] 0 1 1", f"[ 1 0 0 {-shift / 4} ] [ 0 -1 0 0 ] 0 4 4"
    )


LINEAR = "hlrad -bounce 0 -gamma 1 -scale {}"


@pytest.mark.parametrize(
    ("shift", "byte"), [(0, 120), (0.5, 119), (1, 133), (8, 124), (32, 93), (60, 64)]
)
def test_a_sample_past_a_wall_does_not_count_in_its_neighbours_mean(build, shift, byte):
    source = coarse(goldsrc.room(lamp(origin="120 0 100")), shift)
    level = build(files={"a.map": source}, flags=LINEAR.format(3))
    assert red(level, (192 + shift, 0, 0)) == near(byte)


def test_a_sample_at_the_foot_of_a_leaning_wall_does_not_count(build):
    upright = goldsrc.side([(192, 0, 0), (192, 1, 0), (192, 0, 1)], "wall")
    leaning = goldsrc.side([(256, 0, 0), (256, 1, 0), (192, 0, 256)], "wall")
    wall = brush((192, -256, 0), (256, 256, 256)).replace(upright, leaning)
    source = coarse(goldsrc.room(lamp(origin="100 0 60"), inside=wall))
    level = build(files={"a.map": source}, flags=LINEAR.format(1))
    assert [red(level, (192, 0, 0)), red(level, (255.9, 0, 0))] == near([52, 32])


@pytest.mark.parametrize(("way", "height"), [("top", 64), ("bottom", 48)])
@pytest.mark.parametrize("detail", [0, 1])
def test_a_wall_is_brightest_where_it_meets_a_glowing_ledge(build, way, height, detail):
    ledge = brush((240, -200, 48), (256, 200, 64), **{way: "lamp"})
    level = build(
        point("info_texlights", lamp="255 255 255 500"),
        model(ledge, "func_detail", zhlt_detaillevel=detail),
        flags=LINEAR.format(2),
    )
    away = 1 if way == "top" else -1
    found = [red(level, (256, 0, height + away * gap), normal=(-1, 0, 0)) for gap in (0.1, 16)]
    assert found == pytest.approx([102 if detail else 123, 53], rel=0.09)


def test_a_small_patch_in_the_shade_is_not_outweighed_by_a_large_one(build):
    """The porch shades a strip of floor, which is a face and a patch of its own."""
    porch = brush((224, -256, 24), (256, 256, 32))
    strip = brush((224, -256, -8), (256, 256, 0), "other")
    source = coarse(goldsrc.room(sun(pitch=90), inside=porch + strip, walls="sky"))
    level = build(files={"a.map": source})
    assert [red(level, (x, 0, 0)) for x in (0, 255.9)] == near([48, 31], 4)
