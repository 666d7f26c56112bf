"""Each rule of a recipe, in both spellings: the message starts with the field's path, and the line
and column point at the fault."""

import math

import pytest

from .recipes import blocks, box, gates, instance, node, part, pose, recipe, report, ron, spelt
from .support import errors, write

PART = "parts.0"
ELEMENT = f"{PART}.elements.0"
GEOMETRY = f"{ELEMENT}.geometry"
DIFFERENCE = f"{GEOMETRY}.shape.Difference"
CUTTER = f"{DIFFERENCE}.cutters.0"
ATTACH = "instances.1.attach"
AT_ELEMENT = "parts[gate].elements[body]"
AT = f"{AT_ELEMENT}.geometry"
CUBE = box((1, 1, 1))
DOOR = box((1, 2.5, 1), (1, -0.5, -0.25), portal="way")
HOLED = node("Difference", solid=box((3, 2.5, 0.5)), cutters=[DOOR])
SHORT = pose(rotation=(0, 0.70710678, 0, 0.70710678))
ROOM = {"id": "hall", "size": (1, 1, 1)}
TRIANGLE = [(0, 0), (1, 0), (0, 1)]


def changed(value, place, new):
    *way, last = (int(step) if step.isdigit() else step for step in place.split("."))
    inner = value
    for step in way:
        inner = inner[step]
    if new is None:
        del inner[last]
    else:
        inner[last] = new
    return value


def nested(depth):
    plane = {"axis": "X", "offset": 0}
    return node("Mirror", solid=nested(depth - 1), plane=plane) if depth else CUBE


def profile(*points):
    return node("Extrusion", profile=list(points), depth=1)


def refusal(folder, files, status=1):
    write(folder, files)
    [error] = errors(folder, "build", next(iter(files)), "--dry-run", status=status)
    line = files[error["file"]].split("\n")[error["line"] - 1]
    return {**error, "rest": line[error["column"] - 1 :]}


