"""Models, decals, shaders' keywords and light, with the values that q3map2 gives or documents."""

import io
import itertools
import resource
import shutil
import struct

import numpy as np
import pytest
from PIL import Image

from tests.conform.level import EMPTY, SOLID
from tests.conform.quake3_level import MESH, PATCH, Quake3Level
from tests.conform.surfaces import colours, scatter

from .meshes import ASE, SHEETS
from .quake import box, quake_entity
from .support import diagnostics, errors, kiln, write
from .test_quake3 import packed

IMAGE = struct.pack("<3B9x2H2B", 0, 0, 2, 64, 64, 24, 0) + b"\x80" * 3 * 64 * 64
BUILD = ("build", "maps/a.map", "--target", "quake3", "-o", "out")
LAMP = quake_entity(classname="light", origin="256 256 100", light=100)
SKY = "surfaceparm sky\nsurfaceparm nolightmap\n"


def brush(low, high, texture="t/wall", contents=0):
    return box(low, high).replace("brick 0 0 0 1 1", f"{texture} 0 0 0 1 1 {contents} 0 0")


def room(*entities, inside="", floor="t/wall", ceiling="t/wall", **world):
    """From 0 to 512 along each axis."""
    for axis in range(3):
        for start, texture in (-16, floor), (512, ceiling):
            low, high = [-16] * 3, [528] * 3
            low[axis], high[axis] = start, start + 16
            inside += brush(low, high, texture if axis == 2 else "t/wall")
    start = quake_entity(classname="info_player_start", origin="40 40 32")
    return quake_entity(inside, classname="worldspawn", **world) + start + "".join(entities)


def patch(rows):
    """Of rows of points."""
    points = "".join(
        "( " + " ".join(f"( {x} {y} {z} {x / 64} {y / 64} )" for x, y, z in row) + " )\n"
        for row in rows
    )
    return f"{{\npatchDef2\n{{\nt/red\n( {len(rows)} {len(rows[0])} 0 0 0 )\n(\n{points})\n}}\n}}\n"


def model(kind="ase", **keys):
    keys = {"origin": "128 128 64", "model": f"models/sheet.{kind}"} | keys
    return quake_entity(classname="misc_model", **keys)


@pytest.fixture
def build(tmp_path):
    """Takes the map, and the lines of the shader t/own. A build may draw no warning."""
    write(tmp_path, {f"models/sheet.{kind}": data for kind, data in SHEETS.items()})
    write(tmp_path, {f"textures/t/{name}.tga": IMAGE for name in ("wall", "red", "own")})
    write(tmp_path, {"scripts/t.shader": ""})

    def level_of(text, shader="", *words):
        script = f"textures/t/own\n{{\n{shader}\n}}\n"
        write(tmp_path, {"maps/a.map": text, "scripts/t.shader": script})
        assert diagnostics(tmp_path, *BUILD, *words) == []
        return Quake3Level(tmp_path / "out/a.bsp")

    return level_of


def faces_of(level, name):
    return np.flatnonzero(level.face_texture == f"textures/t/{name}")


def corners_of(level, name):
    return level.corners.reshape(-1, 3, 3)[faces_of(level, name)].reshape(-1, 3)


def vertices_of(level, name):
    surfaces = level.lumps["surfaces"][np.unique(level.face_surface[faces_of(level, name)])]
    return np.concatenate([level.lumps["vertices"][s["first"] :][: s["count"]] for s in surfaces])


def light_on(level, point, normal=(0, 0, 1)):
    corners = level.corners.reshape(-1, 3, 3)
    edges = np.roll(corners, -1, 1) - corners
    holds = (np.cross(point - corners, edges) @ normal >= 0).all(1)
    is_on = (level.face_normal @ normal > 0.99) & (abs((corners[:, 0] - point) @ normal) < 0.1)
    face = np.flatnonzero(holds & is_on)[:1]
    return level.light_at(face, np.array([point], float))[1][0, 0, 0]


