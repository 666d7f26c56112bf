"""Quake's keys for light, each on a small map whose stored bytes are known on paper."""

import math
import re

import numpy as np
import pytest

from tests.cli.quake import box, quake_entity
from tests.cli.support import diagnostics, kiln, write
from tests.conform.level import NO_STYLE, Level
from tests.conform.source import stand_in_wad
from tests.conform.surfaces import inward_normals

UP, DOWN = (0, 0, 1), (0, 0, -1)
SLAB = (-64, -64, 96), (64, 64, 112)
# A stand-in texture has the colour 6 on its left, and 8 on its right.
PALETTE = bytes([255, 102, 51]) * 256
GREYS = bytes(7 * [91] * 3 + 249 * [123] * 3)
TEXTURES = "brick", "lamp", "*lava1", "sky1", "sky2", "{bars"
STEADY = {"light": 200, "delay": 3, "_anglescale": 0}  # stores 100 wherever it is seen


def brush(low, high, texture="brick"):
    return box(low, high).replace("brick", texture)


def lamp(origin="0 0 200", **keys):
    return quake_entity(classname="light", origin=origin, **keys)


def model(classname="func_wall", texture="brick", **keys):
    return quake_entity(brush(*SLAB, texture), classname=classname, **keys)


def room(*entities, inside="", ceiling="brick", **world):
    """It is 512 wide and 256 high, with the origin in the middle of its floor."""
    walls = brush((-272, -272, -16), (272, 272, 0))
    walls += brush((-272, -272, 256), (272, 272, 272), ceiling)
    for start in -272, 256:
        walls += brush((start, -272, 0), (start + 16, 272, 256))
        walls += brush((-256, start, 0), (256, start + 16, 256))
    return (
        quake_entity(walls + inside, classname="worldspawn", wad="a.wad", **world)
        + quake_entity(classname="info_player_start", origin="-200 -200 40")
        + "".join(entities)
    )


def compiled(folder):
    kiln(folder, "build", "a.map", "-o", ".", "--target=quake", "--dialect=quake", "--content=.")
    return Level(folder / "a.bsp")


@pytest.fixture
def build(tmp_path_factory):
    def level_of(*entities, palette=PALETTE, **keys):
        folder = tmp_path_factory.mktemp("level")
        write(folder, {"a.map": room(*entities, **keys)})
        (folder / "a.wad").write_bytes(stand_in_wad(TEXTURES))
        (folder / "palette.lmp").write_bytes(palette)
        return compiled(folder)

    return level_of


def colour(level, point=(0, 0, 0), normal=UP, style=0):
    """The red, green and blue bytes that an engine filters there."""
    point = np.array(point, float)
    is_outside = ((point - level.corners) * inward_normals(level)).sum(1) < -0.01
    fits = ~np.logical_or.reduceat(is_outside, level.face_first)
    fits &= level.face_normal @ normal > 0.99
    fits &= abs(level.face_normal @ point - level.face_distance) < 0.1
    styles, light = level.light_at(np.flatnonzero(fits)[:1], point[None])
    return light[0, styles[0] == style, :3].sum(0)


def red(*place, **where):
    return colour(*place, **where)[0]


def near(value):
    return pytest.approx(value, abs=1.5, rel=0.02)


@pytest.mark.parametrize(
    ("world", "keys", "byte"),
    [
        ({}, {"delay": "inverse"}, 300 * 128 / 199 / 2),
        ({}, {"delay": "inverse2a"}, 300 * (128 / 327) ** 2 / 2),
        ({}, {"delay": "infinite"}, 150),
        ({}, {"delay ": 3}, 150),
        ({}, {"delay": 6, "light": 4e6}, 4e6 / 199**2 / 2),
        ({}, {"mangle": "0 -60 0", "_cone": 40}, 50),
        ({}, {"mangle": "0 -60 0", "_cone": 20, "angle": 170}, 0),
        ({"_minlight": 60}, {}, 50),
        ({"_minlight": 60, "_addmin": 1}, {}, 80),
        ({"_minlight": 60, "_nolights": 1}, {}, 30),
        ({"_spotlightautofalloff": 1}, {"target": "t", "angle": 90}, 150 * (1 - 199 / 400)),
    ],
)
def test_a_lamp_follows_its_keys(build, world, keys, byte):
    aim = quake_entity(classname="info_null", origin="0 0 0.5", targetname="t")
    assert red(build(lamp(**keys), aim, **world)) == near(byte)


