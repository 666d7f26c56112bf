"""The main job, with the real compiler."""

import io
import json
import os
import re
import subprocess
import sys
import tarfile
import zipfile

import pytest
from harness import BIN, ROOM, ROOT, sha256

ROOM_TEXT = ROOM.read_text()
LEAKING = (
    '{\n"classname" "worldspawn"\n{\n'
    + "".join(
        f"{face} wall 0 0 0 1 1\n"
        for face in [
            "( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 )",
            "( 0 0 0 ) ( 0 0 1 ) ( 1 0 0 )",
            "( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 )",
            "( 64 64 16 ) ( 64 65 16 ) ( 65 64 16 )",
            "( 64 64 16 ) ( 65 64 16 ) ( 64 64 17 )",
            "( 64 64 16 ) ( 64 64 17 ) ( 64 65 16 )",
        ]
    )
    + '}\n}\n{\n"classname" "info_player_start"\n"origin" "32 32 48"\n}\n'
)


def build_room(client, text=ROOM_TEXT, **parameters):
    build = client.build(text, name="room.kmap", **parameters)
    assert build["state"] == "succeeded", build["failure"]
    return build


def hashes(build):
    return {a["name"]: a["sha256"] for a in build["artifacts"] if a["name"] != "manifest.json"}


def cached(build):
    return {stage["stage"] for stage in build["stages"] if stage["cached"]}


def test_stock_minisign_accepts_every_artifact_and_no_changed_one(daemon, tmp_path):
    owner = daemon.owner()
    build = build_room(owner)
    names = [artifact["name"] for artifact in build["artifacts"]]
    assert {"room.kbsp", "room.kwalk", "room.vault", "report.json"} < set(names)
    for name in names:
        data = owner.artifact(build, name)
        (tmp_path / name).write_bytes(data)
        (tmp_path / f"{name}.minisig").write_bytes(owner.artifact(build, f"{name}.minisig"))
        verify = ["minisign", "-V", "-H", "-p", daemon.public_key, "-m", tmp_path / name]
        assert f"file:{name}\tbuild:{build['id']}" in subprocess.check_output(verify, text=True)
        (tmp_path / name).write_bytes(bytes([data[0] ^ 1]) + data[1:])
        assert subprocess.run(verify, capture_output=True, check=False).returncode == 1


def test_the_manifest_comes_last_and_names_inputs_and_artifacts(daemon):
    owner = daemon.owner()
    build = build_room(owner, quality="fast")
    assert build["artifacts"][-1]["name"] == "manifest.json"
    manifest = json.loads(owner.artifact(build, "manifest.json"))
    assert {s["name"]: s["digest"]["sha256"] for s in manifest["subject"]} == hashes(build)
    definition = manifest["predicate"]["buildDefinition"]
    source = {"name": "source/room.kmap", "digest": {"sha256": sha256(ROOM_TEXT.encode())}}
    assert source in definition["resolvedDependencies"]
    assert definition["externalParameters"]["options"] == {"quality": "fast"}


def test_the_service_gives_the_bytes_of_a_local_build(daemon, tmp_path):
    (tmp_path / "room.kmap").write_text(ROOM_TEXT)
    subprocess.run([BIN / "kiln", "build", "room.kmap", "-o", "out"], cwd=tmp_path, check=True)
    remote = hashes(build_room(daemon.owner()))
    assert remote == {name: sha256((tmp_path / "out" / name).read_bytes()) for name in remote}


@pytest.mark.parametrize(
    ("target", "extensions"),
    [("bsp2", "bsp lit prt"), ("goldsrc", "bsp prt"), ("qfusion", "bsp pk3 prt")],
)
def test_a_classic_target_gives_local_bytes_and_reuses_visibility(
    daemon, tmp_path, target, extensions
):
    keep = ROOT / "tests/engine/keep.map"
    subprocess.run([BIN / "kiln", "build", keep, "-o", tmp_path, "--target", target], check=True)
    owner = daemon.owner()
    first = owner.build(keep.read_bytes(), name="keep.map", target=target)
    local = (tmp_path / f"keep.{extension}" for extension in extensions.split())
    assert {path.name: sha256(path.read_bytes()) for path in local}.items() <= hashes(first).items()
    moved = keep.read_bytes().replace(b"128 160 160", b"128 168 160")
    warm = owner.build(moved, name="keep.map", target=target)
    assert "umbra" in cached(warm)
    assert hashes(warm)["keep.bsp"] != hashes(first)["keep.bsp"]


