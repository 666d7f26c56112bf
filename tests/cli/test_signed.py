"""What a package holds has met the gates, and what it lacks is named."""

import json
import struct
import subprocess
import zipfile

import pytest

from .quake import box, quake_entity, quake_room
from .support import PROGRAMS, ROOM, diagnostics, errors, kiln, names, vault_paths, write

SOURCE = quake_room("")
OGRE = quake_entity(classname="monster_ogre", origin="99 99 40")
BUILD = ("build", "p", "-o", "out", "--quality=fast")


def compiled(folder, source, target):
    write(folder, {"old/old.map": source})
    kiln(folder, "build", "old/old.map", "-o", "old", "--quality=fast", f"--target={target}")
    return next((folder / "old").glob("old.*bsp")).read_bytes()


def codes(found):
    return [diagnostic["code"] for diagnostic in found]


def packed(path):
    return vault_paths(path) if path.suffix == ".vault" else zipfile.ZipFile(path).namelist()


PACKAGES = {"kerosene": "a.vault", "quake": "a.zip", "goldsrc": "a.zip", "quake3": "a.pk3"}


@pytest.mark.parametrize("target", PACKAGES)
@pytest.mark.parametrize(
    ("rule", "code"),
    [
        ("--forbid=monster_*", "policy_forbidden"),
        ("--require=worldspawn:message", "policy_required"),
        ("--fail-on=leak", "policy_unchecked"),
        ("--forbid=func_detail", "policy_unchecked"),
    ],
)
def test_a_compiled_level_beside_a_source_meets_the_gates(tmp_path, target, rule, code):
    name = "maps/b.kbsp" if target == "kerosene" else "maps/b.bsp"
    good = SOURCE.replace('"wad"', '"message" "Hello"\n"wad"')
    write(tmp_path / "p", {"maps/a.map": good, name: compiled(tmp_path, SOURCE + OGRE, target)})
    kiln(tmp_path, *BUILD, f"--target={target}", "--require=info_player_start", "--max-faces=99")
    assert name in packed(tmp_path / "out" / PACKAGES[target])
    [error] = errors(tmp_path, *BUILD, f"--target={target}", rule)
    assert error["code"] == code and name in error["message"]
    assert PACKAGES[target] not in names(tmp_path / "out")


def test_a_level_that_cannot_be_read_or_that_hides_among_the_models_fails_a_gate(tmp_path):
    ogre = compiled(tmp_path, SOURCE + OGRE, "quake")
    write(tmp_path / "p", {"maps/a.map": SOURCE, "progs/b.bsp": ogre, "maps/c.bsp": ogre[:-99]})
    found = errors(tmp_path, *BUILD, "--target=quake", "--forbid=monster_*")
    assert sorted(codes(found)) == ["policy_forbidden", "policy_unchecked"]


def test_a_merge_meets_the_gates(tmp_path):
    write(tmp_path / "p", {"one/b.bsp": compiled(tmp_path, SOURCE + OGRE, "quake")})
    kiln(tmp_path, "build", "p", "-o", "out", "--merge", "--forbid=monster_dog")
    found = errors(tmp_path, "build", "p", "-o", "out", "--merge", "--forbid=monster_*")
    assert codes(found) == ["policy_forbidden"]


def test_a_project_without_a_map_has_nothing_that_is_required(tmp_path):
    write(tmp_path / "p", {"scripts/a.kscr": "script"})
    kiln(tmp_path, *BUILD, "--forbid=monster_*")
    assert codes(errors(tmp_path, *BUILD, "--require=info_player_start")) == ["policy_required"]


@pytest.mark.parametrize("settings", [{"quality": "check"}, {"only": "pack"}, {"only": "sounds"}])
@pytest.mark.parametrize("rule", ["--max-faces=1", "--max-size=1", "--fail-on=leak", "--forbid=x"])
def test_an_uploads_settings_cannot_dodge_a_gate(tmp_path, settings, rule):
    write(tmp_path / "p", {"maps/a.kmap": ROOM, "a.kscr": "", "kiln.json": json.dumps(settings)})
    assert codes(errors(tmp_path, "build", "p", "-o", "out", rule)) == ["policy_unchecked"]
    kiln(tmp_path, "build", "p", "-o", "out", rule, "--quality=check")


def test_a_mappers_own_budget_only_warns_at_a_check_of_their_own(tmp_path):
    write(tmp_path / "p", {"a.kmap": ROOM, "kiln.json": '{"quality": "check", "max_faces": 1}'})
    assert "policy_unchecked" in codes(diagnostics(tmp_path, "build", "p", "-o", "out"))


def test_an_uploads_settings_cannot_make_a_merge_of_it(tmp_path):
    write(tmp_path / "p", {"maps/a.kmap": ROOM, "kiln.json": '{"merge": true}'})
    assert codes(errors(tmp_path, *BUILD, "--max-faces=1")) == ["invalid_option"]


