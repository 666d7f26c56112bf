import json
import resource

import pytest

from .support import (
    LEAKING_ROOM,
    REPOSITORY,
    ROOM,
    document,
    entity,
    errors,
    kiln,
    names,
    vault_paths,
    write,
)

BUILT = ["report.json", "room.kbsp", "room.kwalk", "room.vault"]


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, {"room.kmap": ROOM})
    return tmp_path


def test_threads_and_stage_commands_give_the_same_bytes(tmp_path):
    write(tmp_path, {"hall.kmap": (REPOSITORY / "examples/hall.kmap").read_bytes()})
    for threads in "1", "2":
        kiln(tmp_path, "build", "hall.kmap", "-o", threads, "--threads", threads)
    kiln(tmp_path, "cleave", "hall.kmap")
    for stage in "umbra", "resonance", "radiance":
        kiln(tmp_path, stage, "hall.kbsp")
    for name in names(tmp_path / "1"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()
    for name in "hall.kbsp", "hall.kwalk":
        assert (tmp_path / name).read_bytes() == (tmp_path / "1" / name).read_bytes()


def test_a_leak_outdates_the_old_level_and_a_seal_the_old_leak(folder):
    kiln(folder, "build", "room.kmap", "-o", "out")
    write(folder, {"room.kmap": LEAKING_ROOM})
    assert errors(folder, "build", "room.kmap", "-o", "out")[0]["code"] == "leak"
    assert names(folder / "out") == ["report.json", "room.kleak"]
    write(folder, {"room.kmap": ROOM})
    kiln(folder, "build", "room.kmap", "-o", "out")
    assert names(folder / "out") == BUILT


def test_cleave_removes_stale_files_but_not_in_a_dry_run(folder):
    kiln(folder, "cleave", "room.kmap")
    sealed = names(folder)
    assert sealed == ["room.kbsp", "room.kmap", "room.kprt", "room.ksurf", "room.kwalk"]
    write(folder, {"room.kmap": LEAKING_ROOM})
    kiln(folder, "cleave", "room.kmap", "--dry-run", status=1)
    assert names(folder) == sealed
    kiln(folder, "cleave", "room.kmap", status=1)
    assert names(folder) == ["room.kleak", "room.kmap"]


def test_a_syntax_error_names_the_path_as_typed_and_keeps_the_old_level(folder):
    kiln(folder, "build", "room.kmap", "-o", "out")
    write(folder, {"room.kmap": 'world\n{\n\t"id" "1\n'})
    assert "./room.kmap:3:" in kiln(folder, "build", "./room.kmap", "-o", "out", status=1)
    assert names(folder / "out") == BUILT


def test_check_makes_only_a_report(folder):
    kiln(folder, "build", "room.kmap", "-o", "out", "--quality", "check")
    assert names(folder / "out") == ["report.json"]
    assert json.loads((folder / "out/report.json").read_text())["counts"]["lights"] == 1


def test_a_flag_beats_kiln_json_which_beats_the_roots(tmp_path):
    files = {"p/maps/room.kmap": ROOM, "p/maps/kiln.json": '\ufeff{"map-name": "Beside it"}'}
    write(tmp_path, {**files, "p/kiln.json": '{"map_name": "root", "quality": "fast"}'})
    kiln(tmp_path, "build", "p", "-o", "a")
    kiln(tmp_path, "build", "p", "-o", "b", "--map-name", "flag")
    kiln(tmp_path, "build", "p/maps/room.kmap", "-o", "c", "--quality=fast")
    assert vault_paths(tmp_path / "a/Beside it.vault")[0] == "maps/beside_it.kbsp"
    assert (tmp_path / "b/flag.kbsp").read_bytes() == (tmp_path / "c/Beside it.kbsp").read_bytes()


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('{\n"qualty": "fast"}', "unknown_option"),
        ('{\n"threads": 2}', "unknown_option"),
        ('{\n"samples": 99}', "invalid_option"),
        ('{\n"samples": 2,}', "syntax"),
    ],
)
def test_a_wrong_kiln_json_names_its_line(folder, text, code):
    write(folder, {"kiln.json": text})
    [error] = errors(folder, "build", "room.kmap", "-o", "out")
    assert (error["code"], error["file"], error["line"]) == (code, "kiln.json", 2)


