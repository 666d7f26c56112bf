"""Quotas and fairness."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import eventually, problem, sha256

FOR_EVER = "log up\nsleep 600000"


def refusal(response):
    assert int(response.headers["Retry-After"]) > 0
    return problem(response)


def test_a_hundred_queued_builds_do_not_hold_up_anothers_first(daemons, stage):
    daemon = daemons.start(kiln=stage, jobs=1)
    hub, other = daemon.owner(), daemon.owner()
    backlog = [hub.submit(f"put {i}\nsleep 500") for i in range(100)]
    assert backlog[-1]["queue_position"] > 50
    first = other.build("put first")
    ended = hub.ok("GET", "/v1/builds?state=succeeded&limit=200")["builds"]
    assert sum(first["created"] < build["ended"] < first["ended"] for build in ended) <= 3


def test_subjects_take_turns_too(daemons, stage):
    owner = daemons.start(kiln=stage, jobs=1).owner()
    backlog = [owner.submit(f"put {i}\nsleep 500", subject="ann") for i in range(20)]
    assert owner.build("put first", subject="bob")["state"] == "succeeded"
    assert owner.status(backlog[12])["state"] == "queued"


def test_neither_a_check_nor_a_cached_build_waits_behind_a_bake(daemons, stage):
    owner = daemons.start(kiln=stage, jobs=1).owner()
    owner.build("put known")
    bake = owner.submit(FOR_EVER)
    owner.await_log(bake)
    assert owner.build("put known")["state"] == "succeeded"
    waiting = owner.submit("put long")
    assert owner.build("put quick", quality="check")["state"] == "succeeded"
    assert owner.status(waiting)["ended"] is None
    owner.ok("DELETE", f"/v1/builds/{bake['id']}")
    assert owner.finish(waiting)["state"] == "succeeded"


def test_cancelling_ends_the_child(daemons, stage):
    daemon = daemons.start(kiln=stage)
    build = daemon.admin.submit(FOR_EVER)
    daemon.admin.await_log(build)
    assert daemon.tasks()
    cancelled = daemon.admin.ok("POST", f"/v1/builds/{build['id']}/cancel")
    assert [s["status"] for s in cancelled["stages"]] == ["succeeded", "cancelled", "skipped"]
    eventually(lambda: not daemon.tasks())


@pytest.mark.parametrize(
    ("setting", "value", "script", "code"),
    [
        ("rate", 1, "put x", "quota_rate"),
        ("cpu", "1ms", "count 500000", "quota_cpu"),
        ("storage", "8k", "count 5000", "quota_storage"),
    ],
)
@pytest.mark.parametrize("whose", ["quota", "subject"])
def test_quotas_bind_their_own_party(daemons, stage, whose, setting, value, script, code):
    daemon = daemons.start(kiln=stage, **{f"{whose}_{setting}": value})
    owner = daemon.owner()
    first = owner.build(script, subject="ann")
    assert refusal(owner.send(script, subject="ann")) == (429, code)
    assert owner.send(script, subject="bob").ok == (whose == "subject")
    assert daemon.owner().send(script).ok
    assert all(daemon.admin.build(script, subject="ann") for _ in range(2))
    owner.ok("DELETE", f"/v1/builds/{first['id']}")
    assert owner.send(script, subject="ann").ok == (setting == "storage")


def test_running_and_queued_builds_by_an_owners_section(daemons, stage, tmp_path):
    config = tmp_path / "kilnd.conf"
    config.write_text("[owner small]\nquota_running = 1\nquota_queued = 1\n")
    daemon = daemons.start(kiln=stage, config=config, jobs=4)
    small, other = daemon.owner("small"), daemon.owner()
    small.await_log(small.submit(FOR_EVER))
    queued = small.submit("put x", supersede="k")
    assert refusal(small.send("put y")) == (429, "quota_queued")
    for _ in range(2):
        other.await_log(other.submit(FOR_EVER))
    assert small.status(queued)["queue_position"] == 1
    assert small.send("put y", supersede="k").ok


def test_blobs_sent_at_once_do_not_pass_the_storage_quota_together(daemons, stage):
    owner = daemons.start(kiln=stage, quota_storage="100k").owner()

    def put(number):
        data = bytes([number]) * 60_000
        return owner.call("PUT", f"/v1/blobs/{sha256(data)}", data=data).status_code

    with ThreadPoolExecutor(16) as pool:
        assert sorted(pool.map(put, range(16))) == [201] + [429] * 15
