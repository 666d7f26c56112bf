"""Recipes through the commands: alone, in a map and in a project, with reports and models."""

import json
import re
import struct

import numpy as np
import pytest
from PIL import Image

from .gltf import METRE, Gltf
from .recipes import (
    QUARTER,
    blocks,
    box,
    gates,
    instance,
    node,
    part,
    pose,
    recipe,
    report,
    ron,
    spelt,
)
from .support import REPOSITORY, ROOM, document, entity, errors, kiln, names, write

HOUSE = REPOSITORY / "examples/house.ron"
TARGETS = ["kerosene", "quake", "bsp2", "goldsrc", "quake3", "qfusion"]


def building(folder, value, **beside):
    files = {"r.ron": value, **{f"r.{kind}.ron": other for kind, other in beside.items()}}
    return report(folder, "r.ron", files)["recipes"][0]


def codes(whole):
    return sorted(diagnostic["code"] for diagnostic in whole["diagnostics"])


def kmap_of(folder, name, text):
    write(folder, {name: text})
    kiln(folder, "convert", name, "-o", "out.kmap")
    return (folder / "out.kmap").read_text()


def hit(size, corner, **more):
    return {"solid": box(size), "pose": pose(*corner), "slot": "jamb", **more}


def test_the_report_has_volume_bounds_portals_and_storeys(tmp_path):
    yard = gates() | {"groups": [{"id": "yard", "storey": -1}]}
    entry = building(tmp_path, yard | {"rooms": [{"id": "hall", "size": (1, 2, 3)}]})
    assert (entry["volume"], entry["bounds"]) == (5.5, [[10, 0, 2], [13.5, 2.5, 5.5]])
    assert entry["portals"][1] == {
        "id": "way",
        "instance": "b",
        "element": "body",
        "storey": -1,
        "corners": [[13.25, 0, 4], [13.25, 0, 3], [13.25, 2, 3], [13.25, 2, 4]],
        "normal": [1, 0, 0],
    }
    assert entry["rooms"][0]["bounds"] == [[0, 0, 0], [1, 2, 3]]
    assert entry["overlaps"]["intersections"] == entry["overlaps"]["coplanar"] == []


def test_every_spelling_gives_the_same_brushes(tmp_path):
    text = ron(gates())
    expected = kmap_of(tmp_path, "r.ron", text)
    assert kmap_of(tmp_path, "r.json", spelt(gates(), "json")) == expected
    assert kmap_of(tmp_path, "r.json", json.dumps(gates() | {"grid": None})) == expected
    assert kmap_of(tmp_path, "misnamed.map", json.dumps(gates())) == expected
    for other in [
        "\ufeff// a comment\r\n" + text.replace("\n", "\r\n"),
        "BuildingRecipe" + text.replace("pose: (", "pose: /* a /* b */ */ Pose ("),
        "#![enable(implicit_some)]\n" + text.replace('Some("way")', '"way"'),
        text.replace("(3, 2.5, 0.5)", "(0b11, 25_0e-2, .5,)").replace(
            "(10, 0, 5)", "(0xA, 0., +5)"
        ),
        text.replace('"yard"', 'r#"yard"#').replace('"dev:door"', '"dev\\x3ad\\u{6f}or"'),
    ]:
        assert other != text and kmap_of(tmp_path, "r.ron", other) == expected


@pytest.mark.parametrize("target", TARGETS)
def test_the_house_builds_cleanly_and_as_its_kmap_does(tmp_path, target):
    kiln(tmp_path, "convert", HOUSE, "-o", "house.kmap")
    for source, out in ((HOUSE, "direct"), ("house.kmap", "converted")):
        kiln(tmp_path, "build", source, "-o", out, "--target", target, "--quality=fast")
    [level] = (tmp_path / "direct").glob("*bsp")
    assert level.read_bytes() == (tmp_path / "converted" / level.name).read_bytes()
    whole = json.loads((tmp_path / "direct/report.json").read_text())
    assert set(codes(whole)) <= {"missing_palette"}
    assert whole["classes"]["info_player_start"] == 1


@pytest.mark.parametrize(
    ("target", "size"),
    [("goldsrc", (6, 25, 6)), ("kerosene", (20, 10, 0.3)), ("quake3", (2, 1, 2))],
)
def test_the_picture_holds_the_whole_building(tmp_path, target, size):
    write(tmp_path, {"r.ron": ron(blocks((size,)))})
    kiln(
        tmp_path, "build", "r.ron", "-o", "out", "--target", target, "--quality=fast", "--previews"
    )
    texels = np.asarray(Image.open(tmp_path / "out/r.png").convert("RGB"), dtype=int)
    is_orange = texels[..., 0] > 2 * texels[..., 2] + 10
    assert is_orange[1:-1, 1:-1].sum() == is_orange.sum() > 5000


