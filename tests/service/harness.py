"""A live kilnd, and a thin client for it."""

import hashlib
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

import requests

from tests.cluster.servers import Storage, psql

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("KILN_BIN", ROOT / "build" / "bin")).resolve()
ROOM = ROOT / "examples" / "room.kmap"
OWNER_SCOPES = ["read", "build", "manage", "tokens", "webhooks"]

# Under `make test-cluster`, every service keeps its catalog and blobs there.
STORAGE = Storage.of_environment()
SHARED_SETTINGS = ("database", "blobs", "s3_endpoint")

Json = dict[str, Any]
T = TypeVar("T")


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def eventually(condition: Callable[[], T], seconds: float = 20) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result


def is_alive(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def compile_program(name: str, folder: Path) -> Path:
    """One of the programs in stage/."""
    command = [*os.environ.get("CC", "cc").split(), "-std=c11", "-D_GNU_SOURCE", "-pthread", "-O1"]
    source = Path(__file__).parent / "stage" / f"{name}.c"
    flags = {"host": ["-lseccomp"], "faults": ["-shared", "-fPIC"]}.get(name, [])
    subprocess.run([*command, str(source), "-o", str(folder / name), *flags], check=True)
    return folder / name


def as_flags(settings: dict[str, Any]) -> list[str]:
    given = {name: value for name, value in settings.items() if value is not None}
    return [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]


def problem(response: requests.Response) -> tuple[int, str]:
    """The status and code of a refusal, which must be a whole problem document."""
    assert response.headers["Content-Type"] == "application/problem+json", response.text
    document = response.json()
    assert document["status"] == response.status_code
    assert document["detail"]
    assert document["request_id"] == response.headers["X-Request-Id"]
    assert f"`{document['code']}`" in (ROOT / "docs" / "api.md").read_text()
    return response.status_code, document["code"]


def refused(*words: Any, **settings: Any) -> subprocess.CompletedProcess[str]:
    """Runs a kilnd that is expected to end by itself."""
    command = [str(word) for word in (BIN / "kilnd", *words, *as_flags(settings))]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


class Client:
    def __init__(self, daemon: "Daemon", token: str | None) -> None:
        self.daemon, self.token = daemon, token

    def call(self, method: str, path: str, **arguments: Any) -> requests.Response:
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        headers |= arguments.pop("headers", {})
        with requests.Session() as session:
            session.trust_env = False
            url = self.daemon.url + path
            return session.request(method, url, headers=headers, timeout=120, **arguments)

    def ok(self, method: str, path: str, **arguments: Any) -> Json:
        response = self.call(method, path, **arguments)
        assert response.ok, response.text
        return dict(response.json()) if response.content else {}

    def send(self, body: bytes | str, **parameters: Any) -> requests.Response:
        data = body.encode() if isinstance(body, str) else body
        return self.call("POST", "/v1/builds", data=data, params={"name": "a.map"} | parameters)

    def submit(self, body: bytes | str, **parameters: Any) -> Json:
        response = self.send(body, **parameters)
        assert response.ok, response.text
        return dict(response.json())

    def build(self, body: bytes | str, **parameters: Any) -> Json:
        return self.submit(body, wait=100, **parameters)

    def status(self, build: Json, **parameters: Any) -> Json:
        return self.ok("GET", f"/v1/builds/{build['id']}", params=parameters)

    def finish(self, build: Json) -> Json:
        return self.status(build, wait=100)

    def follow(self, build: Json) -> Iterator[Json]:
        with self.call("GET", f"/v1/builds/{build['id']}/events", stream=True) as response:
            assert response.status_code == 200
            yield from (json.loads(line) for line in response.iter_lines() if line)

    def await_log(self, build: Json) -> None:
        """Returns once a task of the build has printed a log line, so is surely running."""
        assert any(event["type"] == "log" for event in self.follow(build))

    def artifact(self, build: Json, name: str) -> bytes:
        response = self.call("GET", f"/v1/builds/{build['id']}/artifacts/{name}")
        assert response.status_code == 200, response.text
        return response.content

    def verifies(self, build: Json, name: str, public_key: str) -> bool:
        """Whether stock minisign accepts an artifact."""
        with tempfile.TemporaryDirectory() as folder:
            for file in (name, f"{name}.minisig"):
                (Path(folder) / file).write_bytes(self.artifact(build, file))
            command = ["minisign", "-Vq", "-P", public_key, "-m", f"{folder}/{name}"]
            return subprocess.run(command, capture_output=True, check=False).returncode == 0

    def put_blob(self, data: bytes) -> str:
        self.ok("PUT", f"/v1/blobs/{sha256(data)}", data=data)
        return sha256(data)

    def put_files(self, files: dict[str, bytes]) -> Json:
        return {"files": [{"path": k, "sha256": self.put_blob(v)} for k, v in files.items()]}

    def mint(self, **wanted: Any) -> "Client":
        return Client(self.daemon, self.ok("POST", "/v1/tokens", json=wanted)["token"])


def cut_upload(
    client: Client, path: str, key: str, data: bytes, offset: int, end: int
) -> socket.socket:
    """Sends the bytes from `offset` to `end`, and leaves the connection open."""
    head = f"PUT {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {client.token}\r\n"
    head += f"Upload-Key: {key}\r\nUpload-Offset: {offset}\r\n"
    head += f"Content-Length: {len(data) - offset}\r\n\r\n"
    link = socket.create_connection(("127.0.0.1", int(client.daemon.url.rpartition(":")[2])))
    link.sendall(head.encode() + data[offset:end])
    eventually(lambda: client.ok("GET", f"/v1/uploads/{key}")["offset"] == end)
    return link


class Daemon:
    """Settings are keywords, and become flags. `wrapper` is a command that runs the daemon."""

    def __init__(self, folder: Path, wrapper: Sequence[Any] = (), **settings: Any) -> None:
        self.verb, self.token = settings.pop("verb", "serve"), settings.pop("token", "")
        self.program = settings.pop("program", BIN / "kilnd")
        self.data = Path(settings.setdefault("data", folder / "data"))
        self.log_file = folder / "log"
        self.wrapper = [str(word) for word in wrapper]
        self.settings = {"listen": "127.0.0.1:0"} | settings
        self.token_file, self.public_key = self.data / "admin.token", self.data / "kilnd.pub"
        self.start()

    def start(self) -> None:
        with self.log_file.open("a") as log:
            self.process = subprocess.Popen(
                [*self.wrapper, str(self.program), self.verb, *as_flags(self.settings)],
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        assert self.process.stdout
        greeting = self.process.stdout.readline()
        assert greeting, self.log_file.read_text()
        self.url = greeting.split()[-1]
        self.token = self.token or self.token_file.read_text().strip()
        self.admin, self.stranger = Client(self, self.token), Client(self, None)

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        self.process.send_signal(how)
        self.process.communicate(timeout=60)
        return self.process.returncode

    def key(self) -> str:
        return self.public_key.read_text().split()[-1]

    def owner(self, name: str | None = None) -> Client:
        """A client of a new owner, who has no builds, blobs or cache."""
        return self.admin.mint(owner=name or uuid.uuid4().hex, scopes=OWNER_SCOPES)

    def shared(self, *names: str) -> dict[str, Any]:
        """Those of its settings that say where the catalog and the blobs are."""
        return {name: self.settings.get(name) for name in names or SHARED_SETTINGS}

    def command(self, *words: Any) -> Any:
        """Runs one of kilnd's commands on this service, and gives its JSON."""
        flags = as_flags(self.shared("database") if words[0] in ("token", "key") else self.shared())
        command = [BIN / "kilnd", *words, "--data", self.data, "--json", *flags]
        return json.loads(subprocess.check_output([str(word) for word in command]) or "null")

    def sql(self, statement: str) -> str:
        """Gives the rows as psql prints them."""
        if self.settings.get("database"):
            return psql(self.settings["database"], statement)
        with closing(sqlite3.connect(self.data / "catalog.db", timeout=30)) as catalog, catalog:
            return "\n".join("|".join(map(str, row)) for row in catalog.execute(statement))

    def metric(self, name: str) -> float:
        lines = self.admin.call("GET", "/metrics").text.splitlines()
        return next(float(line.split()[-1]) for line in lines if line.startswith(f"{name} "))

    def log(self) -> list[Json]:
        return [json.loads(line) for line in self.log_file.read_text().splitlines()]

    def drafts(self) -> list[Path]:
        """The blobs that it has begun to write. With a bucket they lie beside its cache."""
        blobs = "kilnd.scratch/blobs" if self.settings.get("blobs") else "blobs"
        return list((self.data / blobs / "drafts").iterdir())

    def descendants(self) -> list[int]:
        found = [self.process.pid]
        for pid in found:
            with suppress(OSError):  # it has just ended
                for children in Path(f"/proc/{pid}/task").glob("*/children"):
                    found += [int(word) for word in children.read_text().split()]
        return found[1:]

    def tasks(self) -> list[int]:
        """The descendants that run the compiler."""
        found = []
        for pid in self.descendants():
            with suppress(OSError):
                if Path(f"/proc/{pid}/cmdline").read_bytes().startswith(b"kiln\0task\0"):
                    found.append(pid)
        return found


class Daemons:
    """Owns a temporary folder and the daemons in it. On leaving, each must stop cleanly."""

    def __init__(self, storage: Storage | None = STORAGE) -> None:
        self.storage = storage

    def __enter__(self) -> "Daemons":
        self.folder = Path(tempfile.mkdtemp(prefix="kilnd-test-"))
        self.folder.chmod(0o755)
        self.started: list[Daemon] = []
        return self

    def start(self, wrapper: Sequence[Any] = (), **settings: Any) -> Daemon:
        """A new service. With `database=None`, it keeps all in its data folder."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        folder.chmod(0o777)  # a wrapper may change the user
        shared = self.storage.settings() if self.storage and "database" not in settings else {}
        self.started.append(Daemon(folder, wrapper, **({"drain_timeout": 0} | shared | settings)))
        return self.started[-1]

    def join(self, first: Daemon, wrapper: Sequence[Any] = (), **settings: Any) -> Daemon:
        """Another node of the same service, with the same settings but for those given."""
        same = {name: value for name, value in first.settings.items() if name != "data"}
        if settings.get("verb") != "worker":
            same.setdefault("signing_key", first.data / "kilnd.key")
        return self.start(wrapper, **(same | {"token": first.token} | settings))

    def start_split(self, **settings: Any) -> Daemon:
        """Where the storage allows it, an API node whose tasks a worker runs."""
        if not self.storage:
            return self.start(**settings)
        api = self.start(role="api", **settings)
        self.join(api, verb="worker")
        return api

    def __exit__(self, *details: object) -> None:
        live = [each for each in self.started if each.process.returncode is None]
        faults = [each.log_file.read_text()[-6000:] for each in live if each.stop() != 0]
        for each in self.started:  # pytest shows them if the test has failed
            lines = each.log_file.read_text().splitlines(keepends=True)
            sys.stderr.writelines(line for line in lines if '"message":"task failed"' in line)
        shutil.rmtree(self.folder)
        assert not faults, faults[0]
