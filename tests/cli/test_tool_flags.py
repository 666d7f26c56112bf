"""Other compilers' flags: `--tool-flags`, `kiln as`, and links to kiln under their names."""

import json
import subprocess

import pytest

from tests.conform.level import Level

from .quake import box, brick_wad, quake_entity, quake_room
from .support import PROGRAMS, diagnostics, document, errors, kiln, names, write

WATER, SKY, SLIME, LAVA = range(4)
LIQUIDS = "".join(
    box((16 + 60 * at, 160, 0), (64 + 60 * at, 240, 24)).replace("brick", texture)
    for at, texture in enumerate(["*water1", "sky1", "*lava1"])
)
PILLAR = box((100, 100, 0), (121, 133, 150))


def source(brushes=LIQUIDS + PILLAR, **world):
    keys = "".join(f'"{key}" "{value}"\n' for key, value in world.items())
    return quake_room("a.wad").replace('"a.wad"\n', f'"a.wad"\n{keys}{brushes}')


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, {"a.map": source(), "a.wad": brick_wad()})
    return tmp_path


def level(folder, *words):
    kiln(folder, "build", "a.map", "-o", "out", *words)
    return (folder / "out/a.bsp").read_bytes()


def flagged(folder, flags, *words):
    return level(folder, "--target=quake", "--tool-flags", flags, *words)


def unsupported(folder, *words):
    return [d["message"] for d in diagnostics(folder, *words) if d["code"] == "unsupported"]


OPTIONS_OF_FLAGS = {
    "-bsp2": ("", "--target=bsp2"),
    "-hlbsp": ("", "--target=goldsrc"),
    "-litwater": (" 0", "--target=quake --lit-water=false"),
    "-nofill": ("", "--target=quake --no-fill"),
    "-fast": ("", "--target=quake --umbra-fast"),
    "-noambient": ("", "--target=quake --no-ambient=water,sky,slime,lava"),
    "-noambientwater": ("", "--target=quake --no-ambient=water"),
    "-noambientsky": ("", "--target=quake --no-ambient=sky"),
    "-noambientslime": ("", "--target=quake --no-ambient=slime"),
    "-noambientlava": ("", "--target=quake --no-ambient=lava"),
    "-extra": ("", "--target=quake --samples=2"),
    "-extra4": ("", "--target=quake --samples=4"),
}
TRIED_UNDER_AS = {"-leaktest", "-wadpath", "-path", "-threads"}


def test_every_obeyed_flag_is_tried_here_or_is_an_obeyed_key(folder):
    table = document(folder, "keys", "--dialect=quake")["quake"]
    keys = {
        "-" + row["name"].lstrip("_")
        for row in table["keys"]
        if row["state"] == "obeyed" and "worldspawn" in row["on"]
    }
    obeyed = {row["name"] for row in table["flags"] if row["state"] == "obeyed"}
    assert obeyed - keys == set(OPTIONS_OF_FLAGS) - keys | TRIED_UNDER_AS


@pytest.mark.parametrize("flag", OPTIONS_OF_FLAGS)
def test_a_flag_gives_the_level_that_its_option_does(folder, flag):
    value, options = OPTIONS_OF_FLAGS[flag]
    target = ["--target=quake"] if "--target=quake" in options else []
    assert level(folder, *target, "--tool-flags", flag + value) == level(folder, *options.split())


@pytest.mark.parametrize(
    "liquid, flags, heard",
    [
        ("*water1", "", {WATER, SKY, LAVA}),
        ("*water1", "-noambient", set()),
        ("*water1", "-noambientsky -noambientlava", {WATER}),
        ("*water1", "-noambientslime", {WATER, SKY, LAVA}),
        ("*slime1", "-noambientslime", {SKY, LAVA}),
        ("*slime1", "-noambientwater", {WATER, SKY, LAVA}),
        ("*water1", "-noambient 0", {WATER, SKY, LAVA}),
    ],
)
def test_ambient_sounds_are_turned_off_by_their_source(folder, liquid, flags, heard):
    write(folder, {"a.map": source(LIQUIDS.replace("*water1", liquid))})
    flagged(folder, flags)
    leaves = Level(folder / "out/a.bsp").lumps["leaves"]
    volumes = leaves.view("u1").reshape(len(leaves), -1)[:, -4:]
    assert {sound for sound in range(4) if volumes[:, sound].any()} == heard


def test_a_light_flag_replaces_the_key_in_any_of_its_spellings(folder):
    def light(flags, **world):
        write(folder, {"a.map": source(**world)})
        return light_lump(folder, flags)

    by_key = light("", _minlight=90, _minlight_color="1 0.5 0", _bounce=1)
    assert by_key != light("")
    assert by_key == light("-minlight 90 -mincolor 1 0.5 0 -bounce", minlight=5, _bounce=0)
    assert by_key == light('-bounce 1 -minlight 90 -mincolor "1 0.5 0"', _minlight_color="0 0 1")


