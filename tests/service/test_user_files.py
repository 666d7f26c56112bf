"""Neither `kiln` nor `kilnctl` destroys a user's file, or lets a stranger's map reach one."""

import json
import os
import random
import subprocess
import zipfile

import pytest
from harness import BIN, ROOM
from laptop import Laptop

from tests.cli.quake import box, brick_wad, quake_entity, quake_room

FAST = ("--quality=fast",)
QUAKE = (*FAST, "--target=quake")
ROOM_MAP = quake_room("brick.wad")
RED_ROOM = ROOM_MAP + quake_entity(classname="light", origin="64 64 64", _color="1 0 0")
LEAKING_ROOM = ROOM_MAP + quake_entity(classname="light", origin="900 0 0")
PILLAR = quake_entity(box([0] * 3, [32] * 3), classname="worldspawn")
PALETTE = random.Random(2).randbytes(768)
PICTURE = bytes([0, 0, 2, *[0] * 9, 16, 0, 16, 0, 24, 0]) + bytes([9, 90, 200]) * 256


@pytest.fixture
def laptop(daemon, tmp_path):
    return Laptop(daemon, tmp_path)


@pytest.fixture(params=["kiln", "kilnctl"])
def build(request, laptop):
    """Runs one of the two programs' `build`, and returns what it printed."""

    def run(*words, status=0):
        if request.param == "kilnctl":
            return laptop.run("build", *words, status=status)
        ended = subprocess.run(
            [BIN / "kiln", "build", *words],
            cwd=laptop.folder,
            env=laptop.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert ended.returncode == status, ended.stdout
        return ended.stdout

    return run


def link(laptop, path, target):
    (laptop.folder / path).parent.mkdir(parents=True, exist_ok=True)
    (laptop.folder / path).symlink_to(laptop.folder / target)


def read(laptop, path):
    return (laptop.folder / path).read_bytes()


def missing(laptop, kind):
    return json.loads(read(laptop, "out/report.json"))["missing"][kind]


def sent(laptop):
    """The names of all files of the last build that kilnctl made; none for kiln."""
    path = laptop.folder / "out/manifest.json"
    return path.read_text() if path.exists() else ""


def with_prefab(name):
    return ROOM_MAP + quake_entity(
        classname="misc_external_map", origin="128 128 0", _external_map=name
    )


@pytest.mark.parametrize(
    ("name", "source", "flags"),
    [
        ("castle.zip", "maps/castle.map", ["--target=quake"]),
        ("castle.pk3", "maps/castle.map", ["--target=quake3"]),
        ("castle.zip", "maps/castle.map", ["--ship"]),
    ],
)
def test_a_build_never_replaces_its_input(laptop, build, name, source, flags):
    with zipfile.ZipFile(laptop.folder / name, "w") as archive:
        archive.writestr(source, ROOM_MAP)
    before = read(laptop, name)
    assert "would replace its input" in build(name, "-o", ".", *FAST, *flags, status=2)
    assert read(laptop, name) == before
    build(name, "-o", ".", *FAST, *flags, "--map-name=keep")
    assert read(laptop, name) == before


def test_a_later_download_knows_the_input_by_its_hash(laptop):
    with zipfile.ZipFile(laptop.folder / "castle.zip", "w") as archive:
        archive.writestr("maps/castle.map", ROOM_MAP)
    before = read(laptop, "castle.zip")
    laptop.run("build", "castle.zip", "-o", "out", *QUAKE)
    [done] = laptop.api.ok("GET", "/v1/builds")["builds"]
    laptop.run("get", done["id"], "-o", ".", status=2)
    assert read(laptop, "castle.zip") == before


@pytest.mark.parametrize("name", ["report.json", "room.png", "room.glb"])
def test_a_file_of_the_users_with_a_common_name_is_kept(laptop, build, name):
    laptop.write(name, '{"version": 1}')
    assert name in build("room.kmap", "-o", ".", *FAST, "--previews", status=2)
    assert read(laptop, name) == b'{"version": 1}'
    (laptop.folder / name).unlink()
    for _ in range(2):
        build("room.kmap", "-o", ".", *FAST, "--previews")


def test_a_manifest_of_the_users_is_kept(laptop):
    laptop.write("manifest.json", '{"name": "my mod"}')
    laptop.run("build", "room.kmap", "-o", ".", *FAST, status=2)
    assert read(laptop, "manifest.json") == b'{"name": "my mod"}'
    assert laptop.api.ok("GET", "/v1/builds")["builds"] == []


def test_the_users_own_companions_stay_and_a_lit_is_named(laptop, build):
    own = {"a.lit": "colours", "a.pts": "points", "a.lin": "line", "a.zip": "backup"}
    for name, text in {**own, "a.map": ROOM_MAP}.items():
        laptop.write(name, text)
    told = build("a.map", "-o", ".", *QUAKE)
    assert "a.lit was not made for the new a.bsp" in told
    assert {name: read(laptop, name).decode() for name in own} == own


def test_our_own_outdated_files_go_unless_the_user_has_changed_them(laptop, build):
    def files_after(source, status=0):
        laptop.write("a.map", source)
        build("a.map", "-o", "out", *QUAKE, status=status)
        return [name for name in laptop.files("out") if not name.endswith(".json")]

    assert files_after(RED_ROOM) == ["a.bsp", "a.lit", "a.prt"]
    assert files_after(LEAKING_ROOM, status=1) == ["a.pts"]
    assert files_after(RED_ROOM) == ["a.bsp", "a.lit", "a.prt"]
    assert files_after(ROOM_MAP) == ["a.bsp", "a.prt"]
    laptop.write("out/a.bsp", "edited")
    assert files_after(LEAKING_ROOM, status=1) == ["a.bsp", "a.pts"]


def test_another_targets_files_stay_unless_their_level_is_replaced(laptop, build):
    laptop.write("a.map", RED_ROOM)
    for target in "kerosene", "quake3", "quake":
        build("a.map", "-o", "out", *FAST, f"--target={target}")
    assert {"a.kbsp", "a.vault", "a.pk3", "a.bsp", "a.lit"} <= set(laptop.files("out"))
    build("a.map", "-o", "out", *FAST, "--target=goldsrc")
    assert {"a.kbsp", "a.lit"} & set(laptop.files("out")) == {"a.kbsp"}


def test_a_strangers_record_can_remove_nothing_outside_its_folder(laptop, build):
    laptop.write("a.map", RED_ROOM)
    build("a.map", "-o", "out", *QUAKE)
    record = json.loads(read(laptop, "out/.kiln-outputs.json"))
    record["files"]["a.lit/../../a.lit"] = record["files"]["../a.lit"] = record["files"]["a.lit"]
    laptop.write("a.lit", read(laptop, "out/a.lit"))
    laptop.write("diary", json.dumps(record))
    (laptop.folder / "out/.kiln-outputs.json").unlink()
    link(laptop, "out/.kiln-outputs.json", "diary")
    laptop.write("a.map", ROOM_MAP)
    build("a.map", "-o", "out", *QUAKE)
    assert (laptop.folder / "a.lit").exists() and read(laptop, "diary") == json.dumps(
        record
    ).encode()


@pytest.mark.parametrize("target", ["home/.ssh/key", "home/real.wad", "entry/.hidden/real.wad"])
@pytest.mark.parametrize("named", ["brick.wad", "gfx/brick.wad"])
def test_a_link_to_a_private_file_is_named_and_not_followed(laptop, build, target, named):
    laptop.write("entry/a.map", quake_room(named))
    laptop.write(target, brick_wad())
    link(laptop, f"entry/{named}", target)
    assert "brick.wad is a link" in build("entry/a.map", "-o", "out", *QUAKE)
    assert missing(laptop, "wads") == ["brick.wad"] and "brick.wad" not in sent(laptop)


@pytest.mark.parametrize(
    ("place", "target", "real"),
    [
        ("brick.wad", "entry/store/v2.wad", "entry/store/v2.wad"),
        ("brick.wad", "game/v2.wad", "game/v2.wad"),
        ("gfx", "game/wads", "game/wads/brick.wad"),
    ],
)
def test_a_harmless_link_is_followed(laptop, build, place, target, real):
    laptop.write("entry/a.map", quake_room("gfx/brick.wad"))
    laptop.write(real, brick_wad())
    laptop.write("game/palette.lmp", PALETTE)
    link(laptop, f"entry/{place}", target)
    link(laptop, "entry/circle", "entry")
    build("entry/a.map", "-o", "out", *QUAKE, "--content=game")
    assert missing(laptop, "wads") == missing(laptop, "materials") == []


def test_a_project_may_hold_harmless_links(laptop):
    laptop.write("game/maps/room.kmap", ROOM.read_text())
    laptop.write("game/shared/a.kscr", "script")
    link(laptop, "game/scripts", "game/shared")
    laptop.assert_same_as_local("game", *FAST)
    assert b"scripts/a.kscr" in read(laptop, "remote/room.vault")


@pytest.mark.parametrize("name", ["a.map", "kiln.json"])
def test_the_map_or_its_settings_cannot_be_a_link_to_a_private_file(laptop, build, name):
    laptop.write("home/.docker/config.json", '{"auths": "secret"}')
    link(laptop, f"entry/{name}", "home/.docker/config.json")
    if name != "a.map":
        laptop.write("entry/a.map", ROOM_MAP)
    told = build("entry/a.map", "-o", "out", *QUAKE, status=1)
    assert "linked_file" in told and "auths" not in told
    assert laptop.api.ok("GET", "/v1/builds")["builds"] == []


@pytest.mark.parametrize(
    ("place", "data"),
    [
        ("home/.ssh/brick.wad", brick_wad()),
        ("home/brick.wad", b"no WAD"),
        ("entry/.git/brick.wad", brick_wad()),
        ("entry/brick.txt", b"no WAD"),
    ],
    ids=["hidden", "no wad", "hidden inside", "other file"],
)
@pytest.mark.parametrize("whole", [True, False])
def test_a_wads_path_reaches_no_private_file(laptop, build, place, data, whole):
    path = laptop.folder / place
    named = str(path) if whole else os.path.relpath(path, laptop.folder / "entry")
    laptop.write("entry/a.map", quake_room(named))
    laptop.write(place, data)
    build("entry/a.map", "-o", "out", *QUAKE)
    assert missing(laptop, "wads") == [path.name] and path.name not in sent(laptop)


def test_a_wad_or_prefab_elsewhere_opens_nothing_beside_it(laptop, build):
    source = with_prefab("../pillar.map").replace("brick.wad", "../home/brick.wad")
    laptop.write("entry/a.map", source.replace(" brick ", " passport ", 1))
    laptop.write("pillar.map", PILLAR)
    laptop.write("home/brick.wad", brick_wad())
    laptop.write("home/gfx/palette.lmp", PALETTE)
    for folder in "home", ".":
        laptop.write(f"{folder}/passport.tga", PICTURE)
        laptop.write(f"{folder}/secret.fgd", "@PointClass = secret []")
    build("entry/a.map", "-o", "out", *QUAKE)
    assert (missing(laptop, "wads"), missing(laptop, "materials")) == ([], ["passport"])
    assert "passport" not in sent(laptop) and "secret" not in sent(laptop)


@pytest.mark.parametrize(
    ("named", "data"),
    [
        ("../.config/pillar.map", PILLAR),
        ("../linker.map", "secret symbols"),
        ("diary.txt", "secret"),
        ("passwords.json", '{"secret": 1}'),
    ],
    ids=["hidden", "no map", "other file", "other JSON"],
)
def test_a_prefabs_path_reaches_no_private_file(laptop, build, named, data):
    laptop.write("entry/a.map", with_prefab(named))
    laptop.write(os.path.normpath(f"entry/{named}"), data)
    told = build("entry/a.map", "-o", "out", *QUAKE, status=1)
    assert "missing_prefab" in told and "secret" not in told
    assert os.path.basename(named) not in sent(laptop)


@pytest.mark.parametrize("way", ["project file", "link", "sent content"])
def test_a_stranger_cannot_make_content_of_the_users_home(laptop, build, way):
    laptop.write("entry/a.map", ROOM_MAP)
    laptop.write("home/brick.tga", PICTURE)
    if way == "sent content":
        link(laptop, "entry/.kiln-content", "home")
    else:
        laptop.write("entry/a.kproj", '"content" "../home"' if way == "project file" else "")
        link(laptop, "entry/content", "home")
    build("entry/a.map", "-o", "out", *FAST, "--target=goldsrc")
    assert missing(laptop, "materials") == ["brick"]


@pytest.mark.parametrize("name", ["pillar.prefab", "parts/pillar", "../far/pillar.txt"])
def test_a_prefab_may_have_any_extension(laptop, name):
    laptop.write("entry/a.map", with_prefab(name))
    laptop.write(os.path.normpath(f"entry/{name}"), PILLAR)
    assert laptop.assert_same_as_local("entry/a.map", *QUAKE)["classes"]["func_wall"] == 1


@pytest.mark.parametrize(
    ("written", "place"),
    [
        ('"old brick"', "old brick.tga"),
        ('"old brick"', "textures/set/old brick.tga"),
        ("art/brick", "art/brick.tga"),
        ("{fence", "{fence.tga"),
    ],
)
@pytest.mark.parametrize("has_script", [False, True])
def test_both_sides_find_the_same_pictures(laptop, written, place, has_script):
    laptop.write("entry/a.map", ROOM_MAP.replace(" brick ", f" {written} "))
    laptop.write(f"entry/{place}", PICTURE)
    if has_script:
        laptop.write("entry/scripts/other.shader", "")
    report = laptop.assert_same_as_local("entry/a.map", *FAST, "--target=goldsrc")
    assert report["missing"]["materials"] == []


def test_both_sides_find_a_shaders_image_in_any_folder(laptop):
    laptop.write("game/maps/a.map", ROOM_MAP.replace(" brick ", " t/brick "))
    laptop.write("game/scripts/t.shader", "textures/t/brick\n{\n{\nmap gfx/wall.jpg\n}\n}\n")
    laptop.write("game/gfx/wall.tga", PICTURE)
    laptop.assert_same_as_local("game/maps/a.map", *FAST, "--target=quake3", "--dialect=quake3")
    assert "gfx/wall.tga" in zipfile.ZipFile(laptop.folder / "remote/a.pk3").namelist()


def test_both_sides_take_the_overriding_wad_key(laptop):
    laptop.write("entry/a.map", ROOM_MAP.replace('"wad" "brick.wad"', '"_wad" "../wads/brick.wad"'))
    laptop.write("wads/brick.wad", brick_wad())
    assert laptop.assert_same_as_local("entry/a.map", *QUAKE)["missing"]["materials"] == []


def test_an_entry_cannot_name_another_than_the_lone_map(laptop, build):
    assert "lone map" in build("room.kmap", "-o", "out", *FAST, "--entry=hall.kmap", status=2)
    build("room.kmap", "-o", "out", *FAST, "--entry=room.kmap")


@pytest.mark.parametrize("place", ["home/maps/entry", "home/downloads/entry"])
def test_the_users_home_is_never_taken_for_a_content_root(laptop, build, place):
    laptop.write(f"{place}/a.map", ROOM_MAP.replace(" brick ", " pictures/passport "))
    laptop.write(f"{place}/a.kproj", '"content" "../.."')
    for path in "pictures/passport.tga", "maps/list.txt", "scripts/backup.sh":
        laptop.write(f"home/{path}", PICTURE)
    for _ in range(2):
        build(f"{place}/a.map", "-o", "out", *FAST, "--target=goldsrc")
        assert missing(laptop, "materials") == ["pictures/passport"]
        (laptop.folder / place / "a.kproj").unlink(missing_ok=True)


@pytest.mark.parametrize("name", ["house.json", "castle.zip"])
def test_the_input_may_be_a_link_only_to_a_map(laptop, build, name):
    laptop.write(f"home/{name}", '{"password": 1}')
    laptop.write("home/a.map", ROOM_MAP)
    for linked in name, "a.map":
        link(laptop, f"entry/{linked}", f"home/{linked}")
    assert "linked_file" in build(f"entry/{name}", "-o", "out", status=1)
    assert laptop.api.ok("GET", "/v1/builds")["builds"] == []
    build("entry/a.map", "-o", "out", *QUAKE)


def test_a_zip_that_no_build_wrote_is_kept_and_named(laptop, build):
    laptop.write("castle/maps/castle.map", ROOM_MAP)
    laptop.write("castle/castle.zip", "backup")
    for _ in range(2):
        assert "castle.zip" in build("castle", "-o", "castle", *QUAKE, status=2)
    assert read(laptop, "castle/castle.zip") == b"backup"
    (laptop.folder / "castle/castle.zip").rename(laptop.folder / "castle/backup.zip")
    for _ in range(2):
        assert "package: backup.zip [left_out]" in build("castle", "-o", "castle", *QUAKE)
    (laptop.folder / "castle/.kiln-outputs.json").unlink()
    build("castle", "-o", "castle", *QUAKE)


def test_a_refused_link_meets_the_gates(laptop, build):
    laptop.write("entry/a.map", ROOM_MAP)
    laptop.write("home/brick.wad", brick_wad())
    link(laptop, "entry/brick.wad", "home/brick.wad")
    told = build("entry/a.map", "-o", "out", *QUAKE, "--fail-on=linked_file", status=1)
    assert "policy_diagnostic" in told
