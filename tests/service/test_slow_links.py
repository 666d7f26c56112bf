"""What the service does so that a slow link that breaks costs less."""

import json
import random
import socket
import ssl
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
import zstandard
from cutting_proxy import cutting_proxy
from harness import ROOM

from tests.bench.windows import make_certificates

COMPACT = {"Prefer": "compact"}


def events_of(api, build, headers=None, **parameters):
    path = f"/v1/builds/{build['id']}/events"
    return api.call("GET", path, headers=headers or {}, params=parameters, stream=True)


def unpacked_lines(response):
    assert response.headers["Content-Encoding"] == "zstd"
    unpacker, text = zstandard.ZstdDecompressor().decompressobj(), b""
    for piece in response.raw.stream(decode_content=False):
        *lines, text = (text + unpacker.decompress(piece)).split(b"\n")
        yield from (json.loads(line) for line in lines if line)
    assert unpacker.eof
    assert not text


def test_a_compact_stream_has_the_same_events_and_then_the_manifest(daemon):
    api = daemon.owner()
    build = api.build(ROOM.read_text(), name="room.kmap", quality="fast")
    plain = list(api.follow(build))
    manifest = {"type": "manifest", "text": api.artifact(build, "manifest.json").decode()}
    assert list(unpacked_lines(events_of(api, build, COMPACT))) == [*plain, manifest]
    assert list(unpacked_lines(events_of(api, build, COMPACT, after=3))) == [*plain[3:], manifest]
    assert events_of(api, build, COMPACT, after=len(plain)).status_code == 204
    assert len(events_of(api, build, COMPACT).raw.read()) < len(events_of(api, build).content)
    for other in {"Accept-Encoding": "zstd"}, {"Accept": "text/event-stream", **COMPACT}:
        response = events_of(api, build, other)
        assert "Content-Encoding" not in response.headers
        assert '"type":"manifest"' not in response.text


def test_a_page_on_another_origin_may_ask_for_a_compact_stream(daemons, stage):
    origin = "https://editor.example"
    daemon = daemons.start(kiln=stage, cors_origins=origin)
    asking = {"Origin": origin, "Access-Control-Request-Method": "GET"}
    answer = daemon.stranger.call("OPTIONS", "/v1/builds/a/events", headers=asking)
    assert "Prefer" in answer.headers["Access-Control-Allow-Headers"].split(", ")


def test_a_compact_stream_holds_no_event_back(daemons, stage):
    api = daemons.start(kiln=stage).admin
    build = api.submit("log started\nsleep 60000")
    lines = unpacked_lines(events_of(api, build, COMPACT))
    assert any(event["type"] == "log" for event in lines)
    assert api.status(build)["state"] == "running"
    api.ok("POST", f"/v1/builds/{build['id']}/cancel")
    assert list(lines)[-1]["state"] == "cancelled"


def test_a_compact_stream_carries_more_than_a_window(daemons, stage):
    api = daemons.start(kiln=stage).admin
    noise = random.Random(1)
    build = api.build("\n".join(f"log {noise.randbytes(200).hex()}" for _ in range(200)))
    plain = list(api.follow(build))
    assert len(json.dumps(plain)) > 80_000
    assert list(unpacked_lines(events_of(api, build, COMPACT)))[:-1] == plain


@pytest.fixture
def secure(daemons, stage, tmp_path):
    make_certificates(tmp_path)
    daemon = daemons.start(
        kiln=stage, tls_certificate=tmp_path / "server.pem", tls_key=tmp_path / "server.key"
    )
    return daemon.url, ssl.create_default_context(cafile=tmp_path / "ca.pem")


@contextmanager
def having_fetched(url, trust, session=None):
    with (
        socket.create_connection(("127.0.0.1", urlsplit(url).port)) as plain,
        trust.wrap_socket(plain, server_hostname="127.0.0.1", session=session) as connection,
    ):
        connection.sendall(b"GET /openapi.json HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n")
        assert connection.makefile("rb").read().startswith(b"HTTP/1.1 200")
        yield connection


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_a_tls_session_is_resumed(secure, version):
    url, trust = secure
    trust.maximum_version = version
    with having_fetched(url, trust) as first, having_fetched(url, trust, first.session) as second:
        assert (first.session_reused, second.session_reused) == (False, True)


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_a_cut_loses_only_a_short_tls_record(secure, version):
    url, trust = secure
    trust.maximum_version = version
    down = bytearray()

    def note(data, is_up):
        down.extend(b"" if is_up else data)
        return data

    with cutting_proxy(url, budgets=[1 << 60]) as proxy:
        proxy.change = note
        with having_fetched(proxy.url, trust):
            pass
    sizes = []
    while down:
        sizes.append(int.from_bytes(down[3:5], "big"))
        del down[: 5 + sizes[-1]]
    assert sum(sizes) > 32_000
    assert max(sizes) < 4_200
