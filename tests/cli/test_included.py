"""What prefabs and instances bring into a map."""

import re

import numpy as np
import pytest

from tests.conform.level import EMPTY as OPEN
from tests.conform.level import SOLID, Level

from .quake import box, quake_entity, quake_room
from .support import REPOSITORY, diagnostics, entity, kiln, write

ROOM = (REPOSITORY / "examples/room.kmap").read_text()
EMPTY = 'world { "classname" "worldspawn" }\n'


def wired(classname, wires, **keys):
    pairs = "".join(f'"{output}" "{wire}" ' for output, wire in wires)
    return entity(classname, **keys).rstrip()[:-1] + f"connections {{ {pairs}}} }}\n"


def built(folder, outer, inner):
    """The level's entities by name, as text."""
    write(folder, {"a.kmap": ROOM + outer, "i.kmap": EMPTY + inner})
    assert diagnostics(folder, "cleave", "a.kmap") == []
    lump = (folder / "a.kbsp").read_bytes().decode("latin-1")
    blocks = re.findall(r"entity\n{\n(.*?)\n}\n", lump, re.DOTALL)
    return {name: text for text in blocks for name in re.findall(r'"targetname" "(.*)"', text)}


def test_wires_pass_through_an_instances_proxy_both_ways(tmp_path):
    inner = wired(
        "func_instance_io_proxy",
        [("OnProxyRelay", "bell,Ring,loud,2,-1")],
        targetname="proxy",
        origin="0 0 8",
    ) + wired(
        "logic_relay",
        [("OnRung", "proxy,ProxyRelay,,0.5,-1"), ("OnUnused", "proxy,ProxyRelay,,0,-1")],
        targetname="bell",
        origin="0 0 16",
    )
    caller = wired(
        "logic_relay",
        [
            ("OnTrigger", "west,instance:bell;Ring,,1,3"),
            ("OnTrigger", "east,instance:bell;Ring,,0,-1"),
        ],
        targetname="go",
        origin="64 64 32",
    )
    west = wired(
        "func_instance",
        [("instance:bell;OnRung", "go,Kill,,1,1")],
        targetname="west",
        file="i.kmap",
        origin="64 96 32",
    )
    east = entity(
        "func_instance", targetname="east", file="i.kmap", origin="96 96 32", fixup_style=1
    )
    level = built(tmp_path, caller + west + east, inner)
    wires = {name: re.findall(r'"(On\w+)" "(.*)"', text) for name, text in level.items()}
    assert wires == {
        "go": [("OnTrigger", "west-bell,Ring,loud,3,3"), ("OnTrigger", "bell-east,Ring,loud,2,-1")],
        "west-bell": [("OnRung", "go,Kill,,1.5,1")],
        "bell-east": [],
    }


def test_places_and_axes_move_with_an_instance(tmp_path):
    keys = {"origin": "0 0 8", "axis": "16 0 0, 16 0 8", "point0": "16 0 8", "pushdir": "0 10 0"}
    inner = entity("prop_door_rotating", targetname="@door", BasisU="1 0 0", **keys)
    inner += entity("info_target", targetname="@other", **keys)
    placer = entity("func_instance", file="i.kmap", origin="64 64 32", angles="0 90 0")
    level = built(tmp_path, placer, inner)
    assert '"axis" "64 80 32, 64 80 40"' in level["@door"]
    assert '"point0" "64 80 40"' in level["@door"]
    assert '"pushdir" "0 100 0"' in level["@door"]
    assert '"BasisU" "0 1 0"' in level["@door"]
    assert '"axis" "16 0 0, 16 0 8"' in level["@other"]


@pytest.mark.parametrize(
    "classname, key, given, turned",
    [
        ("func_door", "angle", "90", "180"),
        ("func_door", "angle", "-1", "-1"),
        ("trigger_push", "angle", "270", "360"),
        ("monster_dog", "angle", "45", "135"),
        ("light", "angle", "60", "60"),
        ("light", "mangle", "10 -30 0", "100 -30 0"),
        ("info_intermission", "mangle", "20 10 0", "20 100 0"),
    ],
)
def test_quakes_directions_turn_with_an_instance(tmp_path, classname, key, given, turned):
    has_brushes = classname.startswith(("func", "trigger"))
    place = {"brushes": box((0, 0, 0), (16, 16, 16))} if has_brushes else {"origin": "0 0 8"}
    inner = quake_entity(classname=classname, **place, **{key: given})
    placer = quake_entity(
        classname="func_instance", file="i.map", origin="64 64 64", angles="0 90 0"
    )
    write(
        tmp_path,
        {"a.map": quake_room("") + placer, "i.map": quake_entity(classname="worldspawn") + inner},
    )
    kiln(tmp_path, "cleave", "a.map", "--target=quake")
    entities = kiln(tmp_path, "entities", "export", "a.bsp")
    assert f'"{key}" "{turned}"' in entities
    assert classname != "monster_dog" or '"angles"' not in entities


def test_a_prefab_brings_the_brushes_of_all_its_entities_with_their_light_keys(tmp_path):
    prefab = quake_entity(box((0, 0, 0), (16, 16, 16)), classname="worldspawn")
    prefab += quake_entity(box((32, 0, 0), (48, 16, 16)), classname="func_wall", _minlight=400)
    prefab += quake_entity(box((64, 0, 0), (80, 16, 16)), classname="func_group", _omitbrushes=1)
    placer = quake_entity(
        classname="misc_external_map",
        _external_map="p.map",
        _external_map_classname="func_door",
        origin="64 64 64",
    )
    write(tmp_path, {"a.map": quake_room("") + placer, "p.map": prefab})
    kiln(tmp_path, "build", "a.map", "-o", ".", "--target=quake")
    level = Level(tmp_path / "a.bsp")
    assert level.model_class == ["worldspawn", "func_door"]
    assert (level.face_model == 1).sum() == 12
    # A least light of 400 is stored as 200, which the lamp alone gives nowhere.
    light = (tmp_path / "a.bsp").read_bytes()
    at, size = (int.from_bytes(light[i : i + 4], "little") for i in (68, 72))
    assert light[at : at + size].count(200) == 6 * 4


def test_a_wire_that_nothing_in_the_instance_fires_is_told(tmp_path):
    wires = [("instance:bell;OnRnug", "!player,Kill,,0,1")]
    placer = wired("func_instance", wires, file="i.kmap", origin="64 96 32")
    write(tmp_path, {"a.kmap": ROOM + placer, "i.kmap": EMPTY})
    [told] = diagnostics(tmp_path, "cleave", "a.kmap")
    assert told["code"] == "bad_connection" and "OnRnug" in told["message"]


@pytest.mark.parametrize(("angles", "far_end"), [("0 0 0", (124, 188)), ("0 180 0", (68, 124))])
def test_a_prefabs_yaw_counts_unless_its_angles_turn_it(tmp_path, angles, far_end):
    placer = quake_entity(
        classname="misc_external_map",
        origin="128 128 0",
        _external_map="p.map",
        _external_map_classname="func_detail",
        _external_map_angles=angles,
        _external_map_angle=90,
    )
    beam = quake_entity(box((0, 0, 0), (64, 8, 8)), classname="worldspawn")
    write(tmp_path, {"a.map": quake_room("") + placer, "p.map": beam})
    kiln(tmp_path, "build", "a.map", "-o", ".", "--target=quake")
    places = np.array([(*far_end, 4), (188, 132, 4)], float)
    assert Level(tmp_path / "a.bsp").contents(0, places).tolist() == [SOLID, OPEN]