def light_lump(folder, *words):
    data = flagged(folder, *words)
    at, size = (int.from_bytes(data[i : i + 4], "little") for i in (68, 72))
    return data[at : at + size]


def test_the_flag_phong_only_permits_smooth_shading(folder):
    def light(flags, **keys):
        group = quake_entity(PILLAR, classname="func_group", **keys)
        write(folder, {"a.map": source("", _phong_angle_concave=120) + group})
        return light_lump(folder, flags)

    flat, smooth = light(""), light("", _phong_angle=120)
    assert flat != smooth
    assert light("-phong") == light("-phong 1") == flat
    assert light("-phong", _phong_angle=120) == smooth
    assert light("-phong 0", _phong_angle=120) == flat


def test_the_flag_soft_without_a_radius_is_our_option(folder):
    bare = light_lump(folder, "-soft")
    assert bare == light_lump(folder, "", "--soft") != light_lump(folder, "-soft 1")


def test_our_own_options_outrank_the_flags(folder):
    plain = level(folder, "--target=quake")
    assert flagged(folder, "-bsp2 -extra4 -bounce 2", "--samples=2", "--bounces=0") == plain
    write(folder, {"kiln.json": json.dumps({"tool_flags": "-bsp2"})})
    assert level(folder)[:4] == b"BSP2"
    assert level(folder, "--target=quake") == plain


def test_a_flag_that_is_not_obeyed_is_told_and_can_fail_a_gate(folder):
    build = ["build", "a.map", "-o", "out", "--quality=check", "--target=quake", "--tool-flags"]
    assert unsupported(folder, *build, "-nopercent -level 4 -visapprox rays -subdivide 240") == []
    [told] = unsupported(folder, *build, "-subdivide 128")
    assert "-subdivide of qbsp" in told
    assert errors(folder, *build, "-subdivide 128", "--fail-on=unsupported")
    *_, told = unsupported(folder, *build, "light -minlight 5", "--dialect=goldsrc")
    assert "this map's dialect is goldsrc" in told


@pytest.mark.parametrize(
    "flags, cause",
    [
        ("-extra5", '"-extra5" is no flag'),
        ("-minlight", "-minlight needs a number"),
        ("-minlight 1,5", "-minlight needs a number"),
        ("-bsp2 other.bsp", '"other.bsp" is no flag'),
        ("vis -bsp2", '"-bsp2" is no flag of vis'),
        ("-sunlight_color 1 0", "-sunlight_color needs three numbers"),
        ('-add "a -extra4', "never closed"),
        ("-q2bsp", "cannot obey -q2bsp"),
    ],
)
def test_bad_flags_are_refused_by_name(folder, flags, cause):
    [error] = errors(folder, "build", "a.map", "-o", "out", "--tool-flags", flags, status=2)
    assert cause in error["message"]


@pytest.mark.parametrize("dialect", ["quake", "goldsrc", "quake3"])
def test_every_unsupported_flag_is_told_or_refused(folder, dialect):
    values = {"vector": "7 7 7", "colour": "7 7 7", "text": "other", "file": "f", "texture": "t"}
    rows = document(folder, "keys", "--dialect", dialect)[dialect]["flags"]
    rows = [row for row in rows if row["state"] == "unsupported"]
    assert rows
    build = ["build", "a.map", "-o", "out", "--quality=check", "--target", dialect, "--tool-flags"]
    flags = {}
    for row in rows:
        value = "0" if row.get("default") == "1" else "7" if "type" in row else ""
        words = f"{row['on'][0]} {row['name']} {values.get(row.get('type'), value)}"
        if "refused" in row["text"]:
            assert "cannot obey" in errors(folder, *build, words, status=2)[0]["message"]
        else:
            flags[words] = f"flag {row['name']} of {row['on'][0]},"
    told = "".join(unsupported(folder, *build, " ".join(flags)))
    assert [words for words, message in flags.items() if message not in told] == []


def test_a_flag_means_the_same_whatever_stands_beside_it(folder):
    build = ["build", "a.map", "-o", "out", "--target=goldsrc", "--tool-flags"]
    assert (
        '"-extra4" is no flag'
        in errors(folder, *build, "-bounce 2 -extra4", status=2)[0]["message"]
    )
    assert unsupported(folder, *build, "light -bounce 2 -extra4") == []


def test_flags_beside_a_map_add_no_folder(tmp_path):
    settings = json.dumps({"target": "quake", "tool_flags": f"-wadpath {tmp_path}/private"})
    write(tmp_path, {"m/a.map": source(), "m/kiln.json": settings, "private/a.wad": brick_wad()})
    [told] = unsupported(tmp_path / "m", "build", "a.map", "-o", "out")
    assert "-wadpath adds no folder" in told
    assert brick_wad()[60:200] not in (tmp_path / "m/out/a.bsp").read_bytes()


