"""Users who ride out faults, as the API's documentation tells them to."""

import json
import random
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests

from tests.service.harness import Client, sha256

PATIENCE_S = 240
ENDS = ("succeeded", "failed", "cancelled")


def attempts(client, build):
    """How often the task `act` has been started."""
    return int(
        client.daemon.sql(
            f"SELECT count(*) FROM events WHERE build = '{build['id']}'"
            ' AND body LIKE \'%"message":"before"%\''
        )
    )


class User:
    """Asks any of the API nodes, as through a load balancer."""

    def __init__(self, nodes, token):
        self.clients = [Client(node, token) for node in nodes]

    def tries(self):
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            yield random.choice(self.clients)
            time.sleep(0.1)
        raise AssertionError("the service never came back")

    def call(self, method, path, **arguments):
        for client in self.tries():
            with suppress(requests.RequestException):
                response = client.call(method, path, **arguments)
                if response.status_code != 503:
                    assert response.ok, response.text
                    return response
                assert int(response.headers["Retry-After"]) > 0

    def submit(self, script):
        headers = {"Idempotency-Key": uuid.uuid4().hex}
        return self.call("POST", "/v1/builds?name=a.map", data=script, headers=headers).json()

    def follow(self, build, seen=()):
        events = list(seen)
        for client in self.tries():
            path = f"/v1/builds/{build['id']}/events?after={len(events)}"
            with (
                suppress(requests.RequestException),
                client.call("GET", path, stream=True) as lines,
            ):
                assert lines.status_code in (200, 503), lines.text
                for line in filter(None, lines.iter_lines() if lines.ok else []):
                    events.append(json.loads(line))
            if events and events[-1].get("state") in ENDS:
                return events

    def build(self, script):
        build = self.submit(script)
        return build, self.follow(build)


def assert_sound(client, key, build, seen):
    """`seen` are the events as they came live."""
    assert [event["seq"] for event in seen] == list(range(1, len(seen) + 1))
    assert seen == list(client.follow(build))
    states = [event["state"] for event in seen if event["type"] == "state"]
    assert states == ["queued", "running", "succeeded"], seen[-1]
    ended = [event["task"] for event in seen if event.get("status") == "succeeded"]
    assert ended == ["plan", "act", "then"]
    # Within one attempt, a task's own lines come once each.
    lines = []
    for event in seen:
        lines = [] if event.get("status") == "running" else lines
        if event["type"] == "log":
            assert event["message"] not in lines, seen
            lines.append(event["message"])
    artifacts = [event for event in seen if event["type"] == "artifact"]
    assert [each["name"] for each in artifacts] == ["result.txt", "report.json", "manifest.json"]
    for artifact in artifacts:
        assert sha256(client.artifact(build, artifact["name"])) == artifact["sha256"]
        assert client.verifies(build, artifact["name"], key)


class Load:
    """Users who each send one new build after another, until the block is left."""

    def __init__(self, user, count=3):
        self.user, self.count = user, count
        self.done, self.stop = [], threading.Event()

    def keep_building(self):
        while not self.stop.is_set():
            lines = "".join(f"log line {i}\nsleep 30\n" for i in range(8))
            self.done.append(self.user.build(f"{lines}put {uuid.uuid4()}"))

    def __enter__(self):
        self.pool = ThreadPoolExecutor(self.count)
        self.users = [self.pool.submit(self.keep_building) for _ in range(self.count)]
        return self

    def advance(self, builds):
        wanted = len(self.done) + builds
        while len(self.done) < wanted and not any(user.done() for user in self.users):
            time.sleep(0.05)

    def __exit__(self, *details):
        self.stop.set()
        self.pool.shutdown()
        for user in self.users:
            user.result()


@contextmanager
def webhook_receiver():
    """Its `messages` are the id and the body of each that came."""

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.messages.append((self.headers["webhook-id"], body))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *details):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.messages, server.url = [], f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
