"""Whole projects. The asset compilers have tests of their own."""

import json
import os
import shutil
import tarfile
import zipfile

import pytest

from .support import LEAKING_ROOM, REPOSITORY, ROOM, errors, kiln, names, vault_paths, write

KEEP = (REPOSITORY / "tests/engine/keep.map").read_text()
PALETTE = bytes(channel for index in range(256) for channel in (index, 0, 0))


def picture(red, side=16):
    """A TGA of one colour."""
    return bytes([0, 0, 2, *[0] * 9, side, 0, side, 0, 24, 0]) + bytes([0, 0, red]) * side**2


@pytest.fixture
def yard(tmp_path):
    return shutil.copytree(REPOSITORY / "examples/yard", tmp_path / "yard")


def build(project, *words):
    """The stages that ran, and were not taken from the cache, by their tasks."""
    printed = kiln(project.parent, "build", project.name, "-o", "out", "--json", *words)
    events = map(json.loads, printed.splitlines())
    return {event["task"]: event["stage"] for event in events if event.get("cached") is False}


def report(project):
    return json.loads((project.parent / "out/report.json").read_text())


def packed(project, name="yard.vault"):
    paths = vault_paths(project.parent / "out" / name)
    return [path for path in paths if not path.startswith(("materials/dev/", "materials/tools/"))]


def zipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_every_kind_of_asset_reaches_the_vault(yard):
    build(yard)
    kinds = {path.rpartition(".")[2] for path in packed(yard)}
    assert kinds == {"kbsp", "kwalk", "ktex", "kmat_c", "kmdl", "kaud", "ksnd"}
    assert "materials/dev/grid.ktex" in vault_paths(yard.parent / "out/yard.vault")
    assert report(yard)["assets"] == {"count": 62, "missing": [], "unused": []}
    assert report(yard)["diagnostics"] == []


def test_the_vault_is_the_same_whatever_the_order_dates_threads_or_cache(yard):
    build(yard, "--threads=1")
    first = (yard.parent / "out/yard.vault").read_bytes()
    with tarfile.open(yard.parent / "turned.tar", "w") as archive:
        for date, path in enumerate(sorted(yard.rglob("*.*"), reverse=True)):
            os.utime(path, (date, date))
            archive.add(path, f"v2/{path.relative_to(yard)}")
    for project, words in (yard, []), (yard.parent / "turned.tar", ["--no-cache"]):
        shutil.rmtree(yard.parent / "out")
        build(project, *words)
        assert (yard.parent / "out/yard.vault").read_bytes() == first


def test_a_changed_texture_runs_only_what_depends_on_it(yard):
    other = ROOM.replace("dev/floor", "other")
    write(yard, {"content/maps/other.kmap": other, "content/art/other.tga": picture(50)})
    assert "yard.cleave" in build(yard)
    assert build(yard) == {}
    write(yard, {"content/art/other.tga": picture(250)})
    ran = build(yard)
    assert list(ran.values()).count("alchemy") == 1
    assert {"other.cleave", "other.radiance", "vault"} <= set(ran)
    assert not [task for task in ran if task.startswith(("yard.", "timbre", "forge"))]
    cached = (yard.parent / "out/yard.vault").read_bytes()
    build(yard, "--no-cache")
    assert (yard.parent / "out/yard.vault").read_bytes() == cached


def test_only_a_static_props_model_changes_the_light(yard):
    slab = "v -1 1 -1\nv -1 1 1\nv 1 1 1\nv 1 1 -1\nf 1 2 3 4\n"
    build(yard)
    write(yard, {"content/art/props/barrel.obj": slab})
    assert "yard.cleave" not in build(yard)
    (yard / "content/art/props/post.glb").unlink()
    write(yard, {"content/art/props/post.obj": slab})
    assert "yard.radiance" in build(yard)


def test_the_cache_replays_warnings_and_forgets_what_is_gone(yard):
    def entries():
        return len(list(REPOSITORY.joinpath(os.environ["XDG_CACHE_HOME"]).glob("kiln/*/*")))

    write(yard, {"content/materials/odd.kmat": 'shiny { "$basetexture" "dev/grid" }'})
    build(yard)
    first, count = report(yard), entries()
    assert build(yard) == {}
    assert report(yard) == first and first["diagnostics"][0]["code"] == "odd_asset"
    write(yard, {"content/art/walls/grate.tga": picture(9)})
    build(yard)
    assert entries() == count > 10


