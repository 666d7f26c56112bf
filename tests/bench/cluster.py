"""Several workers on PostgreSQL and SeaweedFS; docs/operations.md has the figures."""

import os
import shutil
import statistics
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tests.bench.measure import CommandFailed, print_table, run
from tests.cluster.servers import WEED, Storage, running_servers
from tests.service.harness import BIN, Client, Daemon, Daemons, Json, compile_program

SCALING_BUILDS = 8
FAN_BUILDS, FAN_TASKS = 20, 100
ROUNDS, TURNS = 3, 7
STORED_BUILDS = 100_000
CROWD = 1000

BUILD_COLUMNS = (
    "builds (number, id, owner, subject, state, compiler, started, ended, name, options, labels,"
    " quick, owner_slots, subject_slots, bytes, created)"
)
BUILD_REST = "'a.map', '{}', '{}', 0, 0, 0, 1, 1"
TASK_COLUMNS = "tasks (build, position, status, node, id, stage, spec, quick)"

# Each has ten tasks, as a map's build has.
STORE_BUILDS = f"""
    INSERT INTO {BUILD_COLUMNS} SELECT n, md5(n::text), 'admin', n % 1000, 'succeeded', '', 1, 1,
        {BUILD_REST} FROM generate_series(1, {STORED_BUILDS}) n;
    INSERT INTO {TASK_COLUMNS} SELECT md5(n::text), p, 'succeeded', '', p, 'act', '{{}}', 0
        FROM generate_series(1, {STORED_BUILDS}) n, generate_series(0, 9) p"""

# The rows that so many busy workers would keep in the queue, with as many builds waiting.
ADD_CROWD = f"""
    INSERT INTO nodes VALUES ('crowd', 'crowd', NULL, 0, 0, 1, 1e15);
    INSERT INTO {BUILD_COLUMNS} SELECT -n, 'running' || n, 'jam', n, 'running', 'crowd', 1, 0,
        {BUILD_REST} FROM generate_series(1, {CROWD}) n;
    INSERT INTO {TASK_COLUMNS} SELECT 'running' || n, 1, 'running', 'crowd', 'a', 'a', '{{}}', 0
        FROM generate_series(1, {CROWD}) n;
    INSERT INTO {BUILD_COLUMNS} SELECT -n - {CROWD}, 'queued' || n, 'jam', n + {CROWD}, 'queued',
        (SELECT max(compiler) FROM nodes WHERE id <> 'crowd'), 0, 0, {BUILD_REST}
        FROM generate_series(1, {CROWD}) n;
    UPDATE builds SET owner_slots = {CROWD} WHERE owner = 'jam'"""


def await_all(builds: list[tuple[Client, Json]]) -> None:
    for client, build in builds:
        while not build["ended"]:
            build = client.finish(build)
        if build["state"] != "succeeded":
            raise CommandFailed(f"a build failed: {build['failure']}")


def builds_a_minute(api: Daemon, source: Path) -> float:
    """Each build has an owner of its own, so that nothing is cached."""
    owners = [api.owner() for _ in range(SCALING_BUILDS)]
    data, start = source.read_bytes(), time.perf_counter()
    await_all([(each, each.submit(data, name=source.name, quality="final")) for each in owners])
    return SCALING_BUILDS * 60 / (time.perf_counter() - start)


def served_rate(storage: Storage, source: Path, cores: list[int]) -> float:
    with Daemons(storage) as daemons:
        api = daemons.start(role="api", jobs=1, threads=1)
        for core in cores:
            daemons.join(api, ["taskset", "--cpu-list", core], verb="worker")
        return builds_a_minute(api, source)


def bare_rate(source: Path, cores: list[int]) -> float:
    """Of `kiln build` on each core at once: no service can gain more from this machine."""

    def build(core: int) -> float:
        command = [BIN / "kiln", "build", source, "--quality=final", "--threads=1", "--dry-run"]
        return 60 / run(["taskset", "--cpu-list", core, *command]).seconds

    with ThreadPoolExecutor() as pool:
        return sum(pool.map(build, cores))


