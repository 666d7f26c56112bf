"""The service gives the .pk3 of a local build."""

import io
import shutil
import struct
import zipfile
from pathlib import Path

import pytest
from laptop import Laptop

from tests.cli import goldsrc
from tests.cli.meshes import SHEETS
from tests.cli.quake import quake_room
from tests.cli.test_quake3_submissions import NOISY, SCRIPT, SOUNDS
from tests.cli.test_quake3_surfaces import IMAGE, LAMP, model, room
from tests.cli.test_quake3_terrain import BLENDS, TERRAIN, index_map, terrain


def test_a_map_goes_with_its_shaders_and_comes_back_packaged(daemon, tmp_path):
    laptop = Laptop(daemon, tmp_path)
    shutil.copytree(Path(__file__).parents[1] / "engine/arena", laptop.folder, dirs_exist_ok=True)
    report = laptop.assert_same_as_local("maps/arena.map", "--target", "quake3")
    assert report["diagnostics"] == []
    with zipfile.ZipFile(laptop.folder / "remote/arena.pk3") as package:
        assert package.namelist() == ["maps/arena.bsp", "scripts/arena.shader"]


def test_a_map_goes_with_the_images_that_it_names_though_there_is_no_script(daemon, tmp_path):
    laptop = Laptop(daemon, tmp_path)
    picture = struct.pack("<3B9x2H2B", 0, 0, 2, 8, 8, 24, 0) + b"\x20\x40\x80" * 64
    laptop.write("maps/room.map", quake_room("").replace("brick", "mine/Brick"))
    laptop.write("mod/textures/mine/brick.tga", picture)
    laptop.write("mod/textures/mine/unused.tga", picture)
    words = "maps/room.map --content=mod --target=quake3 --dialect=quake3 --quality=fast".split()
    assert laptop.assert_same_as_local(*words)["missing"]["materials"] == []
    assert "unused" not in (laptop.folder / "remote/manifest.json").read_text()


def test_a_lone_map_goes_with_the_files_that_its_game_wants(daemon, tmp_path):
    laptop = Laptop(daemon, tmp_path)
    shutil.copytree(Path(__file__).parents[1] / "engine/arena", laptop.folder, dirs_exist_ok=True)
    laptop.write("maps/arena.mapinfo", "title Arena\n")
    laptop.write("maps/other.mapinfo", "title Other\n")
    laptop.assert_same_as_local("maps/arena.map", "--game", "xonotic")
    with zipfile.ZipFile(laptop.folder / "remote/arena.pk3") as package:
        assert "maps/arena.mapinfo" in package.namelist()
    assert "other" not in (laptop.folder / "remote/manifest.json").read_text()


def test_the_operators_content_is_read_but_never_packed(daemons, tmp_path):
    arena = Path(__file__).parents[1] / "engine/arena"
    shutil.copytree(arena / "scripts", tmp_path / "game/scripts")
    (tmp_path / "game/package-files.txt").write_text("maps/NAME.cfg\n")
    laptop = Laptop(daemons.start(content=tmp_path / "game"), tmp_path)
    laptop.write("mod/maps/arena.map", (arena / "maps/arena.map").read_text())
    laptop.write("mod/maps/arena.cfg", "gravity 400\n")
    assert "missing_material" not in str(laptop.run("build", "mod", "--game=quake3", "-o", "out"))
    with zipfile.ZipFile(laptop.folder / "out/arena.pk3") as package:
        assert package.namelist() == ["maps/arena.bsp", "maps/arena.cfg"]


def test_a_map_of_the_name_of_an_operators_level_gets_none_of_its_images(daemons, tmp_path):
    (tmp_path / "game").mkdir()
    with zipfile.ZipFile(tmp_path / "game/a.pk3", "w") as game:
        game.writestr("maps/a.bsp", "theirs")
        game.writestr("textures/t/wall.tga", IMAGE)
    laptop = Laptop(daemons.start(content=tmp_path / "game"), tmp_path)
    laptop.write("maps/a.map", room(LAMP))
    said = laptop.run("build", "maps/a.map", "--game=quake3", "-o", "out")
    assert "missing_material" not in str(said)
    with zipfile.ZipFile(laptop.folder / "out/a.pk3") as package:
        assert package.namelist() == ["maps/a.bsp"]


def test_a_map_goes_with_its_models_their_skins_and_its_options(daemon, tmp_path):
    laptop = Laptop(daemon, tmp_path)
    files = {
        "maps/a.map": room(LAMP, model("ase"), model("md3", _skin=1), model("obj")),
        "maps/a.map.options": "-light -pointscale 2",
        "scripts/a.shader": "",
        "models/sheet_1.skin": "sheet,textures/t/wall",
        "models/sheet.ase": SHEETS["ase"],
        "models/sheet.md3": SHEETS["md3"],
        "models/sheet.obj": SHEETS["obj"].replace(b"textures/t/red", b"paint"),
        "models/sheet.mtl": "newmtl paint\nmap_Kd textures/t/red.tga\n",
    }
    for name, data in (files | {f"textures/t/{n}.tga": IMAGE for n in ("wall", "red")}).items():
        laptop.write(name, data)
    assert laptop.assert_same_as_local("maps/a.map", "--target", "quake3")["diagnostics"] == []


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as package:
        package.comment = b"made by a mapper"
        for name, content in files.items():
            package.writestr(name, content)
    return data.getvalue()


