"""A compiled level is described, by tasks in the sandbox."""

import json
import subprocess

import pytest
from harness import BIN, ROOM


@pytest.fixture
def level(tmp_path):
    command = [BIN / "kiln", "build", ROOM, "-o", tmp_path, "--target=quake", "--quality=fast"]
    subprocess.run(command, check=True, capture_output=True)
    return tmp_path / "room.bsp"


def test_an_uploaded_level_gets_its_report_and_audit(daemon, level):
    owner = daemon.owner()
    build = owner.build(level.read_bytes(), name="Room.BSP")
    assert build["state"] == "succeeded", build["failure"]
    assert {"load", "audit", "report"} <= {stage["stage"] for stage in build["stages"]}
    local = subprocess.check_output([BIN / "kiln", "audit", level, "--json"])
    assert json.loads(owner.artifact(build, "audit.json")) == json.loads(local)
    report = json.loads(owner.artifact(build, "report.json"))
    assert (report["format"], report["counts"]["bytes"]) == ("bsp29", level.stat().st_size)


def test_a_cut_upload_is_the_inputs_fault(daemon, level):
    failure = daemon.owner().build(level.read_bytes()[:-40], name="room.bsp")["failure"]
    assert (failure["kind"], failure["code"]) == ("input", "corrupt_level")
    assert "lump" in failure["message"]
