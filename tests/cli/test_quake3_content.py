"""What the descendants of Quake 3 bring: their games' files, packages and pictures."""

import io
import json
import shutil
import struct
import zipfile

import pytest
from PIL import Image

from .quake import box, quake_entity
from .support import diagnostics, document, errors, kiln, names, write
from .test_quake3 import IMAGE, MAP, PROJECT, SCRIPT, packed

FAST = ("--quality", "fast", "-o", "../out")
PLAIN = {"maps/arena.bsp", "scripts/arena.shader"}
COMPANIONS = {
    "openarena": ["scripts/arena.defi"],
    "xonotic": ["maps/arena.mapinfo", "maps/arena.waypoints.cache", "cubemaps/arena/1px.tga"],
    "unvanquished": ["DEPS", "meta/arena/arena.arena", "maps/arena-level0.navcon"],
    "warfork": ["minimaps/arena.tga"],
}
MINIMAPS = {"xonotic": {"gfx/arena_mini.tga"}, "unvanquished": {"minimaps/arena.tga"}}


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(PROJECT, tmp_path / "project")


def package(project):
    [path] = (project / "../out").glob("*.*pk*")
    return set(packed(path))


def encoded(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("game", COMPANIONS)
def test_a_game_chooses_the_target_and_takes_only_its_own_files(project, game):
    others = ["maps/arena.cfg", "maps/other.mapinfo", "licenses/GPL-2"]
    write(project, dict.fromkeys([*sum(COMPANIONS.values(), []), *others], "x"))
    told = diagnostics(project, "build", ".", "--game", game, *FAST)
    also = MINIMAPS.get(game, set())
    assert package(project) == {*PLAIN, *COMPANIONS[game], "licenses/gpl-2", *also}
    assert any("maps/arena.cfg" in d["message"] for d in told if d["code"] == "left_out")
    magic = (project / "../out/arena.bsp").read_bytes()[:4]
    assert magic == (b"FBSP" if game == "warfork" else b"IBSP")


def test_a_lone_map_takes_only_files_that_are_named_after_it(project):
    write(project, {"DEPS": "x", "about/diary.txt": "x", "meta/arena/arena.arena": "x"})
    kiln(project, "build", "maps/arena.map", "--game", "unvanquished", *FAST)
    drawn = "minimaps/arena.tga", "minimaps/arena.minimap"
    assert package(project) == {*PLAIN, "meta/arena/arena.arena", *drawn}


def test_darkplaces_gets_the_images_that_it_loads_unasked(project):
    pictures = dict.fromkeys(["textures/own/brick.tga", "textures/own/brick_norm.tga"], IMAGE)
    write(project, {"maps/arena.map": MAP.replace("arena/stone", "own/brick"), **pictures})
    for game, count in ("quake3", 1), ("nexuiz", 2):
        kiln(project, "build", "maps/arena.map", "--game", game, *FAST)
        assert package(project) - {"gfx/arena_mini.tga"} == {*PLAIN, *list(pictures)[:count]}


def test_a_map_that_is_named_as_a_package_of_the_content_takes_nothing_from_it(project):
    write(project, {"maps/arena.map": MAP.replace("arena/stone", "game/rock"), "../base/a": ""})
    with zipfile.ZipFile(project / "../base/arena.pk3", "w") as archive:
        archive.writestr("textures/game/rock.tga", IMAGE)
    build = ("build", "maps/arena.map", "--target", "quake3", "--content", "../base", *FAST)
    assert "game/rock" not in str(diagnostics(project, *build))
    assert b"textures/game/rock" in (project / "../out/arena.bsp").read_bytes()
    assert package(project) == PLAIN


def test_a_request_or_its_content_may_add_files_but_an_upload_may_not(project):
    write(project, {"maps/arena.cfg": "x", "docs/a/b.pdf": "x", "package-files.txt": "maps/*.cfg"})
    build = ("build", ".", "--game", "quake3", *FAST)
    kiln(project, *build)
    assert "maps/arena.cfg" not in package(project)
    kiln(project, *build, "--package-files", "maps/NAME.cfg")
    assert {"maps/arena.cfg"} == package(project) - PLAIN - {"package-files.txt"}
    write(project, {"../hub/package-files.txt": "\ufeff# ours, and more\r\ndocs\\*\r\n"})
    kiln(project, *build, "--content", "../hub")
    assert {"docs/a/b.pdf"} == package(project) - PLAIN - {"package-files.txt"}
    for asked in {"package_files": "maps/*"}, {"stages": "bots"}:
        write(project, {"kiln.json": json.dumps(asked)})
        [error] = errors(project, *build)
        assert "only a flag or a request" in error["message"]


def test_no_pattern_of_a_game_takes_what_would_be_run(project):
    names = "licenses/GPL-2.0", "licenses/x.DLL", "gfx/arena_mini.cfg", "maps/arena.waypoints.cfg"
    write(project, dict.fromkeys(names, "text"))
    kiln(project, "build", ".", "--game", "nexuiz", *FAST)
    assert package(project) & {name.lower() for name in names} == {"licenses/gpl-2.0"}


@pytest.mark.parametrize("name", ["t_1.pk3dir", "t_1.dpkdir", "t_1.dpk"])
def test_a_package_of_the_content_is_read_and_never_packed(project, name):
    kiln(project, "build", "maps/arena.map", "--target", "quake3", *FAST)
    level = (project / "../out/arena.bsp").read_bytes()
    shutil.rmtree(project / "scripts")
    write(project, {"../base/a_0.pk3dir/scripts/arena.shader": "textures/arena/lamp { }"})
    if name.endswith("dir"):
        write(project, {f"../base/{name}/scripts/arena.shader": SCRIPT})
    else:
        shutil.rmtree(project / "../base/a_0.pk3dir")
        with zipfile.ZipFile(project / "../base" / name, "w") as archive:
            archive.writestr("scripts/arena.shader", SCRIPT)
    kiln(project, "build", "maps/arena.map", "--target", "quake3", "--content", "../base", *FAST)
    assert packed(project / "../out/arena.pk3") == {"maps/arena.bsp": level}


def dxt(code, block):
    header = struct.pack("<4s4I56x2I4s40x", b"DDS ", 124, 0, 8, 16, 32, 4, code)
    return header + block * 8


RED_OR_BLUE = struct.pack("<2HI", 0xF800, 0x001F, 0x55550000)
HALVES = Image.frombytes("RGB", (16, 8), (b"\xff\0\0" * 32 + b"\0\0\xff" * 32) * 2)
PICTURES = {
    "textures/own/brick.webp": encoded(HALVES, "webp", lossless=True),
    "textures/own/brick.dds": encoded(HALVES, "dds"),
    "dds/textures/own/brick.dds": dxt(b"DXT1", RED_OR_BLUE),
    "textures/own/Brick.DDS": dxt(b"DXT5", b"\xff\xff" + bytes(6) + RED_OR_BLUE),
}


@pytest.mark.parametrize("path", PICTURES)
def test_webp_and_dds_give_the_level_that_a_png_does(project, path):
    build = ("build", "maps/arena.map", "--target", "quake3", "--bounces", 1, "-o", "../out")
    painted = MAP.replace("arena/stone", "own/brick")
    write(project, {"maps/arena.map": painted, "textures/own/brick.png": encoded(HALVES, "png")})
    kiln(project, *build)
    level = (project / "../out/arena.bsp").read_bytes()
    (project / "textures/own/brick.png").unlink()
    write(project, {path: PICTURES[path]})
    kiln(project, *build)
    assert (project / "../out/arena.bsp").read_bytes() == level
    assert path.lower() in package(project)

    write(project, {path: PICTURES[path][:-9]})
    assert "broken_material" in {told["code"] for told in diagnostics(project, *build)}


def test_a_fragment_beside_the_level_is_named_and_not_built(project):
    fragment = MAP[: MAP.index('\n}\n{\n"classname"')] + "\n}\n"
    write(project, {"maps/piece.map": fragment, "maps/arena.autosave.map": MAP})
    write(project, {"models/lamp.map": MAP})
    told = diagnostics(project, "build", ".", "--target", "quake3", *FAST)
    assert {d["file"] for d in told if "fragment" in d["message"]} == {
        "./maps/piece.map",
        "./models/lamp.map",
    }
    assert [name for name in names(project / "../out") if name.endswith(".bsp")] == ["arena.bsp"]
    assert document(project, "inspect", "../out/arena.bsp")


def test_unvanquished_gets_a_dpk_whose_name_leads_to_its_level(project):
    words = "build", "maps/arena.map", "--game=unvanquished", "--map-name=My_Yard", *FAST
    kiln(project, *words, "--package-version=0.5b", "--tool-flags=-light -deluxe -sRGB -nosRGBtex")
    level = packed(project / "../out/map-my-yard_0.5b.dpk")["maps/my-yard.bsp"]
    assert b'"_q3map2_cmdline" "-light -deluxe -sRGBcolor -sRGBlight"' in level
    assert "package_version" in kiln(project, *words, "--package-version=1_0", status=2)


@pytest.mark.parametrize(
    ("game", "most"), [("openarena", 256), ("unvanquished", 512), ("xonotic", None)]
)
def test_a_game_has_its_own_engines_limits(project, game, most):
    cubes = (box((x, y, 8), (x + 2, y + 2, 10)) for x in range(0, 120, 4) for y in range(0, 80, 4))
    walls = "".join(quake_entity(cube, classname="func_wall") for cube in cubes)
    write(project, {"maps/arena.map": (project / "maps/arena.map").read_text() + walls})
    words = "build", "maps/arena.map", "--game", game, *FAST
    if most:
        [error] = errors(project, *words, status=3)
        assert error["message"].endswith(f"models, and its game's engine holds {most}")
    else:
        kiln(project, *words)