def test_every_map_is_built_or_the_entry_but_no_autosave(tmp_path):
    maps = ("a.kmap", "B.KMAP", "autosave/a.1.kmap", "Episode 1/a.kmap")
    write(tmp_path, {f"p/maps/{name}": ROOM for name in maps})
    kiln(tmp_path, "build", "p", "-o", "all", "--quality=fast")
    levels = [path for path in vault_paths(tmp_path / "all/content.vault") if ".kbsp" in path]
    assert levels == ["maps/a.kbsp", "maps/b.kbsp", "maps/episode_1/a.kbsp"]
    assert (
        errors(tmp_path, "build", "p", "--dry-run", "--entry=A.kmap")[0]["code"] == "several_maps"
    )
    kiln(tmp_path, "build", "p", "-o", "out", "--quality=fast", "--entry", "maps\\b.kmap")
    assert vault_paths(tmp_path / "out/B.vault") == ["maps/b.kbsp", "maps/b.kwalk"]


def test_outputs_inside_the_project_stay_out_of_its_vault(tmp_path):
    write(tmp_path, {"maps/room.kmap": ROOM, "maps/old.kbsp": "sent"})
    for _ in range(2):
        kiln(tmp_path, "build", ".", "-o", "out", "--quality=fast")
        paths = vault_paths(tmp_path / "out/room.vault")
        assert paths == ["maps/old.kbsp", "maps/room.kbsp", "maps/room.kwalk"]


def test_the_content_root_is_found_above_the_map(tmp_path):
    room = ROOM.replace("dev/floor", "mine/floor")
    write(tmp_path, {"game/stuff/levels/room.kmap": room})
    write(tmp_path, {"game/stuff/materials/mine/floor.kmat": 'lit { "$basetexture" "dev/grid" }'})

    def missing():
        kiln(tmp_path, "build", "game/stuff/levels/room.kmap", "-o", "out", "--quality=check")
        return json.loads((tmp_path / "out/report.json").read_text())["missing"]["materials"]

    assert missing() == ["mine/floor"]
    write(tmp_path, {"game/game.kproj": 'project\n{\n\t"content" "stuff"\n}\n'})
    assert missing() == []


@pytest.mark.parametrize(
    "words",
    [
        "",
        "bake",
        "build room.kmap",
        "build room.kmap -o",
        "build room.kmap -o out --samples 9",
        "build room.kmap -o out --content nowhere",
        "build room.kmap -o out --forbid a --forbid b",
        "build room.kmap -o out --map-name a/b",
        "build room.kmap -o room.kmap",
        "--threads 2 build room.kmap -o out",
        "resonance room.kbsp --fast --extra",
        "cleave room.kmap -o room.kmap",
        "umbra room.kbsp --samples 2",
        "inspect room.kbsp colours",
        "inspect room.kbsp lightmaps -o room.kbsp",
    ],
)
def test_wrong_usage_exits_with_2_and_writes_nothing(folder, words):
    kiln(folder, *words.split(), status=2)
    assert names(folder) == ["room.kmap"]


def test_running_out_of_memory_is_a_limit(folder):
    with (folder / "huge.kmap").open("wb") as file:
        file.truncate(1 << 30)

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))

    output = kiln(folder, "cleave", "huge.kmap", "--json", status=3, preexec_fn=limit)
    assert json.loads(output)["code"] == "memory_limit"


