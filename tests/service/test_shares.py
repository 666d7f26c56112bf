"""No party can take the daemon's memory, connections or disk from the others."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import zstandard
from harness import eventually, problem, sha256
from stalling import allow_many_sockets, peak_megabytes, stall, uploads

MEGABYTE = 1 << 20


@pytest.fixture
def held():
    """Keeps connections open until the test ends."""
    allow_many_sockets()
    with ExitStack() as stack:
        yield stack.enter_context


def await_open(daemon, count):
    """Not counting the request that asks, which is another owner's."""
    eventually(lambda: daemon.metric("kilnd_http_open_requests") - 1 == count)


@pytest.mark.parametrize("kind", uploads(0))
def test_a_stalled_upload_holds_little_memory(daemons, stage, held, kind):
    daemon = daemons.start(kiln=stage)
    owner, before, upload = daemon.owner(), peak_megabytes(daemon), uploads(2 * MEGABYTE)[kind]
    for _ in range(40):
        held(upload(owner))
    await_open(daemon, 40)
    sent = 0 if "zstd" in kind else 80 * MEGABYTE
    eventually(lambda: daemon.metric("kilnd_http_received_bytes_total") >= sent)
    assert owner.build("put x")["state"] == "succeeded"
    assert peak_megabytes(daemon) - before < 30


def test_uploads_that_end_together_take_turns_at_memory(daemons, stage, held):
    daemon = daemons.start(kiln=stage)
    owner, before = daemon.owner(), peak_megabytes(daemon)
    wide = zstandard.ZstdCompressionParameters(window_log=23)
    packed = zstandard.ZstdCompressor(compression_params=wide).compress(bytes(10 * MEGABYTE))
    line, zstd = f"PUT /v1/blobs/{sha256(bytes(10 * MEGABYTE))}", "Content-Encoding: zstd\r\n"
    connections = [held(stall(owner, line, zstd, packed[:-1])) for _ in range(60)]
    await_open(daemon, 60)
    for connection in connections:
        connection.sendall(packed[-1:])
    assert {connection.recv(12) for connection in connections} == {b"HTTP/1.1 201"}
    assert peak_megabytes(daemon) - before < 200


def test_long_lists_that_end_together_leave_no_memory_behind(daemons, stage, held):
    daemon = daemons.start(kiln=stage)
    owner, before = daemon.owner(), peak_megabytes(daemon)
    body = json.dumps({"sha256": [{"a": "x" * 50, "b": 1}] * 49_000}).encode()
    connections = [held(stall(owner, "POST /v1/blobs/missing", "", body)) for _ in range(20)]
    for connection in connections:
        connection.sendall(b" ")
    assert {connection.recv(12) for connection in connections} == {b"HTTP/1.1 400"}
    assert peak_megabytes(daemon) - before < 150


@pytest.mark.parametrize("coding", ["identity", "zstd"])
def test_long_uploads_are_right_with_memory_to_spare_and_without(daemons, stage, held, coding):
    daemon = daemons.start(kiln=stage)
    owner, before = daemon.owner(), peak_megabytes(daemon)
    data = random.Random(1).randbytes(5 * MEGABYTE)
    body = zstandard.compress(data) if coding == "zstd" else data
    line, header = f"PUT /v1/blobs/{sha256(data)}", f"Content-Encoding: {coding}\r\n"
    connections = [held(stall(owner, line, header, body[:-1])) for _ in range(40)]
    eventually(lambda: daemon.metric("kilnd_http_received_bytes_total") >= 40 * (len(body) - 1))
    assert peak_megabytes(daemon) - before < 60
    for connection in connections:
        connection.sendall(body[-1:])
    assert {connection.recv(12) for connection in connections} == {b"HTTP/1.1 201"}