@pytest.mark.parametrize("kind", SHEETS)
def test_a_model_is_placed_turned_and_scaled_alike_from_each_format(build, tmp_path, kind):
    level = build(room(LAMP, model(kind, angle=90, modelscale_vec="2 1 1")))
    assert level.face_normal[faces_of(level, "red")].round(4).tolist() == [[0, 0, 1]] * 2
    found = {(*v["position"].round(2), *v["uv"]) for v in vertices_of(level, "red")}
    assert found == {(128 - 64 * t, 128 + 128 * s, 64, s, t) for s in (0, 1) for t in (0, 1)}
    assert b"misc_model" not in level.lumps["entities"].tobytes()
    assert "textures/t/red.tga" in packed(tmp_path / "out/a.pk3")


@pytest.mark.parametrize(("flags", "contents"), [(0, EMPTY), (2, SOLID), (4, EMPTY)])
def test_a_model_collides_and_gets_lightmaps_only_if_its_flags_say(build, flags, contents):
    level = build(room(LAMP, model(spawnflags=flags)))
    places = np.array([[150.0, 170, 63], [150, 170, 65], [150, 170, 61]])
    assert level.contents(0, places).tolist() == [contents, EMPTY, EMPTY]
    [surface] = level.lumps["surfaces"][np.unique(level.face_surface[faces_of(level, "red")])]
    assert (surface["kind"] == MESH, surface["page"] >= 0) == (flags != 4, flags == 4)


def test_a_model_casts_a_shadow_unless_told_not_to(build):
    below = (256, 256, 0)
    assert light_on(build(room(LAMP, model(origin="224 224 50"))), below) == 0
    assert light_on(build(room(LAMP, model(origin="224 224 50", _cs=0))), below) > 70


def test_a_skin_and_then_a_remap_choose_a_models_shader(build, tmp_path):
    write(tmp_path, {"models/sheet_2.skin": "\ufeffsheet,textures\\t\\wall.tga\r\ntag_a,\r\n"})
    level = build(room(LAMP, model("md3", _skin=2, _remap="wall;textures/t/own")))
    assert (len(faces_of(level, "own")), len(faces_of(level, "red"))) == (2, 0)
    write(tmp_path, {"models/sheet_2.skin": ""})
    assert [told["code"] for told in diagnostics(tmp_path, *BUILD)] == ["dropped_entity"]


@pytest.mark.parametrize("keys", [{}, {"_skin": 1}], ids=["mtl", "skin"])
def test_a_model_of_many_materials_takes_little_memory(build, tmp_path, keys):
    numbers = range(3000)
    faces = "".join(f"usemtl M{i}\nf 1 2 3\n" for i in numbers)
    images = [f"textures/t/{'red' if i % 3 else 'own'}.tga" for i in numbers]
    rest = "".join(f"newmtl M{i}\nKd 1 1 1\nmap_Kd {images[i]}\n" for i in numbers)
    files = {
        "models/sheet.obj": "v 0 0 0\nv 9 0 0\nv 0 9 0\n" + faces,
        "models/sheet.mtl": "" if keys else rest,
        "models/sheet_1.skin": "".join(f"M{i},{images[i]}\n" for i in numbers),
        "maps/a.map": room(LAMP, model("obj", **keys)),
    }
    write(tmp_path, files)

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20))

    kiln(tmp_path, "cleave", "maps/a.map", "--target", "quake3", "--threads", 1, preexec_fn=limit)
    level = Quake3Level(tmp_path / "maps/a.bsp")
    assert len(faces_of(level, "red")) == 2 * len(faces_of(level, "own")) == 2000


