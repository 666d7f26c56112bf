"""PostgreSQL and SeaweedFS, each in a folder of its own, on loopback only."""

import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PASSWORD = "open-sesame"
KEYS = {"AWS_ACCESS_KEY_ID": "kilnd-test", "AWS_SECRET_ACCESS_KEY": "a/secret+of/the-tests"}
BUCKET = "kilnd"
WEED = os.environ.get("WEED", "weed")


def free_ports(count: int) -> list[int]:
    """Below those that the kernel hands out, so that none is taken while its server restarts."""
    ports: set[int] = set()
    while len(ports) < count:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", random.randrange(20000, 32000)))
            ports.add(probe.getsockname()[1])
    return list(ports)


class Server:
    command: list[object]
    user: str | None = None

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir()

    def launch(self, is_ready: Callable[[], bool]) -> None:
        log = self.folder.with_suffix(".log")
        with log.open("a") as output:
            self.process = subprocess.Popen(
                [str(word) for word in self.command],
                stdout=output,
                stderr=output,
                cwd=self.folder,
                user=self.user,
                env=os.environ | KEYS,  # which SeaweedFS makes its one user's
            )
        deadline = time.monotonic() + 180
        while not is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(log.read_text()[-4000:])
            time.sleep(0.1)

    def stop(self) -> None:
        """As in a crash."""
        self.process.kill()
        self.process.wait()


def postgres_program(name: str) -> str:
    """Debian keeps the server's programs off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(found[-1]) if found else name


def psql(url: str, statement: str) -> str:
    command = [postgres_program("psql"), "-XAtq", "-v", "ON_ERROR_STOP=1", url, "-c", statement]
    return subprocess.check_output(command, text=True).strip()


class Postgres(Server):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        if os.geteuid() == 0:  # it refuses to run as root
            self.user = "nobody"
            shutil.chown(folder, self.user)
        (self.port,) = free_ports(1)
        self.url = f"postgres://kilnd:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        (folder / "password").write_text(PASSWORD)
        create = "-D data -U kilnd --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync"
        subprocess.check_output(
            [postgres_program("initdb"), *create.split()], cwd=folder, user=self.user
        )
        self.command = [postgres_program("postgres"), "-D", "data", "-h", "127.0.0.1", "-k", ""]
        self.command += ["-p", self.port, "-N", 200]
        self.start()

    def start(self) -> None:
        ask = [postgres_program("pg_isready"), "-q", "-d", self.url]
        self.launch(lambda: subprocess.call(ask) == 0)

    def stop(self) -> None:
        """Without a checkpoint, so that the next start recovers as from a crash."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()


def s3(endpoint: str, method: str, path: str, body: bytes = b"") -> bytes | None:
    """None if the request fails."""
    command = ["curl", "-sf", "--noproxy", "*", "--max-time", "20", "-X", method]
    command += ["--aws-sigv4", "aws:amz:us-east-1:s3", "-u", ":".join(KEYS.values())]
    command += ["-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", f"{endpoint}/{BUCKET}{path}"]
    command += ["-H", "Content-Type: application/octet-stream", "--data-binary", "@-"] * bool(body)
    result = subprocess.run(command, input=body, capture_output=True, check=False)
    return None if result.returncode else result.stdout


class Seaweed(Server):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        parts = ("master", "volume", "filer", "s3")
        names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.endpoint = f"http://127.0.0.1:{ports['s3.port']}"
        flags: dict[str, object] = {
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.electionTimeout": "300ms",
            "master.heartbeatInterval": "100ms",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 100,
            "volume.minFreeSpace": "100MiB",
            "dir": folder,
            "filer.localSocket": folder / "filer.sock",
            "s3": "true",
            "s3.localSocket": folder / "s3.sock",
            "s3.port.iceberg": 0,
        }
        self.command = [WEED, "server"]
        self.command += [f"-{name}={value}" for name, value in (flags | ports).items()]
        self.start()

    def start(self) -> None:
        def takes_objects() -> bool:
            """A new store takes its first object at once, and then none for some 15 s."""
            s3(self.endpoint, "PUT", "")
            return all(s3(self.endpoint, "PUT", "/ready", b"ready") is not None for _ in range(2))

        self.launch(takes_objects)


@dataclass(frozen=True)
class Storage:
    """Where the two servers are."""

    postgres_url: str
    s3_endpoint: str

    @staticmethod
    def of_environment() -> "Storage | None":
        url, endpoint = os.environ.get("KILND_TEST_POSTGRES"), os.environ.get("KILND_TEST_S3")
        return Storage(url, endpoint) if url and endpoint else None

    def variables(self) -> dict[str, str]:
        """With these in the environment, the storage and service suites use the two."""
        places = {"KILND_TEST_POSTGRES": self.postgres_url, "KILND_TEST_S3": self.s3_endpoint}
        return places | KEYS | {"no_proxy": "127.0.0.1"}

    def settings(self) -> dict[str, Any]:
        """Those of a new service: an empty database and an empty prefix."""
        name = f"service_{uuid.uuid4().hex}"
        psql(self.postgres_url, f"CREATE DATABASE {name}")
        return {
            "database": self.postgres_url.removesuffix("postgres") + name,
            "blobs": f"s3://{BUCKET}/{name}",
            "s3_endpoint": self.s3_endpoint,
        }


@contextmanager
def running_servers(parent: str | None = None) -> Iterator[tuple[Postgres, Seaweed]]:
    with ExitStack() as stack:
        folder = Path(
            stack.enter_context(tempfile.TemporaryDirectory(prefix="kilnd-servers-", dir=parent))
        )
        folder.chmod(0o755)
        postgres = Postgres(folder / "postgres")
        stack.callback(postgres.stop)
        seaweed = Seaweed(folder / "seaweed")
        stack.callback(seaweed.stop)
        yield postgres, seaweed