@pytest.mark.parametrize(
    "world",
    [
        {"_sun_light": 200, "_sun_angle": "0 -60 0"},
        {"_sunlight": 200, "_sun_mangle": "0 -60"},
    ],
)
def test_a_suns_other_spellings_slant_it(build, world):
    level = build(ceiling="sky1", **world)
    assert red(level, (-192, 0, 0)) == 0
    assert red(level) == near(50 + 50 * math.sin(math.radians(60)))


def test_a_sun_straight_overhead_grazes_every_wall(build):
    level = build(ceiling="sky1", _sunlight=200)
    normals = (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)
    walls = [red(level, (-256 * x, -256 * y, 128), (x, y, 0)) for x, y, _ in normals]
    assert walls == near([50] * 4)


def test_a_wide_sun_overhead_lights_facing_walls_alike(build):
    """As an integral over its yaws and pitches does. A sun just behind a wall still grazes it."""
    sines = np.sin(np.radians(np.linspace(-24, 24, 400)))
    cosines = np.outer(sines, sines)
    byte = np.mean((cosines > -0.01) * (100 + 100 * np.maximum(cosines, 0)))
    level = build(ceiling="sky1", _sunlight=400, _sunlight_penumbra=24)
    walls = [red(level, (0, -256 * y, 240), (0, y, 0)) for y in (1, -1)]
    assert walls == pytest.approx([byte, byte], rel=0.1)


@pytest.mark.parametrize(("angle", "byte"), [(0, 0), (100, 50)])
def test_a_suns_flat_share_reaches_round_a_smooth_model(build, angle, byte):
    level = build(model(_phong_angle=angle), ceiling="sky1", _sunlight=200)
    assert red(level, (0, 0, 96), DOWN) == near(byte)


def test_each_bounce_is_dimmed_by_dirt_before_it_bounces_again(build):
    """Dirt leaves half of the light everywhere, and a closed room gives back the share `gain`."""
    dirt = {"_dirt": 1, "_dirtdepth": 65536, "_dirtscale": 0.5, "_dist": 10, "_bouncescale": 100}
    gain = 127 / 255 * math.pi / 2 / 2
    for bounces in 1, 3:
        level = build(lamp("0 0 128", **STEADY), **dirt, _bounce=bounces)
        assert red(level) == near(50 * sum(gain**i for i in range(bounces + 1)))


def test_many_bounces_go_on_until_the_light_has_settled(build):
    level = build(lamp("0 0 128", **STEADY | {"light": 50}), _bounce=40, _dist=10, _bouncescale=100)
    gain = 127 / 255 * math.pi / 2
    assert red(level) == pytest.approx(25 / (1 - gain), rel=0.07)


def test_a_draft_infers_many_bounces_from_the_first_two(tmp_path):
    rays, bytes_ = [], []
    for bounces in 3, 6:
        source = room(
            lamp("0 0 128", **STEADY | {"light": 50}), _bounce=bounces, _dist=10, _bouncescale=100
        )
        write(tmp_path, {"a.map": source})
        told = kiln(tmp_path, "build", "a.map", "-o", ".", "--target=quake", "--quality=fast")
        rays.append(int(re.search(r"(\d+) rays", told)[1]))
        bytes_.append(red(Level(tmp_path / "a.bsp")))
    gain = 127 / 255 * math.pi / 2
    assert bytes_ == pytest.approx(
        [25 * (1 - gain ** (n + 1)) / (1 - gain) for n in (3, 6)], rel=0.06
    )
    assert rays[1] < 1.2 * rays[0]


def test_a_triggers_faces_are_cut_like_lit_ones_and_stay_dark(build):
    level = build(
        lamp(), quake_entity(brush((-250,) * 3, (250,) * 3, "trigger"), classname="trigger_once")
    )
    own = level.face_texture == "trigger"
    assert level.face_luxel_size[own].max() <= 17
    assert not level.face_is_fullbright[own].any() and (level.face_light[own] < 0).all()


