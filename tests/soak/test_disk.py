"""A disk that fails or is full. The daemon is never restarted."""

import errno
import os
import random
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.service.harness import ROOM, cut_upload, eventually, problem, sha256
from tests.soak.checks import assert_tidy, assert_whole, some


def outcome(client, response):
    """The code that the user got."""
    if not response.ok:
        return problem(response)[1]
    build = assert_whole(client, client.finish(response.json()))
    assert not build["failure"] or build["failure"]["kind"] == "server"
    return (build["failure"] or {}).get("code", "succeeded")


@pytest.mark.parametrize(
    ("error", "lasting", "code"),
    [(errno.EIO, False, "internal"), (errno.ENOSPC, True, "disk_full")],
)
def test_each_step_of_storing_may_fail(daemons, stage, faults, error, lasting, code):
    daemon = daemons.start(faults.wrapper, kiln=stage)
    admin, before, outcomes = daemon.admin, faults.steps(), Counter()
    admin.build("log a line\nput first")
    with ThreadPoolExecutor(1) as pool:
        for step in some(range(1, faults.steps() - before), 6):
            script, logged = f"log a line\nput {step}", len(daemon.log())
            faults.arm(step, error, lasting)
            sending = pool.submit(admin.send, script, wait=100)
            eventually(lambda sending=sending: sending.done() or faults.struck())
            time.sleep(0.05)  # for what is tried next to fail too
            faults.heal()
            met = outcome(admin, sending.result())
            outcomes[met] += 1
            assert met == "succeeded" or any("cause" in line for line in daemon.log()[logged:])
            again = assert_whole(admin, admin.build(script))
            assert admin.artifact(again, "result.txt") == f"{step}\n".encode()
    print(f"\n{errno.errorcode[error]} at {outcomes.total()} steps: {dict(outcomes)}")
    assert set(outcomes) - {"succeeded"} == {code}
    assert_tidy(daemon)


def send_many_files(client, mark):
    """More than are synced one by one."""
    files = [("file", (f"{number}.txt", f"{mark} {number}")) for number in range(70)]
    return client.call("POST", "/v1/builds", files=[("file", ("a.map", "put x")), *files])


def send_blob(client, mark):
    return client.call("PUT", f"/v1/blobs/{sha256(mark.encode())}", data=mark)


@pytest.mark.parametrize("send", [send_many_files, send_blob])
def test_each_step_of_an_upload_may_fail(daemons, stage, faults, send):
    daemon = daemons.start(faults.wrapper, kiln=stage)
    admin, before, outcomes = daemon.admin, faults.steps(), Counter()
    assert send(admin, "first").ok
    for step in some(range(1, faults.steps() - before), 3):
        eventually(lambda: not daemon.sql("SELECT id FROM builds WHERE ended = 0"))
        faults.arm(step, errno.EIO)
        response = send(admin, f"mark {step}")
        faults.heal()
        outcomes["succeeded" if response.ok else problem(response)[1]] += 1
        assert send(admin, f"mark {step}").ok
    print(f"\n{send.__name__}, EIO at {outcomes.total()} steps: {dict(outcomes)}")
    assert set(outcomes) - {"succeeded"} == {"internal"}
    eventually(lambda: not daemon.sql("SELECT id FROM builds WHERE ended = 0"))
    assert_tidy(daemon)


@pytest.fixture
def small_disk(daemons):
    disk = daemons.folder / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "kilnd-test", disk]
    if subprocess.run(mount, capture_output=True, check=False).returncode:
        pytest.skip("only root may mount the small file system that it fills")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(file, but_bytes):
    with file.open("wb", buffering=0) as filler, suppress(OSError):
        while True:
            filler.write(bytes(1 << 20))
    os.truncate(file, file.stat().st_size - but_bytes)


def test_a_disk_that_is_really_full(daemons, small_disk):
    """Without the floor of free space, which would keep it from coming to that."""
    daemon = daemons.start(data=small_disk / "data", min_free_disk=0)
    admin, filler, outcomes = daemon.admin, small_disk / "filler", Counter()
    for kilobytes in [0, *some(range(8, 400, 8), 3)]:
        client = daemon.owner()
        fill(filler, kilobytes << 10)
        response = client.send(ROOM.read_bytes() + b"\n" * kilobytes, wait=1)
        assert admin.call("GET", "/v1/builds").ok
        filler.unlink()
        outcomes[outcome(client, response)] += 1
        assert assert_whole(client, client.build(ROOM.read_bytes()))["state"] == "succeeded"
    print(f"\nA full disk, {outcomes.total()} times: {dict(outcomes)}")
    assert set(outcomes) - {"succeeded"} == {"disk_full"}
    assert_tidy(daemon)


def test_the_cache_yields_to_a_full_disk_before_anybody_is_refused(daemons, stage, small_disk):
    daemon = daemons.start(data=small_disk / "data", kiln=stage, min_free_disk="12M")
    admin = daemon.admin
    for seed in range(25):  # of 2 MB each, which stay in the cache
        script = b"copy in/source/a.map\nexit 0\n" + random.Random(seed).randbytes(2 << 20)
        build = admin.build(script)
        assert build["state"] == "succeeded"
        admin.ok("DELETE", f"/v1/builds/{build['id']}")
    assert daemon.stranger.call("GET", "/readyz").ok
    assert admin.build(script)["stages"][1]["cached"]
    assert_tidy(daemon)


def test_a_cut_upload_yields_to_another_users_upload(daemons, small_disk):
    daemon = daemons.start(data=small_disk / "data", min_free_disk="12M")
    first, second = (random.Random(seed).randbytes(size << 20) for seed, size in enumerate([9, 13]))
    cut_upload(daemon.owner(), f"/v1/blobs/{sha256(first)}", "k", first, 0, len(first) - 1).close()
    client = daemon.owner()
    eventually(lambda: client.call("PUT", f"/v1/blobs/{sha256(second)}", data=second).ok, 5)
