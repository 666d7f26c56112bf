"""inspect, audit, entities and the build of a compiled level, in every format."""

import json
import shutil
import struct
import zipfile
import zlib

import pytest

from .support import document, errors, kiln, names, write

FORMATS = {
    "kerosene": "kbsp",
    "quake": "bsp29",
    "bsp2": "bsp2",
    "goldsrc": "bsp30",
    "quake3": "ibsp",
    "qfusion": "fbsp",
}
CELL = 128
# `c` is a hall of pillars, and `a` a closet three corners away from it.
PLAN = """
####################
#a#...#...#........#
#.#.#.#.#.#..P..P..#
#.#.#.#.#.#...c....#
#...#...#....P..P..#
####################
""".split()


def brush(x0, y0, z0, x1, y1, z1, texture):
    sides = [
        ((x0, y0, z0), (x0, y1, z0), (x0, y0, z1)),
        ((x0, y0, z0), (x0, y0, z1), (x1, y0, z0)),
        ((x0, y0, z0), (x1, y0, z0), (x0, y1, z0)),
        ((x1, y1, z1), (x1, y1 + 1, z1), (x1 + 1, y1, z1)),
        ((x1, y1, z1), (x1 + 1, y1, z1), (x1, y1, z1 + 1)),
        ((x1, y1, z1), (x1, y1, z1 + 1), (x1, y1 + 1, z1)),
    ]
    lines = [" ".join(f"( {x} {y} {z} )" for x, y, z in side) for side in sides]
    return "{\n" + "".join(f"{line} {texture} 0 0 0 1 1\n" for line in lines) + "}\n"


def block(classname, brushes="", **keys):
    pairs = {"classname": classname, **keys}
    return "{\n" + "".join(f'"{k}" "{v}"\n' for k, v in pairs.items()) + brushes + "}\n"


def source():
    far = (len(PLAN[0]) * CELL, len(PLAN) * CELL)
    world = brush(0, 0, -16, *far, 0, "floor") + brush(0, 0, 128, *far, 144, "floor")
    others = ""
    for row, line in enumerate(PLAN):
        for column, mark in enumerate(line):
            x, y = column * CELL, row * CELL
            if mark == "#":
                world += brush(x, y, 0, x + CELL, y + CELL, 128, "wall")
            elif mark == "P":
                for step in range(0, CELL, 32):
                    world += brush(x + step, y + step, 0, x + step + 16, y + step + 16, 96, "post")
            elif mark != ".":
                others += block("info_player_start", origin=f"{x + 64} {y + 64} 40")
                others += block("light", origin=f"{x + 64} {y + 64} 100", _color="1 0 0")
    others += block(
        "func_wall", brush(2400, 140, 8, 2420, 160, 40, "wall"), noise="doors/creak.wav"
    )
    others += block("misc_skyportal", origin="2000 200 64")
    keys = {"message": "Maze", "fog": "0.05 1 1 1", "sky": "dusk"}
    return block("worldspawn", world, **keys) + others


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("levels")
    write(folder, {"maze.map": source()})
    for target in FORMATS:
        kiln(folder, "build", "maze.map", "-o", target, f"--target={target}", "--bounces=0")
    return folder


def copy(built, target, folder):
    name = "maze.kbsp" if target == "kerosene" else "maze.bsp"
    shutil.copy(built / target / name, folder)
    return name


def package(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)


def lumps(data, target):
    first, count, step = {
        "kerosene": (8, 24, 16),
        "quake3": (8, 17, 8),
        "qfusion": (8, 18, 8),
    }.get(target, (4, 15, 8))
    places = [struct.unpack_from("<II", data, first + step * i) for i in range(count)]
    return [data[offset : offset + size] for offset, size in places]


