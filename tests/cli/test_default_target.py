"""The note for a map of another game that is built for the default target."""

import json

import pytest

from tests.cli.quake import quake_room
from tests.cli.support import ROOM, kiln, write


def notes(folder, *words):
    kiln(folder, "build", *words, "-o", "out", "--quality=check")
    diagnostics = json.loads((folder / "out/report.json").read_text())["diagnostics"]
    return [each for each in diagnostics if each["code"] == "default_target"]


@pytest.mark.parametrize("game", ["quake", "goldsrc", "quake3"])
def test_the_note_names_the_maps_own_target(tmp_path, game):
    write(tmp_path, {"room.map": quake_room("")})
    [note] = notes(tmp_path, "room.map", "--dialect", game)
    assert note["severity"] == "note"
    assert note["message"].endswith(f"--target {game}")


def test_a_chosen_target_or_a_kerosene_map_gets_none(tmp_path):
    write(tmp_path, {"room.map": quake_room(""), "room.kmap": ROOM})
    assert not notes(tmp_path, "room.kmap")
    assert not notes(tmp_path, "room.map", "--target=kerosene")
    write(tmp_path, {"kiln.json": '{"target": "kerosene"}'})
    assert not notes(tmp_path, "room.map")