def test_stalled_downloads_hold_little_memory_and_others_stay_right(daemons, stage, held):
    daemon = daemons.start(kiln=stage)
    owner = daemon.owner()
    noise = b"copy in/source/a.map\nexit 0\n" + random.Random(1).randbytes(9 * MEGABYTE)
    url, before = owner.build(noise)["artifacts"][0]["url"], peak_megabytes(daemon)
    listed = {"files": [{"path": f"{n}", "sha256": owner.put_blob(b"x")} for n in range(2)]}
    listed["files"] += [listed["files"][0] | {"path": f"a/{n}"} for n in range(20_000)]
    owner.ok("PUT", "/v1/content-sets/large", json=listed)
    for _ in range(100):
        assert held(stall(owner, f"GET {url}")).recv(12) == b"HTTP/1.1 200"
    assert peak_megabytes(daemon) - before < 100

    # The owner's memory for answers is taken now, so these wait on the disk.
    assert owner.call("GET", url, headers={"Accept-Encoding": ""}).content == noise
    part = owner.call("GET", url, headers={"Range": "bytes=1048570-3145730"})
    assert part.content == noise[1048570:3145731]
    packed = owner.call("GET", url, headers={"Accept-Encoding": "zstd"}, stream=True).raw
    plain = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
    assert plain.read() == noise
    assert len(owner.ok("GET", "/v1/content-sets/large")["files"]) == 20_002


def take_all_streams(client, build, held):
    """Returns how many it got before it was refused."""
    for count in range(1000):
        stream = held(stall(client, f"GET /v1/builds/{build['id']}/events"))
        status = stream.recv(12)
        if status != b"HTTP/1.1 200":
            assert status == b"HTTP/1.1 429"
            return count
    raise AssertionError("it was never refused")


def test_connections_are_shared_by_owner_and_subject_not_by_token(daemons, stage, held):
    daemon = daemons.start(kiln=stage, max_connections=64, jobs=4)
    hub, other = daemon.owner(), daemon.owner()
    ann, ann_again, bob = (hub.mint(subject=name) for name in ("ann", "ann", "bob"))
    hub_again, endless = hub.mint(), ann.submit("sleep 600000")
    await_open(daemon, 0)
    assert take_all_streams(ann, endless, held) == 23
    refused = ann_again.call("GET", "/v1/builds")
    assert problem(refused) == (429, "too_many_requests")
    assert refused.headers["Retry-After"]
    assert bob.call("GET", "/v1/builds").ok
    await_open(daemon, 23)
    assert take_all_streams(hub, endless, held) == 22
    for client in (hub_again, bob):
        assert problem(client.call("GET", "/v1/builds")) == (429, "too_many_requests")
    assert daemon.stranger.call("GET", "/healthz").ok
    assert other.build("put x")["state"] == "succeeded"


def test_many_owners_still_leave_room_for_probes(daemons, stage, held):
    daemon = daemons.start(kiln=stage, max_connections=32)
    owners = [daemon.owner() for _ in range(5)]
    builds = [owner.submit("sleep 600000") for owner in owners]
    await_open(daemon, 0)
    assert sum(take_all_streams(*pair, held) for pair in zip(owners, builds, strict=True)) == 30
    assert daemon.stranger.call("GET", "/healthz").ok


def test_one_subject_may_follow_a_thousand_streams(daemons, stage, held):
    ann = daemons.start(kiln=stage).owner().mint(subject="ann")
    line = f"GET /v1/builds/{ann.submit('sleep 600000')['id']}/events"
    streams = [held(stall(ann, line)) for _ in range(1000)]
    assert {stream.recv(12) for stream in streams} == {b"HTTP/1.1 200"}


@pytest.mark.parametrize("whose", ["quota", "subject"])
def test_unfinished_uploads_count_in_the_quota(daemons, stage, whose):
    daemon = daemons.start(kiln=stage, **{f"{whose}_storage": "1M"})
    hub, data = daemon.owner(), bytes(600_000)
    ann, bob = hub.mint(subject="ann"), hub.mint(subject="bob")
    with stall(ann, "POST /v1/builds?name=a.map", "Idempotency-Key: a\r\n", data):
        eventually(daemon.drafts)
        for body in (data, iter([data])):  # with a length, and without
            refused = ann.call("PUT", f"/v1/blobs/{sha256(data)}", data=body)
            assert problem(refused) == (429, "quota_storage")
        assert bob.send(data).ok == (whose == "subject")
    eventually(lambda: ann.send(data).ok)


def test_a_repeat_is_answered_though_its_first_filled_the_quota(daemons, stage):
    owner = daemons.start(kiln=stage, quota_storage="1M").owner()
    sent = {"data": bytes(900_000), "headers": {"Idempotency-Key": "once"}}
    first, again = (owner.ok("POST", "/v1/builds?name=a.map&wait=60", **sent) for _ in range(2))
    assert first["id"] == again["id"]