def test_a_map_goes_with_the_packages_that_it_needs_and_no_others(daemon, tmp_path):
    laptop = Laptop(daemon, tmp_path)
    script = "textures/t/wall\n{\nqer_editorimage textures/t/red\nsurfaceparm slick\n}\n"
    files = {
        "maps/a.map": room(LAMP, model("md3")),
        "base/shaders.pk3": zipped({"scripts/any.shader": script}),
        "base/images.PK3": zipped({"Textures/T/red.tga": IMAGE}),
        "base/models.dpk": zipped({"models/sheet.md3": SHEETS["md3"]}),
        "base/unused-music.pk3": zipped({"music/a.ogg": "x"}),
        "base/unused-level.pk3": zipped({"maps/b.bsp": "x", "scripts/b.shader": ""}),
        "base/unused-damaged.pk3": zipped({"textures/t/a.tga": IMAGE})[:-40],
    }
    for name, data in files.items():
        laptop.write(name, data)
    report = laptop.assert_same_as_local("maps/a.map", "--content=base", "--target=quake3")
    assert report["diagnostics"] == []
    assert "unused" not in (laptop.folder / "remote/manifest.json").read_text()


def test_a_map_goes_with_its_own_sounds_and_menu_entry_beside_the_games_content(daemon, tmp_path):
    laptop = Laptop(daemon, tmp_path)
    files = {"maps/My Map.map": NOISY, "scripts/arena.shader": SCRIPT, "scripts/My Map.arena": "{}"}
    for name, data in (files | dict.fromkeys(SOUNDS, "x")).items():
        laptop.write(f"mine/{name}", data)
    laptop.write("base/scripts/base.shader", "")
    laptop.assert_same_as_local("mine/maps/My Map.map", "--content=base", "--target=quake3")
    with zipfile.ZipFile(laptop.folder / "remote/My Map.pk3") as package:
        assert {"scripts/arena.shader", "scripts/my_map.arena", *SOUNDS} < set(package.namelist())


def test_a_terrain_goes_with_its_index_map_and_grass_and_comes_back_as_a_dpk(daemon, tmp_path):
    laptop = Laptop(daemon, tmp_path)
    files = BLENDS | {"maps/a.map": room(LAMP, terrain()), "maps/a.pcx": index_map("pcx")}
    grass = "textures/t/land_0\n{\nq3map_surfaceModel models/sheet.md3 99 1 1 1 0 0 0\n}\n"
    files |= {"scripts/t.shader": f"{grass}textures/t/own\n{{\n{TERRAIN}\n}}\n"}
    for name, data in (files | {"models/sheet.md3": SHEETS["md3"]}).items():
        laptop.write(name, data)
    laptop.assert_same_as_local("maps/a.map", "--game=unvanquished", "--package-version=0.2")
    assert zipfile.is_zipfile(laptop.folder / "remote/map-a_0.2.dpk")


@pytest.mark.parametrize("in_file", [False, True])
def test_a_half_life_map_goes_with_the_lights_that_its_flags_name(daemon, tmp_path, in_file):
    laptop = Laptop(daemon, tmp_path)
    laptop.write("maps/a.map", goldsrc.room())
    laptop.write("valve/tools/Mine.rad", "wall 255 0 0 50\n")
    laptop.write("maps/a.args", 'hlrad_args="-lights tools/mine.rad"' * in_file)
    flags = ["--tool-flags=hlrad -lights tools\\mine.rad"] * (not in_file)
    words = "maps/a.map --content=valve --target=goldsrc --dialect=goldsrc --quality=fast".split()
    laptop.assert_same_as_local(*words, *flags)
    assert "Mine.rad" in (laptop.folder / "remote/manifest.json").read_text()


def test_a_projects_own_package_is_repacked_and_the_contents_is_not(daemon, tmp_path):
    laptop = Laptop(daemon, tmp_path)
    laptop.write("mine/maps/a.map", room(LAMP))
    laptop.write("mine/a.pk3", zipped({"levelshots/a.tga": IMAGE, "maps/a.aas": "old"}))
    laptop.write("base/game.pk3", zipped({"textures/t/wall.tga": IMAGE}))
    report = laptop.assert_same_as_local("mine", "--content=base", "--target=quake3")
    assert "missing_material" not in str(report)
    with zipfile.ZipFile(laptop.folder / "remote/a.pk3") as package:
        assert package.namelist() == ["levelshots/a.tga", "maps/a.bsp"]
