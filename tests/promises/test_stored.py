"""Each archive holds what a daemon had stored when it was killed with builds unfinished, and what
its API said of that then."""

import json
import subprocess
import tarfile

import pytest

from tests.cluster.servers import BUCKET, postgres_program, s3
from tests.promises.record import RECORDED, catalog_version
from tests.service.harness import BIN, Client, as_flags


def archives(kind):
    return pytest.mark.parametrize("archive", sorted(p.name for p in RECORDED.glob(f"{kind}-*")))


def without_new_fields(now, then):
    """An answer may gain fields at any depth, but keeps every field and item that it had."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: without_new_fields(now[key], then[key]) for key in now if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_new_fields, now, then))
    return now


def assert_serves_all(daemon, expected):
    owner, ended = Client(daemon, expected["token"]), expected["ended"]
    assert without_new_fields(owner.status(ended), ended) == ended
    assert list(owner.follow(ended)) == expected["events"]
    listed = owner.ok("GET", "/v1/builds?label=jam:7")["builds"]
    assert [build["id"] for build in listed] == [ended["id"]]
    for build in [ended, *({"id": each} for each in expected["unfinished"])]:
        assert owner.finish(build)["state"] == "succeeded"
        assert owner.verifies(build, "result.txt", daemon.key())
    assert daemon.sql("SELECT count(*) FROM cache WHERE bytes = 0") == "0"
    assert daemon.sql("SELECT bytes FROM content_sets WHERE name = 'jam'") == "261"
    build = owner.build("copy in/content/a.wad", content_set="jam")
    assert owner.artifact(build, "result.txt") == b"in a set"


def unpack(archive, folder):
    with tarfile.open(RECORDED / archive) as packed:
        packed.extractall(folder)
    return json.loads((folder / "expected.json").read_text())


@archives("folder")
def test_an_old_folder_opens_whole(daemons, stage, archive):
    expected = unpack(archive, daemons.folder)
    settings = {"data": daemons.folder / "data", "database": None}
    if daemons.storage:
        settings |= daemons.storage.settings()
        subprocess.run([BIN / "kilnd", "migrate", *as_flags(settings)], check=True)
    assert_serves_all(daemons.start(kiln=stage, keep_builds=0, **settings), expected)


@archives("cluster")
def test_an_old_database_and_bucket_open_whole(daemons, stage, archive):
    if not daemons.storage:
        pytest.skip("needs PostgreSQL and an S3 store, which `make test-cluster` starts")
    expected, settings = unpack(archive, daemons.folder), daemons.storage.settings()
    restore = [postgres_program("psql"), "-Xq", "-v", "ON_ERROR_STOP=1", settings["database"]]
    subprocess.check_output([*restore, "-f", daemons.folder / "database.sql"])
    bucket, prefix = daemons.folder / "bucket", settings["blobs"].removeprefix(f"s3://{BUCKET}")
    for file in filter(lambda path: path.is_file(), bucket.rglob("*")):
        key = f"{prefix}/{file.relative_to(bucket)}"
        assert s3(settings["s3_endpoint"], "PUT", key, file.read_bytes()) is not None
    daemon = daemons.start(kiln=stage, keep_builds=0, data=daemons.folder / "data", **settings)
    assert_serves_all(daemon, expected)


def test_todays_version_is_recorded(daemons, stage):
    version = catalog_version(daemons, stage)
    for kind in ("folder", "cluster"):
        assert (RECORDED / f"{kind}-{version}.tar.gz").exists(), "see docs/contributing.md"