def test_a_damaged_cache_is_made_again(yard):
    build(yard)
    first = (yard.parent / "out/yard.vault").read_bytes()
    for path in REPOSITORY.joinpath(os.environ["XDG_CACHE_HOME"]).glob("kiln/*/*/vault"):
        path.write_bytes(b"cut")
    assert build(yard) == {"vault": "vault"}
    assert (yard.parent / "out/yard.vault").read_bytes() == first


def test_a_map_measures_the_textures_that_are_compiled_for_it(tmp_path):
    """Its level is the one that it gives beside the compiled files."""
    files = {
        "maps/room.kmap": ROOM.replace("dev/floor", "red").replace("dev/wall", "Bars"),
        "art/red.tga": picture(200, 32),
        "art/mesh.tga": (REPOSITORY / "examples/yard/content/art/walls/grate.tga").read_bytes(),
        "materials/bars.kmat": 'lit { "$basetexture" "mesh" "$alphatest" "1" }',
    }
    write(tmp_path / "p", files)
    build(tmp_path / "p")
    kiln(tmp_path, "vault", "unpack", "out/room.vault", "-o", "compiled")
    kiln(tmp_path, "build", "p/maps/room.kmap", "-o", "lone", "--content", "compiled")
    kiln(tmp_path, "build", "p/maps/room.kmap", "-o", "bare")
    levels = [(tmp_path / name / "room.kbsp").read_bytes() for name in ("out", "lone", "bare")]
    assert levels[0] == levels[1] != levels[2]


def test_the_report_says_what_is_missing_or_unused_and_who_needs_it(yard):
    (yard / "content/art/props/post.glb").unlink()
    (yard / "content/sound/yard/bell.flac").rename(yard / "content/sound/owl.flac")
    old = 'lit { "$basetexture" "moss" "$bumpmap" "lost" }'
    write(yard, {"content/materials/old.kmat": old, "content/art/moss.tga": picture(1)})
    build(yard)
    assets = report(yard)["assets"]
    assert {row["path"]: row["needed_by"] for row in assets["missing"]} == {
        "models/props/post.kmdl": ["maps/yard.kmap"],
        "sound/yard/bell.kaud": ["scripts/yard.ksnd"],
        "materials/lost.ktex": ["materials/old.kmat"],
    }
    assert {row["path"]: row["needed_by"] for row in assets["unused"]} == {
        "materials/old.kmat_c": [],
        "materials/moss.kmat_c": [],
        "materials/moss.ktex": ["art/moss.tga", "materials/old.kmat"],
        "sound/owl.kaud": [],
    }
    write(yard, {"content/scripts/night.kscr": 'play_sound("owl");'})
    build(yard)
    assert "sound/owl.kaud" not in [row["path"] for row in report(yard)["assets"]["unused"]]
    failed = errors(yard.parent, "build", "yard", "-o", "out", "--fail-on=missing_asset")
    assert failed[0]["code"] == "policy_diagnostic"


def test_all_bad_assets_are_told_in_one_run_and_no_vault_is_left(yard):
    gltf = (yard / "content/art/props/lever.gltf").read_text()
    bad = {
        "art/cut.png": (yard / "content/art/walls/brick.png").read_bytes()[:200],
        "art/walls/BRICK.tga": picture(1),
        "art/props/away.gltf": gltf.replace("lever.bin", "../../../secret.bin"),
        "art/props/empty.obj": "# nothing\n",
        "sound/noise.wav": "not a sound",
        "materials/open.kmat": "lit {",
        "scripts/open.ksnd": "sound {",
    }
    write(yard / "content", bad)
    (yard / "content/art/elsewhere").symlink_to(yard.parent)
    told = {e["file"]: e["code"] for e in errors(yard.parent, "build", "yard", "-o", "out")}
    assert told == {
        "yard/content/art/cut.png": "bad_asset",
        "yard/content/art/walls/brick.png": "unpackable_name",
        "yard/content/art/props/away.gltf": "outside_project",
        "yard/content/art/props/empty.obj": "bad_asset",
        "yard/content/sound/noise.wav": "bad_asset",
        "yard/content/materials/open.kmat": "syntax",
        "yard/content/scripts/open.ksnd": "syntax",
        "yard/content/art/elsewhere": "linked_file",
    }
    assert names(yard.parent / "out") == ["report.json"]


