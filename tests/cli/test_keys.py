"""What follows from the dialects' tables. tests/unit/source/test_tables.c tries each row."""

import json
import re

import pytest

from .quake import box, quake_entity, quake_room
from .support import REPOSITORY, diagnostics, document, kiln, write

CUBE = box((96, 96, 0), (128, 128, 32))
SCRIPT = """textures/brick
{
    q3map_foliage a.md3 1 1 1 0
    q3map_surfacelihgt 100
    q3map_backsplash 5 23
    surfaceparm nomark
    { map textures/brick.tga
      rgbGen identity }
}
textures/unused
{
    q3map_tcGen ivector ( 1 0 0 ) ( 0 1 0 )
}
"""


def room(*entities, **world):
    keys = "".join(f'"{key}" "{value}"\n' for key, value in world.items())
    return quake_room("").replace('"wad" ""\n', keys) + "".join(entities)


def point(classname, **keys):
    return quake_entity(classname=classname, origin="64 128 64", **keys)


def told(folder, *words, status=0):
    found = diagnostics(
        folder, "build", "a.map", "-o", "out", "--quality=check", *words, status=status
    )
    return [d for d in found if d["code"] in ("unsupported", "unknown_name")]


def test_the_page_is_what_the_command_prints(tmp_path):
    """After a change to a row, run `kiln keys > docs/keys.md`."""
    assert kiln(tmp_path, "keys") == (REPOSITORY / "docs/keys.md").read_text()


def test_the_command_prints_one_dialect(tmp_path):
    page = kiln(tmp_path, "keys", "--dialect", "goldsrc")
    assert "zhlt_lightflags" in page and "q3map_sun" not in page
    assert "must be one of" in kiln(tmp_path, "keys", "--dialect", "doom", status=2)
    assert list(document(tmp_path, "keys")) == ["kerosene", "quake", "goldsrc", "quake3", "source"]
    [table] = document(tmp_path, "keys", "--dialect", "quake").values()
    [row] = [row for row in table["keys"] if row["name"] == "_sunlight_color"]
    assert row == {
        "name": "_sunlight_color",
        "aliases": ["_sun_color"],
        "underscore_optional": True,
        "on": ["worldspawn"],
        "type": "colour",
        "default": "1 1 1",
        "state": "obeyed",
        "stages": ["radiance"],
        "text": "The sun's colour.",
    }
    states = {row["name"]: row["state"] for row in table["flags"]}
    assert (states["-sunlight"], states["-visdist"]) == ("obeyed", "unsupported")


def test_an_unsupported_key_is_told_once_at_its_first_real_use(tmp_path):
    source = room(
        *(
            quake_entity(CUBE, classname="func_group", _super_detail=value)
            for value in ("0.0", "", 1, 1)
        )
    )
    write(tmp_path, {"a.map": source})
    [warning] = told(tmp_path)
    line = source.splitlines().index('"_super_detail" "1"') + 1
    assert (warning["severity"], warning["file"], warning["line"]) == ("warning", "a.map", line)
    kiln(tmp_path, "build", "a.map", "-o", "out", "--quality=check", "--fail-on=warning", status=1)


def test_many_unsupported_features_do_not_hide_each_other(tmp_path):
    [table] = document(tmp_path, "keys", "--dialect", "quake3").values()
    rows = [row for row in table["keys"] if row["state"] == "unsupported"]
    world, group, light = (
        {row["name"]: 7 for row in rows if on in row["on"]}
        for on in ("worldspawn", "groups", "light")
    )
    entities = quake_entity(CUBE, classname="func_group", **group), point("light", **light)
    write(tmp_path, {"a.map": room(*entities, _dialect="quake3", **world)})
    assert len(told(tmp_path, "--target=quake3")) > 10  # the limit for warnings of other codes


def test_a_key_is_judged_for_the_target(tmp_path):
    write(tmp_path, {"a.map": room(_dialect="quake3", _LightmapScale=0.5)})
    assert told(tmp_path, "--target=quake3") == []
    [warning] = told(tmp_path, "--target=quake")
    assert "_LightmapScale for the target quake" in warning["message"]


def test_a_spelling_that_only_the_dialects_own_compiler_takes_is_unsupported(tmp_path):
    write(tmp_path, {"a.map": room(point("light", Light=100), _dialect="quake3")})
    [warning] = told(tmp_path, "--target=quake3")
    assert warning["code"] == "unsupported" and "Light" in warning["message"]


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("_softangel", "the nearest is _softangle"),
        ("_Color", "the nearest is _color"),
        ("_sunlight_penumbra", "nothing on this light, but does on: worldspawn"),
        ("zhlt_usestyle", "nothing here in the quake dialect, but does in goldsrc"),
        ("_my_mods_own_key", "kiln knows no key _my_mods_own_key"),
    ],
)
def test_a_name_like_a_compilers_gets_a_note(tmp_path, key, words):
    light = point("light", **{key: 1}, health=5)
    write(tmp_path, {"a.map": room(light, light)})
    [note] = told(tmp_path)
    assert note["severity"] == "note" and note["message"].endswith(words)


def test_only_the_shaders_that_the_map_uses_are_told_of(tmp_path):
    hidden = {"_tb_type": "_tb_layer", "_tb_layer_omit_from_export": 1}
    omitted = quake_entity(CUBE.replace("brick", "unused"), classname="func_group", **hidden)
    write(tmp_path, {"a.map": room(omitted, _dialect="quake3"), "scripts/a.shader": SCRIPT})
    found = told(tmp_path, "--target=quake3", "--content=.")
    assert {d["file"] for d in found} == {"scripts/a.shader"}
    assert [(d["line"], d["code"]) for d in found] == [
        (3, "unsupported"),
        (4, "unknown_name"),
        (6, "unknown_name"),
    ]
    assert found[1]["message"].endswith("q3map_surfaceLight")
    assert found[2]["message"].endswith("nomarks")


