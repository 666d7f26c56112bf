"""Builds for Quake 3 and Qfusion, and their packages."""

import re
import shutil
import struct
import zipfile

import pytest

from .support import REPOSITORY, ROOM, diagnostics, errors, kiln, names, write

PROJECT = REPOSITORY / "tests/engine/arena"
MAP = (PROJECT / "maps/arena.map").read_text()
SCRIPT = (PROJECT / "scripts/arena.shader").read_text()
IMAGE = struct.pack("<3B9x2H2B", 0, 0, 2, 2, 2, 24, 0) + bytes(range(12))
BUILD = ("build", "maps/arena.map", "--quality", "fast", "--target", "quake3")


@pytest.fixture
def project(tmp_path):
    shutil.copytree(PROJECT, tmp_path, dirs_exist_ok=True)
    return tmp_path


def build_arena(project, *words):
    assert diagnostics(project, *words) == []


def packed(path):
    with zipfile.ZipFile(path) as package:
        return {name: package.read(name) for name in package.namelist()}


@pytest.mark.parametrize(("target", "magic"), [("quake3", b"IBSP"), ("qfusion", b"FBSP")])
def test_the_stages_in_turn_give_the_bytes_of_a_build(project, target, magic):
    build_arena(project, "build", "maps/arena.map", "--target", target, "-o", "out")
    assert names(project / "out") == ["arena.bsp", "arena.pk3", "arena.prt", "report.json"]
    kiln(project, "cleave", "maps/arena.map", "--target", target, "--threads", 1)
    for stage in ("umbra", "radiance", "radiance"):
        kiln(project, stage, "maps/arena.bsp", "--threads", 1)
    level = (project / "maps/arena.bsp").read_bytes()
    assert level.startswith(magic)
    assert level == (project / "out/arena.bsp").read_bytes()
    assert b'"light"' not in level


def test_a_package_holds_the_loose_files_that_the_level_needs(project):
    painted = MAP.replace("arena/lamp", "game/rock", 2).replace("arena/stone", "own/brick", 6)
    speaker = '{\n"classname" "target_speaker"\n"origin" "96 0 64"\n"noise" "sound/hum.wav"\n'
    speaker += '"model" "diary.txt"\n}\n'
    write(
        project,
        {
            "maps/arena.map": painted + speaker,
            "textures/own/brick.tga": IMAGE,
            "textures/own/unused.tga": IMAGE,
            "levelshots/arena.tga": IMAGE,
            "sound/hum.wav": "RIFF",
            "diary.txt": "private",
        },
    )
    with zipfile.ZipFile(project / "pak0.pk3", "w") as game:
        game.writestr("textures/game/rock.tga", IMAGE)
    build_arena(project, *BUILD, "-o", "out")
    files = packed(project / "out/arena.pk3")
    assert list(files) == [
        "levelshots/arena.tga",
        "maps/arena.bsp",
        "scripts/arena.shader",
        "sound/hum.wav",
        "textures/own/brick.tga",
    ]
    assert files["maps/arena.bsp"] == (project / "out/arena.bsp").read_bytes()
    assert b"textures/game/rock" in files["maps/arena.bsp"]


def test_other_games_textures_are_converted_the_same_way_every_time(tmp_path):
    glass = 'lit\n{\n"$basetexture" "dev/grid"\n"$translucent" "1"\n}\n'
    room = re.sub(r'"material" "[^"]*"', '"material" "pane"', ROOM)
    write(tmp_path, {"room.kmap": room, "materials/pane.kmat": glass})
    packages = []
    for _ in range(2):  # the second finds the package of the first beside the map
        kiln(tmp_path, "build", "room.kmap", "--target", "quake3", "--quality", "fast", "-o", ".")
        packages.append((tmp_path / "room.pk3").read_bytes())
    assert packages[0] == packages[1]
    files = packed(tmp_path / "room.pk3")
    assert b"map textures/pane.tga" in files["scripts/kiln_room.shader"]
    width, height = struct.unpack_from("<2H", files["textures/pane.tga"], 12)
    assert len(files["textures/pane.tga"]) == 18 + 4 * width * height > 18


