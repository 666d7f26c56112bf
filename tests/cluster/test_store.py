"""A proxy before SeaweedFS harms requests, and gives answers that only Amazon documents."""

import os
import socket
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.service.harness import problem, refused, sha256

TWO_PARTS = 17 << 20


def error(code):
    return f'<?xml version="1.0" encoding="UTF-8"?><Error><Code>{code}</Code></Error>'.encode()


class Relay(BaseHTTPRequestHandler):
    """Hands each request to the server's `meddle`, which must answer it."""

    protocol_version = "HTTP/1.1"

    def relay(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.completes = self.command == "POST" and "uploadId=" in self.path
        with suppress(ConnectionError):
            self.server.meddle(self)

    do_GET = do_PUT = do_POST = do_DELETE = relay  # noqa: N815

    def answer(self, status, body, headers=(), spaces=0):
        """Each of the spaces takes a second and a half."""
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", spaces + len(body))]:
            self.send_header(name, value)
        self.end_headers()
        for _ in range(spaces):
            self.wfile.write(b" ")
            time.sleep(1.5)
        self.wfile.write(body)

    def forward(self, spaces=0):
        with closing(HTTPConnection(self.server.target)) as store:
            del self.headers["Expect"]
            store.request(self.command, self.path, self.body, dict(self.headers))
            response = store.getresponse()
            tags = [
                (name, value) for name, value in response.getheaders() if name.lower() == "etag"
            ]
            self.answer(response.status, response.read(), tags, spaces)

    def forward_head_alone(self):
        """As when the sender dies before the body. Returns once the store has dealt with it."""
        with closing(HTTPConnection(self.server.target)) as store:
            store.request(self.command, self.path, b"", dict(self.headers))
            store.sock.shutdown(socket.SHUT_WR)
            store.getresponse().read()

    def log_message(self, *details):
        pass


def refusing(method, status, code):
    return lambda request: (
        request.answer(status, error(code)) if request.command == method else request.forward()
    )


@pytest.fixture
def store(storage):
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.target, proxy.meddle = storage.s3_endpoint.removeprefix("http://"), Relay.forward
        proxy.settings = storage.settings() | {
            "s3_endpoint": f"http://127.0.0.1:{proxy.server_port}"
        }
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        yield proxy
        proxy.shutdown()


def assert_holds_soundly(daemon, folder, data):
    """A backup reads the store itself, past any node's cache."""
    backup = daemon.command("backup", folder / "backup")
    assert (backup["bytes_copied"], backup["blobs_damaged"]) == (len(data), [])


def test_white_space_keeps_a_long_completion_alive(daemons, stage, store):
    daemon = daemons.start(kiln=stage, s3_timeout="4s", **store.settings)
    completions = []

    def dawdle(request):
        completions.extend([request.path] * request.completes)
        request.forward(spaces=5 * request.completes)

    store.meddle = dawdle
    daemon.admin.put_blob(os.urandom(TWO_PARTS))
    assert len(completions) == 1


def test_each_step_of_an_upload_is_tried_again_even_after_a_200(daemons, stage, store):
    daemon = daemons.start(kiln=stage, **store.settings)
    seen, data = [], os.urandom(TWO_PARTS)

    def refuse_once(request):
        step = (request.command, request.path)
        seen.append(step)
        if seen.count(step) > 1:
            request.forward()
        elif request.completes:
            request.answer(200, b" \n" + error("InternalError"))
        else:
            request.answer(503, error("SlowDown"))

    store.meddle = refuse_once
    daemon.admin.put_blob(data)
    assert sorted(method for method, _ in seen) == ["POST"] * 4 + ["PUT"] * 4
    assert_holds_soundly(daemon, daemons.folder, data)


def test_a_cut_attempt_that_arrives_late_does_not_empty_the_blob(daemons, stage, store):
    daemon = daemons.start(kiln=stage, **store.settings)
    puts, data = [], os.urandom(100)

    def remember(request):
        puts.extend([request] * (request.command == "PUT"))
        request.forward()

    store.meddle = remember
    daemon.admin.put_blob(data)
    (put,) = puts
    put.forward_head_alone()
    assert_holds_soundly(daemon, daemons.folder, data)


@pytest.mark.parametrize(("size", "puts"), [(100, 1), (TWO_PARTS, 2)])
def test_a_body_that_is_damaged_on_its_way_is_sent_again(daemons, stage, store, size, puts):
    daemon = daemons.start(kiln=stage, **store.settings)
    seen, data = [], os.urandom(size)

    def damage_once(request):
        if request.command == "PUT":
            if request.path not in seen:
                request.body = request.body[::-1]
            seen.append(request.path)
        request.forward()

    store.meddle = damage_once
    daemon.admin.put_blob(data)
    assert_holds_soundly(daemon, daemons.folder, data)
    assert len(seen) == 2 * puts


def test_a_store_that_falls_silent_is_away(daemons, stage, store):
    daemon = daemons.start(kiln=stage, **store.settings, s3_timeout="2s")
    store.meddle = lambda request: None
    response = daemon.admin.call("PUT", f"/v1/blobs/{sha256(b'x')}", data=b"x")
    assert problem(response) == (503, "store_unavailable")
    assert "no answer within s3_timeout" in daemon.log_file.read_text()


@pytest.mark.parametrize(
    ("method", "status", "code", "advice"),
    [
        ("GET", 301, "PermanentRedirect", "s3_region"),
        ("GET", 307, "TemporaryRedirect", "s3_region"),
        ("GET", 400, "ExpiredToken", "AWS_SESSION_TOKEN"),
        ("PUT", 403, "AccessDenied", "what the keys may do"),
    ],
)
def test_a_refusal_stops_a_worker_from_starting(
    daemons, stage, store, method, status, code, advice
):
    daemons.start(kiln=stage, **store.settings).stop()
    store.meddle = refusing(method, status, code)
    message = refused("worker", kiln=stage, data=daemons.folder / "worker", **store.settings).stderr
    assert code in message and advice in message


def test_a_first_start_that_cannot_write_spoils_nothing(daemons, stage, store):
    store.meddle = refusing("PUT", 403, "AccessDenied")
    first = refused("worker", kiln=stage, data=daemons.folder / "worker", **store.settings)
    assert "AccessDenied" in first.stderr
    store.meddle = Relay.forward
    assert daemons.start(kiln=stage, **store.settings).admin.build("put x")["state"] == "succeeded"


def test_a_worker_that_alone_has_lost_the_store_hands_its_task_on(daemons, scripted, gates, store):
    direct = store.settings | {"s3_endpoint": f"http://{store.target}"}
    api, gate = daemons.start(role="api", lease="1h", **scripted, **direct), gates()
    daemons.join(api, verb="worker", lease="1s", **store.settings)
    build = api.admin.submit(gate.script)
    api.admin.await_log(build)
    store.meddle = lambda request: request.answer(400, error("ExpiredToken"))
    gate.open()
    daemons.join(api, verb="worker")
    assert api.admin.finish(build)["state"] == "succeeded"
