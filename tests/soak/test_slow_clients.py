"""Clients that dawdle, stall or vanish."""

import socket
import struct
from urllib.parse import urlsplit

import pytest

from tests.service.harness import eventually
from tests.soak.checks import FULL, assert_tidy, assert_whole

OF_EACH_KIND = 100 if FULL else 10


def connect(daemon, text):
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.connect(("127.0.0.1", urlsplit(daemon.url).port))
    connection.sendall(text)
    return connection


def head(daemon, line, length=0):
    fields = f"Host: kilnd\r\nAuthorization: Bearer {daemon.token}\r\nContent-Length: {length}"
    return f"{line} HTTP/1.1\r\n{fields}\r\n\r\n".encode()


def stall(daemon):
    """Gives the connections, and the build that some of them wait for."""
    large = daemon.admin.build("count 1500000")  # more than the sockets' buffers hold
    endless = daemon.admin.submit("log up\nsleep 600000")
    requests = [
        b"",
        b"GET /v1/info HTTP/1.1\r\nHost: kil",
        head(daemon, "POST /v1/builds?name=a.map", 1 << 22) + bytes(1 << 21),
        head(daemon, f"GET /v1/builds/{large['id']}/artifacts/result.txt"),
        head(daemon, f"GET /v1/builds/{endless['id']}/events"),
        head(daemon, f"GET /v1/builds/{endless['id']}?wait=600"),
    ]
    connections = [connect(daemon, text) for text in requests for _ in range(OF_EACH_KIND)]
    return connections, endless


def open_requests(daemon):
    """Not counting the one that asks."""
    return daemon.metric("kilnd_http_open_requests") - 1


@pytest.mark.parametrize("goodbye", ["close", "reset"])
def test_stalled_clients_hold_up_nobody_and_leave_nothing(daemons, stage, goodbye):
    daemon = daemons.start(kiln=stage, jobs=2, idle_timeout="10m", heartbeat="10m")
    connections, endless = stall(daemon)
    eventually(lambda: open_requests(daemon) == 4 * OF_EACH_KIND)
    other = daemon.owner()
    assert assert_whole(other, other.build("put x"))["state"] == "succeeded"
    daemon.command("gc")
    assert open_requests(daemon) >= 4 * OF_EACH_KIND  # all that while
    for connection in connections:
        if goodbye == "reset":
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        connection.close()
    eventually(lambda: open_requests(daemon) == 0)
    daemon.admin.ok("POST", f"/v1/builds/{endless['id']}/cancel")
    assert daemon.sql("SELECT count(*) FROM builds") == "3"
    assert_tidy(daemon)


def test_silent_clients_are_dropped(daemons, stage):
    daemon = daemons.start(kiln=stage, jobs=2, idle_timeout="1s")
    connections, _ = stall(daemon)
    for connection in connections[: 3 * OF_EACH_KIND]:
        connection.settimeout(20)
        assert connection.recv(1) == b""
    eventually(lambda: open_requests(daemon) == 2 * OF_EACH_KIND)  # those that wait for the build
    assert not daemon.drafts()
    for connection in connections:
        connection.close()


def is_closed(connection):
    try:
        return connection.recv(1, socket.MSG_DONTWAIT) == b""
    except BlockingIOError:
        return False
    except ConnectionResetError:
        return True


def test_strangers_who_trickle_cannot_fill_the_connections(daemons, stage):
    places = 2 * OF_EACH_KIND
    daemon = daemons.start(kiln=stage, jobs=2, max_connections=places, idle_timeout="10m")
    endless = daemon.admin.submit("log up\nsleep 600000")
    events = daemon.admin.follow(endless)
    next(events)
    starts = [b"GET /healthz HTTP/1.1\r\nHost: ", b"PUT / HTTP/1.1\r\nContent-Length: 99\r\n\r\n"]
    strangers = [connect(daemon, text) for _ in range(places) for text in starts]
    eventually(lambda: sum(map(is_closed, strangers)) == places + 1)
    for connection in strangers[places + 1 :]:
        connection.sendall(b"x")
    other = daemon.owner()
    assert assert_whole(other, other.build("put x"))["state"] == "succeeded"
    assert not is_closed(strangers[-1])
    daemon.admin.ok("POST", f"/v1/builds/{endless['id']}/cancel")
    assert list(events)[-1]["state"] == "cancelled"  # the oldest connection of all
    for connection in strangers:
        connection.close()


def test_requests_with_a_token_keep_their_connections(daemons, stage):
    daemon = daemons.start(kiln=stage, max_connections=3)
    upload = head(daemon, "POST /v1/builds?name=a.map", 5)[:-2] + b"Expect: 100-continue\r\n\r\n"
    uploads = [connect(daemon, upload) for _ in range(3)]
    for connection in uploads:
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    with connect(daemon, b"") as one_more:
        eventually(lambda: is_closed(one_more))
    for connection in uploads:
        with connection:
            connection.sendall(b"put x")
            assert connection.recv(12) == b"HTTP/1.1 202"