def test_a_map_beside_the_content_root_is_no_level(yard):
    write(yard, {"backup/old.kmap": ROOM})
    build(yard)
    assert list(report(yard)["maps"]) == ["yard"]


def test_one_leaking_map_leaves_no_vault(yard):
    build(yard)
    write(yard, {"content/maps/zz.kmap": LEAKING_ROOM})
    assert errors(yard.parent, "build", "yard", "-o", "out")[0]["code"] == "leak"
    assert "yard.vault" not in names(yard.parent / "out")
    assert "zz.kleak" in names(yard.parent / "out")


def test_only_builds_the_parts_that_it_names(yard):
    assert {"alchemy", "forge", "cleave"}.isdisjoint(build(yard, "--only=sounds").values())
    assert {path.split("/")[0] for path in packed(yard, "yard.part.vault")} == {"sound"}
    assert "timbre" not in build(yard, "--only", "maps, pack", "--no-cache").values()
    assert packed(yard) == ["maps/yard.kbsp", "maps/yard.kwalk", "scripts/yard.ksnd"]
    assert report(yard)["diagnostics"] == []
    assert "sond" in kiln(yard.parent, "build", "yard", "-o", "out", "--only=maps,sond", status=2)


def test_a_shipped_game_has_its_folder_and_nothing_of_the_authors(yard):
    project = 'project { name "My Game!" game "secret" steam_appid 7 stats { kills int } }'
    write(yard, {"yard.kproj": project, "LICENSE": "ours", "notes.txt": "private"})
    build(yard, "--ship")
    game = zipped(yard.parent / "out/my_game.zip")
    paths = ["LICENSE", "README.md", "content/my_game.vault", "my_game.kproj"]
    assert sorted(game) == [f"my_game/{path}" for path in paths]
    assert game["my_game/content/my_game.vault"] == (yard.parent / "out/my_game.vault").read_bytes()
    words = game["my_game/my_game.kproj"].decode().replace('"', "").split()
    assert " ".join(words) == (
        "project { name My Game! content content startmap yard steam_appid 7 stats { kills int } }"
    )


def test_assets_alone_make_a_vault_and_nothing_makes_an_error(tmp_path):
    write(tmp_path, {"p/art/walls/red.tga": picture(9), "empty/notes.txt": "none"})
    build(tmp_path / "p")
    assert packed(tmp_path / "p", "content.vault") == [
        "materials/walls/red.kmat_c",
        "materials/walls/red.ktex",
    ]
    assert errors(tmp_path, "build", "empty", "-o", "out")[0]["code"] == "no_map"


@pytest.mark.parametrize("name", ["content", "README.md"])
def test_a_link_beside_the_project_file_is_refused(yard, name):
    (yard / name).symlink_to((yard / name).rename(yard.parent / "elsewhere"))
    [error] = errors(yard.parent, "build", "yard", "-o", "out", "--ship")
    assert error["code"] == "linked_file" and f"{name} is a link" in error["message"]


def test_folders_may_have_capitals(yard):
    build(yard)
    plain = (yard.parent / "out/yard.vault").read_bytes()
    for name in "content/art", "content/maps", "content/sound", "content":
        (yard / name).rename((yard / name).with_name((yard / name).name.title()))
    build(yard)
    assert (yard.parent / "out/yard.vault").read_bytes() == plain


@pytest.mark.parametrize("marker", ["game/content.kproj", "game/notes.txt"])
def test_assets_without_a_map_are_found_below_a_readme(tmp_path, marker):
    files = {"readme.txt": "Hello", marker: "project\n{\n}\n"}
    write(tmp_path / "p", {**files, "game/content/art/red.tga": picture(9)})
    build(tmp_path / "p")
    assert "materials/red.ktex" in packed(tmp_path / "p", "content.vault")


