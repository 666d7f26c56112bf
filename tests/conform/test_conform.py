"""The check itself: each planted difference is caught as what it is, and a mere recut is not.
kiln builds both sides, so no peer is needed."""

import json
import sys

import numpy as np
import pytest
from PIL import Image

from tests.cli.quake import box, quake_entity
from tests.cli.support import PROGRAMS, kiln, write
from tests.conform.__main__ import main
from tests.conform.compare import compare
from tests.conform.level import EMPTY, SOLID, Level
from tests.conform.source import parse_source, stage, without_omitted_layers
from tests.conform.surfaces import colours, scatter

BLOCK = (96, 96, 0), (160, 160, 64)
LAMP = {"classname": "light", "origin": "128 128 200", "light": "300"}


def brush(texture, low=BLOCK[0], high=BLOCK[1]):
    return box(low, high).replace("brick", texture)


def room(*entities, inside="", lamp=None, mapping="brick 0 0 0 1 1", **world):
    walls = ""
    for axis in range(3):
        for start in -16, 256:
            low, high = [-16] * 3, [272] * 3
            low[axis], high[axis] = start, start + 16
            walls += box(low, high).replace("brick 0 0 0 1 1", mapping)
    return (
        quake_entity(walls + inside, classname="worldspawn", **world)
        + quake_entity(classname="info_player_start", origin="40 40 32")
        + quake_entity(**LAMP | (lamp or {}))
        + "".join(entities)
    )


@pytest.fixture
def build(tmp_path_factory):
    def level_of(text, target="bsp2"):
        folder = tmp_path_factory.mktemp("level")
        write(folder, {"maps/a.map": text})
        source = stage(folder / "maps/a.map", folder / "maps", folder / "staged").ours
        kiln(folder, "build", source, "-o", "out", "--target", target, "--dialect", "quake")
        return Level(folder / "out/a.bsp")

    return level_of


def judged(theirs, ours):
    return compare(theirs, ours, samples=4000)


@pytest.mark.parametrize("target", ["quake", "bsp2"])
def test_the_reader_finds_the_light_and_hulls_known_on_paper(build, target):
    level = build(room(), target)
    spots = scatter(level, 2000, np.random.default_rng(0))
    floor = spots.only(spots.normals[:, 2] > 0.5)
    distance = np.linalg.norm(floor.points - (128, 128, 200), axis=1)
    expected = (300 - distance) * (0.5 + 0.5 * 200 / distance) / 2
    assert level.is_sealed()
    assert 280 < len(distance) < 390
    assert abs(colours(floor)[:, 0] - expected).max() < 3
    for hull, reach in (0, 0), (1, 16), (2, 32):
        points = np.array([(reach - 0.1, 128, 128), (reach + 0.1, 128, 128)])
        assert level.contents(hull, points).tolist() == [SOLID, EMPTY]


def test_other_cuts_and_another_format_conform(build):
    whole, cut = (
        build(room()),
        build(room(inside=brush("hint", (70, 0, 0), (99, 256, 99))), "quake"),
    )
    whole.face_axes[:, :, 3] += 64  # a whole repeat of the texture
    assert len(cut.face_count) != len(whole.face_count) or len(cut.corners) != len(whole.corners)
    assert judged(whole, cut).misses == []


def wall(texture="brick", classname="func_wall"):
    return quake_entity(brush(texture), classname=classname)


