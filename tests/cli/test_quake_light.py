"""Half-Life's .rad files, and previews of Quake's formats."""

import pytest

from .support import REPOSITORY, diagnostics, kiln, write

KEEP = (REPOSITORY / "tests/engine/keep.map").read_text()
HALF_LIFE = ["--target=goldsrc", "--dialect=goldsrc", "--quality=fast"]


def built(folder, files):
    write(folder, {"keep.map": KEEP, **files})
    kiln(folder, "build", "keep.map", "-o", "out", *HALF_LIFE)
    return (folder / "out/keep.bsp").read_bytes()


def test_a_maps_own_rad_beats_lights_rad_however_it_was_saved(tmp_path):
    plain = built(tmp_path / "a", {})
    red = built(tmp_path / "b", {"lights.rad": "WALL 255 0 0 90\n"})
    typed = '\ufeff// lamps\r\n\r\n"wall"\t255  0 0\t90 // red'
    assert red != plain
    assert red == built(tmp_path / "c", {"lights.rad": "wall 0 0 255 900\n", "keep.rad": typed})


def test_the_stages_in_turn_read_the_rad_as_a_build_does(tmp_path):
    level = built(tmp_path, {"keep.rad": "wall 255 0 0 90\n"})
    kiln(tmp_path, "cleave", "keep.map", *HALF_LIFE)
    kiln(tmp_path, "umbra", "keep.bsp", "--quality=fast")
    kiln(tmp_path, "radiance", "keep.bsp", "--quality=fast")
    assert (tmp_path / "keep.bsp").read_bytes() == level


@pytest.mark.parametrize("line", ["wall", "wall 255 0", "wall 1 1 1 0,5", "wall red"])
def test_a_bad_line_of_a_rad_is_named(tmp_path, line):
    write(tmp_path, {"keep.map": KEEP, "lights.rad": f"floor 9\r\n{line}\r\n"})
    told = diagnostics(tmp_path, "build", "keep.map", "-o", "out", *HALF_LIFE)
    skipped = [(d["file"], d["line"]) for d in told if d["code"] == "skipped_text"]
    assert skipped == [("lights.rad", 2)]


def picture(folder, *flags):
    kiln(folder, "preview", "keep.bsp", "-o", "keep.png", "--size=64x48", *flags)
    return (folder / "keep.png").read_bytes()


def test_a_preview_shows_the_light_and_the_colours_of_a_lit(tmp_path):
    write(tmp_path, {"keep.map": KEEP})
    kiln(tmp_path, "cleave", "keep.map", "--target=quake")
    unlit = picture(tmp_path, "--light-only")
    kiln(tmp_path, "radiance", "keep.bsp")
    coloured = picture(tmp_path, "--light-only")
    (tmp_path / "keep.lit").write_bytes(b"QLIT\1\0\0\0 of another level")
    grey = picture(tmp_path, "--light-only")
    (tmp_path / "keep.lit").unlink()
    assert picture(tmp_path, "--light-only") == grey
    assert len({unlit, coloured, grey, picture(tmp_path)}) == 4


def test_a_ksurf_of_version_1_gives_the_same_light(tmp_path):
    write(tmp_path, {"keep.map": KEEP})
    levels = []
    for is_old in False, True:
        kiln(tmp_path, "cleave", "keep.map", "--target=quake")
        surfaces = (tmp_path / "keep.ksurf").read_bytes()
        assert surfaces.endswith(bytes(8))  # no props and no slides
        if is_old:
            write(tmp_path, {"keep.ksurf": b"KSRF\1\0\0\0" + surfaces[8:-8]})
        kiln(tmp_path, "radiance", "keep.bsp")
        levels.append((tmp_path / "keep.bsp").read_bytes())
    assert levels[0] == levels[1]
