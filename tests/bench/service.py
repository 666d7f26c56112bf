"""What the service and the client add to a build."""

import json
import re
import ssl
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPResponse, HTTPSConnection
from pathlib import Path
from typing import Any

from tests.bench.measure import CommandFailed, print_table, run

ROUNDS = 15


@dataclass(frozen=True)
class Daemon:
    address: str
    data: Path
    authority: Path | None = None  # of its certificate, if it has TLS

    def request(self, path: str, body: bytes | None = None) -> HTTPResponse:
        token = (self.data / "admin.token").read_text().strip()
        connection = HTTPConnection(self.address)
        if self.authority:
            trust = ssl.create_default_context(cafile=self.authority)
            connection = HTTPSConnection(self.address, context=trust)
        headers = {"Authorization": f"Bearer {token}"}
        connection.request("GET" if body is None else "POST", path, body, headers)
        return connection.getresponse()

    def build(self, source: bytes, name: str = "room.kmap") -> Any:
        build = json.load(self.request(f"/v1/builds?name={name}&wait=600", source))
        if build.get("state") != "succeeded":
            raise CommandFailed(f"the service's build failed: {build}")
        return build


@contextmanager
def daemon_in(programs: Path, data: Path, certificates: Path | None = None) -> Iterator[Daemon]:
    log = data.with_suffix(".log")
    command = [str(programs / "kilnd"), "--listen", "127.0.0.1:0", "--data", str(data)]
    if certificates:
        command += [f"--tls-certificate={certificates}/server.pem"]
        command += [f"--tls-key={certificates}/server.key"]
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
    ):
        try:
            while not (found := re.search(r"https?://(127\.0\.0\.1:\d+)\s", log.read_text())):
                if process.poll() is not None:
                    raise CommandFailed(log.read_text())
                time.sleep(0.01)
            yield Daemon(found[1], data, certificates / "ca.pem" if certificates else None)
        finally:
            process.terminate()


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def cold_build_ms(programs: Path, data: Path, source: bytes) -> float:
    """On an empty data folder, so that no stage can be cached."""
    with daemon_in(programs, data) as daemon:
        return milliseconds(lambda: daemon.build(source))


def first_event_ms(daemon: Daemon, source: bytes) -> float:
    """From the start of the upload to the first line of the events."""
    start = time.perf_counter()
    build = json.load(daemon.request("/v1/builds?name=room.kmap", source))
    events = daemon.request(f"/v1/builds/{build['id']}/events")
    events.readline()
    elapsed = (time.perf_counter() - start) * 1000
    events.read()
    return elapsed


def client_megabytes(programs: Path, daemon: Daemon, source: Path) -> float:
    return run(
        [programs / "kilnctl", "build", source, "-o", daemon.data.parent / "fetched"]
        + ["--quality", "fast", "--server", f"http://{daemon.address}"]
        + ["--token-file", daemon.data / "admin.token", "--pubkey", daemon.data / "kilnd.pub"]
    ).megabytes


def bench_service(programs: Path, scratch: Path, room: Path, largest: Path) -> None:
    source = room.read_bytes()
    command = [str(programs / "kiln"), "build", str(room), "-o", str(scratch / "out")]
    local, cold = [], []
    for number in range(ROUNDS):
        local.append(milliseconds(lambda: subprocess.check_output(command)))
        cold.append(cold_build_ms(programs, scratch / f"data{number}", source))
    with daemon_in(programs, scratch / "data") as daemon:
        daemon.build(source)
        again = [milliseconds(lambda: daemon.build(source)) for _ in range(ROUNDS)]
        first = [first_event_ms(daemon, source + b"\n" * (n + 1)) for n in range(ROUNDS)]
        megabytes = client_megabytes(programs, daemon, largest)

    median = statistics.median
    rows = [
        ["kiln build", f"{median(local):.0f} ms"],
        ["The same through the service, nothing cached", f"{median(cold):.0f} ms"],
        ["Added by the service", f"{median(cold) - median(local):.0f} ms"],
        ["An identical rebuild", f"{median(again):.0f} ms"],
        ["From upload to first event", f"{median(first):.0f} ms"],
        [f"kilnctl's peak memory, on {largest.name}", f"{megabytes:.1f} MB"],
    ]
    print_table(f"The service, on {room.name}: medians of {ROUNDS}", ["Measure", "Result"], rows)
