"""Terrain with an index map, and the other things that real sources ask of q3map2."""

import io

import numpy as np
import pytest
from PIL import Image

from tests.conform.level import EMPTY, SOLID

from .quake import quake_entity
from .support import diagnostics, errors, write
from .test_quake3_surfaces import (
    BUILD,
    IMAGE,
    LAMP,
    brush,
    build,
    corners_of,
    faces_of,
    light_on,
    model,
    room,
    vertices_of,
)

__all__ = ["build"]

TERRAIN = "q3map_terrain\nsurfaceparm nodraw\nsurfaceparm nolightmap"
BLENDS = {f"textures/t/land_{name}.tga": IMAGE for name in ("0", "2", "0to2")}


def index_map(kind):
    """Three texels by two. Only the last of the upper row is of layer 2."""
    image = Image.frombytes("P", (3, 2), bytes([0, 0, 2, 0, 0, 0]))
    image.putpalette([0, 0, 0, 100, 0, 0, 200, 0, 0] + [255] * 759)
    file = io.BytesIO()
    (image.convert("RGB") if kind == "tga" else image).save(file, kind)
    return file.getvalue()


def terrain(kind="pcx", **keys):
    """Four squares in a row, which are flat together."""
    squares = "".join(brush((x, 64, 0), (x + 96, 160, 16), "t/own") for x in range(64, 448, 96))
    keys = {"alphamap": f"maps/a.{kind}", "layers": 3, "shader": "t/land"} | keys
    return quake_entity(squares, classname="func_group", **keys)


def tops(level, name):
    vertices = vertices_of(level, name)
    return vertices[vertices["position"][:, 2] >= 16]


@pytest.mark.parametrize("kind", ["pcx", "bmp", "tga"])
def test_an_index_map_chooses_each_faces_shader_and_alpha(build, tmp_path, kind):
    write(tmp_path, BLENDS | {f"maps/a.{kind}": index_map(kind)})
    level = build(room(LAMP, terrain(kind)), TERRAIN)
    assert set(tops(level, "land_0")["colour"][:, 3]) == {255}
    blended = tops(level, "land_0to2")
    assert set(blended["position"][:, 0]) == {256, 352, 448}
    is_high = (blended["position"][:, :2] >= (352, 160)).all(1)
    assert (blended["colour"][:, 3] == 255 * is_high).all()
    assert (blended["uv"] * 32 - blended["position"][:, :2]) % 32 == pytest.approx(0)
    assert light_on(level, (200, 100, 16)) > 0


def test_a_layer_is_drawn_higher_than_it_collides_if_asked(build, tmp_path):
    write(tmp_path, BLENDS | {"maps/a.pcx": index_map("pcx")})
    level = build(room(LAMP, terrain(offsets="0 0 8")), TERRAIN)
    assert [448, 160, 24] in tops(level, "land_0to2")["position"].tolist()
    assert level.contents(0, np.array([[440.0, 150, 15], [440, 150, 17]])).tolist() == [
        SOLID,
        EMPTY,
    ]


@pytest.mark.parametrize(
    ("data", "keys", "words"),
    [
        (index_map("pcx"), {"alphamap": "other.pcx"}, "was not found"),
        (index_map("pcx")[:130], {}, "cut short"),
        (index_map("bmp")[:-3], {}, "cut short"),
        (index_map("pcx"), {"layers": 0}, "`_layers`"),
    ],
    ids=["absent", "short pcx", "short bmp", "no layers"],
)
def test_a_bad_index_map_is_an_error_at_its_entity(tmp_path, data, keys, words):
    script = f"textures/t/own\n{{\n{TERRAIN}\n}}\n"
    files = {"maps/a.map": room(terrain(**keys)), "maps/a.pcx": data, "scripts/t.shader": script}
    write(tmp_path, files)
    [error] = errors(tmp_path, *BUILD)
    assert error["code"] == "bad_index_map" and words in error["message"] and error["line"] > 1


def test_a_shader_that_only_another_names_is_checked_too(build, tmp_path):
    build(room(LAMP, floor="t/own"))
    script = "textures/t/own\n{\nq3map_cloneShader textures/t/red\n}\n"
    script += "textures/t/red\n{\nq3map_fur 1 1 1\n}\n"
    write(tmp_path, {"scripts/t.shader": script})
    [told] = diagnostics(tmp_path, *BUILD)
    assert (told["code"], told["line"]) == ("unsupported", 7)


def test_a_model_that_the_game_draws_casts_a_shadow_if_asked(build):
    keys = {"classname": "misc_gamemodel", "origin": "224 224 50", "model": "models/sheet.md3"}
    assert light_on(build(room(LAMP, quake_entity(**keys))), (256, 256, 0)) > 70
    level = build(room(LAMP, quake_entity(**keys, _castshadows=1)))
    assert light_on(level, (256, 256, 0)) == 0 and not len(faces_of(level, "red"))


