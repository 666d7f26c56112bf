"""One daemon under load: many streams, many builds, and a large file."""

import hashlib
import os
import re
import resource
import socket
import statistics
import time
from collections.abc import Iterator
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from tests.bench.measure import CommandFailed, print_table
from tests.service.harness import ROOM, Daemon, Daemons, Json, compile_program, eventually

STREAMS, STATUS_REQUESTS = 1000, 2000
BUILDS, BUILDS_A_ROW, PAIRED_BUILDS = 5000, 1000, 100
MEGABYTE = 1 << 20
HALL = ROOM.with_name("hall.kmap")
LONG_BAKE = {"quality": "final", "samples": 8, "bounces": 8, "exhaustive": "true"}


def status_field(daemon: Daemon, name: str) -> int:
    found = re.search(rf"{name}:\s+(\d+)", Path(f"/proc/{daemon.process.pid}/status").read_text())
    assert found
    return int(found[1])


def megabytes(daemon: Daemon, field: str) -> str:
    return f"{status_field(daemon, field) / 1024:.1f} MB"


def variant(source: Path, number: int) -> str:
    """So that no stage of it is in the cache."""
    mark = '"classname" "worldspawn"'
    return source.read_text().replace(mark, f'{mark}\n"_ambient" "{number}"\n"message" "{number}"')


def percentiles(seconds: list[float]) -> list[str]:
    cuts = statistics.quantiles(seconds, n=100)
    return [f"{1000 * cuts[percent - 1]:.1f} ms" for percent in (50, 99)]


def open_stream(daemon: Daemon, build: Json) -> socket.socket:
    stream = socket.create_connection(("127.0.0.1", urlsplit(daemon.url).port))
    head = f"GET /v1/builds/{build['id']}/events HTTP/1.1\r\nHost: kilnd\r\n"
    stream.sendall(f"{head}Authorization: Bearer {daemon.token}\r\n\r\n".encode())
    return stream


def time_statuses(daemon: Daemon, build: Json) -> Iterator[float]:
    connection = HTTPConnection(urlsplit(daemon.url).netloc)
    headers = {"Authorization": f"Bearer {daemon.token}"}
    for _ in range(STATUS_REQUESTS):
        start = time.perf_counter()
        connection.request("GET", f"/v1/builds/{build['id']}", headers=headers)
        answer = connection.getresponse().read()
        yield time.perf_counter() - start
        if b'"state":"running"' not in answer:
            raise CommandFailed(f"the cores fell idle: {answer!r}")
        time.sleep(0.003)


def streams_row(daemons: Daemons, count: int) -> list[object]:
    """The streams are spread over `count` builds, of which the first bakes on every core."""
    daemon = daemons.start()
    admin = daemon.admin
    builds = [admin.submit(variant(HALL, n), name=HALL.name, **LONG_BAKE) for n in range(count)]
    next(event for event in admin.follow(builds[0]) if event.get("stage") == "radiance")
    with ExitStack() as streams:
        for number in range(STREAMS):
            streams.enter_context(open_stream(daemon, builds[number % count]))
        eventually(lambda: daemon.metric("kilnd_http_open_requests") > STREAMS)
        seconds = list(time_statuses(daemon, builds[0]))
        if daemon.metric("kilnd_http_open_requests") <= STREAMS:
            raise CommandFailed("a stream has ended")
        row = [count, megabytes(daemon, "VmHWM"), *percentiles(seconds)]
    daemon.stop()
    return row


def bench_streams(daemons: Daemons) -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    print_table(
        f"{STREAMS:,} open streams while every core bakes, and {STATUS_REQUESTS:,} status requests",
        ["Builds followed", "Peak memory", "Median", "99th percentile"],
        [streams_row(daemons, count) for count in (100, 1)],
    )


def time_build(daemon: Daemon, number: int) -> float:
    start = time.perf_counter()
    build = daemon.admin.build(variant(ROOM, number), name=ROOM.name, quality="fast")
    if build["state"] != "succeeded":
        raise CommandFailed(f"a build failed: {build['failure']}")
    return time.perf_counter() - start


def stretch_row(daemon: Daemon, new: Daemon, numbers: range) -> list[object]:
    """A new daemon takes turns at the last builds, since the machine's own speed drifts."""
    seconds = [time_build(daemon, number) for number in numbers[:-PAIRED_BUILDS]]
    pairs = [(time_build(daemon, n), time_build(new, n)) for n in numbers[-PAIRED_BUILDS:]]
    new.stop()
    time.sleep(0.5)  # until it is idle
    descriptors = len(os.listdir(f"/proc/{daemon.process.pid}/fd"))
    kept = [megabytes(daemon, "VmRSS"), descriptors, status_field(daemon, "Threads")]
    ratio = statistics.median(old / fresh for old, fresh in pairs)
    return [numbers[-1], *kept, *percentiles(seconds), f"{ratio:.2f}"]


def bench_row(daemons: Daemons) -> None:
    daemon, firsts = daemons.start(), range(1, BUILDS, BUILDS_A_ROW)
    rows = [stretch_row(daemon, daemons.start(), range(n, n + BUILDS_A_ROW)) for n in firsts]
    head = ["Builds", "Memory", "Descriptors", "Threads", "Median", "99th percentile"]
    print_table(f"Different builds of {ROOM.name} in a row", [*head, "Against a new daemon"], rows)


def noise(size_megabytes: int) -> Iterator[bytes]:
    piece = hashlib.shake_128().digest(MEGABYTE)
    return (piece for _ in range(size_megabytes))


def digest(pieces: Iterator[bytes]) -> str:
    hasher = hashlib.sha256()
    for piece in pieces:
        hasher.update(piece)
    return hasher.hexdigest()


def transfer_row(daemon: Daemon, size_megabytes: int) -> list[object]:
    """The test's stage copies the upload into an artifact."""
    admin, sha256 = daemon.admin, digest(noise(size_megabytes))
    start = time.perf_counter()
    admin.ok("PUT", f"/v1/blobs/{sha256}", data=noise(size_megabytes))
    upload = size_megabytes / (time.perf_counter() - start)
    project = admin.put_files({"a.map": b"copy in/source/large"})
    project["files"].append({"path": "large", "sha256": sha256})
    build = admin.finish(admin.ok("POST", "/v1/builds", json=project))
    start = time.perf_counter()
    url = f"/v1/builds/{build['id']}/artifacts/result.txt"
    answer = admin.call("GET", url, stream=True, headers={"Accept-Encoding": "identity"})
    if digest(answer.iter_content(MEGABYTE)) != sha256:
        raise CommandFailed("the download differs from the upload")
    download = size_megabytes / (time.perf_counter() - start)
    rates = [f"{rate:.0f} MB/s" for rate in (upload, download)]
    return [f"{size_megabytes} MB", *rates, megabytes(daemon, "VmHWM")]


def bench_transfer(daemons: Daemons) -> None:
    stage = compile_program("stage", daemons.folder)
    rows = [transfer_row(daemons.start(kiln=stage), size) for size in (16, 1024)]
    print_table("One file, there and back", ["Size", "Upload", "Download", "Peak memory"], rows)


def bench_load() -> None:
    for bench in (bench_streams, bench_row, bench_transfer):
        with Daemons(storage=None) as daemons:
            bench(daemons)