def test_moving_a_light_reuses_visibility_and_acoustics(daemon):
    owner = daemon.owner()
    first = build_room(owner)
    assert not cached(first)
    again = build_room(owner)
    assert cached(again) == {stage["stage"] for stage in again["stages"]}
    assert hashes(again) == hashes(first)

    light = re.search(r'"classname" "light\w*"[^{}]*?"origin" "(-?\d+)', ROOM_TEXT)
    moved = ROOM_TEXT[: light.start(1)] + str(int(light[1]) + 8) + ROOM_TEXT[light.end(1) :]
    warm = build_room(owner, moved)
    assert cached(warm) == {"umbra", "resonance"}
    assert hashes(warm) == hashes(build_room(daemon.owner(), moved)) != hashes(first)


def test_changing_a_target_reuses_the_light_too(daemon):
    def aimed_at(target):
        start = '"classname" "info_player_start"'
        return ROOM_TEXT.replace(start, f'{start}\n"target" "{target}"')

    owner = daemon.owner()
    first, warm = build_room(owner, aimed_at("door")), build_room(owner, aimed_at("lift"))
    assert cached(warm) == {"umbra", "resonance", "radiance"}
    assert hashes(warm) == hashes(build_room(daemon.owner(), aimed_at("lift"))) != hashes(first)


def test_a_leak_fails_as_input_with_its_path_also_from_the_cache(daemon):
    owner = daemon.owner()
    for expected in (set(), {"plan", "cleave"}):
        build = owner.build(LEAKING, name="open.map")
        assert {s["stage"] for s in build["stages"] if s.get("cached")} == expected
        failure = build["failure"]
        assert (failure["kind"], failure["code"], failure["stage"]) == ("input", "leak", "cleave")
        (leak,) = [event for event in owner.follow(build) if event.get("code") == "leak"]
        assert len(leak["path"]) >= 2
        assert owner.artifact(build, "open.kleak")
        report = json.loads(owner.artifact(build, "report.json"))
        assert "leak" in [diagnostic["code"] for diagnostic in report["diagnostics"]]


def test_a_syntax_error_gives_file_line_and_column(daemon):
    build = daemon.owner().build(LEAKING.replace("( 0 1 0 )", "( 0 x 0 )", 1), name="bad.map")
    error = build["diagnostics"][0]
    assert (build["failure"]["kind"], error["file"], error["line"]) == ("input", "bad.map", 4)
    assert error["column"] > 1


def archive(name):
    packed, data = io.BytesIO(), ROOM_TEXT.encode()
    if name.endswith(".zip"):
        with zipfile.ZipFile(packed, "w") as zipped:
            zipped.writestr("maps/room.kmap", data)
    else:
        with tarfile.open(fileobj=packed, mode="w:gz") as tar:
            member = tarfile.TarInfo("maps/room.kmap")
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return packed.getvalue()


@pytest.mark.parametrize("name", ["entry.zip", "entry.tar.gz"])
def test_an_archive_is_unpacked_in_the_sandbox(daemon, name):
    build = daemon.owner().build(archive(name), name=name, quality="fast")
    assert build["stages"][0]["stage"] == "unpack"
    assert "room.kbsp" in hashes(build), build["failure"]


def test_what_is_no_archive_fails_as_input(daemon):
    failure = daemon.owner().build(b"\x01\x02 rubbish", name="entry.zip")["failure"]
    assert (failure["kind"], failure["stage"]) == ("input", "unpack")


def test_the_real_compiler_runs_in_an_unprivileged_container(daemons, programs):
    wrapper = [programs / "host", "root", "namespaces", "--"]
    kiln = daemons.folder / "kiln"  # where a plain user can reach it
    kiln.write_bytes((BIN / "kiln").read_bytes())
    kiln.chmod(0o755)
    build = daemons.start(wrapper, kiln=kiln).admin.build(archive("a.zip"), name="a.zip")
    assert build["state"] == "succeeded", build["failure"]


def test_the_example_hub(daemons, tmp_path):
    daemon = daemons.start(webhook_allow="127.0.0.1")
    maps, out = tmp_path / "maps", tmp_path / "out"
    maps.mkdir()
    (maps / "room.kmap").write_text(ROOM_TEXT)
    (maps / "open.map").write_text(LEAKING)
    hub = [sys.executable, ROOT / "examples/hub/hub.py", maps, out, "--pubkey", daemon.public_key]
    environment = {"PATH": os.environ["PATH"], "KILN_SERVER": daemon.url}
    environment["KILN_TOKEN"] = daemon.owner().token
    printed = subprocess.check_output(hub, env=environment, text=True, timeout=120)
    assert "room.kmap: succeeded" in printed
    assert "open.map: failed" in printed
    assert (out / "room.kmap/room.kbsp.minisig").exists()
    assert (out / "open.map/open.kleak").exists()
