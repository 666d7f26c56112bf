"""What lies in the store stays within the quotas, and the cache is never the cause of a fault."""

import io
import random
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import ROOM, eventually, problem, sha256
from stored import StoredBlob, stored_bytes

MEGABYTE = 1 << 20


def noisy(script, size, seed):
    """A script that copies itself into its result, with a tail that does not compress."""
    head = f"{script}\nexit 0\n".encode()
    return head + random.Random(seed).randbytes(size - len(head))


def delete(client, build):
    client.ok("DELETE", f"/v1/builds/{build['id']}")


@pytest.mark.parametrize("whose", ["quota", "subject"])
@pytest.mark.parametrize("wait", [0, 60])
def test_uploading_and_deleting_stays_within_the_quota(daemons, stage, whose, wait):
    daemon = daemons.start(kiln=stage, **{f"{whose}_storage": "4M"})
    ann = daemon.owner().mint(subject="ann")
    for seed in range(16):
        delete(ann, ann.submit(noisy("put a\ncopy in/source/a.map", MEGABYTE, seed), wait=wait))
    eventually(lambda: stored_bytes(daemon) <= 4 * MEGABYTE, 5)
    eventually(lambda: not list(daemon.data.glob("kilnd.scratch/sandbox/tree-*")) or not wait, 5)


def test_the_cache_yields_its_oldest_and_only_the_partys_own(daemons, stage):
    daemon = daemons.start(kiln=stage, subject_storage="5M")
    owner = daemon.owner()

    def was_cached(subject, seed):
        build = owner.build(noisy("copy in/source/a.map", MEGABYTE, seed), subject=subject)
        delete(owner, build)
        return build["stages"][1]["cached"]

    assert not was_cached("bob", 100)
    assert not any(was_cached("ann", seed) for seed in range(8))
    assert [was_cached("bob", 100), was_cached("ann", 7), was_cached("ann", 0)] == [
        True,
        True,
        False,
    ]


def test_deleting_takes_nothing_that_another_names(daemons, stage):
    daemon = daemons.start(kiln=stage, quota_storage="400k", quota_rate=0, checkout_cache=0)

    def churn(owner):
        for number in range(12):
            script = noisy("copy in/source/a.map", 100_000, number % 3)
            delete(owner, owner.submit(script))
            build = owner.build(script)
            assert owner.artifact(build, "result.txt") == script
            delete(owner, build)

    with ThreadPoolExecutor() as pool:
        list(pool.map(churn, [daemon.owner() for _ in range(3)]))


def test_a_queue_cannot_store_many_times_the_quota(daemons, stage):
    daemon = daemons.start(kiln=stage, quota_storage="1M", quota_running=1)
    owner = daemon.owner()
    first = owner.submit("log up\nsleep 600000")
    owner.await_log(first)
    queued = [owner.submit(f"count {120_000 + number}") for number in range(5)]  # 730 kB each
    delete(owner, first)
    failures = [owner.finish(build)["failure"] for build in queued]
    assert [each and (each["kind"], each["code"]) for each in failures] == [
        None,
        *[("limit", "quota_storage")] * 4,
    ]


def test_tiny_files_count_as_what_they_take(daemons, stage):
    owner = daemons.start(kiln=stage, quota_storage="100k").owner()
    files = [("file", (f"{number}.txt", str(number))) for number in range(100)]
    assert problem(owner.call("POST", "/v1/builds", files=files)) == (429, "quota_storage")
    puts = [owner.call("PUT", f"/v1/blobs/{sha256(b'%d' % n)}", data=b"%d" % n) for n in range(30)]
    assert sum(put.ok for put in puts) == 25


def test_a_build_keeps_the_blobs_of_its_content_set_counted(daemons, stage):
    daemon = daemons.start(kiln=stage)
    owner = daemon.owner()
    owner.ok("PUT", "/v1/content-sets/jam", json=owner.put_files({"a.wad": b"pixels"}))
    owner.build("put x", content_set="jam")
    owner.ok("DELETE", "/v1/content-sets/jam")
    daemon.command("gc", "--keep-blobs=0")
    assert daemon.sql("SELECT sha256 FROM holdings") == sha256(b"pixels")


def test_every_damaged_result_is_made_again_by_the_build_that_meets_it(daemons):
    """Those that only later tasks read too, and the files of an archive."""
    daemon = daemons.start_split(blob_cache=0)
    owner, archive = daemon.owner(), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("maps/room.kmap", ROOM.read_text())
    first = owner.build(archive.getvalue(), name="room.zip", quality="fast")
    outputs = daemon.sql(
        "SELECT DISTINCT sha256 FROM tree_files, cache"
        f" WHERE tree = outputs AND owner = '{first['owner']}'"
    ).split()
    assert len(outputs) > len(first["artifacts"])
    for each in outputs:
        StoredBlob(daemon, each).write(b"rot")
    again = owner.build(archive.getvalue(), name="room.zip", quality="fast")
    assert again["failure"] is None
    for artifact in first["artifacts"]:
        assert sha256(owner.artifact(first, artifact["name"])) == artifact["sha256"]


def test_results_are_not_reused_once_the_libraries_are_replaced(daemons):
    folder = daemons.folder / "libraries"
    folder.mkdir()
    versions, program = folder / "versions", daemons.folder / "kiln"
    source = Path(__file__).with_name("upgradable_stage.c")
    flags = ["-D_GNU_SOURCE", "-pthread", f'-DLIBRARIES="{versions}"']
    subprocess.run(["cc", *flags, source, "-o", program], check=True)
    versions.write_text("libpng 1")
    daemon, hits = daemons.start(kiln=program, libraries=folder), []
    for line in ("libpng 1", "libpng 2", "libpng 2"):
        hits.append(daemon.admin.build("put x")["stages"][1]["cached"])
        daemon.stop()
        versions.write_text(line)
        daemon.start()
    assert hits == [False, True, False]


def test_a_sent_blob_that_turns_out_damaged_is_asked_for_again(daemons, stage):
    daemon = daemons.start(kiln=stage)
    admin, files = daemon.admin, {"a.map": b"put x"}
    listed, asked = admin.put_files(files), {"sha256": [sha256(b"put x")]}
    StoredBlob(daemon, sha256(b"put x")).write(b"rot")
    assert admin.ok("POST", "/v1/builds?wait=60", json=listed)["failure"]["retryable"]
    assert admin.ok("POST", "/v1/blobs/missing", json=asked)["missing"] == asked["sha256"]
    assert not admin.ok("POST", "/v1/builds?wait=60", json=admin.put_files(files))["failure"]


def test_lists_of_files_count_and_leave_the_catalog_with_their_set(daemons, stage):
    daemon = daemons.start(kiln=stage, quota_storage="1M")
    owner = daemon.owner()
    blob = owner.put_blob(b"x")

    def listed(mark):  # about 600 kB of rows
        return {"files": [{"path": f"{mark}/{n:040}", "sha256": blob} for n in range(2000)]}

    for mark in range(3):
        owner.ok("PUT", "/v1/content-sets/one", json=listed(mark))
    assert daemon.sql("SELECT count(*) FROM tree_files") == "2000"
    for method, path in (("PUT", "/v1/content-sets/two"), ("POST", "/v1/builds")):
        assert problem(owner.call(method, path, json=listed("more"))) == (429, "quota_storage")
    owner.ok("DELETE", "/v1/content-sets/one")
    assert daemon.sql("SELECT count(*) FROM tree_files") == "0"