@pytest.mark.parametrize("target", ["quake", "quake3", "qfusion"])
@pytest.mark.parametrize(
    "rule", ["--max-lights=0", "--forbid=light", "--forbid=misc_model", "--forbid=func_detail"]
)
def test_gates_see_what_the_compiler_uses_up(tmp_path, target, rule):
    extra = quake_entity(box([0] * 3, [32] * 3), classname="func_detail")
    extra += quake_entity(classname="misc_model", origin="99 99 40", model="a.md3")
    write(tmp_path / "p", {"a.map": SOURCE + extra})
    kiln(tmp_path, *BUILD, f"--target={target}", "--require=light,func_detail", "--max-lights=1")
    [error] = errors(tmp_path, *BUILD, f"--target={target}", rule)
    assert error["code"] in ("policy_budget", "policy_forbidden")


def test_the_lights_of_a_compiled_quake_3_level_cannot_be_counted(tmp_path):
    write(tmp_path, {"a.bsp": compiled(tmp_path, SOURCE, "quake3")})
    for rule in "--max-lights=0", "--forbid=light":
        assert codes(errors(tmp_path, "build", "a.bsp", "--dry-run", rule)) == ["policy_unchecked"]


def test_a_cordon_cannot_cut_away_what_is_required(tmp_path):
    write(tmp_path / "p", {"a.map": SOURCE + OGRE, "kiln.json": '{"cordon": "0 0 0 90 90 256"}'})
    assert codes(errors(tmp_path, *BUILD, "--require=monster_ogre")) == ["policy_required"]


@pytest.mark.parametrize(("target", "old"), [("quake", "My Map.lit"), ("quake3", "my_map.aas")])
def test_an_earlier_levels_files_stay_out_of_the_package(tmp_path, target, old):
    files = {"My Map.map": SOURCE, "My Map.bsp": "old", old: "old", "My Map.txt": "story"}
    write(tmp_path / "p/maps", files)
    told = [
        d for d in diagnostics(tmp_path, *BUILD, f"--target={target}") if d["code"] == "left_out"
    ]
    assert [(d["severity"], d["file"]) for d in told] == [("warning", f"p/maps/{old}")]
    package = next(path for path in (tmp_path / "out").iterdir() if zipfile.is_zipfile(path))
    assert packed(package) == ["maps/my_map.bsp", "maps/my_map.txt"]
    kiln(tmp_path, *BUILD, f"--target={target}", "--fail-on=left_out", status=1)


@pytest.mark.parametrize("target", PACKAGES)
def test_every_file_is_packed_or_named(tmp_path, target):
    others = ["autoexec.cfg", "a.wad", "maps/a.rtlights", "maps/autosave/b.map", "readme.txt"]
    others += ["scripts/a.kscr", "gfx/a_mini.lmp", *(f"junk/{n:03}.blend" for n in range(300))]
    write(tmp_path / "p", {"maps/a.map": SOURCE, **dict.fromkeys(others, "")})
    told = kiln(tmp_path, *BUILD, f"--target={target}")
    inside = packed(tmp_path / "out" / PACKAGES[target])
    assert [path for path in others if (path in inside) == (path in told)] == []


@pytest.mark.parametrize("target", ["quake", "bsp2", "goldsrc", "quake3"])
def test_the_world_names_no_model(tmp_path, target):
    door = quake_entity(box([0] * 3, [32] * 3), classname="func_door")
    write(tmp_path, {"a.bsp": compiled(tmp_path, SOURCE + door, target)})
    text = kiln(tmp_path, "entities", "export", "a.bsp")
    assert '"model" "*1"' in text and text.count('"model"') == 1


def test_levels_with_names_in_other_scripts_stay_apart(tmp_path):
    maps = ["замок", "башня", "замок1", "башня1", "城", "Größe"]
    write(tmp_path / "p/maps", {f"{name}.map": SOURCE for name in maps})
    kiln(tmp_path, *BUILD, "--target=quake")
    levels = packed(tmp_path / "out/content.zip")
    assert len(set(levels)) == len(maps) and all(name.isascii() for name in levels)
    assert "maps/gr_e.bsp" in levels and "maps/content.bsp" not in levels


@pytest.mark.parametrize(
    "flags",
    [
        ["--external-textures"],
        ["--model"],
        ["--exposure=2"],
        ["--rooms", "--target=quake"],
        ["--bounces=2", "--quality=check"],
    ],
)
def test_an_option_without_effect_is_named(tmp_path, flags):
    write(tmp_path, {"a.kmap": ROOM})
    [note] = [
        d
        for d in diagnostics(tmp_path, "build", "a.kmap", "--dry-run", *flags)
        if d["stage"] == "plan"
    ]
    assert note["code"] == "unused_option"
    assert flags[0][2:].partition("=")[0].replace("-", "_") in note["message"]