def bench_scaling(storage: Storage, source: Path) -> None:
    cores = sorted(os.sched_getaffinity(0))
    crews = [cores[:1], cores[:2]]
    rounds = [
        [(served_rate(storage, source, crew), bare_rate(source, crew)) for crew in crews]
        for _ in range(ROUNDS)
    ]
    best = [[max(rates) for rates in zip(*own, strict=True)] for own in zip(*rounds, strict=True)]
    rows = [
        [len(crew), f"{served:.1f}", f"{served / best[0][0]:.2f}", f"{bare / best[0][1]:.2f}"]
        for crew, (served, bare) in zip(crews, best, strict=True)
    ]
    title = f"One-core workers, on {SCALING_BUILDS} final builds of {source.name}: best of {ROUNDS}"
    print_table(title, ["Workers", "Builds a minute", "Against one", "Machine's"], rows)


def summed_metric(nodes: list[Daemon], name: str) -> float:
    return sum(node.metric(name) for node in nodes)


@dataclass(frozen=True)
class Queue:
    api: Daemon
    workers: list[Daemon]

    def claims(self) -> tuple[float, float]:
        taken = summed_metric(self.workers, 'kilnd_claims_total{result="taken"}')
        return taken, summed_metric(self.workers, "kilnd_claim_seconds_total")

    def run(self, scripts: list[str]) -> tuple[float, float]:
        """Tasks a second, from the first upload to the last end, and the mean claim in ms."""
        (taken, seconds), start = self.claims(), time.perf_counter()
        await_all([(self.api.admin, self.api.admin.submit(script)) for script in scripts])
        rate = len(scripts) * FAN_TASKS / (time.perf_counter() - start)
        all_taken, all_seconds = self.claims()
        return rate, 1000 * (all_seconds - seconds) / (all_taken - taken)


def start_queue(daemons: Daemons) -> Queue:
    stage = compile_program("stage", daemons.folder)
    api = daemons.start(role="api", jobs=2, kiln=stage, gc_interval=0)
    return Queue(api, [daemons.join(api, verb="worker") for _ in range(2)])


def queue_row(name: str, runs: Sequence[tuple[float, float]]) -> list[str]:
    rate, claim_ms = map(statistics.median, zip(*runs, strict=True))
    return [name, f"{rate:.0f}", f"{claim_ms:.2f}"]


def bench_queue(storage: Storage) -> None:
    """Two services take turns, of which one has many builds stored."""
    scripts = [f"fan {FAN_TASKS}\n{uuid.uuid4()}" for _ in range(FAN_BUILDS)]
    with Daemons(storage) as daemons:
        new, old = start_queue(daemons), start_queue(daemons)
        uncached = [new.run(scripts), old.run(scripts)]
        old.api.sql(STORE_BUILDS)
        old.api.sql("VACUUM ANALYZE")  # or PostgreSQL does it while we measure
        old.api.sql("CHECKPOINT")
        of_new, of_old = zip(
            *[(new.run(scripts), old.run(scripts)) for _ in range(TURNS)], strict=True
        )
        old.api.sql(ADD_CROWD)
        crowded = [old.run(scripts[:4])]
    rows = [
        queue_row("Each starts a sandboxed program that does nothing", uncached),
        queue_row("Empty: each is found in the cache", of_new),
        queue_row(f"Empty, with {STORED_BUILDS:,} builds stored", of_old),
        queue_row(f"And {CROWD:,} builds running, {CROWD:,} queued", crowded),
    ]
    title = f"The queue, with two workers and builds of {FAN_TASKS} tasks"
    print_table(title, ["Tasks", "A second", "Mean claim, ms"], rows)


def bench_cluster(source: Path) -> None:
    if not shutil.which(WEED):
        print("\nThe cluster is not measured: install micromamba, or set WEED to SeaweedFS.")
        return
    with running_servers() as (postgres, seaweed):
        storage = Storage(postgres.url, seaweed.endpoint)
        os.environ.update(storage.variables())
        bench_scaling(storage, source)
        bench_queue(storage)
