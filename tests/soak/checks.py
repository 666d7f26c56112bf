"""What must hold of a build and of a data folder, whatever went wrong before."""

import os
import random
import subprocess

from tests.service.harness import eventually, sha256

FULL = bool(os.environ.get("SOAK"))


def some(steps, count):
    """All of them under `make soak`, and otherwise a seeded few."""
    return list(steps) if FULL else sorted(random.Random(1).sample(steps, count))


def assert_whole(client, build, seen=None):
    """`seen` are its events as they came live. Gives the build as it ended."""
    events, build = list(client.follow(build)), client.status(build)
    assert seen in (None, events)
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    states = [event["state"] for event in events if event["type"] == "state"]
    assert states == ["queued", "running", build["state"]]
    ended = [event["task"] for event in events if event.get("status") == "succeeded"]
    assert len(ended) == len(set(ended))
    artifacts = [event for event in events if event["type"] == "artifact"]
    names = sorted(artifact["name"] for artifact in artifacts)
    assert names == sorted(artifact["name"] for artifact in build["artifacts"])
    assert build["state"] != "succeeded" or "manifest.json" in names
    for artifact in artifacts:
        assert sha256(client.artifact(build, artifact["name"])) == artifact["sha256"]
        assert client.verifies(build, artifact["name"], client.daemon.key())
    return build


def leftovers(daemon):
    """Whatever an idle daemon has no reason to keep."""
    kept = {"blobs", "kilnd.scratch", "kilnd.key", "kilnd.pub", "link.key", "admin.token"}
    kept |= {"catalog.db", "catalog.db-wal", "catalog.db-shm"}
    return [
        *(path for path in daemon.data.iterdir() if path.name not in kept),
        *daemon.drafts(),
        *daemon.data.glob("blobs/*draft-*"),
        *daemon.data.glob("kilnd.scratch/sandbox/task-*"),
    ]


def assert_tidy(daemon):
    eventually(lambda: not daemon.tasks() and not leftovers(daemon))
    assert daemon.sql("PRAGMA integrity_check") == "ok"
    assert not daemon.sql("PRAGMA foreign_key_check")
    assert not daemon.sql("SELECT id FROM builds WHERE ended = 0")
    blobs = list(daemon.data.glob("blobs/sha256/*"))
    assert blobs
    for blob in blobs:
        assert sha256(subprocess.check_output(["zstd", "-dc", blob])) == blob.name