def pixels(png):
    """The filtered rows, which differ whenever the pictures do."""
    at, packed = 8, b""
    while at < len(png):
        size, kind = struct.unpack_from(">I4s", png, at)
        packed += png[at + 8 : at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    return zlib.decompress(packed)


every_target = pytest.mark.parametrize("target", FORMATS)


@every_target
def test_every_topic_agrees_with_the_source(built, tmp_path, target):
    level = copy(built, target, tmp_path)

    def topic(name):
        assert kiln(tmp_path, "inspect", level, name).strip()
        return document(tmp_path, "inspect", level, name)

    info = topic("info")
    assert (info["format"], info["target"]) == (FORMATS[target], target)
    assert info["visibility"] and info["lighting"] and info["counts"]["models"] == 2
    data = (tmp_path / level).read_bytes()
    assert list(info["lump_bytes"].values()) == [len(lump) for lump in lumps(data, target)]
    assert len(topic("entities")) == info["counts"]["entities"]
    assert topic("classes")["info_player_start"] == 2

    faces = topic("faces")
    assert sum(face["triangles"] for face in faces) == info["counts"]["triangles"]
    ceiling = [f["area"] for f in faces if {z for _, _, z in f["corners"]} == {128}]
    floor_plan = sum(mark != "#" for line in PLAN for mark in line) * CELL**2
    assert sum(ceiling) >= floor_plan * 0.999
    assert sum(texture["faces"] for texture in topic("textures")) == len(faces)
    assert 0 < len(topic("lightmaps")) <= len(faces)

    clusters = topic("clusters")
    pairs = sum(row["leaves"] * row["sees_leaves"] for row in clusters)
    assert pairs == info["visible_leaf_pairs"] < sum(row["leaves"] for row in clusters) ** 2
    assert all(row["used"] <= row["most"] for row in topic("limits"))
    assert "....." in kiln(tmp_path, "inspect", level, "limits")

    world = topic("worldspawn")
    assert (world["keys"]["message"], world["sky"]) == ("Maze", "dusk")
    assert world["fog"] == [{"source": "fog", "value": "0.05 1 1 1", "bounds": None}]
    assert [portal["position"] for portal in world["sky_portals"]] == [[2000, 200, 64]]
    assert ("sound", "doors/creak.wav") in [(row["kind"], row["name"]) for row in topic("assets")]

    kiln(tmp_path, "inspect", level, "lightmaps", "-o", "light.png")
    assert len(set(pixels((tmp_path / "light.png").read_bytes()))) > 8


def test_a_lit_file_colours_the_lightmaps(built, tmp_path):
    level = copy(built, "quake", tmp_path)
    kiln(tmp_path, "inspect", level, "lightmaps", "-o", "grey.png")
    grey = lumps((tmp_path / level).read_bytes(), "quake")[8]
    for name, colour in [("same", lambda v: (v, v, v)), ("red", lambda v: (v, 0, 0))]:
        write(tmp_path, {"maze.lit": b"QLIT\1\0\0\0" + bytes(c for v in grey for c in colour(v))})
        kiln(tmp_path, "inspect", level, "lightmaps", "-o", f"{name}.png")
    plain, same, red = [(tmp_path / f"{n}.png").read_bytes() for n in ("grey", "same", "red")]
    assert plain == same != red


@every_target
def test_the_audit_finds_the_hall_of_pillars(built, tmp_path, target):
    level = copy(built, target, tmp_path)
    audit = document(tmp_path, "audit", level)
    closet, hall = audit["spawns"]
    for measure in ("clusters", "faces", "triangles", "batches"):
        assert 0 < closet[measure] < hall[measure] <= audit["level"][measure]
    assert (closet["models"], hall["models"]) == (0, 1)
    assert hall["model_triangles"] == 12
    for spawn in (closet, hall):
        assert [cell["size"] for cell in spawn["cells"]] == [0, 512, 1024, 2048]
        triangles = [cell["triangles"] for cell in spawn["cells"]]
        assert triangles == sorted(triangles) and triangles[0] == spawn["triangles"]
    assert closet["cells"][3]["triangles"] > closet["triangles"]
    assert hall["cells"][1]["batches"] > hall["cells"][3]["batches"] >= hall["batches"]
    worst = audit["worst"][0]
    assert worst["position"][0] > 9 * CELL
    assert worst["triangles"] + worst["model_triangles"] == audit["triangles_in_sight"]["worst"]
    assert "worst places" in kiln(tmp_path, "audit", level)


def test_the_audit_says_when_nothing_is_hidden(tmp_path):
    write(tmp_path, {"maze.map": source()})
    kiln(tmp_path, "cleave", "maze.map", "--target=bsp2")
    audit = document(tmp_path, "audit", "maze.bsp")
    assert {spawn["faces"] for spawn in audit["spawns"]} == {audit["level"]["faces"]}
    assert "no visibility" in audit["notes"][0]


def test_a_level_in_a_package_reads_as_a_loose_one(built, tmp_path):
    level = copy(built, "quake3", tmp_path)
    data = (tmp_path / level).read_bytes()
    package(tmp_path / "one.pk3", {"maps/Maze.BSP": data})
    package(tmp_path / "two.pk3", {"maps/maze.bsp": data, "maps/cut.bsp": data[:-9]})
    for command in ("inspect", "audit"):
        loose = document(tmp_path, command, level)
        assert document(tmp_path, command, "one.pk3") == loose
        assert document(tmp_path, command, "two.pk3", "--entry=maze") == loose
    assert len(document(tmp_path, "inspect", "two.pk3", "maps")) == 2
    assert errors(tmp_path, "inspect", "two.pk3")[0]["code"] == "several_maps"
    assert errors(tmp_path, "audit", "two.pk3", "--entry=other")[0]["code"] == "no_map"
    cut = errors(tmp_path, "audit", "two.pk3", "--entry=cut.bsp")[0]
    assert (cut["code"], cut["file"]) == ("corrupt_level", "two.pk3/maps/cut.bsp")


def test_assets_name_the_package_that_holds_each(built, tmp_path):
    level = copy(built, "quake3", tmp_path)
    script = "textures/wall\n{\n{\nmap textures/brick.tga\n}\n{\nmap textures/moss.tga\n}\n}\n"
    (tmp_path / "game").mkdir()
    package(tmp_path / "game/a.pk3", {"scripts/a.shader": script, "textures/floor.jpg": ""})
    package(tmp_path / "game/b.pk3", {"Textures/Brick.jpg": "", "sound/doors/creak.wav": ""})
    for given in (["game/a.pk3", "game/b.pk3"], ["--content=game"]):
        rows = document(tmp_path, "inspect", level, "assets", *given)
        assert {row["name"]: row["found_in"] for row in rows} == {
            "textures/wall": "game/a.pk3",
            "textures/brick.tga": "game/b.pk3",
            "textures/moss.tga": None,
            "textures/floor": "game/a.pk3",
            "textures/post": None,
            "doors/creak.wav": "game/b.pk3",
        }
    write(tmp_path, {"game/c.pk3": "PK"})
    assert errors(tmp_path, "inspect", level, "assets", "game/c.pk3")[0]["code"] == "bad_archive"


def add_bspx(data):
    data += bytes(-len(data) % 4)
    return data + b"BSPX" + struct.pack("<I24sII", 1, b"OURS", len(data) + 40, 5) + b"hello"


@every_target
def test_an_import_changes_only_the_entities(built, tmp_path, target):
    level = copy(built, target, tmp_path)
    before = (tmp_path / level).read_bytes()
    before = before if target == "kerosene" else add_bspx(before)
    write(tmp_path, {level: before})
    kiln(tmp_path, "entities", "export", level, "-o", "maze.ent")
    text = (tmp_path / "maze.ent").read_text()
    assert text == kiln(tmp_path, "entities", "export", level)
    assert not document(tmp_path, "entities", "import", level, "maze.ent")["changed"]
    assert (tmp_path / level).read_bytes() == before

    edited, results = text.replace("Maze", "A longer name"), set()
    for saved in (edited, "\ufeff" + edited.replace("\n", "\r\n"), edited.replace("\n", "\r")):
        write(tmp_path, {level: before, "maze.ent": saved})
        kiln(tmp_path, "entities", "import", level, "maze.ent")
        results.add((tmp_path / level).read_bytes())
    (after,) = results
    assert lumps(after, target)[1:] == lumps(before, target)[1:]
    assert kiln(tmp_path, "entities", "export", level) == edited
    if target != "kerosene":
        offset, size = struct.unpack_from("<II", after, after.rindex(b"OURS") + 24)
        assert after[offset : offset + size] == b"hello"
        assert document(tmp_path, "inspect", level)["lump_bytes"]["BSPX OURS"] == 5


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ('{\n"classname" "worldspawn"\n"message"\n}\n', "syntax", 4),
        ('{\n"classname" "light"\n}\n', "invalid_entity", None),
        (block("worldspawn") + block("func_door", model="*2"), "invalid_entity", None),
        ("", "invalid_entity", None),
    ],
)
def test_a_faulty_import_leaves_the_level_alone(built, tmp_path, text, code, line):
    level = copy(built, "quake", tmp_path)
    write(tmp_path, {"maze.ent": text})
    error = errors(tmp_path, "entities", "import", level, "maze.ent")[0]
    assert (error["code"], error["file"], error.get("line")) == (code, "maze.ent", line)
    assert (tmp_path / level).read_bytes() == (built / "quake" / level).read_bytes()