def test_a_model_may_name_a_shader_that_lies_in_no_folder(build, tmp_path):
    sheet = "v 0 0 0\nv 64 0 0\nv 0 64 0\nusemtl leaves\nf 1 2 3\n"
    write(tmp_path, {"models/sheet.obj": sheet, "scripts/u.shader": "leaves\n{\n}\n"})
    assert "leaves" in build(room(LAMP, model("obj"))).face_texture


def test_a_model_may_be_planted_in_the_ground_without_a_warning(build):
    level = build(room(LAMP, model(origin="128 128 -8", angles="-45 0 0")))
    assert len(faces_of(level, "red")) == 2


def test_the_flag_gives_the_depth_of_a_models_clip_brushes(build):
    level = build(room(LAMP, model(spawnflags=2)), "", "--tool-flags=-bsp -clipdepth 32")
    assert level.contents(0, np.array([[150.0, 170, 33], [150, 170, 31]])).tolist() == [
        SOLID,
        EMPTY,
    ]


@pytest.mark.parametrize(("parm", "sees"), [("hint", True), ("antiportal", False)])
def test_sight_does_not_cross_an_antiportal(build, parm, sees):
    wall = brush((240, 0, 0), (272, 512, 512), "t/own")
    parms = "".join(
        f"surfaceparm {p}\n" for p in ("nodraw", "nonsolid", "trans", "structural", parm)
    )
    level = build(room(LAMP, inside=wall), parms)
    near, far = level.leaf_at(np.array([[100.0, 100, 100], [400, 100, 100]]))
    rows = level.lumps["visibility"][8:].reshape(-1, 8)
    assert bool(rows[near["cluster"], 0] >> far["cluster"] & 1) == sees
    assert near["area"] == far["area"]


@pytest.mark.parametrize(("scale", "light"), [("2", 19), ("1:2", 75)])
def test_the_options_file_resizes_the_level(build, tmp_path, scale, light):
    door = quake_entity(brush((8, 8, 8), (24, 24, 24)), classname="func_door", lip=8, speed=9)
    text = room(LAMP, model(), door, floor="t/own")
    plain = build(text)
    write(tmp_path, {"maps/a.map.options": f"-bsp -light -scale {scale}"})
    level = build(text)
    for name in "own", "red":
        before, after = (vertices_of(each, name) for each in (plain, level))
        assert {(*v["position"] * 2, *v["uv"] % 1) for v in before} <= {
            (*v["position"], *v["uv"] % 1) for v in after
        }
    assert light_on(level, (512, 512, 0)) == pytest.approx(light, abs=1.5)
    world, start, *_, door = level.entities
    assert (world["gridsize"], start["origin"]) == ("128 128 256", "80 80 64")
    assert (door["lip"], door["speed"]) == ("16", "9")


@pytest.mark.parametrize("scale", ["0", "1,2", "1:"])
def test_a_bad_scale_is_an_error(build, tmp_path, scale):
    build(room(LAMP))
    write(tmp_path, {"maps/a.map.options": f"-bsp -light -scale {scale}"})
    assert f'-scale "{scale}"' in errors(tmp_path, *BUILD)[0]["message"]


@pytest.mark.parametrize(("alpha", "least", "most"), [(1, 512, 512), (0.25, 100, 156), (0, 0, 0)])
def test_a_shader_strews_a_model_by_its_spacing_and_alpha(build, alpha, least, most):
    """Halving leaves the floor in 512 triangles whose longest edge is 45."""
    lines = (
        f"q3map_surfaceModel models/sheet.ase 46 1 0.125 0.125 0 0 1\nq3map_alphaMod set {alpha}"
    )
    level = build(room(LAMP, floor="t/own"), lines)
    faces = faces_of(level, "red")
    assert 2 * least <= len(faces) <= 2 * most and (level.face_normal[faces, 2] == 1).all()
    assert (np.ptp(corners_of(level, "red").reshape(-1, 3, 3), axis=1).round(3) == (8, 8, 0)).all()


def test_a_strewn_model_stands_out_from_a_ceiling_and_must_be_there(build, tmp_path):
    level = build(
        room(LAMP, ceiling="t/own"), "q3map_surfaceModel models/sheet.ase 400 1 1 1 0 90 1"
    )
    assert set(level.face_normal[faces_of(level, "red"), 2].round(3)) == {-1}
    (tmp_path / "models/sheet.ase").unlink()
    [error] = errors(tmp_path, *BUILD)
    assert error["code"] == "missing_model" and "q3map_surfaceModel" in error["message"]
