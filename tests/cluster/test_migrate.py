"""`kilnd migrate`. tests/promises/test_stored.py migrates the folders of earlier releases too."""

import json
import os
import subprocess
from contextlib import contextmanager

import pytest

from tests.cluster.servers import postgres_program, psql
from tests.service.harness import BIN, Client, as_flags, eventually, refused


@pytest.fixture
def alone(daemons, scripted):
    return daemons.start(database=None, **scripted)


def migrate(daemon, target):
    result = refused("migrate", "--json", data=daemon.data, **target)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def all_that_is_served(client, builds):
    paths = ["/v1/builds", "/v1/keys", "/v1/tokens", "/v1/webhooks", "/v1/content-sets/jam"]
    for build in builds:
        paths += [f"/v1/builds/{build['id']}", f"/v1/builds/{build['id']}/events"]
        paths += [each["url"] + end for each in build["artifacts"] for end in ("", ".minisig")]
    answers = {path: client.call("GET", path) for path in paths}
    assert all(answer.ok for answer in answers.values())
    return {path: answer.content for path, answer in answers.items()}


@contextmanager
def held_migration(daemon, target):
    """Gives it once it has copied the blobs, and stands before a table that the test has locked."""
    url = target["database"]
    refused("token", "list", database=url)  # makes the tables
    waiting = "SELECT count(*) FROM pg_locks WHERE relation = 'events'::regclass AND NOT granted"
    command = [BIN / "kilnd", "migrate", *as_flags(target | {"data": daemon.data})]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([postgres_program("psql"), "-XAtq", url], **pipes) as holder:
        print("BEGIN; LOCK events; SELECT 1;", file=holder.stdin, flush=True)
        holder.stdout.readline()
        with subprocess.Popen(command) as migration:
            try:
                eventually(lambda: psql(url, waiting) == "1", 120)
                yield migration
            finally:
                holder.stdin.close()


def test_a_migrated_folder_serves_the_same_even_after_an_interruption(daemons, alone, storage):
    owner = alone.owner()
    files = {f"{number}.wad": os.urandom(2000) for number in range(600)}
    owner.ok("PUT", "/v1/content-sets/jam", json=owner.put_files(files))
    builds = [owner.build("put old key", label="jam:7"), owner.build("exit 1", subject="ann")]
    alone.command("key", "rotate")
    builds.append(owner.build("count 500000"))
    owner.ok("POST", "/v1/webhooks", json={"url": "http://localhost:1/"})
    subject = owner.mint(subject="ann")
    link = owner.ok("POST", f"/v1/builds/{builds[0]['id']}/links")["events_url"]
    before, target = all_that_is_served(owner, builds), storage.settings()
    assert "another kilnd" in refused("migrate", data=alone.data, **target).stderr
    alone.stop()

    with held_migration(alone, target) as migration:
        migration.kill()
        migration.wait()
    assert "run it again" in refused("gc", **target).stderr
    psql(target["database"], "DELETE FROM objects WHERE sha256 > '8'")  # as if it was cut earlier
    result = migrate(alone, target)
    assert result["blobs_present"] > 200 and result["blobs_copied"] > 200
    assert (result["builds"], result["blobs_damaged"], result["done_before"]) == (3, [], False)
    assert migrate(alone, target)["done_before"]

    api = daemons.join(alone, role="api", **target)  # with the key, and nothing else of the folder
    assert all_that_is_served(Client(api, owner.token), builds) == before
    assert len(Client(api, subject.token).ok("GET", "/v1/builds")["builds"]) == 1
    assert api.stranger.call("GET", link).ok
    daemons.join(api, verb="worker")
    owner = Client(api, owner.token)
    assert all(stage["cached"] for stage in owner.build("count 500000")["stages"])
    build = owner.build("copy in/content/599.wad", content_set="jam")
    assert owner.artifact(build, "result.txt") == files["599.wad"]


def test_a_damaged_blob_is_named_and_the_rest_is_moved(daemons, alone, storage):
    lost, kept = alone.admin.build("put lost"), alone.admin.build("put kept")
    alone.stop()
    damaged, target = lost["artifacts"][0]["sha256"], storage.settings()
    (alone.data / "blobs" / "sha256" / damaged).write_bytes(b"rot")
    assert migrate(alone, target)["blobs_damaged"] == [damaged]
    assert daemons.join(alone, **target).admin.verifies(kept, "result.txt", alone.key())


def test_blobs_that_a_crash_has_unlisted_are_not_left_behind(daemons, alone, storage):
    build, target = alone.admin.build("put kept"), storage.settings()
    alone.stop()
    with held_migration(alone, target) as migration:
        psql(target["database"], "UPDATE objects SET written = 0")
    assert migration.returncode == 4
    assert not migrate(alone, target)["done_before"]
    assert daemons.join(alone, **target).admin.verifies(build, "result.txt", alone.key())


def test_a_database_in_use_is_refused(daemons, alone, scripted):
    alone.stop()
    target = daemons.start(**scripted).shared()
    assert "another service" in refused("migrate", data=alone.data, **target).stderr