def test_the_recipes_in_the_manual_build(tmp_path):
    page = (REPOSITORY / "docs/recipes.md").read_text()
    first, _, log = re.findall(r"```ron\n(.*?)```", page, re.S)
    assert building(tmp_path, first)["volume"] == pytest.approx(2 * (12 - 1.4 * 2.3) * 0.4)
    assert building(tmp_path, HOUSE.read_text(), damage=log)["debris"]


def test_small_and_round_parts_are_detail(tmp_path):
    def details(geometry):
        text = ron(recipe([part("p", geometry)], [instance("i", "p")]))
        return kmap_of(tmp_path, "r.ron", text).count('"detail" "1"')

    assert details(box((4, 3, 0.2))) == 0
    assert details(box((0.3, 3, 0.3))) == 1
    assert details(node("Cylinder", radius=3, height=3, segments=16)) == 1


def test_a_crowd_of_detail_is_parted_by_hints(tmp_path):
    def clusters(rows):
        row = node("Array", solid=box((0.5, 0.5, 0.5)), count=40, step=pose(1))
        field = node("Array", solid=row, count=rows, step=pose(0, 0, 1))
        write(tmp_path, {"r.ron": ron(recipe([part("p", field)], [instance("i", "p")]))})
        return int(re.search(r"(\d+) clusters", kiln(tmp_path, "cleave", "r.ron", "--dry-run"))[1])

    assert clusters(10) == 1
    assert clusters(40) >= 4


def test_a_solid_too_thin_for_a_brush_is_left_out_with_a_warning(tmp_path):
    whole = report(tmp_path, "r.ron", {"r.ron": blocks(((1, 1, 1),), ((1, 1, 1e-4), (2, 0, 0)))})
    assert codes(whole) == ["dropped_brush"] and whole["recipes"][0]["brushes"] == 1


def test_overlaps_are_listed_with_their_volume_and_area(tmp_path):
    yard = blocks(((2, 2, 2),), ((2, 1, 1), (1, 0, 1)), ((1, 2, 2), (-1, 0, 0)))
    yard["instances"][1]["materials"] = {"wall": "dev:grey"}
    whole = report(tmp_path, "r.ron", {"r.ron": yard})
    overlaps = whole["recipes"][0]["overlaps"]
    assert [(o["instances"], o["volume"]) for o in overlaps["intersections"]] == [(["0", "1"], 1)]
    under, front = overlaps["coplanar"]
    assert under["normal"] == [0, -1, 0]
    assert front == {
        "elements": ["0/body", "1/body"],
        "bindings": ["dev:orange", "dev:grey"],
        "area": 1,
        "point": [1.5, 0.5, 2],
        "normal": [0, 0, 1],
        "same_binding": False,
        "covered": False,
    }
    assert codes(whole) == ["coplanar_faces", "instances_intersect"]
    assert whole["recipes"][0]["volume"] == 14


def test_a_covered_overlap_is_listed_without_a_warning(tmp_path):
    yard = blocks(((2, 2, 2),), ((2, 1, 1), (1, 0, 1)), ((3, 2, 1), (0, 0, 2)), merged=True)
    whole = report(tmp_path, "r.ron", {"r.ron": yard})
    assert [face["covered"] for face in whole["recipes"][0]["overlaps"]["coplanar"]] == [
        False,
        True,
    ]
    assert whole["recipes"][0]["volume"] == 15 and codes(whole) == []


def test_a_seam_inside_an_element_is_no_coplanar_face(tmp_path):
    halves = node("Union", solids=[box((1, 2, 2)), box((1, 2, 2), (1, 0, 0))])
    parts = [part("p", halves), part("q", box((0.5, 1, 1), (0.5, 0.5, 0.5)))]
    overlaps = building(tmp_path, recipe(parts, [instance(p, p) for p in "pq"]))["overlaps"]
    assert overlaps["intersection_count"] == 1 and overlaps["coplanar"] == []


def tower():
    """A post, a cap on it in another group, and a cloud that nothing holds up."""
    yard = blocks(((1, 4, 1),), ((3, 1, 3), (-1, 4, -1)), ((1, 1, 1), (5, 5, 5)), merged=True)
    yard["instances"][1]["group"] = "top"
    return yard | {"groups": [{"id": "top"}]}


def debris(entry):
    return [(d["kind"], d["hit"], d["volume"], d["instances"]) for d in entry["debris"]]


