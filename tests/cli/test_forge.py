import numpy as np
import pytest
from numpy.testing import assert_allclose

from .compiled import compiled, matrix, model, references, refusal, skinned
from .gltf import METRE, Gltf
from .support import errors, kiln, write

POINTS = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 3\n"
QUAD = POINTS + "vt 0 0\nvt 1 .25\nvn 0 0 2\nusemtl props/wood\nf 1/1/1 2/2/1 3/2/1 4/1/1\n"


def forged(folder, name, data, *flags):
    return model(compiled(folder, "forge", name, data, *flags))


def areas(shape):
    a, b, c = shape.corners["position"].transpose(1, 0, 2)
    return np.cross(b - a, c - a) / 2


def test_an_obj_is_turned_to_the_engines_axes(tmp_path):
    data = compiled(tmp_path, "forge", "a.obj", QUAD)
    shape = model(data)
    points = np.array([[0, 0, 0], [0, -2, 0], [0, -2, 1], [-3, 0, 1]])
    assert_allclose(shape.corners["position"], points[[[0, 1, 2], [0, 2, 3]]])
    assert_allclose(shape.vertices["normal"], [[-1, 0, 0]] * 4)
    assert_allclose(shape.vertices["uv"], [[0, 1], [1, 0.75], [1, 0.75], [0, 1]])
    assert shape.vertices["weights"].tolist() == [[255, 0, 0, 0]] * 4
    assert_allclose(shape.bounds, [[-3, -2, 0], [0, 0, 1]])
    assert references(data) == ["materials/props/wood.kmat_c"]


@pytest.mark.parametrize(
    "text",
    [
        QUAD.replace("1/1/1 2/2/1 3/2/1 4/1/1", "-4/-2/-1 -3/-1/-1 -2/-1/-1 -1/-2/-1"),
        "\ufeff" + QUAD.replace("\n", "\r\n"),
        QUAD.replace("\n", "\r").replace(" ", "\t").strip(),
        QUAD.replace("\n", " # a note\n").replace("2 1 0", "+2. 1e0 \\\n 0 .5 .5 .5"),
        "mtllib a.mtl\no thing\ns off\n" + QUAD,
        "mtllib absent.mtl\n" + QUAD + "l 1 2\n",
    ],
)
def test_an_obj_is_the_same_however_it_is_spelled(tmp_path, text):
    write(tmp_path, {"a.mtl": "newmtl props/wood\nKd 1 0 0\n"})
    plain, other = forged(tmp_path, "a.obj", QUAD), forged(tmp_path, "b.obj", text)
    assert other.corners.tobytes() == plain.corners.tobytes()
    assert other.meshes == [("props/wood", 2)]


def test_a_material_that_returns_joins_its_mesh(tmp_path):
    text = POINTS + "f 1 2 3\n" + "".join(f"usemtl {name}\nf 1 2 3\n" for name in "aba")
    shape = forged(tmp_path, "a.obj", text, "--material", "b=c", "--z-up", "--scale", 2)
    assert shape.meshes == [("dev/grid", 1), ("a", 2), ("c", 1)]
    assert_allclose(areas(shape), [[0, 0, 4]] * 4)
    assert_allclose(shape.vertices["normal"], [[0, 0, 1]] * 12)


@pytest.mark.parametrize("first", range(6))
def test_a_concave_face_keeps_its_notch(tmp_path, first):
    outline = np.roll([[0, 0], [3, 0], [3, 1], [1, 1], [1, 3], [0, 3]], first, 0)
    text = "".join(f"v {x} {y} 0\n" for x, y in outline) + "f 1 2 3 4 5 6"
    assert abs(areas(forged(tmp_path, "a.obj", text, "--z-up"))).sum() == 5


