"""Whole projects and merged packs, through the sandbox."""

import shutil
import zipfile

import pytest
from harness import ROOM, ROOT
from laptop import Laptop

from tests.cli.support import zip_of

KEEP = (ROOT / "tests/engine/keep.map").read_bytes()
PICTURE = bytes([0, 0, 2, *[0] * 9, 16, 0, 16, 0, 24, 0]) + bytes([0, 0, 99]) * 256


@pytest.fixture
def laptop(daemon, tmp_path):
    shutil.copytree(ROOT / "examples/yard", tmp_path / "yard")
    return Laptop(daemon, tmp_path)


def latest(api):
    return api.status(api.ok("GET", "/v1/builds", params={"limit": 1})["builds"][0])


def merge(api, *builds, **more):
    body = {"builds": [build["id"] for build in builds], **more}
    return api.call("POST", "/v1/builds", json=body, params={"wait": 100})


def test_the_example_gives_local_bytes_and_a_changed_texture_runs_little(laptop):
    assert laptop.assert_same_as_local("yard", "--ship")["diagnostics"] == []
    assert {"yard.vault.minisig", "yard.zip.minisig"} <= {
        path.name for path in (laptop.folder / "remote").iterdir()
    }
    (laptop.folder / "yard/content/art/props/staves.png").write_bytes(PICTURE)
    laptop.assert_same_as_local("yard", "--ship")
    ran = [stage["stage"] for stage in latest(laptop.api)["stages"] if not stage["cached"]]
    assert ran == ["plan", "alchemy", "inventory", "vault", "ship"]


@pytest.mark.parametrize("target", ["private/notes.txt", "private"])
def test_a_link_is_refused_before_anything_is_sent(laptop, target):
    laptop.write("private/notes.txt", "mine")
    (laptop.folder / "yard/readme.txt").symlink_to(laptop.folder / target)
    assert "yard/readme.txt is a link" in laptop.run("build", "yard", "-o", "out", status=1)
    assert laptop.api.ok("GET", "/v1/builds")["builds"] == []


def test_names_that_collide_in_case_are_both_told(laptop):
    laptop.write("yard/content/art/walls/Brick.png", PICTURE)
    told = laptop.run("build", "yard", "-o", "out", status=1)
    assert "walls/brick.png: error: this and art/walls/Brick.png" in told


def test_a_vault_inside_a_project_gives_it_materials(laptop):
    laptop.run("build", "yard", "-o", "base")
    laptop.write("mod/yard.vault", (laptop.folder / "base/yard.vault").read_bytes())
    laptop.write("mod/maps/ui/menu.kmap", ROOM.read_text().replace("dev/wall", "walls/brick"))
    laptop.write("mod/maps/room.kmap", ROOM.read_text())
    report = laptop.assert_same_as_local("mod")
    assert report["diagnostics"] == report["assets"]["missing"] == []


def test_all_bad_assets_are_told_and_no_vault_is_served(daemon):
    files = {
        "maps/room.kmap": ROOM.read_text(),
        "art/a.png": "x",
        "art/b.obj": "",
        "sound/c.wav": "x",
    }
    build = daemon.owner().build(zip_of(files), name="bad.zip")
    assert (build["failure"]["kind"], build["failure"]["code"]) == ("input", "bad_asset")
    assert sorted(d["file"] for d in build["diagnostics"]) == [
        "art/a.png",
        "art/b.obj",
        "sound/c.wav",
    ]
    assert sorted(a["name"] for a in build["artifacts"]) == ["manifest.json", "report.json"]


def test_a_lone_map_goes_with_the_pictures_that_it_names(laptop):
    laptop.write("keep.map", KEEP)
    for path in "textures/set/wall.tga", "#water.tga", "textures/holiday.tga":
        laptop.write(f"art/{path}", PICTURE)
    report = laptop.assert_same_as_local("keep.map", "--target=goldsrc", "--content=art")
    assert not {"wall", "*water"} & set(report["missing"]["materials"])
    assert "holiday" not in (laptop.folder / "remote/manifest.json").read_text()


def test_a_jam_becomes_one_signed_pack(laptop):
    project = zip_of({"maps/b.map": KEEP, "sound/wind.wav": "wind"})
    builds = [laptop.api.build(KEEP, name="My Map.map", target="quake")]
    builds += [laptop.api.build(project, name="b.zip", target="bsp2")]
    laptop.run("merge", *(build["id"] for build in builds), "-o", "out", "--map-name=jam")
    laptop.run("verify", "out")
    with zipfile.ZipFile(laptop.folder / "out/jam.zip") as pack:
        maps = [f"maps/{name}.{kind}" for name in ("b", "my_map") for kind in ("bsp", "lit")]
        assert pack.namelist() == [*maps, "sound/wind.wav"]
        assert pack.read("maps/my_map.bsp") == laptop.api.artifact(builds[0], "My Map.bsp")


def test_a_merge_refuses_files_that_differ_by_name(daemon):
    owner, room = daemon.owner(), ROOM.read_text()
    first, other = owner.build(room, name="a.kmap"), owner.build(room, name="b.kmap")
    rival = owner.build(room.replace('"Room"', '"Rival"'), name="a.kmap")
    pack = merge(owner, first, other, first, name="Jam 1").json()
    assert pack["artifacts"][0]["name"] == "jam_1.vault"
    refused = merge(owner, first, other, rival).json()
    assert refused["failure"]["code"] == "merge_conflict"
    assert [d["file"] for d in refused["diagnostics"]] == ["maps/a.kbsp"]
    mixed = merge(owner, first, owner.build(KEEP, name="keep.map", target="quake")).json()
    assert "different games" in mixed["failure"]["message"]


def test_only_ones_own_succeeded_builds_are_merged(daemon):
    owner = daemon.owner()
    good, failed = owner.build(ROOM.read_text(), name="a.kmap"), owner.build("{", name="a.map")
    checked = owner.build(ROOM.read_text(), name="a.kmap", quality="check")
    answers = [
        merge(daemon.owner(), good),
        merge(owner, failed),
        merge(owner, checked),
        merge(owner),
    ]
    codes = [answer.json()["code"] for answer in answers]
    assert codes == ["not_found", "not_mergeable", "not_mergeable", "invalid_body"]