@pytest.mark.parametrize(("texture", "bytes_"), [("sky1", [100, 0]), ("SKY2", [0, 100])])
def test_a_sun_comes_only_through_its_sky(build, texture, bytes_):
    sun = lamp(_sun=1, _suntexture=texture, mangle="0 -90 0", light=200)
    level = build(sun, ceiling="sky1", inside=brush((0, -256, 240), (256, 256, 256), "sky2"))
    assert [red(level, (x, 0, 0)) for x in (-128, 128)] == near(bytes_)


def test_a_sun_whose_sky_the_level_lacks_is_dark_and_told_of(tmp_path):
    sun = lamp(_sun=1, _suntexture="sky9", mangle="0 -90 0")
    write(tmp_path, {"a.map": room(sun, ceiling="sky1")})
    told = kiln(tmp_path, "build", "a.map", "-o", ".", "--target=quake")
    assert '"sky9" that a _suntexture names' in told
    assert red(Level(tmp_path / "a.bsp")) == 0


def test_dirt_fades_in_between_a_lamps_radii(build):
    def corner(**keys):
        return red(build(lamp("0 0 1", **STEADY, **keys), _dirty=1), (240, 0, 0))

    dirty = corner()
    assert dirty < 80
    assert corner(_dirt_off_radius=300, _dirt_on_radius=400) == near(100)
    assert corner(_dirt_off_radius=140, _dirt_on_radius=340) == near((100 + dirty) / 2)


def test_a_level_that_nothing_lights_is_fullbright_and_a_dim_one_is_not(build):
    pool = brush((-64, -64, 0), (64, 64, 16), "*lava1")
    assert build(inside=pool).face_is_fullbright.all()
    assert build(lamp(delay=15)).face_is_fullbright.all()
    assert not build(lamp(light=1), inside=pool).face_is_fullbright.any()


@pytest.mark.parametrize(
    ("low", "width", "world", "copies"),
    [
        (0, 64, {}, 1 + 4),  # on its top, and on its open sides
        (96, 64, {}, 4 + 8),
        (0, 256, {}, 9 + 6),
        (-256, 512, {}, 36),
        (0, 256, {"_surflight_subdivide": 64}, 25 + 10),
    ],
)
def test_a_pool_has_the_copies_that_quakes_compilers_give_it(build, low, width, world, copies):
    pool = brush((low, low, 0), (low + width, low + width, 16), "*lava1")
    template = lamp(_surface="*lava1", **STEADY | {"light": 10})
    level = build(template, inside=pool, **world)
    assert red(level, (0, 0, 256), DOWN) == near(5 * copies)


# Only its underside, the third side, is a lamp.
PANEL = brush((-32, -32, 121), (32, 32, 137), "lamp").replace("lamp", "brick", 2)
PANEL = PANEL.replace("lamp", "LAMP", 1).replace("lamp", "brick")
BELOW_PANEL = 300 * 64 * 64 / 119**2 / 2
EMITS = {"_surflight_radiosity": 1}


@pytest.mark.parametrize(
    ("world", "template", "brushes", "share"),
    [
        (EMITS, {}, {}, (1, 0.4, 0.2)),
        ({}, {"_surface_radiosity": 1, "_color": "0 255 0"}, {}, (0, 1, 0)),
        (EMITS, {"_color": "0 255 0"}, {"_surflight_color": "0 0 255"}, (0, 0, 1)),
        (EMITS | {"_surflightscale": 2}, {"wait": 5}, {}, (2, 0.8, 0.4)),
        (EMITS, {}, {"_surflight_atten": 2}, (0.25, 0.1, 0.05)),
        (EMITS | {"_surflightskyscale": 4}, {"_surface_spotlight": 0}, {}, (2, 0.8, 0.4)),
        (EMITS | {"_emissivequality": "high"}, {}, {}, (0.935, 0.374, 0.187)),
    ],
)
def test_an_emissive_face_shines_by_its_area(build, world, template, brushes, share):
    panel = quake_entity(PANEL, classname="func_group", **brushes)
    level = build(panel, lamp(_surface="lamp", **template), **world)
    assert colour(level) == near(BELOW_PANEL * np.array(share))