RULES = [
    ("version", 0, "version", "only version 1"),
    ("id", " ", "id", "blank"),
    ("grid", 0, "grid", "above 0"),
    ("instances", [], "instances", "at least one"),
    ("materials. ", "a", "materials", "blank"),
    ("materials.wall", "", "materials[wall]", "blank"),
    (
        "materials.wall",
        {"material": "a", "params": {"": {"Int": 1}}},
        "materials[wall].params[]",
        "blank",
    ),
    (
        "materials.wall",
        {"material": "a", "params": {"p": {"Color": (0, math.inf, 0)}}},
        "materials[wall].params[p]",
        "finite",
    ),
    (f"{PART}.id", "", "parts[]", "blank"),
    ("parts", [part("gate", CUBE)] * 2, "parts[gate]", "repeated"),
    (f"{PART}.elements", [], "parts[gate]", "at least one"),
    (f"{PART}.elements", part("", CUBE)["elements"] * 2, AT_ELEMENT, "repeated"),
    (f"{ELEMENT}.material_slot", "", f"{AT_ELEMENT}.material_slot", "blank"),
    (f"{ELEMENT}.cut_material_slot", "", f"{AT_ELEMENT}.cut_material_slot", "blank"),
    (f"{CUTTER}.pose", SHORT, f"{AT}.cutters[0].pose", "unit quaternion"),
    (f"{DIFFERENCE}.solid.pose", pose(math.inf), f"{AT}.solid.pose", "finite"),
    (f"{GEOMETRY}.cut_slot", "jamb", f"{AT}.cut_slot", "only an entry of `cutters`"),
    (f"{CUTTER}.cut_slot", " ", f"{AT}.cutters[0].cut_slot", "blank"),
    (CUTTER, HOLED, f"{AT}.cutters[0].cutters[0].portal", "inside no other"),
    (f"{CUTTER}.portal", "", f"{AT}.cutters[0].portal", "blank"),
    (f"{DIFFERENCE}.cutters", [DOOR, DOOR], f"{AT}.cutters[1].portal", "twice"),
    (
        GEOMETRY,
        node("Array", solid=HOLED, count=1, step=pose()),
        f"{AT}.solid.cutters[0].portal",
        "below an Array",
    ),
    (f"{CUTTER}.pose", pose(9), f"{AT}.cutters[0].portal", "takes nothing"),
    (f"{CUTTER}.pose", pose(1, -0.5, 0.25), f"{AT}.cutters[0].portal", "right through"),
    (GEOMETRY, box((1, 0, 1)), AT, "`size`"),
    (GEOMETRY, box((1, 1e-8, 1)), AT, "degenerate"),
    (GEOMETRY, node("ChamferedCuboid", size=(1, 2, 2), bevel=0.5), AT, "half"),
    (GEOMETRY, node("Cylinder", radius=-1, height=1, segments=3), AT, "`radius`"),
    (GEOMETRY, node("Cylinder", radius=1, height=1, segments=2), AT, "`segments`"),
    (GEOMETRY, node("Extrusion", profile=TRIANGLE, depth=0), AT, "`depth`"),
    (GEOMETRY, profile((0, 0), (1, 0)), AT, "3 points"),
    (GEOMETRY, profile(*TRIANGLE, (0, 0)), AT, "first point"),
    (GEOMETRY, profile(*TRIANGLE, (0, 1)), AT, "point before"),
    (GEOMETRY, profile(*TRIANGLE, (0, 0.5)), AT, "at point 3, `profile` does not turn"),
    (GEOMETRY, profile(*TRIANGLE, (1, 1)), AT, "crosses"),
    (GEOMETRY, profile((0, 0), (2, 0), (2, 2), (1, 0), (0, 2)), AT, "touches"),
    (GEOMETRY, node("Revolve", profile=TRIANGLE, segments=3, sweep=361), AT, "`sweep`"),
    (GEOMETRY, node("Revolve", profile=[(-1, 0), (1, 0), (0, 1)], segments=3), AT, "negative"),
    (GEOMETRY, node("Hull", points=[(0, 0, 0)] * 3), AT, "4 to 4096"),
    (GEOMETRY, node("Hull", points=[(x, y, x) for x in (0, 1) for y in (0, 1)]), AT, "one plane"),
    (f"{DIFFERENCE}.cutters", [], AT, "`cutters`"),
    (GEOMETRY, node("Union", solids=[CUBE]), AT, "at least 2"),
    (GEOMETRY, node("Union", solids=[CUBE, box((0, 1, 1))]), f"{AT}.solids[1]", "`size`"),
    (GEOMETRY, node("Array", solid=CUBE, count=1025, step=pose()), AT, "`count`"),
    (GEOMETRY, node("Array", solid=CUBE, count=2, step=SHORT), f"{AT}.step", "unit"),
    (
        GEOMETRY,
        node("Mirror", solid=CUBE, plane={"axis": "X", "offset": math.inf}),
        f"{AT}.plane",
        "finite",
    ),
    (f"{PART}.sockets.1.id", "start", "parts[gate].sockets[start]", "repeated"),
    (f"{PART}.sockets.1.pose", SHORT, "parts[gate].sockets[end].pose", "unit"),
    ("groups", [{"id": "g"}] * 2, "groups[g]", "repeated"),
    ("rooms", [ROOM] * 2, "rooms[hall]", "repeated"),
    ("rooms", [{**ROOM, "size": (1, 1, 0)}], "rooms[hall].size", "above 0"),
    ("rooms", [{**ROOM, "pose": SHORT}], "rooms[hall].pose", "unit"),
    ("rooms", [{**ROOM, "group": "g"}], "rooms[hall].group", "declare"),
    ("rooms", [{**ROOM, "portals": [""]}], "rooms[hall].portals", "blank"),
    ("instances.1.id", "a", "instances[a]", "repeated"),
    ("instances.1.group", "yard", "instances[b].group", "declare"),
    ("instances.1.pose", SHORT, "instances[b].pose", "unit"),
    ("instances.1.materials", {"wall": ""}, "instances[b].materials[wall]", "blank"),
    ("instances.1.part", "gait", "instances[b].part", "no part"),
    ("instances.1.materials", {"roof": "a"}, "instances[b].materials[roof]", "no such slot"),
    ("materials.jamb", None, "instances[a].materials[jamb]", "binds"),
    (f"{ATTACH}.socket", "x", "instances[b].attach.socket", "no socket"),
    (f"{ATTACH}.target", "x", "instances[b].attach.target", "no instance"),
    (f"{ATTACH}.target", "b", "instances[b].attach", "itself"),
    (f"{ATTACH}.target_socket", "x", "instances[b].attach.target_socket", "no socket"),
    (
        "instances.0.attach",
        {"socket": "end", "target": "b", "target_socket": "end"},
        "instances[a].attach",
        "a -> b -> a",
    ),
]

