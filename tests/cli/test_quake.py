import re

import pytest

from .support import REPOSITORY, diagnostics, errors, kiln, names, write

KEEP = (REPOSITORY / "tests/engine/keep.map").read_text()
TARGETS = {"quake": b"\x1d\0\0\0", "bsp2": b"BSP2", "goldsrc": b"\x1e\0\0\0"}


@pytest.mark.parametrize("target", TARGETS)
def test_the_stages_in_turn_give_the_bytes_of_a_build(tmp_path, target):
    write(tmp_path, {"keep.map": KEEP})
    kiln(tmp_path, "build", "keep.map", "-o", "out", "--target", target, "--threads", 1)
    kiln(tmp_path, "cleave", "keep.map", "--target", target)
    kiln(tmp_path, "umbra", "keep.bsp")
    kiln(tmp_path, "radiance", "keep.bsp")
    made = ["keep.bsp", *([] if target == "goldsrc" else ["keep.lit"]), "keep.prt"]
    assert names(tmp_path / "out") == [*made, "report.json"]
    for name in made:
        assert (tmp_path / name).read_bytes() == (tmp_path / "out" / name).read_bytes()
    level = (tmp_path / "keep.bsp").read_bytes()
    assert level.startswith(TARGETS[target])
    assert b'"targetname" "lamp"\n"style" "32"' in level


def test_a_leak_gives_points_that_editors_load_and_outdates_the_level(tmp_path):
    write(tmp_path, {"keep.map": KEEP})
    kiln(tmp_path, "build", "keep.map", "-o", "out", "--target=quake")
    write(tmp_path, {"keep.map": KEEP.replace("SKY1", "*water")})
    assert errors(tmp_path, "build", "keep.map", "-o", "out", "--target=quake")[0]["code"] == "leak"
    assert names(tmp_path / "out") == ["keep.pts", "report.json"]
    lines = (tmp_path / "out/keep.pts").read_text().splitlines()
    assert all(re.fullmatch(r"\S+ \S+ \S+", line) for line in lines)
    heights = [float(line.split()[2]) for line in lines]
    assert heights[0] < 256 < heights[-1]


def test_a_new_cleave_removes_the_colours_of_the_old_light(tmp_path):
    write(tmp_path, {"keep.map": KEEP})
    kiln(tmp_path, "cleave", "keep.map", "--target=quake")
    kiln(tmp_path, "radiance", "keep.bsp")
    assert "keep.lit" in names(tmp_path)
    kiln(tmp_path, "cleave", "keep.map", "--target=quake")
    assert "keep.lit" not in names(tmp_path)


def test_a_texture_scale_that_passes_a_limit_is_shown_at_its_line(tmp_path):
    write(tmp_path, {"keep.map": KEEP.replace(" 0 0 0 1 1", " 0 0 0 0.001 1", 6)})
    found = diagnostics(tmp_path, "cleave", "keep.map", "--target=quake", status=3)
    (scale,) = [each for each in found if each["code"] == "bad_texture_axes"]
    assert "0.001" in (tmp_path / "keep.map").read_text().splitlines()[scale["line"] - 1]