def test_a_projects_obj_is_in_metres(tmp_path):
    write(tmp_path, {"art/props/a.obj": QUAD})
    kiln(tmp_path, "forge", ".", "-o", "out")
    shape = model((tmp_path / "out/models/props/a.kmdl").read_bytes())
    assert shape.bounds[1, 2] == pytest.approx(METRE)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("v 1,5 0 0", '"1,5" is not a number'),
        ("v nan 0 0", '"nan"'),
        ("v 1e30 0 0", "impossibly large"),
        ("v 1 2", "too few"),
        ("f 1 2", "three corners"),
        ("f 1 2 5", '"5" names a `v`'),
        ("f 0 1 2", '"0" names a `v`'),
        ("f -5 1 2", '"-5" names a `v`'),
        ("f 1//1 2 3", "names a `vn`"),
        ("f 1 2 3x", "is no corner"),
    ],
)
def test_a_bad_line_of_an_obj_is_named(tmp_path, line, cause):
    error = refusal(tmp_path, "forge", "a.obj", f"{POINTS}{line}\nf 1 2 3\n")
    assert error["line"] == 5
    assert cause in error["message"]


def turn(x, y, z):
    return (np.array([x, y, z, 1]) / np.linalg.norm([x, y, z, 1])).tolist()


def prop(*nodes):
    file = Gltf()
    parts = {
        "POSITION": file.add([[0, 0, 0], [1, 0, 0], [0, 2, 0], [1, 2, 0]]),
        "NORMAL": file.add([[0, 0, 1]] * 4),
        "TEXCOORD_0": file.add([[0, 0], [1, 0], [0, 0.25], [1, 0.25]]),
    }
    primitive = {"attributes": parts, "indices": file.add([0, 1, 2, 2, 1, 3], 5123), "material": 0}
    file.json |= {
        "meshes": [{"primitives": [primitive]}],
        "materials": [{"name": "props/tin"}],
        "nodes": list(nodes or [{"mesh": 0}]),
        "scenes": [{"nodes": [0]}],
    }
    return file


def arm(mode="LINEAR", scale=1):
    """Its joints share a name, are listed child first, and have a plain node between them."""
    file = prop(
        {"children": [1, 4], "scale": [scale] * 3, "rotation": turn(1, 0, 0)},
        {"name": "joint", "children": [2], "translation": [0, 0.5, 0]},
        {"children": [3], "translation": [0.5, 0, 0], "rotation": turn(0, 0.3, 0)},
        {"name": "joint", "translation": [0, 1, 0]},
        {"mesh": 0, "skin": 0},
    )
    worlds = dict(file.worlds(None, 0))
    binds = [(np.linalg.inv(worlds[joint]) @ worlds[0]).T for joint in (3, 1)]
    file.json["skins"] = [{"joints": [3, 1], "inverseBindMatrices": file.add(binds)}]
    file.json["meshes"][0]["primitives"][0]["attributes"] |= {
        "JOINTS_0": file.add([[0, 1, 0, 0]] * 4, 5121),
        "WEIGHTS_0": file.add([[share, 1 - share, 0, 0] for share in (0, 0.2, 0.6, 1)]),
    }
    tracks = [
        (3, "rotation", [turn(0, 0, 0), turn(0, 1, 2), turn(-1, 0, 0)]),
        (1, "translation", [[0, 0.5, 0], [1, 0, 0], [0, 0, 2]]),
        (2, "rotation", [turn(0, 0, 1), turn(0, 0, -1), turn(0, 1, 0)]),
    ]
    clip = {"name": "wave", "channels": [], "samplers": []}
    for index, (node, path, keys) in enumerate(tracks):
        if mode == "CUBICSPLINE":
            keys = [part for key in keys for part in (np.roll(key, 1), key, np.roll(key, 2))]
        sampler = {"input": file.add([0.1, 0.3, 1]), "output": file.add(keys)}
        clip["samplers"].append({**sampler, "interpolation": mode})
        clip["channels"].append({"sampler": index, "target": {"node": node, "path": path}})
    file.json["animations"] = [clip]
    return file


@pytest.mark.parametrize("scale", [[1, 2, 3], [-1, 2, 1]])
@pytest.mark.parametrize("name", ["a.glb", "a.gltf", "apart.gltf"])
def test_nodes_place_a_gltfs_meshes_with_their_fronts_out(tmp_path, name, scale):
    file = prop(
        {"mesh": 0, "children": [1], "scale": scale, "translation": [1, 2, 3]},
        {"mesh": 0, "matrix": matrix([0, 0, 1], turn(1, 2, 0)).T.ravel().tolist()},
    )
    write(tmp_path, {"my data.bin": file.buffers[0]})
    forms = {"a.glb": file.binary(), "a.gltf": file.text()}
    shape = forged(tmp_path, name, forms.get(name, "\ufeff" + file.text("my%20data.bin")))
    assert_allclose(shape.corners["position"], file.triangles(), atol=1e-3)
    fronts = areas(shape) / np.linalg.norm(areas(shape), axis=1, keepdims=True)
    assert_allclose(shape.corners["normal"][:, 0], fronts, atol=1e-5)
    assert_allclose(shape.vertices["uv"][:4], file.read(2))
    assert shape.meshes == [("props/tin", 2)] * 2