SPELLINGS = [
    (f"{ELEMENT}.colour", 1, AT_ELEMENT, "no field `colour`", "colour"),
    (f"{CUTTER}.pose.rotation", None, f"{AT}.cutters[0].pose", "`rotation` is missing", ""),
    (f"{CUTTER}.pose.rotation", (0, 1), f"{AT}.cutters[0].pose.rotation", "4 numbers", ""),
    (f"{ELEMENT}.collision", "Mesh", f"{AT_ELEMENT}.collision", "None, Bounds, Hull", "Mesh"),
    (GEOMETRY, node("Sphere", radius=1), AT, "Sphere", ""),
    ("instances.1.part", 7, "instances[b].part", "a string", "7"),
    ("version", 1.5, "version", "whole number", "1.5"),
    ("merged", "yes", "merged", "true or false", "yes"),
]


@pytest.mark.parametrize("extension", ["ron", "json"])
def test_every_rule_is_checked(tmp_path, extension):
    for place, value, path, words in RULES:
        text = spelt(changed(gates(), place, value), extension)
        error = refusal(tmp_path, {f"r.{extension}": text})
        assert error["code"] == "invalid_recipe", error
        assert error["message"].startswith(f"{path}: ") and words in error["message"], error


@pytest.mark.parametrize("extension", ["ron", "json"])
def test_a_misspelling_is_pointed_at(tmp_path, extension):
    for place, value, path, words, text in SPELLINGS:
        files = {f"r.{extension}": spelt(changed(gates(), place, value), extension)}
        error = refusal(tmp_path, files)
        assert error["code"] == "syntax", error
        assert error["message"].startswith(f"{path}: ") and words in error["message"], error
        assert error["rest"].lstrip('"').startswith(text), error


@pytest.mark.parametrize(
    ("old", "new", "words", "rest"),
    [
        ('id: "yard"', 'id: "yard", id: "x"', "id: this field is given twice", 'id: "x"'),
        ('"jamb": ', '"wall": ', "materials[wall]: this key is given twice", '"wall": "dev:door'),
        ('Some("way")', '"way"', "None or Some", '"way"'),
        ("(3, 2.5, 0.5)", "[3, 2.5, 0.5]", "round brackets", "[3"),
        ("(3, 2.5, 0.5)", "(3, 2,5, 0,5)", "but found 5 in", "(3"),
        ("(3, 2.5, 0.5)", "(3 2.5 0.5)", "a comma", "2.5"),
        ("(3, 2.5, 0.5)", "(3, 2.5m, 0.5)", "a number", "2.5m"),
        ("pose: (", "pose: Place(", "expected Pose", "Place"),
        ('"yard"', '"c:\\yard"', "no escape", "\\y"),
        ("parts:", "/* /* */ parts:", "never closed", "/* /*"),
    ],
)
def test_bad_ron_names_its_cause(tmp_path, old, new, words, rest):
    error = refusal(tmp_path, {"r.ron": ron(gates()).replace(old, new, 1)})
    assert words in error["message"] and error["rest"].startswith(rest), error


def test_shapes_nest_64_deep_and_no_deeper(tmp_path):
    for name in ("r.ron", "r.json"):
        deep = recipe([part("p", nested(64))], [instance("i", "p")])
        assert report(tmp_path, name, {name: deep})["recipes"][0]["volume"] == 1
    error = refusal(tmp_path, {"r.ron": ron(changed(gates(), GEOMETRY, nested(65)))})
    assert error["message"].startswith(f"{AT}.solid") and "64 deep" in error["message"]


def test_a_long_cycle_is_spelt_out_from_the_first_instance_that_waits(tmp_path):
    def link(number, target):
        attach = {"socket": "start", "target": f"i{target}", "target_socket": "end"}
        return instance(f"i{number}", "gate", attach=attach)

    instances = [link(0, 1), link(1, 2), link(2, 3), link(3, 1)]
    message = refusal(tmp_path, {"r.ron": ron({**gates(), "instances": instances})})["message"]
    assert message.startswith("instances[i0].attach") and "i0 -> i1 -> i2 -> i3 -> i1" in message