@every_target
def test_building_a_compiled_level_gives_its_report_and_audit(built, tmp_path, target):
    level = copy(built, target, tmp_path)
    kiln(tmp_path, "build", level, "-o", "out")
    assert names(tmp_path / "out") == ["audit.json", "report.json"]
    audit, report = [json.loads(path.read_text()) for path in sorted((tmp_path / "out").iterdir())]
    assert audit == document(tmp_path, "audit", level)
    of_source = json.loads((built / target / "report.json").read_text())
    report["counts"]["lights"] = of_source["counts"]["lights"]  # Quake 3's levels keep none
    for member in ("format", "counts", "limits", "classes"):
        assert report[member] == of_source[member]
    assert report["missing"]["sounds"] == ["doors/creak.wav"]


@every_target
def test_gates_judge_sources_and_compiled_levels_alike(built, tmp_path, target):
    level = copy(built, target, tmp_path)
    write(tmp_path, {"maze.map": source()})
    for given in ([level], ["maze.map", f"--target={target}", "--quality=fast"]):
        build = ("build", *given, "--dry-run")
        kiln(tmp_path, *build, "--max-faces=9000", "--require=info_player_*")
        found = errors(tmp_path, *build, "--max-faces=9", "--forbid=*:noise")
        assert [error["code"] for error in found] == ["policy_forbidden", "policy_budget"]


