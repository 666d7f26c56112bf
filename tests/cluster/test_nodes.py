"""What holds across nodes while nothing fails."""

import json
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cluster.users import attempts, webhook_receiver
from tests.service.harness import ROOM, Client, eventually, problem, sha256


@pytest.fixture
def api(daemons, scripted):
    """Its lease is so long that only notifications can bring news in time."""
    return daemons.start(role="api", jobs=1, lease="1h", webhook_allow="127.0.0.1", **scripted)


@pytest.fixture
def newer(daemons, stage):
    """Another build of the compiler."""
    copy = shutil.copy(stage, daemons.folder / "newer")
    with copy.open("ab") as file:
        file.write(b"\0")
    return copy


def compiler_of(client, build):
    manifest = json.loads(client.artifact(build, "manifest.json"))
    return manifest["predicate"]["buildDefinition"]["resolvedDependencies"][-1]["digest"]["sha256"]


def test_workers_without_a_key_give_the_bytes_of_one_machine(daemons):
    alone, api = daemons.start(database=None), daemons.start(role="api")
    workers = [daemons.join(api, verb="worker") for _ in range(2)]
    builds = [each.admin.build(ROOM.read_bytes(), name="room.kmap") for each in (alone, api)]
    local, spread = (
        {each["name"]: each["sha256"] for each in build["artifacts"] if "room" in each["name"]}
        for build in builds
    )
    assert "room.kbsp" in spread and spread == local
    assert all(api.admin.verifies(builds[1], name, api.key()) for name in spread)
    for worker in workers:
        assert {path.name for path in worker.data.iterdir()} == {"kilnd.scratch", "node.id"}
        assert problem(worker.admin.call("GET", "/v1/builds")) == (404, "not_found")
        assert "kilnd_tasks_ready 0" in worker.admin.call("GET", "/metrics").text


def task(name, stage="act", outputs=()):
    spec = {"id": name, "stage": stage, "options": {}, "parameters": {"name": name}}
    return spec | {"inputs": ["source/"], "outputs": list(outputs)}


def planned(gate, *tasks):
    plan = {"version": 1, "name": "a", "options": {}, "tasks": tasks}
    return f"plan {json.dumps(plan)}\n{gate.script}"


def await_early_artifact(client, gate):
    early = task("a", "touch", [{"name": "touched", "artifact": "early.txt"}])
    build = client.submit(planned(gate, early, task("b")))
    assert any(event["type"] == "artifact" for event in client.follow(build))
    return build


def test_one_builds_tasks_spread_and_any_node_cancels_them(daemons, api, gates):
    workers = [daemons.join(api, verb="worker") for _ in range(2)]
    build = api.admin.submit(planned(gates(), task("a"), task("b")))
    eventually(lambda: attempts(api.admin, build) == 2)
    assert [len(worker.tasks()) for worker in workers] == [1, 1]
    daemons.join(api).admin.ok("POST", f"/v1/builds/{build['id']}/cancel")
    eventually(lambda: not any(worker.tasks() for worker in workers))
    assert list(api.admin.follow(build))[-1]["state"] == "cancelled"


def test_an_artifact_is_signed_before_its_build_ends_and_stays_so(daemons, api, gates):
    other, gate, key = daemons.join(api), gates(), api.key()
    daemons.join(api, verb="worker", jobs=2)
    build = await_early_artifact(api.admin, gate)
    assert other.admin.verifies(build, "early.txt", key)
    api.command("key", "rotate")
    gate.open()
    assert api.admin.verifies(api.admin.finish(build), "early.txt", key)


def test_a_link_of_one_node_opens_on_another(daemons, api):
    build = api.admin.submit("put x")
    url = api.admin.ok("POST", f"/v1/builds/{build['id']}/links")["events_url"]
    api.admin.ok("POST", f"/v1/builds/{build['id']}/cancel")
    assert "cancelled" in daemons.join(api).stranger.call("GET", url).text


def test_quotas_and_idempotency_hold_across_nodes(daemons, scripted):
    first = daemons.start(role="api", quota_queued=5, **scripted)
    nodes = [first, daemons.join(first)]

    def send_at_once(token, headers):
        def send(number):
            client = Client(nodes[number % 2], token)
            return client.call("POST", "/v1/builds?name=a.map", data="put x", headers=headers)

        with ThreadPoolExecutor(16) as pool:
            return list(pool.map(send, range(16)))

    answers = send_at_once(first.owner().token, {})
    assert sorted(answer.status_code for answer in answers) == [202] * 5 + [429] * 11
    answers = send_at_once(first.owner().token, {"Idempotency-Key": "once"})
    assert len({answer.json()["id"] for answer in answers}) == 1


