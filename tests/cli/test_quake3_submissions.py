"""Quake 3 maps in the folders and under the names in which their authors keep them."""

import json
import shutil

import pytest

from .quake import quake_entity
from .support import diagnostics, errors, kiln, write, zip_of
from .test_quake3 import IMAGE, MAP, PROJECT, SCRIPT, packed

FAST = ("--quality", "fast", "-o", "out")
SPEAKERS = "".join(
    quake_entity(classname="target_speaker", origin="0 0 64", noise=name)
    for name in ("sound/own/bare", "sound/own/other.wav", "own/short.wav", "sound/own/new.opus")
)
NOISY = MAP.replace('"worldspawn"', '"worldspawn"\n"music" "music/in.wav music/loop"') + SPEAKERS
SOUNDS = [
    "sound/own/bare.flac",
    "sound/own/other.ogg",
    "sound/own/short.ogg",
    "sound/own/new.opus",
    "music/in.wav",
    "music/loop.ogg",
]


def package(folder):
    [path] = (folder / "out").glob("*.*pk*")
    return packed(path)


@pytest.mark.parametrize("home", ["mine", "base/mine.pk3dir", "base/map-mine_src.dpkdir"])
def test_naming_the_games_content_keeps_the_mappers_own(tmp_path, home):
    shutil.copytree(PROJECT, tmp_path / home)
    write(tmp_path, {"base/scripts/arena.shader": "textures/arena/lamp { }"})
    build = ("build", f"{home}/maps/arena.map", "--target", "quake3", *FAST)
    kiln(tmp_path, *build)
    alone = package(tmp_path)
    assert "scripts/arena.shader" in alone
    assert diagnostics(tmp_path, *build, "--content", "base") == []
    assert package(tmp_path) == alone


def test_an_unpacked_package_needs_no_scripts_to_be_the_maps_folder(tmp_path):
    files = {"maps/arena.map": MAP, "maps/arena.mapinfo": "title Arena"}
    write(tmp_path, {f"mine.pk3dir/{path}": text for path, text in files.items()})
    kiln(tmp_path, "build", "mine.pk3dir/maps/arena.map", "--game", "xonotic", *FAST)
    assert "maps/arena.mapinfo" in package(tmp_path)


def test_a_sound_is_packed_whichever_type_its_name_says(tmp_path):
    files = {"maps/arena.map": NOISY, "scripts/arena.shader": SCRIPT}
    write(tmp_path, files | dict.fromkeys([*SOUNDS, "sound/own/bare.txt"], "x"))
    kiln(tmp_path, "build", "maps/arena.map", "--target", "quake3", *FAST)
    assert set(package(tmp_path)) == {"maps/arena.bsp", "scripts/arena.shader", *SOUNDS}
    assert json.loads((tmp_path / "out/report.json").read_text())["missing"]["sounds"] == []


@pytest.mark.parametrize("is_project", [False, True])
@pytest.mark.parametrize(("stem", "slug"), [("My Map", "my_map"), ("dm_v1.2", "dm_v1_2")])
def test_files_that_are_named_after_the_source_follow_the_level(tmp_path, stem, slug, is_project):
    def companions(name):
        return {
            f"maps/{name}.mapinfo": b"title Mine",
            f"levelshots/{name}.tga": IMAGE,
            f"gfx/{name}_mini.tga": IMAGE,
            f"scripts/{name}.arena": f'{{\r\nMap "{name}"\r\nlongname "{stem}"\r\n}}'.encode(),
            "scripts/arena.shader": SCRIPT.encode(),
        }

    write(tmp_path / "mine", {f"maps/{stem}.map": MAP, **companions(stem)})
    source = "mine" if is_project else f"mine/maps/{stem}.map"
    assert diagnostics(tmp_path, "build", source, "--game", "xonotic", *FAST) == []
    files = package(tmp_path)
    del files[f"maps/{slug}.bsp"]
    assert files == companions(slug)


def test_unvanquished_keeps_its_files_when_a_hyphen_replaces_an_underscore(tmp_path):
    kept = {"gfx/a_b1/grading.tga": IMAGE, "scripts/arena.shader": SCRIPT.encode()}

    def companions(name):
        return kept | {
            f"meta/{name}/{name}.arena": f"{{ map {name} }}".encode(),
            f"minimaps/{name}.minimap": f'{{ zone {{ image "minimaps/{name}" }} }}'.encode(),
            f"minimaps/{name}.tga": IMAGE,
            f"scripts/{name}.particle": b"steam { }",
        }

    write(tmp_path / "mine", {"maps/a_b1.map": MAP, **companions("a_b1")})
    assert diagnostics(tmp_path, "build", "mine", "--game", "unvanquished", *FAST) == []
    files = package(tmp_path)
    del files["maps/a-b1.bsp"]
    assert files == companions("a-b1")