def test_the_longest_lists_pass_together_and_a_swarm_of_values_does_not(scripted):
    owner = scripted.owner()
    hashes = json.dumps({"sha256": [f"{number:064x}" for number in range(50_000)]})
    with ThreadPoolExecutor() as pool:
        asked = pool.map(lambda _: owner.ok("POST", "/v1/blobs/missing", data=hashes), range(3))
        assert {len(each["missing"]) for each in asked} == {50_000}
    swarm = owner.call("POST", "/v1/blobs/missing", json={"sha256": [[[{}] * 100_000]]})
    assert problem(swarm) == (413, "too_large")


@pytest.mark.slow
@pytest.mark.parametrize("line", ["POST /v1/blobs/missing", "POST /v1/builds"])
def test_unread_answers_to_long_lists_hold_little_memory(daemons, stage, held, line):
    daemon = daemons.start(kiln=stage)
    owner, before = daemon.owner(), peak_megabytes(daemon)
    hashes = [f"{number:064x}" for number in range(50_000)]
    files = [{"path": each, "sha256": each} for each in hashes]
    body = json.dumps({"sha256": hashes} if "missing" in line else {"files": files}).encode()
    for _ in range(60 if "missing" in line else 20):
        connection = held(stall(owner, line, "", body))
        connection.sendall(b" ")
        assert connection.recv(12) in (b"HTTP/1.1 200", b"HTTP/1.1 409")
    assert peak_megabytes(daemon) - before < 160


@pytest.mark.slow
def test_long_listings_take_turns_at_memory(daemons, stage, held):
    daemon = daemons.start(kiln=stage)
    owner = daemon.owner()
    blob = owner.put_blob(b"x")
    files = [{"path": f"a/{number}", "sha256": blob} for number in range(50_000)]
    owner.ok("PUT", "/v1/content-sets/large", json={"files": files})
    connections = [held(stall(owner, "GET /v1/content-sets/large")) for _ in range(30)]
    assert {connection.recv(12) for connection in connections} == {b"HTTP/1.1 200"}
    assert peak_megabytes(daemon) < 300


@pytest.mark.slow
@pytest.mark.parametrize("line", ["GET {}", "POST {}/cancel", "GET /v1/tokens"])
def test_other_long_answers_take_turns_at_memory(daemons, stage, held, line):
    daemon = daemons.start(kiln=stage, database=None)
    owner = daemon.owner()
    build = owner.build("put x")
    note = {"type": "diagnostic", "severity": "note", "code": "c", "message": "m", "line": 1}
    daemon.sql(f"UPDATE tasks SET diagnostics = '{json.dumps([note] * 30_000)}' WHERE id = 'act'")
    owner.mint(subject="ann")
    daemon.sql(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)"
        " INSERT INTO tokens SELECT i, i, owner, subject, scopes, note, parent, created, expires"
        " FROM n, tokens WHERE subject = 'ann'"
    )
    connections = [held(stall(owner, line.format(f"/v1/builds/{build['id']}"))) for _ in range(24)]
    assert {connection.recv(12) for connection in connections} == {b"HTTP/1.1 200"}
    assert peak_megabytes(daemon) < 220


def test_a_stream_of_long_events_is_whole_and_holds_little_while_unread(daemons, stage, held):
    daemon = daemons.start(kiln=stage)
    owner = daemon.owner()
    messages = [f"{n}{'é' * 1500}" if n % 3 else str(n) for n in range(12)]
    short = owner.build("".join(f"log {each}\n" for each in messages * 2))
    assert [e["message"] for e in owner.follow(short) if e["type"] == "log"] == messages * 2

    long = owner.build("log a\n" * 8)
    daemon.sql(
        "UPDATE events SET body = replace(body, '\"a\"', '\"' || replace('"
        + "b" * 500
        + "', 'b', '"
        + "c" * 1000
        + "') || '\"')"
    )
    assert [len(e["message"]) for e in owner.follow(long) if e["type"] == "log"] == [500_000] * 8
    before = peak_megabytes(daemon)
    for _ in range(40):
        connection = held(stall(owner, f"GET /v1/builds/{long['id']}/events"))
        assert connection.recv(12) == b"HTTP/1.1 200"
    assert peak_megabytes(daemon) - before < 60