def test_inspect_describes_the_level(folder):
    kiln(folder, "build", "room.kmap", "-o", ".")
    info = document(folder, "inspect", "room.kbsp")
    assert info["visibility"] and info["acoustics"] and info["lighting"]
    for topic in "faces", "entities", "clusters":
        assert len(document(folder, "inspect", "room.kbsp", topic)) == info["counts"][topic]
    assert "message: Room\n" in kiln(folder, "inspect", "room.kbsp", "worldspawn")
    assert "dev/floor" in kiln(folder, "inspect", "room.kbsp", "textures")
    assert all(r["used"] <= r["most"] for r in document(folder, "inspect", "room.kbsp", "limits"))
    kiln(folder, "inspect", "room.kbsp", "lightmaps", "-o", "light.png")
    assert (folder / "light.png").read_bytes().startswith(b"\x89PNG")
    assert errors(folder, "inspect", "room.kmap")[0]["code"] == "corrupt_level"


def test_a_vault_unpacks_to_what_was_packed_and_shows_damage(tmp_path):
    write(tmp_path, {"in/Maps/É.kbsp": "level", "in/empty": ""})
    kiln(tmp_path, "vault", "pack", "in", "-o", "a.vault")
    kiln(tmp_path, "vault", "unpack", "a.vault", "-o", "back")
    assert (tmp_path / "back/maps/é.kbsp").read_text() == "level"
    assert document(tmp_path, "vault", "verify", "a.vault") == {"files": 2, "bytes": 5}
    write(tmp_path, {"a.vault": (tmp_path / "a.vault").read_bytes().replace(b"level", b"lever")})
    assert errors(tmp_path, "vault", "verify", "a.vault")[0]["code"] == "corrupt_vault"
    write(tmp_path, {"in/EMPTY": ""})
    assert errors(tmp_path, "vault", "pack", "in", "-o", "b")[0]["code"] == "unpackable_name"


def test_version_gives_the_limits_of_maps_and_archives(tmp_path):
    limits = document(tmp_path, "version")["limits"]
    assert limits["map"]["brushes"] >= 100_000 and limits["archive"]["entries"] == 50_000


def test_convert_keeps_the_level_and_never_overwrites_its_input(folder):
    kiln(folder, "convert", "room.kmap", "-o", "./room.kmap", status=2)
    assert (folder / "room.kmap").read_text() == ROOM
    kiln(folder, "convert", "room.kmap", "-o", "new/room.kmap")
    for source in "room.kmap", "new/room.kmap":
        kiln(folder, "cleave", source)
    assert (folder / "room.kbsp").read_bytes() == (folder / "new/room.kbsp").read_bytes()


def test_convert_and_preview_answer_with_one_document(folder):
    kiln(folder, "cleave", "room.kmap")
    for words in ("convert", "room.kmap", "-o", "a.kmap"), ("preview", "room.kbsp", "-o", "a.png"):
        assert document(folder, *words)["state"] == "succeeded"
    write(folder, {"empty.map": ""})
    failed = json.loads(kiln(folder, "convert", "empty.map", "-o", "b.kmap", "--json", status=1))
    assert (failed["state"], failed["diagnostics"][0]["code"]) == ("failed", "not_a_map")


def test_a_portal_file_that_is_named_must_be_there(folder):
    kiln(folder, "cleave", "room.kmap")
    [error] = errors(folder, "resonance", "room.kbsp", "--portals", "absent.kprt")
    assert error["code"] == "unreadable_file"


def test_a_task_sees_only_the_files_that_it_declares(tmp_path):
    source = ROOM + entity("misc_external_map", _external_map="parts/p.kmap")
    write(tmp_path, {"in/source/a.kmap": source, "in/source/parts/p.kmap": ROOM})
    (tmp_path / "out").mkdir()
    task = {"version": 1, "parameters": {"map": "a.kmap"}, "outputs": ["entities"]}
    for declared, status in ("source/other/", 1), ("source/parts/p.kmap", 0):
        write(tmp_path, {"task.json": json.dumps({**task, "inputs": ["source/a.kmap", declared]})})
        told = kiln(tmp_path, "task", "cleave", status=status)
        assert ("missing_prefab" in told) == bool(status)
    assert names(tmp_path / "out") == ["entities"]