@pytest.mark.parametrize(("game", "name"), [("xonotic", "w1_-2"), ("unvanquished", "w1-2")])
def test_a_game_keeps_the_hyphens_by_which_levels_name_each_other(tmp_path, game, name):
    write(tmp_path / "mine", {"maps/W1_-2.map": MAP, "scripts/arena.shader": SCRIPT})
    write(tmp_path / "mine", {"maps/W1_-2.bsp": "of an earlier build", "maps/W1_-2.aas": "too"})
    kiln(tmp_path, "build", "mine", "--game", game, *FAST)
    assert [path for path in package(tmp_path) if path.startswith("maps/")] == [f"maps/{name}.bsp"]


def test_radiants_autosave_is_no_level(tmp_path):
    shutil.copytree(PROJECT, tmp_path / "mine")
    write(tmp_path, {"mine/maps/autosave.map": MAP})
    kiln(tmp_path, "build", "mine", "--target", "quake3", *FAST)
    assert [path for path in package(tmp_path) if ".bsp" in path] == ["maps/arena.bsp"]


PAINTED = MAP.replace("arena/stone", "own/brick")
RELEASED = {
    "scripts/arena.shader": SCRIPT.encode(),
    "scripts/a.arena": b"{ map a }",
    "textures/own/brick.tga": IMAGE,
    "textures/own/spare.tga": IMAGE,
    "levelshots/a.tga": IMAGE,
    "maps/a.mapinfo": b"title Mine",
    "gfx/a_mini.tga": IMAGE,
    "readme.txt": b"mine",
}
OUTDATED = dict.fromkeys(["maps/a.bsp", "maps/a.aas", "maps/a_beta.bsp", "autoexec.cfg"], "old")


@pytest.mark.parametrize("source", ["mine", "mine.zip"])
@pytest.mark.parametrize("name", ["a.pk3", "Art.DPK", "a.pk3dir"])
def test_a_projects_own_package_counts_as_loose_files(tmp_path, source, name):
    write(tmp_path / "loose", {"maps/a.map": PAINTED, **RELEASED})
    kiln(tmp_path, "build", "loose", "--game", "xonotic", *FAST)
    expected = package(tmp_path)
    assert set(expected) == {"maps/a.bsp", *RELEASED}
    shutil.rmtree(tmp_path / "out")

    held = RELEASED | OUTDATED | {"textures/own/._brick.tga": "of macOS"}
    files = {f"{name}/{path}": data for path, data in held.items()}
    files = {"maps/a.map": PAINTED} | (files if name.endswith("dir") else {name: zip_of(held)})
    write(tmp_path / "mine", files)
    write(tmp_path, {"mine.zip": zip_of({f"wrap/{path}": data for path, data in files.items()})})
    told = diagnostics(tmp_path, "build", source, "--game", "xonotic", *FAST)
    assert package(tmp_path) == expected
    warning, note = sorted(told, key=lambda d: d["severity"], reverse=True)
    assert f"{name}/maps/a.aas was made for an earlier level" in warning["message"]
    assert f"{name}/autoexec.cfg" in note["message"]
    assert f"{name}/maps/a_beta.bsp" in note["message"]
    kiln(tmp_path, "build", source, "--game", "xonotic", "--package-files", "maps/*", *FAST)
    assert set(package(tmp_path)) - {"maps/a.map"} == set(expected)


def test_a_loose_file_beats_a_package_and_a_later_package_an_earlier(tmp_path):
    files = {
        "maps/a.map": MAP,
        "readme.txt": "loose",
        "a.pk3": zip_of({"README.txt": "a", "credits.txt": "a"}),
        "b.pk3": zip_of({"credits.txt": "b"}),
    }
    write(tmp_path / "mine", files)
    kiln(tmp_path, "build", "mine", "--game", "quake3", *FAST)
    texts = {path: data for path, data in package(tmp_path).items() if path.endswith(".txt")}
    assert texts == {"readme.txt": b"loose", "credits.txt": b"b"}


