"""Webhooks, all to listeners of our own on loopback."""

import queue
import signal
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from harness import eventually, problem
from standardwebhooks.webhooks import Webhook


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 204)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.server.seen.put((self.path, dict(self.headers), body))


@pytest.fixture
def listener():
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.seen, server.statuses = queue.Queue(), []
        server.url = f"http://127.0.0.1:{server.server_port}/hook"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_message_is_signed_retried_and_not_redirected(daemons, stage, listener):
    daemon = daemons.start(kiln=stage, webhook_allow="127.0.0.0/8", webhook_retry="20ms")
    owner = daemon.owner()
    hook = owner.ok("POST", "/v1/webhooks", json={"url": listener.url})
    assert "secret" not in owner.ok("GET", "/v1/webhooks")["webhooks"][0]
    listener.statuses += [500, 307]
    daemon.owner().build("put another owner's")
    build = owner.build("exit 1")
    attempts = [listener.seen.get(timeout=20) for _ in range(3)]
    assert len({(path, headers["webhook-id"]) for path, headers, _ in attempts}) == 1
    for _, headers, body in attempts:
        message = Webhook(hook["secret"]).verify(body, headers)
        assert (message["type"], message["data"]["id"]) == ("build.failed", build["id"])
    eventually(lambda: "kilnd_webhooks_queued 0" in daemon.admin.call("GET", "/metrics").text)


def test_a_queued_message_survives_a_crash(daemons, stage, listener):
    daemon = daemons.start(kiln=stage, webhook_allow="127.0.0.1", webhook_retry="1s")
    daemon.admin.ok("POST", "/v1/webhooks", json={"url": listener.url})
    listener.statuses.append(503)
    daemon.admin.build("put x")
    _, _, first = listener.seen.get(timeout=20)
    daemon.stop(signal.SIGKILL)
    daemon.start()
    assert listener.seen.get(timeout=20)[2] == first


def test_loopback_is_not_reached_unless_allowed(daemons, stage, listener):
    daemon = daemons.start(kiln=stage)
    admin = daemon.admin
    refused = admin.call("POST", "/v1/webhooks", json={"url": listener.url})
    assert problem(refused) == (422, "address_not_allowed")
    refused = admin.call("POST", "/v1/webhooks", json={"url": "not a URL"})
    assert problem(refused) == (400, "invalid_body")
    admin.ok("POST", "/v1/webhooks", json={"url": listener.url.replace("127.0.0.1", "localhost")})
    admin.build("put x")
    eventually(lambda: "the address is not allowed" in daemon.log_file.read_text())
    assert listener.seen.empty()
