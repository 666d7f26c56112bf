"""Where a Quake map's textures and palette are found, and files of Quake's relatives."""

import re
import struct

import pytest

from tests.engine.quake import pak

from .quake import brick_wad, quake_room
from .support import diagnostics, errors, kiln, write

PALETTE = bytes(range(256)) * 3
TEXELS = brick_wad()[60:200]


def codes(folder, *words):
    build = ["build", "a.map", "-o", "out", *words]
    return {d["code"] for d in diagnostics(folder, *build) if d["severity"] != "note"}


def level(folder, *words):
    assert codes(folder, *words) == set()
    return (folder / "out/a.bsp").read_bytes()


def test_a_pak_serves_as_the_loose_files_do_and_a_later_one_wins(tmp_path):
    source = quake_room("gfx/base.wad")
    write(tmp_path / "loose", {"a.map": source, "base.wad": brick_wad(), "palette.lmp": PALETTE})
    paks = {
        "id1/PAK0.PAK": pak({"gfx/palette.lmp": bytes(768), "gfx/base.wad": brick_wad()}),
        "id1/PAK1.PAK": pak({"gfx/palette.lmp": PALETTE}),
    }
    write(tmp_path, {"packed/a.map": source, **paks})
    packed = level(tmp_path / "packed", "--target=goldsrc", "--content=../id1")
    assert packed == level(tmp_path / "loose", "--target=goldsrc")
    assert PALETTE[:600] in packed


@pytest.mark.parametrize("start", [b"", b"PA", b"PK\3\4 a zip under another name"])
def test_a_file_that_is_no_pak_is_named_and_the_others_serve(tmp_path, start):
    whole = pak({"gfx/base.wad": brick_wad()})
    write(tmp_path, {"a.map": quake_room("base.wad"), "pak0.pak": whole, "pak1.pak": start})
    said = kiln(tmp_path, "build", "a.map", "-o", "out", "--target=quake")
    assert said.count("pak1.pak does not start with PACK") == 1
    assert brick_wad()[60:200] in (tmp_path / "out/a.bsp").read_bytes()


def test_a_pak_that_is_cut_short_is_named(tmp_path):
    whole = pak({"gfx/base.wad": brick_wad()})
    at = whole.rindex(b"gfx/base.wad") + 60
    broken = whole[:at] + struct.pack("<I", 1 << 30) + whole[at + 4 :]
    write(tmp_path, {"a.map": quake_room("base.wad"), "pak0.pak": broken})
    [error] = errors(tmp_path, "build", "a.map", "-o", "out", "--target=quake")
    assert "pak0.pak is cut short" in error["message"]
    write(tmp_path, {"pak0.pak": whole[:100]})
    assert "pak0.pak is cut short" in kiln(
        tmp_path, "build", "a.map", "-o", "out", "--target=quake"
    )


@pytest.mark.parametrize("listed", ["", "c:/lost/textures.wad"])
def test_the_maps_own_wad_serves_where_no_listed_one_is_found(tmp_path, listed):
    write(tmp_path, {"a.map": quake_room(listed), "a.wad": brick_wad(), "palette.lmp": PALETTE})
    assert TEXELS in level(tmp_path, "--target=quake")


def test_the_maps_own_wad_is_not_read_beside_a_listed_one(tmp_path):
    other = brick_wad().replace(b"brick", b"stone")
    files = {"a.map": quake_room("b.wad"), "a.wad": brick_wad(), "b.wad": other}
    write(tmp_path, {**files, "palette.lmp": PALETTE})
    assert codes(tmp_path, "--target=quake") == {"missing_material"}


@pytest.mark.parametrize(
    "game, source",
    [
        ("Hexen 2", quake_room("a.wad").replace(" 1 1\n", " 1 1 -1\n")),
        ("Hexen 2", "// Game: Hexen 2\n" + quake_room("a.wad")),
        ("Quake 2", quake_room("a.wad").replace(" 1 1\n", " 1 1 1 0 0\n")),
    ],
)
def test_a_relatives_source_says_that_it_is_built_as_quake(tmp_path, game, source):
    write(tmp_path, {"a.map": quake_room("a.wad"), "a.wad": brick_wad(), "palette.lmp": PALETTE})
    plain = level(tmp_path, "--target=quake")
    write(tmp_path, {"a.map": source})
    [told] = diagnostics(tmp_path, "build", "a.map", "-o", "out", "--target=quake")
    assert told["code"] == "other_game" and re.search(f"{game}.*as a Quake map", told["message"])
    assert level(tmp_path, "--target=quake", "--dialect=quake") == plain


@pytest.mark.parametrize("models", [1, 4, 5])
def test_a_relatives_level_is_named_and_not_called_corrupt(tmp_path, models):
    """Four of Hexen 2's models fill as many bytes as five of Quake's."""
    write(tmp_path, {"a.map": quake_room("")})
    kiln(tmp_path, "cleave", "a.map", "--target=quake")
    quake = (tmp_path / "a.bsp").read_bytes()
    start = struct.unpack_from("<I", quake, 116)[0]
    model = quake[start : start + 64]

    def with_models(record):
        place = struct.pack("<2I", len(quake), len(record) * models)
        return quake[:116] + place + quake[124:] + record * models

    write(tmp_path, {"b.bsp": with_models(model[:52] + bytes(16) + model[52:])})
    assert "a level of Hexen 2" in kiln(tmp_path, "inspect", "b.bsp", status=1)
    write(tmp_path, {"b.bsp": with_models(model)})
    assert "Hexen" not in kiln(tmp_path, "entities", "export", "b.bsp")
    write(tmp_path, {"b.bsp": b"IBSP\x26\0\0\0" + bytes(19 * 8)})
    assert "Quake 2, and kiln reads only" in kiln(tmp_path, "inspect", "b.bsp", status=1)
