"""Two API nodes and three workers, of which parts fail under load."""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.cluster.servers import Storage, postgres_program, running_servers
from tests.cluster.users import PATIENCE_S, Load, User, assert_sound, attempts, webhook_receiver
from tests.service.cutting_proxy import cutting_proxy
from tests.service.harness import Client, Daemons, eventually, problem

LEASE_S = 5


@pytest.fixture(scope="module")
def servers():
    """Of these tests' own, since they are restarted."""
    with running_servers() as both:
        yield both


@pytest.fixture
def daemons(servers):
    postgres, seaweed = servers
    with Daemons(Storage(postgres.url, seaweed.endpoint)) as started:
        yield started


class Cluster:
    def __init__(self, daemons, gates, **settings):
        settings |= {"role": "api", "lease": f"{LEASE_S}s", "jobs": 2, "quota_rate": 0}
        first = daemons.start(webhook_allow="127.0.0.1", webhook_retry="100ms", **settings)
        self.apis = [first, daemons.join(first)]
        self.workers = [daemons.join(first, verb="worker") for _ in range(3)]
        self.owner, self.gates = first.owner(), gates
        self.user, self.held = User(self.apis, self.owner.token), []

    @contextmanager
    def holding(self):
        """Gives a build whose task stands at a gate, the gate, and the task's worker."""
        gate = self.gates()
        build = self.user.submit(gate.script)
        events, seen = self.owner.follow(build), []
        while not seen or seen[-1]["type"] != "log":
            seen.append(next(events))
        node = self.apis[0].sql(
            f"SELECT node FROM tasks WHERE build = '{build['id']}' AND id = 'act'"
        )
        (worker,) = (each for each in self.workers if (each.data / "node.id").read_text() == node)
        try:
            yield build, gate, worker
        finally:
            gate.open()
        self.held.append((build, self.user.follow(build, seen)))

    @contextmanager
    def under_load(self):
        with webhook_receiver() as receiver:
            self.owner.ok("POST", "/v1/webhooks", json={"url": receiver.url})
            with Load(self.user) as load:
                load.advance(3)
                yield load
                load.advance(6)
            eventually(
                lambda: self.apis[0].sql("SELECT count(*) FROM deliveries") == "0", PATIENCE_S
            )
        self.load, self.messages = load, receiver.messages

    def assert_all_sound(self):
        builds = self.load.done + self.held
        stored = self.apis[0].sql("SELECT id FROM builds").split()
        assert sorted(stored) == sorted(build["id"] for build, _ in builds)
        ends = {(message_id, body["data"]["id"]) for message_id, body in self.messages}
        assert sorted(build for _, build in ends) == sorted(stored)
        for number, (build, seen) in enumerate(builds):
            client = Client(self.apis[number % 2], self.owner.token)
            assert_sound(client, self.apis[0].key(), build, seen)


def kill_a_worker(cluster):
    with cluster.holding() as (build, _, worker):
        worker.stop(signal.SIGKILL)
        eventually(lambda: attempts(cluster.owner, build) >= 2, PATIENCE_S)
    worker.start()


def freeze_a_worker_past_its_lease(cluster):
    """Its task ends while it is frozen, so it wakes with a result that nobody may take."""
    with cluster.holding() as (build, gate, worker):
        worker.process.send_signal(signal.SIGSTOP)
        try:
            eventually(lambda: attempts(cluster.owner, build) >= 2, PATIENCE_S)
            gate.open()
            cluster.owner.finish(build)
        finally:
            worker.process.send_signal(signal.SIGCONT)
    alive = f"SELECT alive FROM nodes WHERE id = '{(worker.data / 'node.id').read_text()}'"
    eventually(lambda: cluster.apis[0].sql(alive) == "1", PATIENCE_S)


def kill_an_api_node_in_mid_stream(cluster):
    with cluster.holding() as (build, gate, _):  # which follows it on the first node
        cluster.apis[0].stop(signal.SIGKILL)
        gate.open()
        assert Client(cluster.apis[1], cluster.owner.token).finish(build)["state"] == "succeeded"
    cluster.apis[0].start()


