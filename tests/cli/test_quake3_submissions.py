"""Quake 3 maps in the folders and under the names in which their authors keep them."""

import json
import shutil

import pytest

from .quake import quake_entity
from .support import diagnostics, kiln, write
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