def test_what_loses_its_support_falls_only_in_a_collapse(tmp_path):
    cut = hit((3, 1, 3), (-1, 1, -1))
    entry = building(tmp_path, tower(), damage=[cut, hit((1, 1, 1), (9, 9, 9), collapse=True)])
    loose = [("blasted", 0, 1, ["0"]), ("hanging", 1, 2, ["0"]), ("hanging", 1, 9, ["1"])]
    assert (debris(entry), entry["volume"]) == (loose, 13)
    entry = building(tmp_path, tower(), damage=[cut | {"collapse": True}])
    assert debris(entry)[1:] == [("fallen", 0, 2, ["0"]), ("fallen", 0, 9, ["1"])]
    assert entry["volume"] == 2 and entry["debris"][2]["centre"] == [0.5, 4.5, 0.5]


def test_what_never_had_support_falls_once_it_is_hit(tmp_path):
    entry = building(tmp_path, tower(), damage=[hit((1, 1, 1), (5.5, 5, 5), collapse=True)])
    assert debris(entry) == [("blasted", 0, 0.5, ["2"]), ("fallen", 0, 0.5, ["2"])]


def test_a_standalone_element_takes_no_damage(tmp_path):
    yard = tower()
    yard["parts"][1]["elements"][0]["standalone"] = True
    entry = building(tmp_path, yard, damage=[hit((3, 3, 3), (-1, 3, -1))])
    assert debris(entry) == [("blasted", 0, 1, ["0"])]


def test_what_is_skipped_is_named(tmp_path):
    yard = gates() | {"terrain": {"step": 1}}
    yard["parts"][0]["elements"][0]["far"] = True
    graph = {"surface": {"Graph": {"graph": "bricks", "resolution": 256}}}
    library = {"materials": {"dev:orange": graph, "dev:door": {"strands": {"length": 1}}}}
    told = report(tmp_path, "r.ron", {"r.ron": yard, "r.materials.ron": library})["diagnostics"]
    assert {diagnostic["code"] for diagnostic in told} == {"unsupported"}
    for words in ("terrain fitting", "detail levels", '"bricks"', "strands"):
        assert any(words in diagnostic["message"] for diagnostic in told)


def test_a_library_sets_the_picture_and_its_size(tmp_path):
    files = {"surface": {"Files": {"base_color": "dev/grid.png"}}, "tile_metres": (2, 4)}
    write(tmp_path, {"r.materials.json": json.dumps({"materials": {"dev:orange": files}})})
    text = kmap_of(tmp_path, "r.ron", ron(blocks(((1, 1, 1),))))
    u, v = re.search(
        r'dev/grid"\s+"uaxis" "\[.*?\] (.*?)"\s+"vaxis" "\[.*?\] (.*?)"', text
    ).groups()
    assert (float(u), float(v)) == pytest.approx((2 * METRE / 256, 4 * METRE / 256))


def corners_of(kmap, material):
    planes = re.findall(rf'"plane" "\(.*?\) \((.*?)\) \(.*?\)"\s+"material" "{material}"', kmap)
    return np.array([plane.split() for plane in planes], float)


def test_an_entity_places_a_recipe_with_its_own_damage(tmp_path):
    post = blocks(((1, 2, 0.5),), merged=True) | {
        "materials": {"wall": "dev:door", "jamb": "dev:grey"}
    }
    keys = {"file": "parts/post.ron", "origin": "100 50 0", "angle": "90"}
    write(
        tmp_path, {"parts/post.ron": ron(post), "top.damage.ron": ron([hit((1, 1, 1), (0, 1, 0))])}
    )
    for more, height in (({}, 2), ({"damage": "top.damage.ron"}, 1)):
        text = kmap_of(tmp_path, "room.kmap", ROOM + entity("misc_recipe", **keys, **more))
        corners = corners_of(text, "dev/(?:door|grey)")
        assert corners.min(0) == pytest.approx([100 - METRE, 50, 0])
        assert corners.max(0) == pytest.approx([100, 50 + METRE / 2, height * METRE])
        assert "misc_recipe" not in text and "skybox" not in text


@pytest.mark.parametrize(
    ("keys", "height"),
    [
        ({"classname": "func_instance", "file": "post.ron"}, 2),
        (
            {
                "classname": "misc_external_map",
                "_external_map": "post.ron",
                "_external_map_scale": 0.5,
            },
            1,
        ),
    ],
)
def test_instances_and_prefabs_take_recipes_too(tmp_path, keys, height):
    write(tmp_path, {"post.ron": ron(blocks(((1, 2, 1),)) | {"materials": {"wall": "dev:door"}})})
    corners = corners_of(kmap_of(tmp_path, "room.kmap", ROOM + entity(**keys)), "dev/door")
    assert (corners[:, 2].min(), corners[:, 2].max()) == pytest.approx((32, 32 + height * METRE))


