"""One user's heavy work against other users'. In a cluster, a worker runs the tasks."""

import json
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import pytest
from harness import eventually

SLEEP = "log up\nsleep 600000"
SPIN = "log up\nspin 600000"


def plan(count, **options):
    """The first line of a script that each of so many tasks carries out."""
    tasks = [
        {
            "id": f"t{i}",
            "stage": "act",
            "options": {},
            "parameters": {"n": i},
            "inputs": ["source/"],
            "outputs": [{"name": f"o{i}", "optional": True}],
        }
        for i in range(count)
    ]
    return f"plan {json.dumps({'version': 1, 'name': 'a', 'options': options, 'tasks': tasks})}\n"


def end_of(client, build):
    return client.status(build, wait=15)


def code_of(build):
    return (build["failure"] or {}).get("code")


def node_of(daemons):
    """The one that runs the tasks."""
    return daemons.started[-1]


def paused_tasks(node):
    found = []
    for pid in node.tasks():
        with suppress(OSError):
            if Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "T":
                found.append(pid)
    return found


def assert_served(client, **whose):
    for quality in ("check", "fast", "normal"):
        build = client.submit(f"put {quality}", quality=quality, **whose)
        assert end_of(client, build)["state"] == "succeeded"


@pytest.mark.parametrize("heavy_as", [{"subject": "ann"}, {}])
def test_a_user_who_holds_every_slot_keeps_nobody_waiting(daemons, stage, heavy_as):
    daemon = daemons.start_split(kiln=stage, jobs=2)
    hub = daemon.owner()
    for quality in ["normal"] * 5 + ["check"] * 5:
        hub.submit(plan(4) + SLEEP, quality=quality, **heavy_as)
    eventually(lambda: len(node_of(daemons).tasks()) >= 4)
    assert_served(daemon.owner())
    assert_served(hub, subject="bob")
    assert len(node_of(daemons).tasks()) <= 6


def test_nor_do_many_subjects_of_one_owner(daemons, stage):
    daemon = daemons.start_split(kiln=stage, jobs=1)
    hub = daemon.owner()
    for number in range(50):
        for quality in ("normal", "check"):
            hub.submit(SLEEP, quality=quality, subject=f"user {number}")
    eventually(lambda: len(node_of(daemons).tasks()) >= 3)
    assert_served(daemon.owner())


def test_nor_a_few_keep_another_subject_waiting(daemons, stage):
    hub = daemons.start_split(kiln=stage, jobs=1).owner()
    for number in range(4):
        for quality in ("normal", "check"):
            hub.submit(SLEEP, quality=quality, subject=f"user {number}")
    assert_served(hub, subject="user")


def test_heavy_work_pauses_for_a_newcomer_and_both_go_on(daemons, stage):
    daemon = daemons.start_split(kiln=stage, jobs=1)
    heavy, other, node = daemon.owner(), daemon.owner(), node_of(daemons)
    heavy.await_log(heavy.submit("spin 1000\n" + SPIN))
    [first] = node.tasks()
    assert not paused_tasks(node)
    newcomer = other.submit(SPIN)
    eventually(lambda: paused_tasks(node) == [first])
    eventually(lambda: first not in paused_tasks(node))
    assert other.status(newcomer)["state"] == "running"


def test_a_pause_is_not_wall_time(daemons, stage):
    daemon = daemons.start_split(kiln=stage, jobs=1, task_time="2s")
    heavy, node = daemon.owner(), node_of(daemons)
    build = heavy.submit("spin 600\n" + SPIN)
    heavy.await_log(build)
    [first] = node.tasks()
    for _ in range(2):
        daemon.owner().submit(SPIN)
    eventually(lambda: first in paused_tasks(node))
    build = heavy.status(build, wait=60)
    assert code_of(build) == "time_limit"
    lasted = datetime.fromisoformat(build["ended"]) - datetime.fromisoformat(build["started"])
    assert 2000 <= build["stages"][1]["wall_ms"] < lasted.total_seconds() * 1000 - 300


def test_tasks_that_outgrow_the_memory_together_take_turns(daemons, stage):
    daemon = daemons.start_split(kiln=stage, jobs=1, all_tasks_memory="100M")
    first, second, node = daemon.owner(), daemon.owner(), node_of(daemons)
    held = first.submit("hold 60\n" + SLEEP)
    first.await_log(held)
    build = second.submit("hold 60\nsleep 1500\nput done")
    eventually(lambda: node.metric("kilnd_tasks_evicted_total") == 1 and len(node.tasks()) == 1)
    assert_served(daemon.owner())
    first.ok("DELETE", f"/v1/builds/{held['id']}")
    assert end_of(second, build)["state"] == "succeeded"


