"""`previews=true`: made in the sandbox, after the level, and signed like all else."""

import json
import subprocess

from harness import BIN, ROOM, sha256

PREVIEWS = ["room.glb", "room.png", "room.overview.png"]


def names(build):
    return [artifact["name"] for artifact in build["artifacts"]]


def test_previews_follow_the_level_and_are_those_of_a_local_build(daemon, tmp_path):
    owner = daemon.owner()
    build = owner.build(ROOM.read_text(), name="room.kmap", previews="true")
    assert build["state"] == "succeeded", build["failure"]
    served = [event["name"] for event in owner.follow(build) if event["type"] == "artifact"]
    assert served.index("room.kbsp") < served.index("room.glb")
    subprocess.run([BIN / "kiln", "build", ROOM, "--previews", "-o", tmp_path], check=True)
    subjects = json.loads(owner.artifact(build, "manifest.json"))["subject"]
    signed = {subject["name"]: subject["digest"]["sha256"] for subject in subjects}
    for name in PREVIEWS:
        assert signed[name] == sha256(owner.artifact(build, name))
        assert signed[name] == sha256((tmp_path / name).read_bytes())


def test_a_leak_fails_the_build_and_still_serves_its_picture(daemon):
    owner = daemon.owner()
    leaking = ROOM.read_text().replace('"origin" "192 128 120"', '"origin" "192 128 900"')
    for _ in "fresh", "cached":
        build = owner.build(leaking, name="room.kmap", previews="true")
        assert build["failure"]["code"] == "leak"
        assert owner.artifact(build, "room.leak.png").startswith(b"\x89PNG")
        assert "room.leak.glb" in names(build) and "room.glb" not in names(build)


def test_an_uploaded_level_gets_previews(daemon, tmp_path):
    subprocess.run([BIN / "kiln", "build", ROOM, "--target=quake3", "-o", tmp_path], check=True)
    build = daemon.owner().build(
        (tmp_path / "room.bsp").read_bytes(), name="room.bsp", previews="true"
    )
    assert set(PREVIEWS) < set(names(build))
