"""What lies round a Half-Life map: its dialect, flags, WADs, limits and list of resources."""

import json
import struct
import subprocess
import zipfile

import pytest

from tests.cli.goldsrc import TEXTURES, brush, build_in, contents, lamp, point, red, room, wad
from tests.cli.studio import studio_model
from tests.cli.support import PROGRAMS, diagnostics, errors, kiln, write
from tests.conform.level import EMPTY, SOLID, Level
from tests.conform.source import stand_in_wad

BUILD = "build", "a.map", "-o", "out"
WAD2 = {"a.wad": stand_in_wad(["wall"])}
WAD3 = {"a.wad": wad(TEXTURES)}


@pytest.mark.parametrize(
    ("entities", "world", "files", "target", "dialect"),
    [
        ([], {}, WAD2, "quake", "quake"),
        ([], {}, WAD2, "goldsrc", "goldsrc"),
        ([], {}, WAD3, "kerosene", "goldsrc"),
        ([], {}, WAD2 | {"a.rad": "wall 9"}, "quake", "goldsrc"),
        ([], {}, WAD2 | {"lights.rad": "wall 9"}, "quake", "goldsrc"),
        ([], {"wad": "c:/tools/SDHLT.wad"}, {}, "quake", "goldsrc"),
        ([point("info_texlights", wall=9)], {}, WAD2, "quake", "goldsrc"),
        ([point("light", targetname="a")], {}, WAD3, "goldsrc", "goldsrc"),
        ([], {"worldtype": 1}, WAD3, "goldsrc", "quake"),
        ([point("light", light=200)], {}, WAD3, "goldsrc", "quake"),
    ],
)
def test_what_lies_round_a_map_tells_its_dialect_where_nothing_in_it_does(
    tmp_path, entities, world, files, target, dialect
):
    write(tmp_path, {"a.map": room(*entities, header="", **world)} | files)
    assert f"in the {dialect} dialect" in kiln(
        tmp_path, *BUILD, "--target", target, "--quality=check"
    )


@pytest.mark.parametrize(
    ("text", "flags", "byte"),
    [
        ('hlbsp_args=""\r\nhlrad_args="-bounce 0 -scale 1"', "", 103),
        ("# release\nexport hlrad_args='-bounce 0' # quick\n", "", 150),
        ('hlrad_args="-scale 1"\nhlrad_args="-bounce 0"', "", 150),
        ('hlrad_args="-bounce 0 -scale 1"\nhlvis_args=-fast', "-gamma 1 hlrad -scale 2", 97),
    ],
)
def test_an_args_file_gives_flags_below_those_of_the_request(tmp_path, text, flags, byte):
    assert red(build_in(tmp_path, lamp(), flags=flags, files={"a.args": text})) == pytest.approx(
        byte, abs=1
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rad=1", "expected a line"),
        ('hlrad_args="-extra', "expected"),
        ("hlrad_args=-what", "-what"),
    ],
)
def test_a_bad_args_file_is_named(tmp_path, line, message):
    write(tmp_path, {"a.map": room(), "a.args": line})
    (error,) = errors(tmp_path, *BUILD, "--target=goldsrc")
    assert error["file"].endswith("a.args") and message in error["message"]


@pytest.mark.parametrize("name", ["A.ARGS", "a.Args"])
def test_an_args_file_is_found_in_any_case(tmp_path, name):
    level = build_in(tmp_path, lamp(), files={name: 'hlrad_args="-scale 1"'})
    assert red(level) == pytest.approx(103, abs=1)


def test_compile_parameters_beat_the_flags(tmp_path):
    level = build_in(tmp_path, lamp(), point("info_compile_parameters", bounce=1, cliptype=2))
    assert red(level) == pytest.approx(157, abs=1)


def test_kiln_stands_in_for_the_four_programs(tmp_path):
    ramp = brush((-128, 64, -16), (128, 192, 0), rise=128)
    write(tmp_path, {"a.map": room(lamp(), inside=ramp, wad="c:\\a.wad;gone.wad")} | WAD3)
    kiln(tmp_path, "as", "hlcsg", "a", "-cliptype", "precise", "-chart", "-threads", 1)
    kiln(tmp_path, "as", "sdHLBSP_x64.exe", "-nohull2", "a")
    kiln(tmp_path, "as", "hlvis", "-full", "a")
    kiln(tmp_path, "as", "hlrad", "-bounce", 0, "-vismatrix", "sparse", "a.bsp")
    level = Level(tmp_path / "a.bsp")
    assert red(level) == pytest.approx(150, abs=1) and level.visibility
    assert [contents(level, (0, 128, z), 1) for z in (99, 101)] == [SOLID, EMPTY]
    assert contents(level, (0, 0, 1), 2) == EMPTY
    assert level.entities[0]["wad"] == "a.wad;"


