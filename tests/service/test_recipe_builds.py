"""Recipes through the service and its client, which must give what a local build does."""

import json

import pytest
from harness import ROOM, ROOT
from laptop import Laptop

HOUSE = (ROOT / "examples/house.ron").read_text()
POSE = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1]}
CUBE = {"shape": {"Cuboid": {"size": [1, 1, 1]}}, "pose": POSE}
ELEMENT = {"id": "e", "geometry": CUBE, "material_slot": "s"}
POST = json.dumps(
    {
        "id": "post",
        "merged": True,
        "materials": {"s": "town:oak"},
        "parts": [{"id": "p", "elements": [ELEMENT], "sockets": []}],
        "instances": [{"id": "i", "part": "p", "pose": POSE, "materials": {}}],
    }
)
LOG = json.dumps([{"solid": CUBE, "pose": {**POSE, "translation": [0, 0.5, 0]}, "slot": "s"}])


@pytest.fixture
def laptop(daemon, tmp_path):
    return Laptop(daemon, tmp_path)


def placing(**keys):
    pairs = {"classname": "misc_recipe", "origin": "150 30 0", **keys}
    return ROOM.read_text() + "entity {" + "".join(f'"{k}" "{v}"\n' for k, v in pairs.items()) + "}"


@pytest.mark.parametrize("target", ["kerosene", "goldsrc", "quake3"])
def test_the_house_builds_as_it_does_locally(laptop, target):
    laptop.write("house.ron", HOUSE)
    report = laptop.assert_same_as_local(
        "house.ron", "--target", target, "--quality=fast", "--model"
    )
    assert report["recipes"][0]["id"] == "house"
    assert "house.model.glb" in laptop.files("remote")


def test_json_may_be_posted_as_json(daemon):
    owner = daemon.owner()
    parameters = {"name": "post.json", "wait": 100, "quality": "check"}
    build = owner.ok("POST", "/v1/builds", json=json.loads(POST), params=parameters)
    assert json.loads(owner.artifact(build, "report.json"))["recipes"][0]["volume"] == 1


def test_a_form_carries_a_recipe_and_its_damage(daemon):
    owner = daemon.owner()
    files = [("file", ("post.json", POST)), ("file", ("post.damage.json", LOG))]
    build = owner.ok("POST", "/v1/builds", files=files, params={"wait": 100, "quality": "check"})
    [level] = json.loads(owner.artifact(build, "report.json"))["maps"].values()
    assert level["recipes"][0]["volume"] == 0.5


def test_a_bad_recipe_fails_with_its_place(daemon):
    build = daemon.owner().build(HOUSE.replace('part: "porch"', 'part: "perch"'), name="house.ron")
    [error] = build["diagnostics"]
    assert (build["failure"]["kind"], error["code"]) == ("input", "invalid_recipe")
    assert HOUSE.splitlines()[error["line"] - 1][error["column"] - 1 :].startswith('"porch", mat')


def test_a_recipe_goes_with_its_log_library_and_materials(laptop):
    picture = {"surface": {"Files": {"base_color": "wood/planks.png"}}}
    laptop.write("game/maps/post.json", POST)
    laptop.write("game/maps/post.damage.json", LOG)
    laptop.write(
        "game/maps/shared.materials.json", json.dumps({"materials": {"town:oak": picture}})
    )
    laptop.write("game/materials/wood/planks.kmat", 'lit { "$basetexture" "dev/grid" }')
    laptop.write("game/materials/unused.kmat", "lit {}")
    report = laptop.assert_same_as_local("game/maps/post.json", "--quality=fast")
    assert report["recipes"][0]["volume"] == 0.5 and report["missing"]["materials"] == []
    assert "unused" not in (laptop.folder / "remote/manifest.json").read_text()


def test_a_map_goes_with_the_recipe_that_it_places(laptop):
    laptop.write("game/maps/room.kmap", placing(file="huts/post.json", damage="war.damage.json"))
    laptop.write("game/maps/huts/post.json", POST)
    laptop.write("game/maps/war.damage.json", LOG)
    laptop.write("game/materials/town/oak.kmat", 'lit { "$basetexture" "dev/grid" }')
    report = laptop.assert_same_as_local("game/maps/room.kmap", "--quality=fast")
    assert report["recipes"][0]["volume"] == 0.5 and report["missing"]["materials"] == []


def test_a_map_cannot_have_other_json_sent(laptop):
    laptop.write("room.kmap", placing(file="private.json", damage="private.json"))
    laptop.write("private.json", '{"version": 1, "id": "mine"}')
    assert "missing_prefab" in laptop.run("build", "room.kmap", "-o", "remote", status=1)