def test_a_missing_recipe_or_log_is_named(tmp_path):
    write(tmp_path, {"r.ron": ron(tower())})
    for keys in ({"file": "gone.ron"}, {"file": "r.ron", "damage": "gone.damage.ron"}):
        write(tmp_path, {"room.kmap": ROOM + entity("misc_recipe", **keys)})
        [error] = errors(tmp_path, "build", "room.kmap", "--dry-run")
        assert error["code"] == "missing_prefab" and "gone." in error["message"]


def test_a_project_builds_its_recipes_and_follows_their_changes(tmp_path):
    def build():
        kiln(tmp_path, "build", "game", "-o", "out", "--quality=fast")
        return {path.name: path.read_bytes() for path in (tmp_path / "out").glob("*.kbsp")}

    post = blocks(((1, 2, 1),)) | {"materials": {"wall": "town:oak"}}
    files = {
        "maps/room.kmap": ROOM + entity("misc_recipe", file="post.json", origin="150 30 0"),
        "maps/post.json": json.dumps(post),
        "maps/tower.ron": ron(tower()),
        "maps/kiln.json": '{"samples": 1}',
        "package.json": '{"version": 1, "parts": []}',
        "materials/town/oak.kmat": 'lit { "$basetexture" "dev/grid" }',
        "materials/town/ash.kmat": 'lit { "$basetexture" "dev/grid" }',
    }
    write(tmp_path / "game", files)
    first = build()
    assert sorted(first) == ["room.kbsp", "tower.kbsp"]
    unused = json.loads((tmp_path / "out/report.json").read_text())["assets"]["unused"]
    assert [asset["source"] for asset in unused] == ["materials/town/ash.kmat"]
    post["instances"][0]["pose"] = pose(rotation=QUARTER)
    log = ron([hit((1, 1, 1), (0, 3, 0))])
    write(tmp_path / "game/maps", {"post.json": json.dumps(post), "tower.damage.ron": log})
    second = build()
    assert all(first[name] != second[name] for name in first)


def triangles_of(path):
    """For each material's name: the corners, normals and texture coordinates of its triangles."""
    data = path.read_bytes()
    [length] = struct.unpack_from("<I", data, 12)
    model = Gltf(json.loads(data[20 : 20 + length]), [data[28 + length :]])
    return {
        model.json["materials"][primitive["material"]]["name"]: [
            model.read(primitive["attributes"][name])[
                model.read(primitive["indices"]).reshape(-1, 3)
            ]
            for name in ("POSITION", "NORMAL", "TEXCOORD_0")
        ]
        for mesh in model.json["meshes"]
        for primitive in mesh["primitives"]
    }


def area_vectors(corners):
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


@pytest.mark.parametrize(("merged", "area"), [(False, 26), (True, 20)])
def test_a_model_is_the_surface_alone(tmp_path, merged, area):
    yard = blocks(((2, 1, 1),), ((2, 1, 1), (1, 0, 0)), ((1, 1, 1), (9, 0, 0)), merged=merged)
    write(tmp_path, {"r.ron": ron(yard)})
    kiln(tmp_path, "convert", "r.ron", "-o", "r.glb")
    corners, normals, _ = triangles_of(tmp_path / "r.glb")["dev/orange"]
    assert (area_vectors(corners) * normals[:, 0]).sum() == pytest.approx(area)


def test_a_model_closes_round_the_volume_and_keeps_its_cut_faces(tmp_path):
    write(tmp_path, {"r.ron": ron(gates())})
    kiln(tmp_path, "build", "r.ron", "-o", "out", "--quality=check", "--model")
    assert "r.model.glb" in names(tmp_path / "out")
    surfaces = triangles_of(tmp_path / "out/r.model.glb")
    volume = sum((area_vectors(c) * c[:, 0]).sum() / 3 for c, _, _ in surfaces.values())
    assert volume == pytest.approx(5.5, 1e-5)
    corners, _, uvs = surfaces["dev/door"]
    assert np.linalg.norm(area_vectors(corners), axis=1).sum() == pytest.approx(5)
    assert uvs[..., 1].min() == pytest.approx(-2)


def test_only_a_recipe_becomes_a_model(tmp_path):
    write(tmp_path, {"room.kmap": ROOM, "r.damage.ron": "[]"})
    assert "only a recipe" in kiln(tmp_path, "convert", "room.kmap", "-o", "r.glb", status=1)
    assert "damage log" in kiln(tmp_path, "build", "r.damage.ron", "--dry-run", status=1)


def test_the_limits_are_stated(tmp_path):
    assert document(tmp_path, "version")["limits"]["recipe"]["triangles"] == 1_000_000
