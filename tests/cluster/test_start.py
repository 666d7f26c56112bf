"""Settings that stop the start."""

import uuid

import pytest

from tests.cluster.servers import KEYS, PASSWORD, free_ports, psql
from tests.service.harness import refused


@pytest.fixture
def refusal(daemons, stage, storage):
    def start(*words, **settings):
        usual = {"listen": "127.0.0.1:0", "data": daemons.folder / "refused", "kiln": stage}
        result = refused(*words, **(usual | settings))
        assert result.returncode in (2, 4)
        for secret in (PASSWORD, KEYS["AWS_SECRET_ACCESS_KEY"], "hunter"):
            assert secret not in result.stderr + result.stdout
        return result.stderr

    return start


@pytest.mark.parametrize("verb", ["serve", "worker"])
@pytest.mark.parametrize(
    ("setting", "old", "new", "cause"),
    [
        ("database", PASSWORD, "hunter2", "password authentication failed"),
        ("database", "/service_", "/none_", "does not exist"),
        ("database", "postgres://", "mysql://", "must look like postgres://"),
        ("database", PASSWORD, "my@hunter2", "%40"),
        ("database", PASSWORD, "hunter/hunter", "%2F"),
        ("database", PASSWORD, "hunter%zz", "%25"),
        ("database", f"{PASSWORD}@127.0.0.1:", "hunter", "check its port"),
        ("blobs", "s3://kilnd", "s3://absent", "NoSuchBucket"),
        ("blobs", "s3://", "s3://key:hunter2@", "must look like s3://"),
        ("s3_endpoint", "http://", "http://key:hunter2@", "must look like https://"),
    ],
)
def test_a_wrong_url_is_named_without_its_secret(refusal, storage, verb, setting, old, new, cause):
    settings = storage.settings()
    settings[setting] = settings[setting].replace(old, new)
    assert cause in refusal(verb, **settings)


def test_a_server_that_is_not_there(refusal, storage):
    address = f"127.0.0.1:{free_ports(1)[0]}"
    assert "refused" in refusal(database=f"postgres://kilnd:hunter2@{address}/kilnd")
    assert address in refusal(**storage.settings() | {"s3_endpoint": f"http://{address}"})


def test_of_several_addresses_each_says_why_it_failed(refusal, storage):
    url = storage.settings()["database"].replace(
        f"{PASSWORD}@", f"hunter2@127.0.0.1:{free_ports(1)[0]},"
    )
    message = refusal(database=url)
    assert "Connection refused" in message and "password authentication failed" in message


def test_a_database_that_cannot_hold_all_text_is_refused(refusal, storage):
    name = f"latin_{uuid.uuid4().hex}"
    psql(storage.postgres_url, f"CREATE DATABASE {name} ENCODING 'LATIN1' TEMPLATE template0")
    assert "UTF8" in refusal(database=storage.postgres_url.removesuffix("postgres") + name)


def test_wrong_or_missing_keys_of_the_store(refusal, storage, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
    assert "403 SignatureDoesNotMatch" in refusal(**storage.settings())
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert "needs AWS_ACCESS_KEY_ID" in refusal(**storage.settings())


def test_a_catalog_is_used_only_with_its_own_blobs(refusal, daemons, stage, storage):
    ours, new = daemons.start(kiln=stage).shared(), storage.settings()
    for verb in ("serve", "gc"):
        assert "elsewhere" in refusal(verb, **ours | {"blobs": new["blobs"]})
        assert "elsewhere" in refusal(verb, database=ours["database"])
        assert "another catalog" in refusal(verb, **ours | {"database": new["database"]})


def test_a_data_folder_is_not_left_behind_by_mistake(refusal, daemons, stage, storage):
    alone, new = daemons.start(kiln=stage, database=None), storage.settings()
    alone.stop()
    for settings in (new, new | {"database": None}, new | {"blobs": None}):
        assert "kilnd migrate" in refusal(data=alone.data, **settings)
    alone.start()


def test_a_second_api_node_needs_the_key_and_a_worker_both_servers(refusal, daemons, stage):
    ours = daemons.start(kiln=stage).shared()
    assert "copy it from another node" in refusal(**ours)
    assert "--blobs" in refusal("worker", database=ours["database"])
    assert "needs database and blobs" in refusal(role="api")


def test_a_database_of_a_newer_release_is_refused(refusal, daemons, stage):
    ours = daemons.start(kiln=stage).shared()
    psql(ours["database"], "INSERT INTO schema_versions VALUES (999)")
    assert "newer kilnd" in refusal("worker", **ours)


@pytest.mark.parametrize("left_out", ["database", "blobs"])
def test_either_server_also_works_without_the_other(daemons, stage, storage, left_out):
    daemon = daemons.start(kiln=stage, **storage.settings() | {left_out: None})
    build = daemon.admin.build("put x")
    daemon.stop()
    daemon.start()
    assert not daemon.command("gc", "--gc-grace=0")["builds"]
    assert daemon.admin.verifies(build, "result.txt", daemon.key())
