"""What a build costs a cluster, in counts and sizes: python -m tests.cluster.sizing"""

import os
import re
from pathlib import Path

from tests.cluster.servers import Storage, running_servers, s3
from tests.service.harness import ROOT, Daemon, Daemons

BUILDS = 20
HALL = ROOT / "examples" / "hall.kmap"
TOTALS = {
    "tasks": "SELECT count(*) FROM tasks",
    "events": "SELECT count(*) FROM events",
    "transactions that write": "SELECT pg_current_xact_id()",
    "bytes of write-ahead log": "SELECT pg_current_wal_insert_lsn() - '0/0'",
    "bytes of database": "SELECT pg_database_size(current_database())",
}


def totals(api: Daemon) -> dict[str, int]:
    return {name: int(api.sql(query)) for name, query in TOTALS.items()}


def build(api: Daemon) -> None:
    """For a new owner, so that nothing is cached. Its events are followed, as a user's are."""
    owner = api.owner()
    *_, last = owner.follow(owner.submit(HALL.read_bytes(), name=HALL.name))
    assert last["state"] == "succeeded", last


def peak_megabytes(node: Daemon) -> float:
    status = Path(f"/proc/{node.process.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1000


def measure(storage: Storage) -> None:
    with Daemons(storage) as daemons:
        api = daemons.start(role="api")
        worker = daemons.join(api, verb="worker")
        build(api)
        listing = s3(storage.s3_endpoint, "GET", "?list-type=2&prefix=service") or b""
        sizes = [int(size) for size in re.findall(rb"<Size>(\d+)<", listing)]
        print(f"The first build: {len(sizes)} objects of {sum(sizes)} bytes")
        before = totals(api)
        for _ in range(BUILDS):
            build(api)
        for name, total in totals(api).items():
            print(f"Each build: {(total - before[name]) / BUILDS:.0f} {name}")
        print(f"Peak MB: API node {peak_megabytes(api):.0f}, worker {peak_megabytes(worker):.0f}")


if __name__ == "__main__":
    with running_servers() as (postgres, seaweed):
        places = Storage(postgres.url, seaweed.endpoint)
        os.environ.update(places.variables())
        measure(places)