def test_a_script_for_the_other_compilers_runs_through_links(tmp_path):
    write(tmp_path, {"src/a.map": source(), "my wads/a.wad": brick_wad()})
    for program in "qbsp", "vis", "light":
        (tmp_path / program).symlink_to(PROGRAMS / "kiln")
    script = """set -e
        ./qbsp -nopercent -bsp2 -wadpath "my wads" src/a maps/a.bsp
        ./vis -threads 1 -level 4 -noambientsky maps/a
        ./light -extra4 -path "my wads" -minlight 20 -lit maps/a.bsp"""
    subprocess.run(["sh", "-c", script], cwd=tmp_path, check=True)
    flags = "-bsp2 -noambientsky -extra4 -minlight 20"
    kiln(tmp_path, "build", "src/a.map", "-o", "out", "--content=my wads", "--tool-flags", flags)
    made = (tmp_path / "maps/a.bsp").read_bytes()
    assert made == (tmp_path / "out/a.bsp").read_bytes() and brick_wad()[60:200] in made


@pytest.mark.parametrize(
    "program, quiet, told",
    [
        (
            "qbsp",
            "-loghulls -logbmodels -filldetail -transwater 1 -tex_saturation_boost 1",
            "-objexport,-debugleak,-debugexpand 1,-debugexpand -8 -8 -8 8 8 8",
        ),
        ("qbsp", "-filldetail 1", "-filldetail 0,-transwater 0"),
        ("vis", "-targetchecks 0.5 -tex_saturation_boost 1", "-logfile vis.log"),
        ("light", "", "-exportobj,-surflight_dump,-debugface 1 -2 3,-debugvert 1 2 3"),
    ],
)
def test_as_takes_the_flags_for_logs_and_debugging(folder, program, quiet, told):
    kiln(folder, "as", "qbsp", "a")
    assert "unsupported" not in kiln(folder, "as", program, "-logappend", *quiet.split(), "a")
    for flag in told.split(","):
        assert f"honour the flag {flag.split()[0]} " in kiln(
            folder, "as", program, *flag.split(), "a"
        )


def test_as_qbsp_a_leak_stops_only_a_leak_test(folder):
    write(folder, {"a.map": source() + quake_entity(classname="light", origin="900 0 0")})
    assert "leak" in kiln(folder, "as", "qbsp", "a.map")
    assert {"a.bsp", "a.pts"} <= set(names(folder))
    assert (folder / "a.bsp").read_bytes()[0] == 29
    assert "leak" in kiln(folder, "as", "qbsp", "-leaktest", "a.map", status=1)


def test_as_leaves_the_level_alone_where_it_cannot_obey(folder):
    kiln(folder, "as", "qbsp", "a")
    kiln(folder, "as", "light", "a")
    lit = (folder / "a.bsp").read_bytes()
    assert "cannot obey -onlyents" in kiln(folder, "as", "qbsp", "-onlyents", "a", status=2)
    assert "usage: light FLAGS BSP" in kiln(folder, "as", "light", "a", "b", status=2)
    assert "usage: light FLAGS BSP" in kiln(folder, "as", "light", "-extra", status=2)
    assert "stands in for qbsp, vis, light" in kiln(folder, "as", "bspinfo", "a", status=2)
    assert (folder / "a.bsp").read_bytes() == lit


@pytest.mark.parametrize(
    "flags",
    ["-basedir game -gamedir id1", "-basedir id1 -gamedir game/mod", "-path gone --path game/id1"],
)
def test_as_finds_the_games_folders_and_passes_over_a_missing_one(tmp_path, flags):
    write(tmp_path, {"m/a.map": source(), "game/id1/a.wad": brick_wad(), "game/mod/notes.txt": ""})
    said = kiln(tmp_path, "as", "qbsp", *flags.split(), "m/a.map")
    assert ("-path gone is not a folder" in said) == ("gone" in flags)
    assert brick_wad()[60:200] in (tmp_path / "m/a.bsp").read_bytes()


def test_other_games_flags_are_told_even_at_their_compilers_default(folder):
    build = ["build", "a.map", "-o", "out", "--quality=check", "--tool-flags"]
    assert "-depth of hlrad" in unsupported(folder, *build, "-depth 2", "--target=goldsrc")[-1]
    flags = "-bsp -meta -vis -saveprt -light -approx 0"
    assert "-approx of light" in unsupported(folder, *build, flags, "--target=quake3")[-1]


@pytest.mark.parametrize("mode", ["-minimap", "-scale 2", "-info", "-convert -format ase"])
def test_a_mode_of_q3map2_that_kiln_lacks_is_called_that(tmp_path, mode):
    said = kiln(tmp_path, "as", "q3map2", "-game", "xonotic", *mode.split(), "a.bsp", status=2)
    assert f"kiln does not have q3map2's mode {mode.split()[0]};" in said


def test_scale_is_no_mode_in_q3map2s_light(tmp_path):
    write(tmp_path, {"a.map": quake_room("")})
    kiln(tmp_path, "as", "q3map2", "a.map")
    assert "mode" not in kiln(tmp_path, "as", "q3map2", "-light", "-scale", "2", "a.map")