def test_a_gltf_without_normals_is_flat(tmp_path):
    file = prop()
    del file.json["meshes"][0]["primitives"][0]["attributes"]["NORMAL"]
    assert_allclose(forged(tmp_path, "a.glb", file.binary()).vertices["normal"], [[1, 0, 0]] * 6)


@pytest.mark.parametrize("scale", [1, 0.25, -2])
@pytest.mark.parametrize("mode", ["LINEAR", "STEP", "CUBICSPLINE"])
def test_the_engine_skins_each_frame_as_gltf_does(tmp_path, mode, scale):
    file = arm(mode, scale)
    shape = forged(tmp_path, "a.glb", file.binary())
    clip = shape.clips["wave"]
    assert (len(clip.poses), clip.rate, clip.loops) == (31, 30, 1)
    assert shape.bone_names == ["joint", "joint"]
    assert shape.vertices["weights"][:, :2].tolist() == [[255, 0], [204, 51], [153, 102], [255, 0]]
    assert_allclose(shape.corners["position"], file.triangles(), atol=1e-3)
    for frame, poses in enumerate(clip.poses):
        wanted = file.triangles(file.json["animations"][0], frame / 30)
        assert_allclose(skinned(shape, poses), wanted, atol=0.01)


def test_a_clip_may_play_once(tmp_path):
    assert not forged(tmp_path, "a.glb", arm().binary(), "--once", "WAVE").clips["wave"].loops


@pytest.mark.parametrize(
    ("items", "index", "change", "cause"),
    [
        ("accessors", 0, {"count": 2_000_000_000}, "promises more"),
        ("accessors", 1, {"count": 2}, "too few"),
        ("accessors", 2, {"componentType": 5123}, "quantisation"),
        ("accessors", 3, {"bufferView": 0, "byteOffset": 12}, "names a vertex"),
        ("nodes", 3, {"children": [0]}, "ring"),
        ("nodes", 4, {"children": [3]}, "two parents"),
        ("nodes", 1, {"translation": [1e30, 0, 0]}, "far away"),
        ("skins", 0, {"inverseBindMatrices": 0}, "wrong type"),
    ],
)
def test_a_broken_gltf_is_refused(tmp_path, items, index, change, cause):
    file = arm()
    file.json[items][index] |= change
    assert cause in refusal(tmp_path, "forge", "a.glb", file.binary())["message"]


def test_each_bad_model_is_told_in_one_run(tmp_path):
    causes = {
        "empty.obj": ("", "empty"),
        "words.obj": ("Some words.", "no faces"),
        "far.obj": ("mtllib ../../a.mtl\n" + QUAD, "outside"),
        "cut.glb": (prop().binary()[:-9], "cut short"),
        "text.glb": (QUAD, "no binary glTF"),
        "other.gltf": ("{}", "no glTF"),
        "lost.gltf": (prop().text("lost.bin"), "missing"),
        "short.gltf": (prop().text("short.bin"), "short.bin is cut short"),
        "up.gltf": (prop().text("%2e%2e/../a.bin"), "outside"),
        "marked.gltf": ("\ufeff" + prop().text("../../a.bin"), "outside"),
        "absolute.gltf": (prop().text(str(tmp_path / "a.bin")), "outside"),
    }
    write(tmp_path, {f"game/art/{name}": data for name, (data, _) in causes.items()})
    write(tmp_path, {"a.bin": prop().buffers[0], "game/art/short.bin": prop().buffers[0][:-4]})
    told = {e["file"]: e["message"] for e in errors(tmp_path, "forge", "game", "-o", "out")}
    for name, (_, cause) in causes.items():
        assert cause in told[f"game/art/{name}"]