HULLS = ["hull0", "hull1", "hull2"]
PLANTED = {
    "dimmer": (room(), room(lamp={"light": "260"}), ["light"]),
    "colour": (room(), room(lamp={"_color": "1 0.6 1"}), ["light"]),
    "style": (room(), room(lamp={"style": "5"}), ["light"]),
    "face lost": (room(wall()), room(wall("skip")), ["missing"]),
    "face added": (room(wall("skip")), room(wall()), ["extra"]),
    "texture": (room(), room(mapping="stone 0 0 0 1 1"), ["texture"]),
    "texture moved": (room(), room(mapping="brick 1 0 0 1 1"), ["texture"]),
    "clip lost": (room(inside=brush("clip")), room(), ["hull1", "hull2"]),
    "model lost": (room(wall()), room(), ["missing", *HULLS]),
    "contents": (room(inside=brush("*water")), room(inside=brush("*lava")), ["texture", "hull0"]),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_difference_is_caught_as_what_it_is(build, name):
    theirs, ours, misses = PLANTED[name]
    assert judged(build(theirs), build(ours)).misses == misses


def test_a_filled_pocket_is_excused_unless_an_entity_stands_in_it(build):
    def halved(*entities):
        return room(*entities, inside=box((0, 140, 0), (256, 156, 256)))

    filled = build(halved())
    lived_in = build(halved(quake_entity(classname="info_null", origin="128 206 128")))
    assert judged(lived_in, filled).misses == ["missing", *HULLS]
    lived_in.entities.pop()
    assert judged(lived_in, filled).misses == ["missing"]


def test_of_two_faces_in_one_place_either_is_right_but_no_third(build):
    red, blue, green = (build(room(inside=brush(name))) for name in ("red", "blue", "green"))
    both = build(room(quake_entity(brush("blue"), classname="func_wall"), inside=brush("red")))
    both.face_model[:] = 0
    assert ["texture" in judged(both, ours).misses for ours in (red, blue, green)] == [0, 0, 1]


def test_a_share_is_by_area(build):
    level, holed = build(room()), build(room())
    holed.face_is_drawn &= holed.face_normal[:, 2] < 0.5
    missing = judged(level, holed).measures["missing"]
    assert missing.share == pytest.approx(1 / 6, abs=0.02)
    assert missing.describe()["worst"][2] == 0


def test_models_and_switches_may_be_numbered_freely_but_not_crossed(build):
    def lamps(*names):
        places = zip(names, ("30 200 60", "220 60 60"), strict=True)
        return [quake_entity(**LAMP | {"origin": at, "targetname": name}) for name, at in places]

    parts = [
        *lamps("a", "b"),
        wall(),
        quake_entity(box((200, 200, 0), (230, 230, 90)), classname="func_wall"),
    ]
    level = build(room(*parts))
    reordered = judged(level, build(room(*parts[::-1])))
    assert reordered.pairing.their_style[32:34].tolist() == [33, 32]
    assert (reordered.misses, reordered.pairing.differences) == ([], [])
    assert judged(level, build(room(*lamps("b", "a"), *parts[2:]))).misses == ["light"]


def test_entities_and_sight_are_reported(build):
    theirs = build(room(quake_entity(classname="item_shells", origin="9 99 99"), message="a"))
    comparison = judged(theirs, build(room(inside=brush("brick"), message="b")))
    assert comparison.pairing.differences == [
        "item_shells: absent",
        "worldspawn: message is 'b', not 'a'",
    ]
    assert (theirs.face_count - 2).sum() == comparison.triangles[0] < comparison.triangles[1]


def test_the_peer_gets_no_omitted_layer_nor_what_is_grouped_in_it():
    layer = {"classname": "func_group", "_tb_type": "_tb_layer"}
    text = room(
        quake_entity(brush("{vine"), **layer, _tb_id=1, _tb_layer_omit_from_export=1),
        quake_entity(classname="func_group", _tb_type="_tb_group", _tb_id=2, _tb_layer=1),
        quake_entity(classname="gone", _tb_group=2),
        quake_entity(**layer, _tb_id=3),
        quake_entity(classname="kept", _tb_layer=3),
    )
    classes = [entity.keys["classname"] for entity in parse_source(without_omitted_layers(text))]
    assert classes == ["worldspawn", "info_player_start", "light", "func_group", "kept"]


# Stands for all three of a peer's programs. It is kiln, but halves a light of 500, and unless
# penumbras are off it moves the map's lamp where it sees the word `estimated`.
MOCK_PEER = f"""#!{sys.executable} -S
import pathlib, subprocess, sys
me, source = pathlib.Path(sys.argv[0]), pathlib.Path(sys.argv[-1]).with_suffix(".map")
with me.with_name("runs").open("a") as runs:
    runs.write(me.name + " ")
if me.name == "light":
    text = source.read_text().replace('"500"', '"250"')
    if "estimated" in text and "-sunlight_penumbra" not in sys.argv:
        text = text.replace("60 128 128", "196 128 128").replace('"600"', '"300"')
    source.write_text(text)
    words = ["build", source, "-o", ".", "--target", "bsp2", "--dialect", "quake"]
    sys.exit(subprocess.run([{str(PROGRAMS.resolve() / "kiln")!r}, *words]).returncode)
"""


@pytest.fixture
def words(tmp_path):
    write(tmp_path, {f"peer/{name}": MOCK_PEER for name in ("qbsp", "vis", "light")})
    for program in (tmp_path / "peer").iterdir():
        program.chmod(0o755)
    return [f"--{name}={tmp_path / name}" for name in ("maps", "peer", "out")] + [
        f"--bin={PROGRAMS}"
    ]


@pytest.mark.parametrize(("light", "verdict", "status"), [(300, "kept", 0), (600, "MISS", 1)])
def test_our_light_is_kept_where_the_peer_estimates_if_its_mean_is_right(
    tmp_path, words, light, verdict, status
):
    lamp = {"origin": "60 128 128", "light": light}
    write(tmp_path, {"maps/a.map": room(lamp=lamp, message="estimated")})
    assert main(words) == status
    row = json.loads((tmp_path / "out/conform.json").read_text())["maps"]["a"]
    assert (row["verdict"], row["misses"], row["exact_light"]) == (verdict, ["light"], 0)


def test_a_miss_fails_the_run_and_the_peer_runs_once_for_each_input(tmp_path, words, capsys):
    write(tmp_path, {"maps/good.map": room(), "maps/bad.map": room(lamp={"light": "500"})})

    def runs():
        return (tmp_path / "peer/runs").read_text().count("qbsp")

    assert main(words) == 1
    assert "1 conform, 1 miss (1 with no warning)" in capsys.readouterr().out
    rows = json.loads((tmp_path / "out/conform.json").read_text())["maps"]
    assert (rows["good"]["misses"], rows["bad"]["misses"]) == ([], ["light"])
    picture = np.array(Image.open(tmp_path / "out/maps/bad/worst.png"))
    theirs, ours, _ = np.array_split(picture, 3, axis=1)
    assert ours.mean() > theirs.mean() > 20

    assert (main([*words, "--only=good"]), runs()) == (0, 3)
    write(tmp_path, {"maps/good.map": room(message="edited")})
    assert (main([*words, "--only=good", "--again=all"]), runs()) == (2, 3)
    assert (main([*words, "--only=good"]), runs()) == (0, 4)