@pytest.mark.parametrize("fault", ["unreadable", "empty", "absent"])
def test_link_makes_no_level_without_its_light(tmp_path, fault):
    write(tmp_path, {"in/source/a.kmap": ROOM})
    (tmp_path / "in/work").mkdir()

    def run(stage):
        (tmp_path / "out").mkdir(exist_ok=True)
        task = {"version": 1, "options": {"quality": "fast"}, "parameters": {"map": "a.kmap"}}
        if stage == "link":
            parts = "geometry", "entities", "visibility", "acoustics", "lighting"
            task["inputs"] = [f"work/{name}" for name in parts]
        write(tmp_path, {"task.json": json.dumps(task)})
        ended = subprocess.run(
            [PROGRAMS / "kiln", "task", stage], cwd=tmp_path, capture_output=True
        )
        for path in (tmp_path / "out").iterdir():
            path.rename(tmp_path / "in/work" / path.name)
        return ended.returncode

    assert [run(stage) for stage in ("cleave", "umbra", "resonance", "radiance", "link")] == [0] * 5
    (tmp_path / "in/work/level").unlink()
    (tmp_path / "in/work/lighting").unlink()
    if fault == "unreadable":
        (tmp_path / "in/work/lighting").mkdir()
    elif fault == "empty":
        (tmp_path / "in/work/lighting").touch()
    assert run("link") != 0
    assert "level" not in names(tmp_path / "in/work")


def cached(folder, **options):
    events = map(json.loads, kiln(folder, *BUILD, "--json", **options).splitlines())
    return {event["stage"] for event in events if event.get("cached")}


@pytest.fixture
def painted(tmp_path):
    picture = struct.pack("<3B9x2H2B", 0, 0, 2, 16, 16, 24, 0) + bytes(768)
    write(tmp_path / "p", {"maps/a.kmap": ROOM, "art/red.tga": picture})
    assert cached(tmp_path) == set() and "alchemy" in cached(tmp_path)
    return tmp_path


def test_another_build_of_a_library_leaves_the_cache_unused(painted, monkeypatch):
    listed = subprocess.check_output(["ldd", PROGRAMS / "kiln"], text=True)
    name, _, path, _ = next(line.split() for line in listed.splitlines() if "libpng" in line)
    with open(path, "rb") as library:
        write(painted, {f"lib/{name}": library.read() + b"patched"})
    monkeypatch.setenv("LD_LIBRARY_PATH", str(painted / "lib"))
    assert "alchemy" not in cached(painted)


def test_a_damaged_cache_entry_is_made_anew(painted, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(painted / "cache"))
    cached(painted)
    sound = (painted / "out/a.vault").read_bytes()
    for path in (painted / "cache").rglob("*"):
        if path.name in ("vault", "a.lighting"):
            path.write_bytes(bytes(path.stat().st_size))
    assert {"vault", "radiance"}.isdisjoint(cached(painted))
    assert (painted / "out/a.vault").read_bytes() == sound


@pytest.mark.parametrize("key", ["classname ", "classname" + " " * 300 + "x"])
def test_a_gate_reads_keys_as_the_game_does(tmp_path, key):
    hidden = quake_entity(classname="info_null", origin="99 99 40", **{key: "monster_ogre"})
    write(tmp_path / "p", {"a.map": SOURCE + hidden})
    found = errors(tmp_path, *BUILD, "--target=quake", "--forbid=monster_*")
    assert codes(found) == ["policy_forbidden"]


def test_a_merge_takes_no_failed_build_and_no_light_for_anothers_level(tmp_path):
    write(tmp_path, {"a.map": SOURCE + OGRE, "p/maps/b.map": SOURCE, "p/maps/a.lit": "stray"})
    merge = ("build", "entries", "-o", "out", "--merge")
    kiln(tmp_path, "build", "a.map", "-o", "entries/a", "--target=quake", "--forbid=mon*", status=1)
    assert codes(errors(tmp_path, *merge)) == ["not_mergeable"]
    kiln(tmp_path, "build", "a.map", "-o", "entries/a", "--target=quake")
    kiln(tmp_path, *merge)
    kiln(tmp_path, "build", "p", "-o", "entries/b", "--target=quake")
    assert codes(errors(tmp_path, *merge)) == ["merge_conflict"]


def test_a_project_may_be_built_into_its_own_maps_folder(tmp_path):
    red = quake_entity(classname="light", origin="64 64 64", _color="1 0 0")
    write(tmp_path / "p", {"maps/a.map": SOURCE + red})
    for _ in range(2):
        kiln(tmp_path, "build", "p", "-o", "p/maps", "--target=quake", "--fail-on=left_out")