GLOWING = {"maps/a.map": room(inside=brush((-32, -32, 128), (32, 32, 136), "lamp"))}
GLOWING |= {"maps/a.wad": WAD3["a.wad"]}
RED_LAMP, BLUE_LAMP = "lamp 1000 0 0", "lamp 0 0 1000"


@pytest.mark.parametrize("name", ["mine.rad", "lights.rad", "mine.txt"])
def test_hlrad_reads_the_very_file_that_its_flag_names(tmp_path, name):
    write(tmp_path, GLOWING | {f"tools/{name}": RED_LAMP, f"maps/{name}": BLUE_LAMP})
    kiln(tmp_path, "as", "hlcsg", "maps/a")
    kiln(tmp_path, "as", "hlrad", "-bounce", 0, "-lights", tmp_path / "tools" / name, "maps/a")
    assert red(Level(tmp_path / "maps/a.bsp")) == pytest.approx(99, abs=2)


def test_a_build_prefers_the_path_of_the_lights_flag_to_a_namesake(tmp_path):
    write(tmp_path, GLOWING | {"maps/night/x.rad": RED_LAMP, "maps/x.rad": BLUE_LAMP})
    flags = "--tool-flags=hlrad -bounce 0 -lights night/x.rad"
    kiln(tmp_path, "build", "maps/a.map", "-o", "out", "--target=goldsrc", flags)
    assert red(Level(tmp_path / "out/a.bsp")) == pytest.approx(99, abs=2)


@pytest.mark.parametrize(("own", "byte"), [({}, 99), ({"maps/lights.rad": BLUE_LAMP}, 0)])
def test_a_link_reads_the_lights_beside_it_unless_the_map_has_its_own(tmp_path, own, byte):
    write(tmp_path, GLOWING | {"tools/lights.rad": RED_LAMP} | own)
    link = tmp_path / "tools/sdHLRAD"
    link.symlink_to(PROGRAMS / "kiln")
    kiln(tmp_path, "as", "hlcsg", "maps/a")
    subprocess.run([link, "-bounce", "0", "maps/a"], cwd=tmp_path, check=True)
    assert red(Level(tmp_path / "maps/a.bsp")) == pytest.approx(byte, abs=2)


def test_a_rad_line_with_a_no_break_space_is_told_of(tmp_path):
    level = build_in(tmp_path, files={"a.rad": "lamp\u00a0255 128 0 1000"})
    assert "a.rad:1:1: warning: this line is skipped" in level.said


def embedded(path):
    data = path.read_bytes()
    (start,) = struct.unpack_from("<I", data, 20)
    (count,) = struct.unpack_from("<I", data, start)
    offsets = struct.unpack_from(f"<{count}I", data, start + 4)
    headers = [struct.unpack_from("<16s3I", data, start + offset) for offset in offsets]
    return {name.rstrip(b"\0").decode() for name, _, _, pixels in headers if pixels}


@pytest.mark.parametrize(
    ("flags", "wads", "textures"),
    [
        ("", "a.wad;b.wad;", {"sky"}),
        ("-wadinclude b.w", "a.wad;", {"sky", "other"}),
        ("-wadinclude b.wad -wadinclude a.wad", None, {"sky", "other", "wall"}),
        ("-nowadautodetect", "a.wad;b.wad;c.wad;", {"sky"}),
        ("-nowadtextures", None, {"sky", "other", "wall"}),
    ],
)
def test_a_level_names_only_the_wads_that_its_players_need(tmp_path, flags, wads, textures):
    names = {"a": "wall", "b": "other", "c": "wall", "zhlt": "sky"}
    listed = ";".join(f"{name}.wad" for name in names)
    write(tmp_path, {f"{name}.wad": wad({texture: (9, 9, 9)}) for name, texture in names.items()})
    write(tmp_path, {"a.map": room(inside=brush(texture="other"), walls="sky", wad=listed)})
    kiln(tmp_path, "as", "hlcsg", *flags.split(), "a.map")
    assert (Level(tmp_path / "a.bsp").entities[0].get("wad") or None) == wads
    assert embedded(tmp_path / "a.bsp") == textures