def test_errors_in_rotations_add_up_along_attachments(tmp_path):
    barely = pose(rotation=(0, 0, 0, 1 + 4e-10))
    bad = changed(changed(gates(), f"{PART}.sockets.1.pose", barely), "instances.0.pose", barely)
    assert refusal(tmp_path, {"r.ron": ron(bad)})["message"].startswith("instances[b].pose: ")


def array(solid, *counts):
    return (
        array(node("Array", solid=solid, count=counts[0], step=pose(2)), *counts[1:])
        if counts
        else solid
    )


@pytest.mark.parametrize(
    ("geometry", "instances", "words"),
    [
        (array(CUBE, *[1024] * 6), 1, "triangles"),
        (node("Difference", solid=CUBE, cutters=[array(CUBE, 1024, 1024)]), 1, "triangles"),
        (array(CUBE, 1024, 8), 20, "163840 brushes"),
        (node("Cylinder", radius=1, height=1, segments=4097), 1, "4097 segments"),
        (box((1e300, 1, 1)), 1, "metres"),
    ],
)
def test_a_recipe_that_would_grow_too_large_is_refused(tmp_path, geometry, instances, words):
    large = recipe([part("p", geometry)], [instance(str(i), "p") for i in range(instances)])
    error = refusal(tmp_path, {"r.ron": ron(large)}, status=3)
    assert error["code"] == "map_limit" and words in error["message"]


def test_an_unused_part_is_checked_but_not_expanded(tmp_path):
    spare = blocks(((1, 1, 1),))
    spare["parts"].append(part("spare", array(CUBE, 1024, 1024, 1024)))
    assert report(tmp_path, "r.ron", {"r.ron": spare})["recipes"][0]["brushes"] == 1
    spare["parts"].append(part("bad", box((0, 0, 0))))
    assert refusal(tmp_path, {"r.ron": ron(spare)})["message"].startswith("parts[bad]")


@pytest.mark.parametrize(
    ("merged", "change", "path"),
    [
        (False, {}, "damage[0]"),
        (True, {"solid": box((0, 1, 1))}, "damage[0].solid"),
        (True, {"pose": SHORT}, "damage[0].pose"),
        (True, {"slot": "ash"}, "damage[0].slot"),
    ],
)
def test_a_damage_log_is_checked(tmp_path, merged, change, path):
    log = ron([{"solid": CUBE, "slot": "wall", **change}])
    error = refusal(tmp_path, {"r.ron": ron({**gates(), "merged": merged}), "r.damage.ron": log})
    assert error["file"] == "r.damage.ron" and error["message"].startswith(f"{path}: ")


@pytest.mark.parametrize("extension", ["ron", "json"])
def test_a_library_is_checked(tmp_path, extension):
    bake = {"graph": "g", "resolution": 256}
    for definition, path in [
        ({"roughness": 2}, ""),
        ({"emissive": (0, -1, 0)}, ""),
        ({"tile_metres": (1, 0)}, ""),
        ({"tile_scale": 0}, ""),
        ({"alpha": {"Mask": {"cutoff": 2}}}, ".alpha"),
        ({"strands": 3}, ".strands"),
        ({"surface": {"Files": {"normal": " "}}}, ".surface.normal"),
        ({"surface": {"Graph": {**bake, "resolution": 300}}}, ".surface.resolution"),
        (
            {"surface": {"Files": {"baked_from": {**bake, "graph": ""}}}},
            ".surface.baked_from.graph",
        ),
        (
            {"surface": {"Shader": {"graph": "g", "params": {"p": {"Float": math.inf}}}}},
            ".surface.params[p]",
        ),
    ]:
        library = spelt({"materials": {"k": definition}}, extension)
        error = refusal(tmp_path, {"r.ron": ron(gates()), f"r.materials.{extension}": library})
        assert error["message"].startswith(f"materials[k]{path}: "), error


def test_a_library_must_fit_the_bindings(tmp_path):
    library = {"shared.materials.ron": ron({"materials": {"dev:orange": {}}})}
    message = refusal(tmp_path, {"r.ron": ron(gates()), **library})["message"]
    assert message.startswith("instances[a].materials[jamb]: ") and "dev:door" in message
    tuned = changed(
        gates(), "materials.wall", {"material": "dev:orange", "params": {"p": {"Int": 1}}}
    )
    message = refusal(tmp_path, {"r.ron": ron(tuned), **library})["message"]
    assert message.startswith("instances[a].materials[wall]: ") and "no parameters" in message