def restart(cluster, server, code):
    """For longer than a lease. A task that ends meanwhile is not run again."""
    with cluster.holding() as (build, gate, _):
        server.stop()
        try:
            gate.open()
            for node in cluster.apis + cluster.workers:
                eventually(lambda node=node: not node.stranger.call("GET", "/readyz").ok)
                assert problem(node.stranger.call("GET", "/readyz")) == (503, code)
                assert node.stranger.call("GET", "/healthz").ok
            refusal = cluster.owner.send("put refused")
            assert problem(refusal) == (503, code)
            assert int(refusal.headers["Retry-After"]) > 0
            time.sleep(LEASE_S)
        finally:
            server.start()
    assert attempts(cluster.owner, build) == 1
    for node in cluster.apis + cluster.workers:
        eventually(lambda node=node: node.stranger.call("GET", "/readyz").ok, PATIENCE_S)


def test_every_build_ends_once_whatever_fails(daemons, scripted, gates, servers):
    cluster = Cluster(daemons, gates, **scripted)
    postgres, seaweed = servers
    with cluster.under_load() as load:
        for fault in (
            kill_a_worker,
            freeze_a_worker_past_its_lease,
            kill_an_api_node_in_mid_stream,
        ):
            fault(cluster)
            load.advance(6)
        restart(cluster, postgres, "database_unavailable")
        load.advance(6)
        restart(cluster, seaweed, "store_unavailable")
    cluster.assert_all_sound()


def test_connections_that_break_at_random_lose_and_repeat_nothing(
    daemons, scripted, gates, servers
):
    """Among them are commits whose answers are lost, and objects that are cut short."""
    postgres, seaweed = servers
    direct, whole = daemons.storage.settings(), [1 << 40]
    with (
        cutting_proxy(f"http://127.0.0.1:{postgres.port}", whole) as database,
        cutting_proxy(seaweed.endpoint, whole) as store,
    ):
        address = database.url.removeprefix("http://")
        through = direct["database"].replace(f"127.0.0.1:{postgres.port}", address)
        settings = direct | {"database": through, "s3_endpoint": store.url}
        cluster = Cluster(daemons, gates, **scripted, **settings)
        cluster.apis[0].settings |= direct  # for the test's own questions
        with cluster.under_load() as load:
            database.budgets, store.budgets = [60_000], [20_000]
            while min(database.cuts / 5, store.cuts) < 20:
                load.advance(1)
            database.budgets = store.budgets = whole
        cluster.assert_all_sound()
        for node in daemons.started:
            assert node.stop() == 0


def test_a_database_that_hangs_holds_up_nothing_else(daemons, scripted, servers):
    api = daemons.start(database_timeout="3s", **scripted)
    backends = api.sql("SELECT pid FROM pg_stat_activity WHERE application_name = 'kilnd'").split()
    frozen = [servers[0].process.pid, *map(int, backends)]
    for pid in frozen:
        os.kill(pid, signal.SIGSTOP)
    try:
        with ThreadPoolExecutor(24) as pool:
            uploads = [pool.submit(api.admin.send, "put x") for _ in range(24)]
            assert api.stranger.call("GET", "/healthz").ok
            assert api.stranger.call("GET", "/v1/info").ok
            assert {problem(each.result()) for each in uploads} == {(503, "database_unavailable")}
    finally:
        for pid in frozen:
            os.kill(pid, signal.SIGCONT)
    assert User([api], api.token).build("put x")[1][-1]["state"] == "succeeded"


def test_a_node_that_froze_amid_a_statement_does_not_keep_a_build_locked(daemons, scripted):
    """psql stands in for it: to the server, a COPY that waits for rows looks the same."""
    api = daemons.start(role="api", lease="2s", **scripted)
    build = api.admin.submit("put x")
    command = [postgres_program("psql"), "-XAtq", api.settings["database"]]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env={"PGAPPNAME": "kilnd"}, **pipes) as frozen:
        script = "BEGIN; SELECT 1 FROM builds FOR UPDATE; COPY settings FROM STDIN;"
        print(script, file=frozen.stdin, flush=True)
        frozen.stdout.readline()
        assert api.admin.ok("POST", f"/v1/builds/{build['id']}/cancel")["state"] == "cancelled"
