"""`--watch`, `--clean`, and the filters of `vault pack`."""

import json
import os
import subprocess
import time

import pytest

from .quake import box, quake_entity, quake_room
from .support import PROGRAMS, REPOSITORY, document, kiln, names, vault_paths, write

ROOM = (REPOSITORY / "examples/room.kmap").read_text()


def test_watch_builds_once_for_each_save_and_outlives_a_mistake(tmp_path):
    placer = quake_entity(
        classname="misc_external_map", _external_map="parts/p.map", origin="9 9 9"
    )
    prefab = quake_entity(box((0, 0, 0), (8, 8, 8)), classname="worldspawn")
    write(tmp_path, {"a.map": quake_room("") + placer, "parts/p.map": prefab})
    words = ["build", "a.map", "-o", ".", "--watch", "--json", "--target=quake", "--quality=fast"]
    with subprocess.Popen([PROGRAMS / "kiln", *words], cwd=tmp_path, stdout=subprocess.PIPE) as run:
        events = map(json.loads, run.stdout)
        ends = (e["state"] for e in events if e["type"] == "state" and e["state"] != "running")
        try:
            assert next(ends) == "succeeded"
            write(tmp_path, {"parts/p.map": prefab + "{"})
            assert next(ends) == "failed"
            write(tmp_path, {"parts/p.map": prefab})
            assert next(ends) == "succeeded"
            with pytest.raises(subprocess.TimeoutExpired):
                run.wait(0.5)
        finally:
            run.terminate()
        assert list(ends) == []


def test_watch_takes_its_own_log_for_no_source(tmp_path):
    write(tmp_path, {"a.map": quake_room("")})
    words = [PROGRAMS / "kiln", "build", "a.map", "-o", "out", "--watch", "--target=quake"]
    log = tmp_path / "build.log"
    with log.open("w") as file, subprocess.Popen(words, cwd=tmp_path, stdout=file) as run:
        try:
            while run.poll() is None and not (tmp_path / "out/report.json").exists():
                time.sleep(0.05)
            time.sleep(1)
        finally:
            run.terminate()
    assert log.read_text().count("cleave: succeeded") == 1


def test_watch_ends_where_no_save_can_help(tmp_path):
    write(tmp_path, {"a.kmap": ROOM})
    assert "needs --output" in kiln(tmp_path, "build", "a.kmap", "--watch", status=2, timeout=20)


def test_clean_removes_only_what_builds_wrote_and_the_cache(tmp_path):
    write(tmp_path, {"p/maps/a.kmap": ROOM, "out/notes.json": "{}", "out/old.kbsp": "mine"})
    cached = {"env": {**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache")}}
    kiln(tmp_path, "build", "p", "-o", "out", "--quality=fast", **cached)
    assert list(tmp_path.glob("cache/kiln/*/*/*"))
    write(tmp_path, {"out/a.kwalk": "edited"})
    assert "a.kbsp" in kiln(tmp_path, "build", "p", "-o", "out", "--clean", **cached)
    assert sorted(os.listdir(tmp_path / "out")) == ["a.kwalk", "notes.json", "old.kbsp"]
    assert not list(tmp_path.glob("cache/kiln/*/*/*"))


def test_clean_leaves_other_maps_outputs(tmp_path):
    write(
        tmp_path,
        {
            "a.kmap": ROOM,
            "My Map?.v2.kmap": ROOM,
            "c/a.kmap": ROOM,
            "c/kiln.json": '{"map_name": "c"}',
        },
    )
    kiln(tmp_path, "build", "a.kmap", "-o", "out", "--quality=fast")
    of_a = sorted(os.listdir(tmp_path / "out"))
    said = kiln(tmp_path, "build", "nosuch.map", "-o", "out", "--clean", status=1)
    assert "there is no file or folder nosuch.map" in said
    for words in ["My Map?.v2.kmap"], ["c/a.kmap"], ["a.kmap", "--map-name=b"]:
        kiln(tmp_path, "build", *words, "-o", "out", "--quality=fast", "--previews")
        kiln(tmp_path, "build", *words, "-o", "out", "--clean")
        assert sorted(os.listdir(tmp_path / "out")) == of_a
    kiln(tmp_path, "build", "a.kmap", "-o", "out", "--clean")
    assert os.listdir(tmp_path / "out") == []


def test_clean_spares_its_input_and_trusts_no_record_with_other_folders(tmp_path):
    write(tmp_path, {"a.kmap": ROOM})
    kiln(tmp_path, "build", "a.kmap", "-o", "out", "--quality=fast")
    record = json.loads((tmp_path / "out/.kiln-outputs.json").read_text())
    record["files"]["../a.kwalk"] = record["files"]["a.kwalk"]
    write(tmp_path, {"out/.kiln-outputs.json": json.dumps(record)})
    write(tmp_path, {"a.kwalk": (tmp_path / "out/a.kwalk").read_bytes()})
    removed = document(tmp_path, "build", "out/a.kbsp", "-o", "out", "--clean")["removed"]
    assert removed == ["a.kwalk", "a.vault", "report.json"]
    assert "a.kwalk" in names(tmp_path) and "a.kbsp" in names(tmp_path / "out")


FILES = ["maps/a.kbsp", "maps/a.kmap", "maps/old/b.kbsp", "ui/menu.KUI", "ui/x[1].kui"]


@pytest.mark.parametrize(
    "words, listed, packed",
    [
        ("--ext kbsp --ext .kui", None, [0, 2, 3, 4]),
        ("--ext kbsp --exclude OLD/", None, [0]),
        ("--list l.txt", "\ufeff# the menu\r\nui\\\r\n\r\n maps/*.kmap ", [1, 3, 4]),
        ("--list l.txt --ext kui", "ui/x[1].kui", [4]),
    ],
)
def test_vault_pack_takes_what_its_filters_leave(tmp_path, words, listed, packed):
    write(tmp_path, {"l.txt": listed or "", **{f"c/{path}": path for path in FILES}})
    kiln(tmp_path, "vault", "pack", "c", "-o", "a.vault", *words.split())
    assert sorted(vault_paths(tmp_path / "a.vault")) == [FILES[i].lower() for i in packed]


def test_filters_that_leave_nothing_are_named_as_the_cause(tmp_path):
    write(tmp_path, {f"c/{path}": path for path in FILES})
    said = kiln(tmp_path, "vault", "pack", "c", "-o", "a.vault", "--ext=*.kbsp", status=1)
    assert "none of the 5 files in c passes --ext" in said


def test_a_listed_line_that_packs_nothing_is_an_error(tmp_path):
    write(tmp_path, {"l.txt": "ui\nmaps/old\n", **{f"c/{path}": path for path in FILES}})
    words = ["vault", "pack", "c", "-o", "a.vault", "--list=l.txt", "--exclude=old"]
    assert 'l.txt:2:1: error: "maps/old" names no file' in kiln(tmp_path, *words, status=1)