def test_a_leak_is_written_under_both_names_that_editors_know(project):
    write(project, {"maps/arena.map": MAP.replace("96 160 128", "96 160 900")})
    assert [error["code"] for error in errors(project, *BUILD, "-o", "out")] == ["leak"]
    assert names(project / "out") == ["arena.lin", "arena.pts", "report.json"]
    assert "96 160 900\n" in (project / "out/arena.lin").read_text()


def test_the_portal_file_has_radiants_form(project):
    kiln(project, "cleave", "maps/arena.map", "--target", "quake3")
    tag, _, portals, faces, *rows = (project / "maps/arena.prt").read_text().splitlines()
    assert (tag, int(portals), faces) == ("PRT1", len(rows), "0")
    assert rows
    for row in rows:
        corners, _, _, _ = row[: row.index("(")].split()
        assert row.count("(") == int(corners)


def test_a_missing_shader_and_a_broken_one_are_named(project):
    broken = SCRIPT.replace("2000", "bright").replace("arena/stone", "arena/other")
    write(project, {"scripts/arena.shader": broken})
    found = {item["code"]: item for item in diagnostics(project, *BUILD, "-o", "out")}
    assert "arena/stone" in found["missing_material"]["message"]
    assert found["broken_shader"]["line"] == broken[: broken.index("bright")].count("\n") + 1


@pytest.mark.parametrize(
    "saved",
    [
        SCRIPT.replace("\n", "\r\n"),
        SCRIPT.upper(),
        "\ufeff" + SCRIPT.replace("textures/arena/", "textures\\arena\\"),
        SCRIPT.replace("\n{", "{ /* a } comment */"),
    ],
    ids=["crlf", "capitals", "windows", "braces"],
)
def test_a_script_means_the_same_however_it_was_saved(project, saved):
    kiln(project, *BUILD, "-o", "clean")
    write(project, {"scripts/arena.shader": saved})
    kiln(project, *BUILD, "-o", "out")
    assert (project / "out/arena.bsp").read_bytes() == (project / "clean/arena.bsp").read_bytes()


def test_radiance_needs_the_side_file_that_holds_the_lights(project):
    kiln(project, "cleave", "maps/arena.map", "--target", "quake3")
    (project / "maps/arena.ksurf").unlink()
    assert ".ksurf" in kiln(project, "radiance", "maps/arena.bsp", status=1)


def test_lights_stay_in_the_level_if_worldspawn_asks(project):
    write(project, {"maps/arena.map": MAP.replace('"message"', '"_keepLights" "1"\n"message"')})
    kiln(project, *BUILD, "-o", "out")
    assert b'"classname" "light"' in (project / "out/arena.bsp").read_bytes()


def test_a_wad_gives_its_textures_however_long_its_path(tmp_path):
    miptex = struct.pack("<16s6I", b"*pool", 16, 16, 40, 296, 360, 376) + bytes([1]) * 340
    entry = struct.pack("<3i4B16s", 12, len(miptex), len(miptex), 0x44, 0, 0, 0, b"*pool")
    source = (REPOSITORY / "tests/engine/keep.map").read_text().replace("func_door", "func_wall")
    source = re.sub(r"\) \*\w+", ") *pool", source)
    write(
        tmp_path,
        {
            "keep.map": source.replace('"worldspawn"', f'"worldspawn"\n"wad" "{"a/" * 600}w.wad"'),
            "w.wad": struct.pack("<4s2i", b"WAD2", 1, 12 + len(miptex)) + miptex + entry,
            "palette.lmp": bytes([0, 0, 0, 10, 20, 30]) + bytes(762),
        },
    )
    kiln(tmp_path, "build", "keep.map", "--target", "quake3", "--quality", "fast", "-o", "out")
    files = packed(tmp_path / "out/keep.pk3")
    assert files["textures/#pool.tga"][18:] == bytes([30, 20, 10, 255]) * 256
    assert b'"func_static"' in files["maps/keep.bsp"]