@pytest.mark.parametrize(
    ("name", "data", "code", "words"),
    [
        ("other.ase", ASE, "missing_model", "was not found"),
        ("sheet.ase", ASE.replace(b"C: 3", b"C: 9"), "bad_model", "line"),
        ("sheet.ase", ASE[:-90], "bad_model", "sheet.ase"),
        ("sheet.md3", SHEETS["md3"][:-9], "bad_model", "sheet.md3"),
        ("sheet.iqm", SHEETS["iqm"][:-9], "bad_model", "sheet.iqm"),
        ("sheet.lwo", b"FORM", "bad_model", "sheet.lwo"),
    ],
    ids=["absent", "index", "short ase", "short md3", "short iqm", "format"],
)
def test_a_bad_model_is_an_error_at_its_entitys_line(tmp_path, name, data, code, words):
    text = room(LAMP, model(name[-3:]))
    write(tmp_path, {"maps/a.map": text, f"models/{name}": data, "scripts/t.shader": ""})
    [error] = errors(tmp_path, *BUILD)
    assert error["code"] == code and words in error["message"] and "misc_model" in error["message"]
    assert '"model"' in text.splitlines()[error["line"] - 1]


def test_a_gate_sees_a_model_although_the_level_does_not(build, tmp_path):
    build(room(LAMP, model()))
    [error] = errors(tmp_path, *BUILD, "--forbid=misc_model")
    assert "misc_model" in error["message"]


def test_a_decal_is_cast_onto_the_floor(build):
    sheet = patch([[(x, y, 32) for y in (100, 132, 164)] for x in (100, 132, 164)])
    aim = quake_entity(classname="info_null", targetname="aim", origin="132 132 -8")
    level = build(room(LAMP, aim, quake_entity(sheet, classname="_decal", target="aim")))
    corners = corners_of(level, "red")
    assert (len(level.face_texture), len(corners)) == (14, 6)
    assert np.allclose([corners.min(0), corners.max(0)], [(100, 100, 0), (164, 164, 0)], atol=0.2)


def test_a_shader_changes_its_vertices(build):
    shader = "q3map_alphaMod set 0.25\nq3map_tcGen ivector ( 512 0 0 ) ( 0 256 0 )\nq3map_offset 2"
    vertices = vertices_of(build(room(LAMP, floor="t/own"), shader), "own")
    assert set(vertices["colour"][:, 3]) == {63} and set(vertices["position"][:, 2]) == {2}
    assert np.ptp(vertices["uv"], axis=0).tolist() == [1, 2]


def test_a_back_faces_the_other_way_and_a_clone_the_same(build):
    for keyword, up in ("q3map_backShader", -1), ("q3map_cloneShader", 1):
        level = build(room(LAMP, floor="t/own"), f"{keyword} textures/t/red")
        assert level.face_normal[faces_of(level, "red"), 2].tolist() == [up, up]


def test_detail_does_not_cut_the_floor_that_it_stands_on(build):
    posts = "".join(
        brush((x, x, 0), (x + 32, x + 32, 64), contents=1 << 27) for x in range(96, 400, 64)
    )
    level = build(room(LAMP, inside=posts))
    assert len(level.face_texture) == 12 + 5 * 10


def test_a_lamp_fades_by_the_inverse_square_or_linearly(build):
    assert light_on(build(room(LAMP)), (256, 256, 0)) == pytest.approx(7500 / 99**2 * 100, abs=2)
    linear = quake_entity(classname="light", origin="256 256 100", light=300, spawnflags=1)
    assert light_on(build(room(linear)), (331, 256, 0)) == pytest.approx(281.25 - 124, abs=2)


def test_a_sun_gives_its_strength_times_the_cosine(build):
    level = build(room(ceiling="t/own"), SKY + "q3map_sun 1 1 1 100 30 60")
    assert light_on(level, (64, 64, 0)) == pytest.approx(86, abs=1)


def test_a_light_image_loses_two_extensions(build, tmp_path):
    for name, rgb in ("lamp", "red"), ("lamp.blend", "lime"):
        Image.new("RGB", (8, 8), rgb).save(tmp_path / f"textures/t/{name}.tga")
    shader = "q3map_surfacelight 100\nq3map_lightimage textures/t/lamp.blend.tga"
    red, green, _ = colours(
        scatter(build(room(ceiling="t/own"), shader), 99, np.random.default_rng(0))
    ).max(0)
    assert red > 20 > 5 > green


