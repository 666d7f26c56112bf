"""`kiln preview` and `--previews`: what the pictures show, and what the GLB holds."""

import io
import json
import struct
import zipfile

import numpy
import pytest
from PIL import Image

from .support import LEAKING_ROOM, REPOSITORY, ROOM, diagnostics, entity, kiln, names, write

TARGETS = ["kerosene", "quake", "bsp2", "goldsrc", "quake3", "qfusion"]
NUMBERS = {5121: "u1", 5123: "u2", 5125: "u4", 5126: "f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
RED, GREEN, BLUE, WHITE = (200, 0, 0), (0, 200, 0), (0, 0, 200), (200, 200, 200)


class Glb:
    def __init__(self, path):
        data = path.read_bytes()
        magic, version, size, text = struct.unpack_from("<4sIII", data)
        assert (magic, version, size) == (b"glTF", 2, len(data))
        self.document = json.loads(data[20 : 20 + text])
        self.buffer = data[28 + text :]
        self.extras = self.document["scenes"][0]["extras"]

    def array(self, index):
        accessor = self.document["accessors"][index]
        view = self.document["bufferViews"][accessor["bufferView"]]
        kind, width = numpy.dtype(NUMBERS[accessor["componentType"]]), WIDTHS[accessor["type"]]
        start = view["byteOffset"] + accessor["byteOffset"]
        strides = (view.get("byteStride", kind.itemsize * width), kind.itemsize)
        return numpy.ndarray((accessor["count"], width), kind, self.buffer, start, strides)

    def texture(self, index):
        image = self.document["images"][self.document["textures"][index]["source"]]
        view = self.document["bufferViews"][image["bufferView"]]
        file = self.buffer[view["byteOffset"] :][: view["byteLength"]]
        return numpy.array(Image.open(io.BytesIO(file)).convert("RGB"))

    def nodes(self, name):
        return [node for node in self.document["nodes"] if node["name"] == name]

    def primitives(self, name="world"):
        return self.document["meshes"][self.nodes(name)[0]["mesh"]]["primitives"]

    def material(self, ending):
        return next(m for m in self.document["materials"] if m["name"].endswith(ending))


def picture(colour, size=16, kind="PNG"):
    file = io.BytesIO()
    Image.new("RGBA" if len(colour) == 4 else "RGB", (size, size), colour).save(file, kind)
    return file.getvalue()


def box(corners, texture):
    x, y, z, a, b, c = corners
    planes = [
        ((x, y, z), (x, b, z), (x, y, c)),
        ((x, y, z), (x, y, c), (a, y, z)),
        ((x, y, z), (a, y, z), (x, b, z)),
        ((a, b, c), (a, y, c), (x, b, c)),
        ((a, b, c), (x, b, c), (a, b, z)),
        ((a, b, c), (a, b, z), (a, y, c)),
    ]
    lines = (" ".join(f"( {p} {q} {r} )" for p, q, r in plane) for plane in planes)
    return "{\n" + "".join(f"{line} {texture} 0 0 0 1 1\n" for line in lines) + "}\n"


def keys(**pairs):
    return "".join(f'"{key}" "{value}"\n' for key, value in pairs.items())


def cell(walls="wall", inside="", after="", **world):
    """A room 256 units across, about the origin, with a spawn in its middle."""
    slabs = []
    for axis in range(3):
        for low in -144, 128:
            corners = [-144] * 3 + [144] * 3
            corners[axis], corners[axis + 3] = low, low + 16
            slabs.append(box(corners, walls))
    spawn = keys(classname="info_player_start", origin="0 0 0")
    head = keys(classname="worldspawn", **world)
    return f"{{\n{head}{''.join(slabs)}{inside}}}\n{{\n{spawn}}}\n{after}"


def lamp(**more):
    return "{\n" + keys(classname="light", origin="0 0 64", light=300, **more) + "}\n"


def build(folder, files, target, *flags, status=0):
    write(folder, files)
    source = next(iter(files))
    words = "-o", "out", f"--target={target}", "--quality=fast", "--previews", *flags
    kiln(folder, "build", source, *words, status=status)
    return folder / "out"


def pixels(path):
    return numpy.array(Image.open(path)).astype(int)


def look(folder, level, camera, *flags):
    kiln(folder, "preview", level, "-o", "view.png", "--size=64x48", f"--camera={camera}", *flags)
    return pixels(folder / "view.png")


def is_path(image):
    return (image[..., 0] > 240) & (image[..., 1] < 60)


def test_every_target_shows_one_source_alike(tmp_path):
    files = {"cell.map": cell(after=lamp()), "wall.png": picture((180, 120, 60))}
    files["palette.lmp"] = bytes(part * (i % 64) for i in range(256) for part in (3, 2, 1))
    views = {}
    for target in TARGETS:
        out = build(tmp_path / target, files, target)
        views[target] = pixels(out / "cell.png")
        assert pixels(out / "cell.overview.png").shape == views[target].shape == (720, 1280, 3)
    red, green, blue = views["quake"][360, 640]
    assert red > 60 and abs(red / 3 - blue) < 12 and abs(red * 2 / 3 - green) < 8
    for target in TARGETS:
        assert abs(views[target] - views["quake"]).mean() < 8, target


@pytest.mark.parametrize("target", TARGETS)
def test_the_glb_holds_the_faces_the_right_way_out_and_their_light(tmp_path, target):
    out = build(tmp_path, {"cell.map": cell(after=lamp())}, target)
    glb, area = Glb(out / "cell.glb"), 0
    for primitive in glb.primitives():
        attributes = primitive["attributes"]
        indices = glb.array(primitive["indices"]).reshape(-1, 3)
        corners = glb.array(attributes["POSITION"])[indices]
        normals = numpy.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        assert ((normals * corners[:, 0]).sum(axis=1) <= 0).all()
        area += numpy.linalg.norm(normals, axis=1).sum() / 2
        material = glb.document["materials"][primitive["material"]]
        page = glb.texture(material["extras"]["lightmap"])
        places = (glb.array(attributes["TEXCOORD_1"]) * page.shape[1::-1]).astype(int)
        assert (page[places[:, 1], places[:, 0]] > 0).all()
    assert area == pytest.approx(6 * 256 * 256)
    assert glb.extras["bounds"] == [[-128] * 3, [128] * 3]
    assert glb.extras["spawns"][0]["classname"].startswith("info_player_")


@pytest.mark.parametrize("target", ["quake", "goldsrc", "qfusion"])
def test_styles_are_kept_apart_and_one_that_starts_off_is_dark(tmp_path, target):
    steady = lamp(_color="1 0 0")
    switched = lamp(_color="0 0 1", targetname="switch", spawnflags=1)
    out = build(tmp_path, {"cell.map": cell(after=steady + switched)}, target, "--dialect=quake")
    glb = Glb(out / "cell.glb")
    attributes = glb.primitives()[0]["attributes"]
    page = glb.texture(glb.document["materials"][0]["extras"]["lightmap"])
    u, v = glb.array(attributes["TEXCOORD_1"])[0]
    step = glb.array(attributes["_STYLE_STEP"])[0, 0]
    for layer, style in enumerate(glb.array(attributes["_STYLES"])[0, :2]):
        luxel = page[int(v * page.shape[0]), int((u + layer * step) * page.shape[1])]
        assert list(luxel > 0) == {0: [True, False, False], 32: [False, False, True]}[style]
    assert glb.extras["light"]["styles"]["32"] == "a"
    red, _, blue = pixels(out / "cell.png")[360, 640]
    assert red > 60 and blue == 0


def test_a_brush_model_is_a_node_and_a_trigger_is_not_drawn(tmp_path):
    door = "{\n" + keys(classname="func_door", alpha=0.5) + box((64, -32, -32, 72, 32, 64), "door")
    trigger = "{\n" + keys(classname="trigger_once") + box((32, -32, -32, 40, 32, 64), "wall")
    files = {"cell.map": cell(after=f"{door}}}\n{trigger}}}\n", _minlight=128)}
    files |= {"wall.png": picture(RED), "door.png": picture(GREEN)}
    out = build(tmp_path, files, "goldsrc", "--dialect=quake")
    glb = Glb(out / "cell.glb")
    extras = glb.nodes("*1")[0]["extras"]
    assert glb.extras["entities"][extras["entity"]]["classname"] == "func_door"
    assert not glb.nodes("*2")
    red, green, _ = pixels(out / "cell.png")[360, 640]
    assert green > 20 and red < 10


def test_each_side_of_a_sky_box_lies_the_way_that_the_engines_have_it(tmp_path):
    sides = {"rt": "0 0", "bk": "0 90", "lf": "0 180", "ft": "0 270", "up": "-90 0", "dn": "90 0"}
    colours = {side: (40 * i, 250 - 40 * i, 90) for i, side in enumerate(sides)}
    files = {"cell.map": cell("sky1", sky="dusk_")}
    for side, colour in colours.items():
        image, file = Image.new("RGB", (16, 16), colour), io.BytesIO()
        image.paste(WHITE, (0, 0, 8, 8))
        image.save(file, "TGA")
        files[f"gfx/env/dusk_{side}.tga"] = file.getvalue()
    assert len(Glb(build(tmp_path, files, "quake") / "cell.glb").extras["sky"]["box"]) == 6
    for side, angles in sides.items():
        view = look(tmp_path, "out/cell.bsp", f"0 0 0 {angles}", "--content=.")
        assert tuple(view[12, 16]) == WHITE
        assert tuple(view[12, 48]) == tuple(view[36, 16]) == colours[side]


SHADERS = """
textures/t/glass { surfaceparm trans
  { map textures/t/glass.png
    blendFunc blend } }
textures/t/fence { surfaceparm trans
  cull none
  { map textures/t/hole.png
    alphaFunc GE128 } }
textures/t/beam { surfaceparm trans
  { map textures/t/green.png
    blendFunc GL_ONE GL_ONE } }
textures/t/lamp { { map $lightmap }
  { map textures/t/green.png
    blendFunc filter }
  { map textures/t/blue.jpg
    blendFunc add } }
textures/t/halo { surfaceparm trans
  surfaceparm nolightmap
  deformVertexes autosprite
  { map textures/t/green.png } }
textures/t/none { surfaceparm nodraw
  surfaceparm trans }
textures/t/wall { { map textures/t/red.png } }
"""
ARENA = {
    "scripts/t.shader": SHADERS,
    "textures/t/red.png": picture(RED),
    "textures/t/green.png": picture(GREEN),
    "textures/t/blue.jpg": picture(BLUE, kind="JPEG"),
    "textures/t/glass.png": picture((*GREEN, 128)),
    "textures/t/hole.png": picture((*GREEN, 0)),
}


def arena(tmp_path, inside):
    source = cell("t/wall", inside, lamp().replace("300", "0.001"))
    return build(tmp_path, {"cell.map": source, **ARENA}, "quake3", "--dialect=quake3")


@pytest.mark.parametrize(
    "shader, mode, colour",
    [
        ("glass", "BLEND", (146, 146, 0)),
        ("fence", "MASK", RED),
        ("beam", "BLEND", (200, 200, 0)),
        ("lamp", "OPAQUE", BLUE),
    ],
)
def test_a_shader_covers_the_wall_behind_it_as_its_stages_say(tmp_path, shader, mode, colour):
    out = arena(tmp_path, box((64, -32, -32, 72, 32, 64), f"t/{shader}"))
    assert Glb(out / "cell.glb").material(shader)["alphaMode"] == mode
    assert abs(pixels(out / "cell.png")[360, 640] - colour).max() <= 3


def test_a_sprite_turns_to_the_eye(tmp_path):
    quad = box((64, -16, -16, 72, 16, 16), "t/none").replace("t/none", "t/halo", 1)
    out = arena(tmp_path, quad)
    assert Glb(out / "cell.glb").nodes("billboard")[0]["translation"] == [64, 0, 0]
    from_the_side = look(tmp_path, "out/cell.bsp", "64 -100 0 0 90", "--content=.")
    assert tuple(from_the_side[24, 32]) == GREEN


def test_a_patch_is_drawn_as_its_curve(tmp_path):
    columns = [(100, 64), (20, 0), (100, -64)]
    rows = [" ".join(f"( {x} {y} {z} 0 0 )" for z in (-64, 0, 64)) for x, y in columns]
    patch = "{\npatchDef2\n{\nt/beam\n( 3 3 0 0 0 )\n(\n" + "".join(f"( {r} )\n" for r in rows)
    out = arena(tmp_path, patch + ")\n}\n}\n")
    glb = Glb(out / "cell.glb")
    beam = glb.document["materials"].index(glb.material("beam"))
    (primitive,) = (p for p in glb.primitives() if p["material"] == beam)
    x, y, _ = glb.array(primitive["attributes"]["POSITION"]).T
    assert len(set(y)) > 4 and x == pytest.approx(60 + 40 * (y / 64) ** 2, abs=0.01)
    assert tuple(pixels(out / "cell.png")[360, 640]) == (200, 200, 0)


def test_a_package_brings_its_own_textures_and_a_missing_one_is_a_placeholder(tmp_path):
    out = arena(tmp_path / "source", "")
    write(tmp_path, {"packed/cell.pk3": (out / "cell.pk3").read_bytes()})
    write(tmp_path, {"bare/cell.bsp": zipfile.ZipFile(out / "cell.pk3").read("maps/cell.bsp")})
    assert tuple(look(tmp_path, "packed/cell.pk3", "0 0 0 0 0")[24, 32]) == RED
    kiln(tmp_path, "preview", "bare/cell.bsp", "-o", "bare.glb")
    assert Glb(tmp_path / "bare.glb").material("wall")["extras"]["missing"]


def test_a_damaged_picture_is_named_and_does_not_fail_the_preview(tmp_path):
    arena(tmp_path, "")
    (tmp_path / "out/cell.pk3").unlink()
    write(tmp_path, {"textures/t/red.png": picture(RED)[:-30]})
    said = kiln(tmp_path, "preview", "out/cell.bsp", "-o", "a.glb", "--content=.")
    assert "textures/t/red.png is left out" in said


def test_the_fullbright_colours_of_a_quake_texture_glow_in_the_dark(tmp_path):
    palette = bytes(value for i in range(256) for value in (GREEN if i >= 224 else RED))
    sizes = [256, 64, 16, 4]
    offsets = [40 + sum(sizes[:level]) for level in range(4)]
    texture = struct.pack("<16s6I", b"wall", 16, 16, *offsets) + bytes([230]) * sum(sizes)
    directory = struct.pack("<3IB3x16s", 12, len(texture), len(texture), 0x44, b"wall")
    wad = struct.pack("<4sII", b"WAD2", 1, 12 + len(texture)) + texture + directory
    dim = lamp().replace("300", "70")
    files = {"cell.map": cell(after=dim, wad="a.wad"), "a.wad": wad, "palette.lmp": palette}
    out = build(tmp_path, files, "quake")
    assert tuple(pixels(out / "cell.png")[360, 640]) == GREEN
    assert "emissiveTexture" in Glb(out / "cell.glb").material("wall")


def test_the_intermission_camera_comes_before_the_spawn(tmp_path):
    camera = "{\n" + keys(classname="info_intermission", origin="9 8 7", mangle="20 45 0") + "}\n"
    glb = Glb(build(tmp_path, {"cell.map": cell(after=camera)}, "quake") / "cell.glb")
    assert [glb.extras["camera"][k] for k in ("position", "pitch", "yaw")] == [[9, 8, 7], 20, 45]


def test_the_pvs_and_the_overlays_of_a_kerosene_level(tmp_path):
    hall = (REPOSITORY / "examples/hall.kmap").read_text()
    glb = Glb(build(tmp_path, {"hall.kmap": hall}, "kerosene", "--bounces=0") / "hall.glb")
    tables = {k: glb.array(v) for k, v in glb.extras["visibility"].items() if k != "clusters"}
    node, eye = 0, glb.extras["camera"]["position"]
    while node >= 0:
        *normal, distance = tables["planes"][node]
        node = int(tables["children"][node][int(numpy.dot(normal, eye) < distance)])
    cluster, row = -node - 2, bytearray()
    packed = iter(tables["rows"][tables["row_starts"][cluster, 0] :, 0].tolist())
    while len(row) * 8 < glb.extras["visibility"]["clusters"]:
        byte = next(packed)
        row += bytes([byte]) if byte else bytes(next(packed))
    assert row[cluster // 8] >> cluster % 8 & 1
    drawn = {int(f) for p in glb.primitives() for f in glb.array(p["attributes"]["_FACE"])[:, 0]}
    assert drawn <= set(tables["faces"][:, 0].tolist())
    assert glb.primitives("portals")[0]["mode"] == 1
    assert "COLOR_0" in glb.primitives("walkmap")[0]["attributes"]
    assert all(room["extras"]["decay_s"] > 0 for room in glb.nodes("room")) and glb.nodes("room")


@pytest.mark.parametrize("quality", ["check", "fast"])
def test_a_leak_gets_pictures_with_its_path(tmp_path, quality):
    source = cell().replace(box((128, -144, -144, 144, 144, 144), "wall"), "")
    out = build(tmp_path, {"cell.map": source}, "quake", f"--quality={quality}", status=1)
    assert names(out) == [
        *(f"cell.leak.{ending}" for ending in ("glb", "overview.png", "png")),
        "cell.pts",
        "report.json",
    ]
    assert is_path(pixels(out / "cell.leak.png"))[360, 640]
    assert is_path(pixels(out / "cell.leak.overview.png")).any()


def test_a_source_is_drawn_without_a_build_and_only_a_leaking_one_has_a_path(tmp_path):
    write(tmp_path, {"sealed.kmap": ROOM, "open.kmap": LEAKING_ROOM})
    for name in "sealed", "open":
        kiln(tmp_path, "preview", f"{name}.kmap", "-o", f"{name}.png")
        assert is_path(pixels(tmp_path / f"{name}.png")).any() == (name == "open")


def test_previews_come_last_and_change_nothing_else(tmp_path):
    write(tmp_path, {"room.kmap": ROOM + entity("info_target", message="<b>caf\u00e9")})
    kiln(tmp_path, "build", "room.kmap", "-o", "plain")
    said = kiln(tmp_path, "build", "room.kmap", "-o", "out", "--previews", "--json")
    made = [e["name"] for e in map(json.loads, said.splitlines()) if e["type"] == "artifact"]
    assert made[-5:] == ["room.vault", "room.glb", "room.png", "room.overview.png", "report.json"]
    assert (tmp_path / "out/room.vault").read_bytes() == (
        tmp_path / "plain/room.vault"
    ).read_bytes()
    assert Glb(tmp_path / "out/room.glb").extras["entities"][-1]["message"] == "<b>caf\u00e9"


def test_a_project_is_shown_with_its_compiled_textures(tmp_path):
    yard = REPOSITORY / "examples/yard"
    assert not diagnostics(tmp_path, "build", yard, "-o", "out", "--previews", "--quality=fast")
    (model,) = (tmp_path / "out").glob("*.glb")
    materials = Glb(model).document["materials"]
    assert any(not m["name"].startswith(("dev/", "tools/")) for m in materials)
    assert not any(m["extras"].get("missing") for m in materials)


def test_modes_exposure_and_threads(tmp_path):
    build(tmp_path, {"cell.map": cell(after=lamp()), "wall.png": picture((90, 60, 30))}, "goldsrc")
    level, camera = "out/cell.bsp", "0 0 0 10 30"
    plain = look(tmp_path, level, camera, "--threads=1")
    assert (plain == look(tmp_path, level, camera, "--threads=3")).all()
    assert look(tmp_path, level, camera, "--exposure=4").mean() > 1.7 * plain.mean()
    grey = look(tmp_path, level, camera, "--light-only")
    assert (grey[..., 0] == grey[..., 2]).all() and grey.min() < grey.max()
    wires = look(tmp_path, level, "0 0 0 0 45", "--wireframe")
    assert wires[24, 31:33].max() > 150 and numpy.median(wires) < 70


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["-o", "a.jpg"], "a .png or a .glb"),
        (["-o", "a.glb", "--wireframe"], "are for a .png"),
        (["-o", "a.png", "--overview", "--camera=0 0 0 0 0"], "not both"),
    ],
)
def test_flags_that_cannot_go_together_are_refused(tmp_path, flags, cause):
    write(tmp_path, {"room.kmap": ROOM})
    assert cause in kiln(tmp_path, "preview", "room.kmap", *flags, status=2)