USERS = [
    point("cycler", model="models\\Tree.mdl"),
    point("env_sprite", model="sprites/glow.spr"),
    point("cycler", model="models/tree.mdl"),
    point("ambient_generic", message="*wind/a gust.wav"),
    point("cycler", model="../../secret.mdl"),
]


def test_a_res_file_lists_what_a_server_must_send(tmp_path):
    write(tmp_path, {"a.map": room(*USERS, skyname="dusk")} | WAD3)
    said = kiln(tmp_path, *BUILD, "--target=goldsrc", "--external-textures")
    assert 'a server cannot send "../../secret.mdl"' in said
    sky = [f"gfx/env/dusk{side}.tga" for side in ("up", "dn", "lf", "rt", "ft", "bk")]
    others = ["models/Tree.mdl", "sprites/glow.spr", '"sound/wind/a gust.wav"']
    assert (tmp_path / "out/a.res").read_text().splitlines() == ["a.wad", *sky, *others]


@pytest.mark.parametrize("was_built", [False, True])
def test_a_build_spares_a_res_file_that_the_mapper_wrote_or_added_to(tmp_path, was_built):
    write(tmp_path, {"a.map": room(*USERS)} | WAD3)
    words = *BUILD, "--target=goldsrc", "--quality=fast"
    for _ in range(2 if was_built else 0):
        kiln(tmp_path, *words)
    write(tmp_path, {"out/a.res": "overviews/a.bmp"})
    done = subprocess.run(
        [PROGRAMS / "kiln", *words], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.returncode == 2 and "would_overwrite" in done.stderr
    assert (tmp_path / "out/a.res").read_text() == "overviews/a.bmp"


@pytest.mark.parametrize(
    ("groups", "textures", "beside", "others"),
    [
        (1, 2, "boat.mdl", []),
        (1, 0, "boat.mdl", ["boat.mdl"]),
        (3, 0, "other.mdl", ["boaT.mdl", "boa01.mdl", "boa02.mdl"]),
    ],
)
def test_a_res_file_lists_the_files_that_a_model_needs(tmp_path, groups, textures, beside, others):
    boa = bytearray(studio_model())
    struct.pack_into("<3I", boa, 172, groups, 0, textures)
    files = {"models/boa.mdl": bytes(boa), f"models/{beside}": studio_model()}
    build_in(tmp_path, point("cycler", model="models/boa.mdl"), files=files)
    listed = (tmp_path / "out/a.res").read_text().splitlines()
    assert listed == [f"models/{name}" for name in ["boa.mdl", *others]]


@pytest.mark.parametrize(
    ("own", "first"), [({}, "models/Tree.mdl"), ({"mod/maps/a.res": "mine"}, "mine")]
)
def test_a_package_has_the_authors_list_or_else_ours(tmp_path, own, first):
    write(tmp_path, {"mod/maps/a.map": room(*USERS), "mod/a.wad": WAD3["a.wad"]} | own)
    kiln(tmp_path, "build", "mod", "-o", "out", "--target=goldsrc", "--quality=fast")
    with zipfile.ZipFile(next((tmp_path / "out").glob("*.zip"))) as package:
        assert package.read("maps/a.res").decode().splitlines()[0] == first


def limit_warnings(folder, *words):
    return [d for d in diagnostics(folder, *words) if d["code"] == "engine_limit"]


def test_a_level_with_too_many_lightmap_pages_is_told_which_texture_to_enlarge(tmp_path):
    text = room(lamp(), floor="other").splitlines(keepends=True)
    fine = [
        line.replace("] 0 1 1", "] 0 0.028 0.028") if "other" in line else line for line in text
    ]
    write(tmp_path, {"a.map": "".join(fine)} | WAD3)
    (warning,) = limit_warnings(tmp_path, *BUILD, "--target=goldsrc", "--quality=fast")
    assert "lightmap pages" in warning["message"] and "faces of other," in warning["hint"]
    (again,) = limit_warnings(tmp_path, "build", "out/a.bsp", "-o", "audited")
    assert "lightmap pages" in again["message"]


def test_light_is_counted_on_the_finished_level(tmp_path):
    text = room(point("light", light=600), header="// Game: Quake\n").replace(
        "] 0 1 1", "] 0 0.06 0.06"
    )
    write(tmp_path, {"a.map": text} | WAD2)
    told = limit_warnings(tmp_path, *BUILD, "--target=quake", "--quality=fast")
    assert [d["stage"] for d in told if "bytes of light" in d["message"]] == ["link"]
    report = json.loads((tmp_path / "out/report.json").read_text())
    assert "bytes of light" in json.dumps(report)
