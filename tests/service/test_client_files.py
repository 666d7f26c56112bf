"""kilnctl sends the files that a local build reads, and no others."""

import hashlib
import random
import tarfile

import pytest
from cutting_proxy import cutting_proxy
from harness import ROOM
from laptop import Laptop

from tests.cli import goldsrc
from tests.cli.quake import box, brick_wad, quake_entity, quake_room
from tests.cli.studio import studio_model
from tests.engine.quake import pak


@pytest.fixture
def laptop(daemon, tmp_path):
    return Laptop(daemon, tmp_path)


def test_a_map_goes_with_its_wads_prefabs_and_settings(laptop):
    prefab = quake_entity(
        classname="misc_external_map",
        origin="128 128 0",
        _external_map="prefabs\\Pillar.map",
        _external_map_classname="func_detail",
    )
    laptop.write("maps/Größe 1.map", quake_room("C:\\quake\\BRICK.WAD") + prefab)
    laptop.write(
        "maps/prefabs/pillar.map", quake_entity(box([0] * 3, [32] * 3), classname="worldspawn")
    )
    laptop.write("maps/kiln.json", '{"samples": 1}')
    laptop.write("maps/diary.txt", "private")
    laptop.write("id1/gfx/brick.wad", brick_wad())
    laptop.write("id1/gfx/palette.lmp", random.Random(2).randbytes(768))
    report = laptop.assert_same_as_local("maps/Größe 1.map", "--content", "id1")
    assert not any(report["missing"].values())
    assert "diary" not in (laptop.folder / "remote/manifest.json").read_text()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " "])
def test_a_wad_is_found_by_its_path_from_the_map(laptop, line_end):
    room = quake_room("..\\wads\\brick.wad").replace('"wad"', '"message" "model"\n"wad"')
    laptop.write("maps/room.map", room.replace("\n", line_end))
    laptop.write("wads/brick.wad", brick_wad())
    laptop.write("wads/palette.lmp", random.Random(2).randbytes(768))
    assert laptop.assert_same_as_local("maps/room.map", "--target=kerosene")["diagnostics"] == []


def test_a_kmap_goes_with_only_the_materials_that_it_names(laptop):
    laptop.write("game/maps/room.kmap", ROOM.read_text().replace("dev/floor", "Mine/Floor"))
    laptop.write("game/materials/mine/floor.kmat", 'lit { "$basetexture" "dev/grid" }')
    laptop.write("game/materials/unused.kmat", "lit {}")
    assert laptop.assert_same_as_local("game/maps/room.kmap")["missing"]["materials"] == []
    assert "unused" not in (laptop.folder / "remote/manifest.json").read_text()


@pytest.mark.parametrize(
    ("named", "place"),
    [
        ("../../parts/pillar.map", "parts/pillar.map"),
        ("..\\Parts\\pillar.map", "mod/parts/pillar.map"),
        ("parts/pillar.map", "id1/parts/pillar.map"),
    ],
)
def test_a_prefab_above_the_map_or_in_the_content_is_found_on_both_sides(laptop, named, place):
    prefab = quake_entity(classname="misc_external_map", origin="128 128 0", _external_map=named)
    laptop.write("mod/maps/room.map", quake_room("none.wad") + prefab)
    laptop.write(place, quake_entity(box([0] * 3, [32] * 3), classname="worldspawn"))
    laptop.write("id1/readme.txt", "")
    laptop.write("mod/maps/materials/brick.kmat", 'lit { "$basetexture" "dev/grid" }')
    report = laptop.assert_same_as_local("mod/maps/room.map", "--content=id1", "--quality=fast")
    assert report["classes"]["func_wall"] == 1 and report["missing"]["materials"] == []


@pytest.mark.parametrize("source", ["mod", "mod/maps/room.kmap"])
def test_the_content_gives_what_a_map_names_and_no_more(laptop, source):
    speaker = '"classname" "prop" "origin" "96 64 32" "model" "crate" "noise" "doors/Slam.wav"'
    nosy = '"classname" "prop" "origin" "96 96 32" "model" "diary.txt"'
    room = ROOM.read_text().replace("dev/floor", "mine/floor")
    laptop.write("mod/maps/room.kmap", f"{room}entity {{ {speaker} }}\nentity {{ {nosy} }}\n")
    laptop.write("mod/maps/own.fgd", "@PointClass = prop []")
    laptop.write("mod/own.fgd", "@PointClass = prop []")
    laptop.write("game/game.fgd", "@PointClass = light [] @PointClass = info_player_start []")
    glowing = 'lit { "$basetexture" "dev/grid" "$emission" "255 0 0 50" }'
    laptop.write("game/materials/mine/floor.kmat", glowing)
    for path in "models/crate.kmdl", "sound/doors/slam.kaud", "sound/unused.kaud", "unused.wad":
        laptop.write(f"game/{path}", path)
    report = laptop.assert_same_as_local(source, "--content=game", "--quality=fast")
    missing = {"materials": [], "wads": [], "models": ["diary.txt"], "sounds": []}
    assert (report["missing"], report["unknown_classes"]) == (missing, ["prop"])
    laptop.write("game/diary.txt", "private")
    with cutting_proxy(laptop.environment["KILN_SERVER"], budgets=[1 << 60]) as proxy:
        laptop.run("build", source, "--content=game", "-o", "out", "--server", proxy.url)
    assert b"slam.kaud" in proxy.sent.lower()
    assert b"unused" not in proxy.sent and b"diary" not in proxy.sent