@pytest.mark.slow
def test_a_task_that_gave_way_for_memory_keeps_its_place(daemons, stage):
    daemon = daemons.start_split(kiln=stage, jobs=1, all_tasks_memory="100M")
    heavy, other = daemon.owner(), daemon.owner()
    heavy.await_log(heavy.submit(plan(15) + "hold 60\nlog up\nsleep 3000"))
    build = other.submit("hold 60\nsleep 4000")
    assert other.status(build, wait=30)["state"] == "succeeded"


@pytest.mark.parametrize("quality", ["check", "fast"])
def test_a_draft_is_bounded_whatever_its_plan_says(daemons, stage, quality):
    owner = daemons.start_split(kiln=stage, jobs=1, **{f"{quality}_time": "1s"}).owner()
    asked = owner.submit(plan(1, quality="final") + SLEEP, quality=quality)
    planned = owner.submit(plan(1, quality=quality) + SLEEP)
    in_parts = owner.submit(plan(12) + "sleep 300", quality=quality)
    for build in (asked, planned, in_parts):
        build = end_of(owner, build)
        assert code_of(build) == "time_limit"
        assert f"1 seconds that quality {quality}" in build["failure"]["message"]
    assert owner.build("sleep 1100")["state"] == "succeeded"


@pytest.mark.parametrize("whose", ["quota", "subject"])
def test_a_cpu_quota_ends_running_and_queued_builds(daemons, stage, whose):
    settings = {"kiln": stage, "jobs": 3, f"{whose}_cpu": "1500ms", f"{whose}_running": 1}
    if daemons.storage:
        daemon = daemons.start(role="api", **settings)
        daemons.join(daemon, verb="worker", **{f"{whose}_cpu": None})
    else:
        daemon = daemons.start(**settings)
    hub = daemon.owner("admin")
    # No one of the three tasks would use up the quota, and none ends before they all have.
    running = hub.submit(plan(3) + "spin 1000\nsleep 600000", subject="ann")
    queued = hub.submit("put x", subject="ann")
    for build in (running, queued):
        failure = end_of(hub, build)["failure"]
        assert (failure["kind"], failure["code"]) == ("limit", "quota_cpu")
    assert daemon.owner().build("spin 300")["state"] == "succeeded"
    assert daemon.admin.build("spin 600", subject="ann")["state"] == "succeeded"


def test_cpu_time_that_was_counted_early_is_not_counted_again(daemons, stage):
    daemon = daemons.start_split(kiln=stage, quota_cpu="1h")
    build = daemon.owner().build("spin 1000")
    assert int(daemon.sql("SELECT sum(cpu_ms) FROM usage")) == build["cpu_ms"] >= 1000


def test_memory_is_shared_by_owner_before_subject(daemons, stage):
    daemon = daemons.start_split(kiln=stage, jobs=1, all_tasks_memory="200M")
    hub, other, node = daemon.owner(), daemon.owner(), node_of(daemons)
    for number in range(5):
        hub.await_log(hub.submit("hold 30\n" + SLEEP, subject=f"user{number}"))
    other.submit("hold 50\n" + SLEEP)
    eventually(lambda: node.metric("kilnd_tasks_evicted_total"))
    first = eventually(
        lambda: [line for line in node.log() if "memory is short" in line["message"]]
    )
    assert first[0]["owner"] == hub.status(hub.ok("GET", "/v1/builds")["builds"][0])["owner"]


def test_by_default_one_task_cannot_hold_the_memory_of_all(daemons, stage):
    daemon = daemons.start_split(kiln=stage, all_tasks_memory="100M")
    assert daemon.admin.ok("GET", "/v1/info")["limits"]["task_memory_bytes"] == 75 << 20
    assert daemon.owner().build("hold 95\nsleep 3000")["failure"]["code"] == "memory_limit"
    given = daemons.start(kiln=stage, all_tasks_memory="100M", task_memory="1G")
    assert given.admin.ok("GET", "/v1/info")["limits"]["task_memory_bytes"] == 1 << 30