@pytest.mark.parametrize("name", ["a.pk3", "a.zip"])
@pytest.mark.parametrize("place", ["maps", "sources/maps"])
def test_an_archive_is_built_from_its_source_unless_the_entry_is_its_level(
    built, tmp_path, name, place
):
    old = (built / "quake3/maze.bsp").read_bytes()
    package(tmp_path / name, {"maps/maze.bsp": old, f"{place}/maze.map": source()})
    kiln(tmp_path, "build", name, "-o", "new", "--quality=fast", "--target=quake3")
    assert "maze.pk3" in names(tmp_path / "new")
    kiln(tmp_path, "build", name, "-o", "old", "--entry=maze.bsp")
    assert names(tmp_path / "old") == ["audit.json", "report.json"]


@every_target
def test_every_command_refuses_a_cut_level(built, tmp_path, target):
    level = copy(built, target, tmp_path)
    data = (tmp_path / level).read_bytes()
    write(tmp_path, {level: data[: len(data) // 2]})
    for words in (
        ["inspect"],
        ["audit"],
        ["entities", "export"],
        ["umbra"],
        ["build", "--dry-run"],
    ):
        error = errors(tmp_path, *words, level)[0]
        assert (error["code"], error["file"]) == ("corrupt_level", level)
        assert " lump runs past the end" in error["message"]