@pytest.mark.parametrize("form", ["game", "game.tar.gz"])
def test_a_project_gives_the_local_vault(laptop, form):
    laptop.write("game/maps/room.kmap", ROOM.read_text())
    laptop.write("game/scripts/Ünïcode.kscr", "script")
    with tarfile.open(laptop.folder / "game.tar.gz", "w:gz") as archive:
        archive.add(laptop.folder / "game", "game")
    laptop.assert_same_as_local(form, "--quality=fast")
    assert "scripts/ünïcode.kscr".encode() in (laptop.folder / "remote/room.vault").read_bytes()


@pytest.mark.parametrize("place", ["maps/room.rad", "valve/tools/lights.rad"])
def test_a_half_life_map_goes_with_its_texture_lights(laptop, place):
    laptop.write("maps/room.map", quake_room("brick.wad"))
    laptop.write("valve/brick.wad", brick_wad())
    words = (
        "maps/room.map --content=valve --target=goldsrc --dialect=goldsrc --quality=fast".split()
    )
    laptop.run("build", *words, "-o", "dark")
    laptop.write(place, "brick 255 0 0 50\r\n")
    laptop.assert_same_as_local(*words)
    dark, lit = (laptop.folder / name / "room.bsp" for name in ("dark", "remote"))
    assert dark.read_bytes() != lit.read_bytes()


def test_a_studio_model_goes_with_the_file_that_holds_its_textures(laptop):
    whole = studio_model()
    shadow = goldsrc.point("env_static", model="models/a.mdl", scale=5)
    laptop.write("maps/a.map", goldsrc.room(shadow, goldsrc.lamp(origin="0 0 240")))
    laptop.write("valve/models/a.mdl", whole[:180] + bytes(4) + whole[184:])
    laptop.write("valve/models/aT.mdl", whole)
    laptop.assert_same_as_local("maps/a.map", "--content=valve", "--target=goldsrc")


def test_an_args_file_stays_beside_a_map_whose_prefab_lies_above(laptop):
    prefab = goldsrc.point("misc_external_map", "0 0 0", _external_map="../../parts/a.map")
    laptop.write("mod/maps/a.map", goldsrc.room(prefab, goldsrc.lamp()))
    laptop.write("parts/a.map", quake_entity(goldsrc.brush(), classname="worldspawn"))
    laptop.write("mod/maps/a.args", 'hlrad_args="-scale 1"')
    laptop.assert_same_as_local("mod/maps/a.map", "--target=goldsrc")


def test_an_args_file_goes_in_any_case(laptop):
    laptop.write("maps/a.map", goldsrc.room(goldsrc.lamp()))
    laptop.write("maps/A.ARGS", 'hlrad_args="-scale 1"')
    laptop.assert_same_as_local("maps/a.map", "--target=goldsrc")
    assert "A.ARGS" in (laptop.folder / "remote/manifest.json").read_text()


def test_only_the_pak_that_has_the_palette_goes_and_the_maps_own_wad(laptop):
    laptop.write("maps/room.map", quake_room("lost.wad"))
    laptop.write("maps/room.wad", brick_wad())
    laptop.write("id1/pak0.pak", pak({"gfx/palette.lmp": random.Random(2).randbytes(768)}))
    laptop.write("id1/pak1.pak", pak({"sound/hum.wav": b"RIFF"}))
    report = laptop.assert_same_as_local("maps/room.map", "--content=id1", "--target=kerosene")
    assert report["diagnostics"] == []
    sent = (laptop.folder / "remote/manifest.json").read_text()
    assert "pak0.pak" in sent and "pak1.pak" not in sent


def test_a_map_without_wads_goes_with_the_palette(laptop):
    laptop.write("gfx/palette.lmp", random.Random(2).randbytes(768))
    report = laptop.assert_same_as_local("room.kmap", "--target=quake", "--quality=fast")
    assert "missing_palette" not in [found["code"] for found in report["diagnostics"]]


def test_a_subjects_files_are_not_the_other_subjects(laptop):
    laptop.run("build", "room.kmap", "-o", "out", "--quality=check", "--subject=alice")
    files = [{"path": "room.kmap", "sha256": hashlib.sha256(ROOM.read_bytes()).hexdigest()}]
    for subject, status in ("bob", 409), ("alice", 202):
        answer = laptop.api.call("POST", f"/v1/builds?subject={subject}", json={"files": files})
        assert answer.status_code == status