@pytest.mark.parametrize("written", ["0 0 255", "0 0 255 300"])
def test_an_emissive_face_takes_a_colour_that_is_written_in_light(build, written):
    level = build(lamp(_surface="lamp", light=written), inside=PANEL, **EMITS)
    assert colour(level) == near([0, 0, BELOW_PANEL])
    assert (colour(level, (16, 16, 121), DOWN) > 0).tolist() == [False, False, True]


@pytest.mark.parametrize("is_wide", [1, 0])
def test_an_emissive_face_spreads_as_its_brushes_say(build, is_wide):
    panel = quake_entity(PANEL, classname="func_group", _surflight_rescale=is_wide)
    level = build(panel, lamp(_surface="lamp", light=3000), **EMITS)
    cosine = 119 / math.hypot(119, 192)
    spread = (1 + cosine) ** 2 / 4 if is_wide else cosine**2
    assert red(level, (192, 0, 0)) == near(10 * BELOW_PANEL * cosine**2 * spread)
    assert red(level, (192, 0, 256), DOWN) == 0


def test_an_emissive_face_glows_and_takes_its_brushes_style(build):
    panel = quake_entity(PANEL, classname="func_group", _surflight_style=5)
    level = build(panel, lamp(_surface="lamp", _surflight_minlight_scale=0.5), **EMITS)
    assert [red(level), red(level, style=5)] == near([0, BELOW_PANEL])
    assert colour(level, (16, 16, 121), DOWN) == near([75, 30, 15])


@pytest.mark.parametrize(
    ("keys", "texture", "below", "on_top"),
    [
        ({"_shadow": 1}, "skip", (0, 0, 0), None),
        ({}, "skip", (100, 100, 100), None),
        ({"shadow": 1, "minlight": 300}, "brick", (0, 0, 0), 150),
        ({"_shadow": 1, "alpha": 0.5}, "brick", (100, 70, 60), 100),
        ({"_shadow": 1, "_light_alpha": 0.25}, "brick", (100, 85, 80), 100),
        ({"_maxlight": 40}, "brick", (100, 100, 100), 40),
        ({"_minlight": 300, "_minlight_exclude7": "brick"}, "brick", (100, 100, 100), 100),
    ],
)
def test_a_model_takes_and_stops_light_by_its_keys(build, keys, texture, below, on_top):
    level = build(lamp(**STEADY), model(texture=texture, **keys))
    assert colour(level) == near(below)
    assert on_top is None or red(level, (0, 0, 112)) == near(on_top)


@pytest.mark.parametrize(
    ("own", "keys", "byte"),
    [
        ({}, {}, 0),
        ({"_light_twosided": 1}, {}, 100),
        ({"alpha": 0.5}, {}, 100),
        ({}, {"_bleed": 1}, 100),
        ({"_autominlight": 1}, {}, 50),
    ],
)
def test_what_lights_a_models_underside(build, own, keys, byte):
    level = build(lamp(light=200, delay=3, **keys), model(**own))
    assert red(level, (0, 0, 96), DOWN) == near(byte)


def test_a_group_may_pass_the_worlds_limit_and_lose_its_colour(build):
    slab = model("func_group", _maxlight=80, _lightcolorscale=0.5)
    level = build(lamp(**STEADY, _color="255 0 0"), slab, _maxlight=30)
    assert colour(level, (0, 0, 112)) == near([80, 40, 40])
    assert colour(level, (224, 0, 0)) == near([30, 0, 0])


def test_mottle_raises_the_minimum_light_in_blotches(build):
    level = build(_minlight=100, _minlight_mottle=1)
    floor = [red(level, (x, 0, 0)) for x in range(-240, 240, 16)]
    assert 50 <= min(floor) < 58 < 66 < max(floor) <= 74


def test_a_light_switches_the_shadow_of_the_model_that_it_names(build):
    switch = lamp("0 0 220", targetname="t", _switchableshadow_target="d")
    level = build(lamp(**STEADY), switch, model("func_door", targetname="d"))
    assert [red(level), red(level, style=32)] == near([0, 100])
    assert red(level, (224, 0, 0), style=32) == 0