def test_a_prefab_is_no_level_even_where_the_project_has_none(yard):
    (yard / "content/maps").rename(yard / "content/prefabs")
    build(yard)
    assert "materials/walls/brick.ktex" in packed(yard)
    assert not [path for path in packed(yard) if path.startswith("maps/")]


def test_an_included_map_is_no_level_and_a_change_to_it_rebuilds(tmp_path):
    include = '{\n"classname" "misc_external_map"\n"_external_map" "parts/step.map"\n}\n'
    step = KEEP[
        KEEP.index('{\n"classname" "func_detail"') : KEEP.index('{\n"classname" "func_door"')
    ]
    step = step.replace("func_detail", "worldspawn")
    write(tmp_path / "p", {"maps/keep.map": KEEP + include, "maps/parts/step.map": step})
    build(tmp_path / "p")
    assert packed(tmp_path / "p", "keep.vault") == ["maps/keep.kbsp", "maps/keep.kwalk"]
    write(tmp_path / "p", {"maps/parts/step.map": step.replace(" 96 ", " 64 ")})
    assert "keep.radiance" in build(tmp_path / "p")


@pytest.mark.parametrize(
    ("target", "package", "more"),
    [
        ("quake", "jam.zip", ["maps/keep.lit", "maps/second.lit"]),
        ("goldsrc", "jam.zip", []),
        ("quake3", "jam.pk3", ["textures/set/wall.tga"]),
    ],
)
def test_a_classic_package_is_laid_out_for_its_game(tmp_path, target, package, more):
    passed = ["gfx/env/Night_up.tga", "progs/bat.mdl", "readme.txt", "sound/wind.wav"]
    kept_out = ["autoexec.cfg", "progs.dat", "sound/wind.aup", "maps/autosave/keep.1.map"]
    files = {name.replace("progs/", "Progs/"): name for name in passed + kept_out}
    files |= {"maps/keep.map": KEEP, "maps/second.map": KEEP, "textures/set/wall.tga": picture(99)}
    write(tmp_path / "p", {**files, "gfx/palette.lmp": PALETTE})
    build(tmp_path / "p", "--target", target, "--map-name=jam")
    found = zipped(tmp_path / "out" / package)
    assert set(found) >= {*passed, *more, "maps/keep.bsp", "maps/second.bsp"}
    assert not set(found) & {*kept_out, "maps/keep.map"}
    assert found["maps/keep.bsp"] == (tmp_path / "out/keep.bsp").read_bytes()
    assert sorted(report(tmp_path / "p")["maps"]) == ["keep", "second"]


def test_pictures_serve_in_place_of_a_wad(tmp_path):
    files = {"textures/set/WALL.tga": picture(99, 32), "textures/#water.tga": picture(33)}
    write(tmp_path / "p", {**files, "maps/keep.map": KEEP, "palette.lmp": PALETTE})
    build(tmp_path / "p", "--target=quake")
    level = (tmp_path / "out/keep.bsp").read_bytes()
    assert bytes([99]) * 32 * 32 in level and bytes([33]) * 16 * 16 in level
    assert report(tmp_path / "p")["missing"]["materials"] == ["floor", "SKY1", "door"]


def test_a_merge_keeps_equal_files_once_and_names_all_that_differ(tmp_path):
    def entry(name, red):
        art = {"art/same.tga": picture(1), "art/a.tga": picture(red), "art/b.tga": picture(red)}
        write(tmp_path / name, {f"maps/{name}.kmap": ROOM, **art})
        kiln(tmp_path, "build", name, "-o", f"jam/{name}", "--quality=fast")

    merge = ("build", "jam", "-o", "out", "--merge", "--map-name=jam")
    entry("one", 5)
    entry("two", 5)
    kiln(tmp_path, *merge)
    both = {
        path
        for name in ("one", "two")
        for path in vault_paths(tmp_path / f"jam/{name}/{name}.vault")
    }
    assert vault_paths(tmp_path / "out/jam.vault") == sorted(both)
    kiln(tmp_path, "vault", "verify", "out/jam.vault")
    entry("two", 6)
    told = errors(tmp_path, *merge)
    assert [error["file"] for error in told] == ["materials/a.ktex", "materials/b.ktex"]
    assert "one/one.vault and two/two.vault" in told[0]["message"]