def test_a_glow_splashes_back_onto_its_surroundings(build):
    text, beside = room(inside=brush((224, 224, 510), (288, 288, 512), "t/own")), (256, 320, 512)
    glow = "q3map_surfacelight 1000\n"
    plain, without = (
        light_on(build(text, glow + more), beside, (0, 0, -1))
        for more in ("", "q3map_backsplash 0 0")
    )
    assert plain > without + 2


@pytest.mark.parametrize(
    ("flags", "stored"),
    [("-pointscale 2", 153), ("-gamma 2", 140), ("-sRGBlight", 149), ("-compensate 2", 38)],
)
def test_q3map2s_flags_change_what_is_stored(build, flags, stored):
    level = build(room(LAMP), "", f"--tool-flags={flags}")
    assert light_on(level, (256, 256, 0)) == pytest.approx(stored, abs=3)


def test_a_deluxe_page_points_toward_the_lamp(build):
    level = build(room(LAMP), "", "--tool-flags=-deluxe")
    assert len(level.lumps["pages"]) % 2 == 0 and not (level.face_light % 2).any()
    level.face_light += 1
    assert light_on(level, (156, 256, 0)) == pytest.approx(127.5 * (1 + 0.5**0.5), abs=4)


def test_a_patch_that_ioquake3_cannot_collide_with_is_stored_in_parts(build):
    heights = np.random.default_rng(0).integers(60, 400, (23, 23))
    hills = [[(8 + 16 * i, 8 + 16 * k, z) for k, z in enumerate(r)] for i, r in enumerate(heights)]
    level = build(room(LAMP, inside=patch(hills)), "", "--quality", "fast")
    sizes = level.lumps["surfaces"]["size"][level.lumps["surfaces"]["kind"] == PATCH]
    assert len(sizes) > 1 and (sizes // 2).prod(1).sum() == 11 * 11


def test_the_images_of_other_engines_keywords_are_packed(build, tmp_path):
    build(room(LAMP, floor="t/own"), "{\ndiffuseMap textures/t/red\n}")
    assert "textures/t/red.tga" in packed(tmp_path / "out/a.pk3")


def test_an_image_is_drawn_from_inside_too_if_a_key_asks(build):
    block = brush((99, 99, 99), (199, 199, 199), "t/red")
    level = build(room(LAMP, quake_entity(block, classname="func_static", _mirrorinside=1)))
    assert len(faces_of(level, "red")) == 24


def test_a_patch_in_a_clip_brush_casts_its_shadow(build):
    sheet = patch([[(x, y, 50) for y in (192, 256, 320)] for x in (192, 256, 320)])
    clip = brush((180, 180, 40), (340, 340, 60), "t/own")
    shader = "surfaceparm nodraw\nsurfaceparm nonsolid\nsurfaceparm trans\nsurfaceparm playerclip"
    assert light_on(build(room(LAMP, inside=sheet + clip), shader), (256, 256, 0)) == 0


def test_a_floor_under_many_slanted_posts_keeps_its_whole_area(build):
    random, posts = np.random.default_rng(1), ""
    for x, y, slant in random.uniform((40, 40, 0.1), (440, 440, 0.9), (40, 3)).round(2):
        side = f"( {x} {y} 0 ) ( {x + slant} {y + 1} 0 ) ( {x} {y} 1 ) t/wall 0 0 0 1 1 0 0 0\n"
        posts += brush((x, y, -8), (x + 30, y + 20, 8)).replace("{\n", "{\n" + side)
    level = build(room(LAMP, inside=posts, floor="t/red"), "", "--quality", "fast")
    a, b, c = level.corners.reshape(-1, 3, 3)[faces_of(level, "red")].transpose(1, 0, 2)
    assert np.cross(c - a, b - a)[:, 2].sum() / 2 == pytest.approx(512**2)


def test_a_bent_model_with_lightmaps_is_one_surface(build, tmp_path):
    write(tmp_path, {"models/sheet.obj": SHEETS["obj"].replace(b"v 0 64 0", b"v 0 64 9")})
    level = build(room(LAMP, model("obj", spawnflags=4)))
    assert len(set(level.face_surface[faces_of(level, "red")])) == 1


def test_an_md3_may_leave_its_shader_uncounted(build, tmp_path):
    data = SHEETS["md3"]
    shader_first = struct.pack("<9i", 1, 0, 4, 2, 176, 108, 200, 232, 264) + data[296:364]
    write(tmp_path, {"models/sheet.md3": data[:236] + shader_first + data[272:296] + data[364:]})
    assert len(faces_of(build(room(LAMP, model("md3"))), "red")) == 2


def test_a_grate_on_a_clip_brush_is_drawn(build):
    grate = brush((99, 99, 99), (199, 199, 107), "t/own").replace("t/own", "t/red", 1)
    shader = "surfaceparm nodraw\nsurfaceparm nonsolid\nsurfaceparm trans\nsurfaceparm playerclip"
    level = build(room(LAMP, inside=grate), shader)
    assert (len(faces_of(level, "red")), len(faces_of(level, "own"))) == (2, 0)


@pytest.mark.parametrize("parms", ["nodraw trans nonsolid", "nodraw trans nonsolid playerclip"])
def test_a_brush_whose_first_side_is_a_wall_is_solid(build, parms):
    block = brush((99, 99, 99), (199, 199, 199), "t/own").replace("t/own", "t/red", 1)
    level = build(room(LAMP, inside=block), "\n".join(f"surfaceparm {p}" for p in parms.split()))
    assert level.contents(0, np.array([[150.0, 150, 150]])) == SOLID


def test_a_shader_without_an_image_repeats_every_64_units(build, tmp_path):
    (tmp_path / "textures/t/own.tga").unlink()
    vertices = vertices_of(build(room(LAMP, floor="t/own"), "surfaceparm dust"), "own")
    assert np.ptp(vertices["uv"], axis=0).tolist() == [8, 8]


@pytest.mark.parametrize(
    "text",
    [
        "-light + --no-bounce --no-dirty -pointscale 2",
        "\ufeffa note -gamma 9\r\n-bsp -meta # -x\r\n-light\r\n--pointscale 2",
    ],
)
def test_flags_come_from_the_options_file_and_yield_to_those_given(build, tmp_path, text):
    write(tmp_path, {"maps/a.map.options": text})
    assert light_on(build(room(LAMP)), (256, 256, 0)) == pytest.approx(153, abs=3)
    level = build(room(LAMP), "", "--tool-flags=-pointscale 0.5")
    assert light_on(level, (256, 256, 0)) == pytest.approx(38, abs=2)


def test_the_options_file_is_told_of_where_it_is_not_obeyed(build, tmp_path):
    build(room(LAMP))
    write(tmp_path, {"maps/a.map.options": "-order light,vis"})
    [told] = diagnostics(tmp_path, *BUILD)
    assert told["code"] == "unsupported" and "-order" in told["message"]
    write(tmp_path, {"maps/a.map.options": "-light -brihgt"})
    assert errors(tmp_path, *BUILD)[0]["file"].endswith("a.map.options")


def test_kiln_stands_in_for_the_three_phases_of_q3map2(build, tmp_path):
    build(room(LAMP, model()), "", "--tool-flags=-bsp -meta -light -pointscale 2")
    write(tmp_path, {"editor/a.map": room(LAMP, model())})
    for folder in "models", "scripts", "textures":
        shutil.move(tmp_path / folder, tmp_path / "game/baseq3" / folder)
    paths = "-game", "quake3", "-fs_basepath", "game", "-threads", 1
    for phase in "-meta", "-vis -saveprt", "-light -pointscale 2":
        assert "warning" not in kiln(
            tmp_path, "as", "q3map2", *paths, *phase.split(), "editor/a.map"
        )
    assert "cannot obey -onlyents" in kiln(
        tmp_path, "as", "q3map2", *paths, "-onlyents", "editor/a.map", status=2
    )
    ours, built = (Quake3Level(tmp_path / path).lumps for path in ("editor/a.bsp", "out/a.bsp"))
    assert all(ours[k].tobytes() == built[k].tobytes() for k in ours if k != "entities")


def test_a_skybox_is_its_room_enlarged_with_the_same_light(build):
    walls = ""
    for axis, side in itertools.product(range(3), (0, 1)):
        low, high = [1024, -16, -16], [1184, 144, 144]
        low[axis] += 144 * side
        high[axis] = low[axis] + 16
        walls += brush(low, high, "t/red")
    eye = quake_entity(classname="_skybox", origin="1104 64 64", _scale=32)
    lamp = quake_entity(classname="light", origin="1104 64 100", light=100)
    door = quake_entity(brush((9, 99, 0), (19, 199, 99)), classname="func_door")
    level = build(room(LAMP, eye, lamp, door, inside=walls, ceiling="t/own"), SKY)
    copies = corners_of(level, "red")[36:]
    assert len(copies) == 36 and set(abs(copies).ravel()) == {2048}
    assert light_on(level, (0, 0, -2048)) == pytest.approx(light_on(level, (1104, 64, 0))) and (
        light_on(level, (0, 0, -2048)) > 70
    )
    leaf = level.leaf_at(np.array([[256.0, 256, 500]]))[0]
    listed = level.lumps["listed"][leaf["first"] :][: leaf["count"]]
    assert set(level.face_surface[faces_of(level, "red")[12:]]) < set(listed)
    assert leaf["bounds"][0] <= -2048 and (level.face_model == 1).sum() == 12


def test_a_minimap_shows_how_thick_the_solid_is_unless_the_author_has_one(build, tmp_path):
    def minimap():
        build(room(LAMP, inside=brush((0, 256, 0), (256, 512, 256))), "", "--game=nexuiz")
        return packed(tmp_path / "out/a.pk3")["gfx/a_mini.tga"]

    grey = np.array(Image.open(io.BytesIO(minimap()), formats=["TGA"]))[:, :, 0]
    height = 544 * 66 / 64
    assert (grey[128, 128], grey[384, 128]) == (256 * 288 // height, 256 * 32 // height)
    write(tmp_path, {"maps/a.mapinfo": "title A\r\nsize 0 256 0 256 512 512\r\n"})
    grey = np.array(Image.open(io.BytesIO(minimap()), formats=["TGA"]))[:, :, 0]
    assert grey[384, 384] == 256 * 288 // 528
    write(tmp_path, {"gfx/a_mini.tga": IMAGE})
    assert minimap() == IMAGE


def test_a_fog_shows_from_inside_too(build):
    shader = "surfaceparm trans\nsurfaceparm nonsolid\nsurfaceparm fog\nfogparms ( 1 1 1 ) 99"
    level = build(room(LAMP, inside=brush((0, 0, 0), (512, 512, 64), "t/own")), shader)
    assert sorted(level.face_normal[faces_of(level, "own"), 2]) == [-1, -1, 1, 1]


def test_the_least_light_needs_its_underscore(build):
    for key, least in ("_minlight", 40), ("minlight", 0):
        assert light_on(build(room(LAMP, **{key: 40})), (9, 9, 512), (0, 0, -1)) == pytest.approx(
            least, abs=4
        )


def test_a_brush_whose_first_side_holds_nothing_is_not_solid(build, tmp_path):
    shader = "surfaceparm nodraw\nsurfaceparm nonsolid\n}\ntextures/t/red\n{\nsurfaceparm trans"
    cable = brush((99, 99, 99), (199, 199, 199), "t/red").replace("t/red", "t/own", 1)
    level = build(room(LAMP, inside=cable), shader)
    assert level.contents(0, np.array([[150.0, 150, 150]])) == EMPTY