def test_the_running_quota_and_turns_hold_across_workers(daemons, scripted, gates):
    api = daemons.start(role="api", jobs=2, quota_running=2, **scripted)
    hub, gate = api.owner(), gates()
    backlog = [hub.submit(f"{gate.script} {number}") for number in range(12)]
    for _ in range(3):
        daemons.join(api, verb="worker")
    hub.await_log(backlog[1])
    assert api.owner().build("put first")["state"] == "succeeded"
    assert [hub.status(build)["state"] for build in backlog] == ["running"] * 2 + ["queued"] * 10
    gate.open()
    assert {hub.finish(build)["state"] for build in backlog} == {"succeeded"}


def test_of_two_nodes_one_sends_each_webhook(daemons, api):
    daemons.join(api)
    daemons.join(api, verb="worker")
    with webhook_receiver() as receiver:
        api.admin.ok("POST", "/v1/webhooks", json={"url": receiver.url})
        builds = [api.admin.build(f"put {number}")["id"] for number in range(10)]
        eventually(lambda: api.sql("SELECT count(*) FROM deliveries") == "0")
    assert sorted(body["data"]["id"] for _, body in receiver.messages) == sorted(builds)


def test_a_draining_worker_ends_its_task_and_leaves_the_rest(daemons, api, gates):
    leaving, gate = daemons.join(api, verb="worker", drain_timeout="100s"), gates()
    build = api.admin.submit(gate.script)
    api.admin.await_log(build)
    staying = daemons.join(api, verb="worker")
    leaving.process.terminate()
    eventually(lambda: api.sql("SELECT sum(draining) FROM nodes") == "1")
    assert problem(leaving.stranger.call("GET", "/readyz")) == (503, "draining")
    later = api.admin.build("put x")
    gate.open()
    assert leaving.stop(signal.SIGCONT) == 0
    assert api.admin.finish(build)["state"] == "succeeded"
    assert attempts(api.admin, build) == 1
    node = api.sql(f"SELECT node FROM tasks WHERE build = '{later['id']}' AND id = 'act'")
    assert node == (staying.data / "node.id").read_text()


def test_in_a_rolling_upgrade_each_build_keeps_to_one_compiler(daemons, api, stage, newer):
    new_api = daemons.join(api, kiln=newer)
    daemons.join(new_api, verb="worker")
    old_build = api.admin.submit("put old")
    new_build = new_api.admin.build("put new")
    assert api.admin.status(old_build)["state"] == "queued"
    daemons.join(api, verb="worker")
    api.stop()  # so that the new node seals it
    assert new_api.admin.finish(old_build)["state"] == "succeeded"
    assert compiler_of(new_api.admin, old_build) == sha256(stage.read_bytes())
    assert compiler_of(new_api.admin, new_build) == sha256(newer.read_bytes())


def test_builds_of_a_compiler_that_is_gone_start_over_with_the_next(daemons, api, gates, newer):
    worker, gate = daemons.join(api, verb="worker"), gates()
    begun = api.admin.submit(gate.script)
    api.admin.await_log(begun)
    worker.stop()
    queued = api.admin.submit("put x")
    api.stop()
    gate.open()
    new = daemons.join(api, kiln=newer, role="all")
    for build in (begun, queued):
        assert new.admin.finish(build)["state"] == "succeeded"
        assert compiler_of(new.admin, build) == sha256(newer.read_bytes())
    ended = [each["task"] for each in new.admin.follow(begun) if each.get("status") == "succeeded"]
    assert ended == ["plan", "plan", "act", "then"]


def test_one_that_has_an_artifact_already_fails_and_may_be_sent_again(daemons, api, gates, newer):
    worker = daemons.join(api, verb="worker", jobs=2)
    build = await_early_artifact(api.admin, gates())
    worker.stop()
    api.stop()
    failure = daemons.join(api, kiln=newer).admin.finish(build)["failure"]
    assert (failure["code"], failure["retryable"]) == ("interrupted", True)


def test_nodes_that_start_at_once_found_one_service(daemons, scripted, storage):
    settings = storage.settings() | scripted | {"signing_key": daemons.folder / "key", "token": "-"}
    with ThreadPoolExecutor(4) as pool:
        nodes = list(pool.map(lambda _: daemons.start(**settings), range(4)))
    assert sum(node.token_file.exists() for node in nodes) == 1
    assert len(nodes[0].stranger.ok("GET", "/v1/keys")["keys"]) == 1
