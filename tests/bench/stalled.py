"""One token opens all the stalled uploads that it can: their cost, and who is still served."""

import time
from contextlib import ExitStack, suppress

from tests.bench.measure import CommandFailed, print_table
from tests.service.harness import ROOM, Daemons, eventually
from tests.service.stalling import allow_many_sockets, peak_megabytes, uploads

TRIES = 5000  # more than the default max_connections
BODY_BYTES = 256 << 10


def stalled_row(daemons: Daemons, kind: str) -> list[object]:
    daemon = daemons.start()
    hog, other, upload = daemon.owner(), daemon.owner(), uploads(BODY_BYTES)[kind]
    with ExitStack() as connections:
        for _ in range(TRIES):
            with suppress(ConnectionError):  # the daemon may close one that it has refused
                connections.enter_context(upload(hog))
        eventually(lambda: hog.call("GET", "/v1/builds").status_code == 429)
        start = time.perf_counter()
        daemon.stranger.ok("GET", "/healthz")
        probed = time.perf_counter()
        build = other.build(ROOM.read_bytes(), name=ROOM.name, quality="fast")
        built = time.perf_counter()
        if build["state"] != "succeeded":
            raise CommandFailed(f"another user's build failed: {build['failure']}")
        still_open = int(daemon.metric("kilnd_http_open_requests")) - 1
        times = [f"{1000 * seconds:.0f} ms" for seconds in (probed - start, built - probed)]
        return [kind, f"{still_open:,}", f"{peak_megabytes(daemon):.0f} MB", *times]


def bench_stalled() -> None:
    allow_many_sockets()
    rows = []
    for kind in uploads(0):
        with Daemons(storage=None) as daemons:
            rows.append(stalled_row(daemons, kind))
    print_table(
        f"One token opens {TRIES:,} uploads and ends none (goal: under 300 MB)",
        ["Body", "Open, refused or not", "Peak memory", "/healthz", "Another user's fast build"],
        rows,
    )