def test_a_switchable_shadow_falls_on_its_own_model_and_spares_styled_light(build):
    ledge = brush((-32, -32, 32), (32, 32, 48))
    door = quake_entity(brush(*SLAB) + ledge, classname="func_door", _switchableshadow=1)
    level = build(lamp(**STEADY), lamp(**STEADY, style=1), door)
    assert [red(level, (0, 0, 48), style=style) for style in (0, 1, 32)] == [0, 0, 0]
    assert [red(level, style=style) for style in (0, 1, 32)] == near([0, 100, 100])


def test_a_least_light_passes_a_switchable_shadow(build):
    level = build(lamp(**STEADY), lamp(delay=4, light=100), model(_switchableshadow=1))
    assert [red(level), red(level, style=32)] == near([50, 100])


@pytest.mark.parametrize(
    ("source", "good", "bad"),
    [
        (room(lamp(delay="@")), "6", "7"),
        (room(lamp(_surface="@")), "brick", "bricks"),
        (room(lamp(_switchableshadow_target="@"), model(targetname="d")), "d", "e"),
        (room(lamp(targetname="d"), model(_surflight_targetname="@")), "d", "e"),
        (room(_emissivequality="@"), "HIGH", "best"),
    ],
    ids=["delay", "surface", "shadow", "emitter", "quality"],
)
def test_a_value_that_names_nothing_is_told_of(tmp_path, source, good, bad):
    def told(value):
        write(tmp_path, {"a.map": source.replace("@", value) + lamp()})
        events = diagnostics(tmp_path, "build", "a.map", "-o", ".", "--target=quake")
        return [event["message"] for event in events if event["code"] == "bad_light_value"]

    assert told(good) == []
    (message,) = told(bad)
    assert f'"{bad}"' in message


def test_worldspawn_chooses_the_styles_of_switches(build):
    lamps = [lamp(f"{12 * i - 240} 0 8", light=20, targetname=f"l{i}") for i in range(40)]
    level = build(*lamps, _compilerstyle_start=50, _compilerstyle_max=NO_STYLE)
    assert [int(entity["style"]) for entity in level.entities[2:]] == list(range(50, 90))


def test_the_inside_of_a_fence_is_open_to_light(build):
    cage = quake_entity(brush((-64, -64, 0), (64, 64, 128), "{bars"), classname="func_detail_fence")
    assert red(build(cage, lamp("0 0 64"))) == near((300 - 63) / 2)


@pytest.mark.parametrize(
    ("keys", "left", "right"),
    [
        ({"_project_mangle": "0 -90 0"}, (0, 96), (0, -96)),
        ({"_project_mangle": "90 -90 0"}, (-96, 0), (96, 0)),
        ({"_project_mangle": "0 -90 90"}, (96, 0), (-96, 0)),
        ({"_project_mangle": "0 -60 0"}, (128, 96), (128, -96)),
        ({"_project_mangle": "0 -90 0", "_project_fov": 30}, (0, 32), (0, -32)),
    ],
)
def test_a_lamp_projects_a_texture_as_it_is_seen_from_there(build, keys, left, right):
    level = build(lamp(**STEADY, _project_texture="BRICK", **keys), palette=GREYS)
    assert [red(level, (*place, 0)) for place in (left, right)] == near(
        [200 * 91 / 255, 200 * 123 / 255]
    )
    assert red(level, (-240, 0, 0)) == 0


def test_a_lamp_whose_texture_the_level_lacks_is_plain(build):
    assert red(
        build(lamp(**STEADY, _project_texture="lamp", _project_mangle="0 -90 0")), (-240, 0, 0)
    ) == near(100)


@pytest.mark.parametrize(
    ("has_pillar", "world", "is_told"),
    [
        (False, {}, False),
        (True, {}, True),
        (True, {"_surflight_radiosity": 1}, True),
        (True, {"_surflight_radiosity": 1, "_emissivequality": "high"}, False),
    ],
)
def test_surface_lights_are_told_of_where_a_tree_may_cut_their_faces(
    tmp_path, has_pillar, world, is_told
):
    inside = brush((-64, -64, 0), (64, 64, 16), "lamp") + has_pillar * brush(
        (0, 128, 0), (32, 160, 256)
    )
    write(tmp_path, {"a.map": room(lamp(_surface="LAMP"), inside=inside, **world)})
    told = kiln(tmp_path, "cleave", "a.map", "--target=quake", "--quality=check")
    assert ("only approximates the key _surface" in told) == is_told