@pytest.mark.parametrize("base", ["base", "mine/base"])
def test_a_package_of_the_content_is_not_the_projects_own(tmp_path, base):
    own = zip_of({"scripts/arena.shader": SCRIPT})
    write(tmp_path, {"mine/maps/a.map": PAINTED, "mine/a.pk3": own})
    write(tmp_path, {f"{base}/game.pk3": zip_of(RELEASED)})
    told = diagnostics(tmp_path, "build", "mine", "--game", "quake3", "--content", base, *FAST)
    assert "missing_material" not in str(told)
    assert set(package(tmp_path)) == {"maps/a.bsp", "scripts/arena.shader"}


@pytest.mark.parametrize(
    ("name", "is_own"),
    [
        ("PAK0.pk3", False),
        ("pak6-patch088.pk3", False),
        ("data.pk3", False),
        ("xonotic-20230620-maps.pk3", False),
        ("tex-common_2.5.dpk", False),
        ("pakistan.pk3", True),
        ("database.pk3", True),
    ],
)
def test_a_games_package_in_a_project_is_read_but_not_repacked(tmp_path, name, is_own):
    write(tmp_path / "mine", {"maps/a.map": PAINTED, name: zip_of(RELEASED)})
    told = diagnostics(tmp_path, "build", "mine", "--game", "quake3", *FAST)
    assert "missing_material" not in str(told)
    assert ("textures/own/brick.tga" in package(tmp_path)) == is_own
    assert is_own or any(d["code"] == "left_out" and name in d["message"] for d in told)


def test_damage_in_a_projects_own_package_is_named(tmp_path):
    build = ("build", "mine", "--game", "quake3", *FAST)
    whole = zip_of({"readme.txt": "as it was"})
    write(tmp_path / "mine", {"maps/a.map": MAP, "a.pk3": whole[:-30]})
    [told] = [d for d in diagnostics(tmp_path, *build) if d["code"] == "bad_archive"]
    assert "a.pk3 does not open" in told["message"]
    write(tmp_path / "mine", {"a.pk3": whole.replace(b"it was", b"it is!")})
    [error] = errors(tmp_path, *build)
    assert "a.pk3/readme.txt" in error["message"]


@pytest.mark.parametrize("content", [(), ("--content", "base")])
@pytest.mark.parametrize(
    "paths",
    [["textures/own/brick.tga", "maps/a.mapinfo"], ["textures/own/brick.tga"], ["maps/a.mapinfo"]],
)
def test_a_lone_map_needs_no_scripts_to_find_its_own_files(tmp_path, paths, content):
    write(tmp_path / "mine", {"maps/a.map": PAINTED} | {path: RELEASED[path] for path in paths})
    write(tmp_path, {"base/scripts/base.shader": "", "mine/diary.txt": "private"})
    kiln(tmp_path, "build", "mine/maps/a.map", "--game", "xonotic", *content, *FAST)
    assert set(package(tmp_path)) == {"maps/a.bsp", "gfx/a_mini.tga", *paths}


def test_a_lone_map_keeps_the_textures_inside_its_maps_folder(tmp_path):
    files = {"maps/a.map": PAINTED, "maps/textures/own/brick.tga": IMAGE}
    write(tmp_path, files | {"textures/other.tga": IMAGE, "maps/a.tga": IMAGE})
    kiln(tmp_path, "build", "maps/a.map", "--game", "quake3", *FAST)
    assert "textures/own/brick.tga" in package(tmp_path)


@pytest.mark.parametrize("scripts", [{}, {"scripts/arena.shader": SCRIPT.encode()}])
def test_a_lone_map_keeps_unvanquisheds_files_under_its_new_name(tmp_path, scripts):
    def companions(name):
        return scripts | {
            f"meta/{name}/{name}.arena": f"{{ map {name} }}".encode(),
            f"meta/{name}/{name}.tga": IMAGE,
            f"maps/{name}-level0.navcon": b"navcon 3",
            f"minimaps/{name}.minimap": f'{{ zone {{ image "minimaps/{name}" }} }}'.encode(),
            f"minimaps/{name}.tga": IMAGE,
        }

    write(tmp_path / "mine", {"maps/my_map.map": MAP, **companions("my_map")})
    kiln(tmp_path, "build", "mine/maps/my_map.map", "--game", "unvanquished", *FAST)
    files = package(tmp_path)
    del files["maps/my-map.bsp"]
    assert files == companions("my-map")