def test_a_key_in_an_included_file_is_told_with_that_file(tmp_path):
    part = quake_entity(CUBE, classname="worldspawn") + quake_entity(
        CUBE, classname="func_group", _super_detail=1
    )
    write(tmp_path, {"a.map": room(point("func_instance", file="part.map")), "part.map": part})
    assert [d["file"] for d in told(tmp_path)] == ["part.map"]


def edited_room(dialect, **edits):
    def keys(holder):
        return edits.get(holder, {})

    return room(
        point("light", **{"light": 200, "target": "aim", **keys("light")}),
        point("info_null", targetname="aim", **keys("aim")),
        point("env_acoustic_override", **{"wet": 0.5, **keys("override")}),
        quake_entity(CUBE, classname="func_group", **{"_minlight": 9, "_by": "a", **keys("group")}),
        quake_entity(
            box((0, 0, 0), (32, 32, 32)),
            classname="func_door",
            **{"origin": "8 8 0", "targetname": "door", **keys("door")},
        ),
        _dialect=dialect,
        **keys("world"),
    )


def stages_run(folder, source, target):
    write(folder, {"game/maps/a.map": source})
    words = ["game", "-o", "out", "--quality=fast", f"--target={target}", "--json"]
    events = map(json.loads, kiln(folder, "build", *words).splitlines())
    run = {event["stage"] for event in events if event.get("cached") is False}
    assert "cleave" in run
    return run & {"umbra", "resonance", "radiance"}


@pytest.mark.parametrize(
    ("dialect", "target"), [("quake", "kerosene"), ("quake", "quake"), ("quake3", "quake3")]
)
def test_an_edit_runs_only_the_stages_that_read_it(tmp_path, dialect, target):
    so_far = {}

    def after(**edits):
        for holder, keys in edits.items():
            so_far.setdefault(holder, {}).update(keys)
        return stages_run(tmp_path, edited_room(dialect, **so_far), target)

    sound = {"resonance"} if target == "kerosene" else set()
    assert after() == {"umbra", "radiance"} | sound
    for holder in ("world", "light", "aim", "override", "door", "group"):
        assert after(**{holder: {"message": "new"}}) == set(), holder
    assert (
        after(group={"_by": "b"}, light={"_comment": "new"}, door={"targetname": "gate"}) == set()
    )
    assert after(light={"light": 150}) == {"radiance"}
    assert after(world={"_minlight": 20}) == {"radiance"}
    assert after(group={"_minlight": 50}) == {"radiance"}
    assert after(override={"wet": 0.25}) == sound


def test_a_key_of_another_dialect_runs_no_later_stage(tmp_path):
    assert stages_run(tmp_path, room(point("light", radius=1)), "quake")
    assert stages_run(tmp_path, room(point("light", radius=2)), "quake") == set()


@pytest.mark.parametrize(
    ("target", "keys"), [("quake", {"_targetname": "both"}), ("kerosene", {"switchshadstyle": 40})]
)
def test_a_build_gives_radiance_every_key_that_it_reads(tmp_path, target, keys):
    """So it makes the level that the stages' own commands do."""
    doors = [
        quake_entity(brush, classname="func_door", _switchableshadow=1, **keys)
        for brush in (CUBE, box((140, 140, 100), (180, 180, 120)))
    ]
    write(tmp_path, {"a.map": room(*doors)})
    level = "a.bsp" if target == "quake" else "a.kbsp"
    kiln(tmp_path, "build", "a.map", "-o", "out", f"--target={target}")
    kiln(tmp_path, "cleave", "a.map", f"--target={target}")
    for stage in (
        ["umbra", "resonance", "radiance"] if target == "kerosene" else ["umbra", "radiance"]
    ):
        kiln(tmp_path, stage, level)
    assert (tmp_path / level).read_bytes() == (tmp_path / "out" / level).read_bytes()


@pytest.mark.parametrize(
    "key, value", [("light", "3OO"), ("_color", "red"), ("_color", "1 0"), ("wait", "long")]
)
def test_a_value_that_cannot_be_read_is_told_with_its_line(tmp_path, key, value):
    source = room(point("light", **{key: value}))
    write(tmp_path, {"a.map": source})
    found = diagnostics(tmp_path, "build", "a.map", "-o", "out", "--quality=check")
    [bad] = [d for d in found if d["code"] == "skipped_text"]
    assert source.splitlines()[bad["line"] - 1] == f'"{key}" "{value}"'


def test_the_keys_of_a_prefabs_groups_are_reviewed_but_not_those_of_its_own_level(tmp_path):
    prefab = quake_entity(CUBE, classname="worldspawn", _sunlight=100)
    prefab += quake_entity(CUBE, classname="func_group", _lmscale=2, _minlihgt=5)
    placer = point("misc_external_map", _external_map="p.map")
    write(tmp_path, {"a.map": room(placer), "p.map": prefab})
    found = [(d["code"], d["file"]) for d in told(tmp_path)]
    assert found == [("unsupported", "p.map"), ("unknown_name", "p.map")]


def test_a_shader_for_the_compiler_alone_counts(tmp_path):
    def lights(name):
        script = f"textures/brick{name}\n{{\nq3map_surfacelight 500\n}}\n"
        write(tmp_path, {"maps/a.map": room(), "scripts/a.shader": script})
        words = ["--target=quake3", "--dialect=quake3", "--quality=fast"]
        log = kiln(tmp_path, "build", "maps/a.map", "-o", "out", *words)
        return re.search(r"(\d+) lights,", log)[1]

    assert lights(":q3map") == lights("") != lights("_other")
