"""Event streams, artifacts and signed links."""

import json
import time

import pytest
import requests
import zstandard
from harness import problem, sha256
from stored import StoredBlob

SSE = {"Accept": "text/event-stream"}
NUMBERS = "".join(f"{i}\n" for i in range(500000)).encode()  # several stored pieces


@pytest.fixture(scope="module")
def built(scripted):
    owner = scripted.owner()
    return owner, owner.build("".join(f"log {i}\n" for i in range(300)) + "count 500000")


def test_events_rise_by_one_from_queued_to_the_end(built):
    owner, build = built
    events = list(owner.follow(build))
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert [e["state"] for e in events if e["type"] == "state"] == [
        "queued",
        "running",
        "succeeded",
    ]
    assert [e["message"] for e in events if e["type"] == "log"] == [str(i) for i in range(300)]
    assert (events[-2]["name"], events[-1]["type"]) == ("manifest.json", "state")


def test_a_stream_resumes_and_stops_an_event_source(built):
    owner, build = built
    path, events = f"/v1/builds/{build['id']}/events", list(owner.follow(build))
    lines = owner.call("GET", path, params={"after": 5}).text.splitlines()
    assert [json.loads(line) for line in lines] == events[5:]
    last = len(events)
    sse = owner.call("GET", path + "?after=1", headers=SSE | {"Last-Event-ID": str(last - 1)})
    assert sse.headers["X-Accel-Buffering"] == "no"
    assert sse.text == f"id: {last}\ndata: {lines[-1]}\n\n"
    assert owner.call("GET", path, headers=SSE | {"Last-Event-ID": str(last)}).status_code == 204


@pytest.mark.parametrize(("headers", "heartbeat"), [({}, "}\n\n\n"), (SSE, "\n:\n\n:\n\n")])
def test_a_quiet_stream_has_heartbeats(scripted, headers, heartbeat):
    owner = scripted.owner()
    build = owner.submit("sleep 600000")
    text = ""
    with owner.call(
        "GET", f"/v1/builds/{build['id']}/events", headers=headers, stream=True
    ) as live:
        for chunk in live.iter_content(None):
            text += chunk.decode()
            if heartbeat in text:
                owner.ok("POST", f"/v1/builds/{build['id']}/cancel")
    assert '"cancelled"' in text.strip().splitlines()[-1]


def test_a_wait_outlasts_the_idle_timeout(scripted):
    assert scripted.owner().build("sleep 3100")["state"] == "succeeded"


def test_ranges_tags_and_zstd(built):
    owner, build = built
    url, tag = build["artifacts"][0]["url"], f'"{sha256(NUMBERS)}"'

    def get(**headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return owner.call("GET", url, headers={"Accept-Encoding": ""} | headers, stream=True)

    whole = get()
    assert (whole.content, whole.headers["ETag"]) == (NUMBERS, tag)
    assert get(If_None_Match=tag).status_code == 304
    for spec, part in [
        ("5-9", NUMBERS[5:10]),
        ("1048570-2097160", NUMBERS[1048570:2097161]),
        ("2097152-", NUMBERS[2097152:]),
        ("-7", NUMBERS[-7:]),
    ]:
        response = get(Range=f"bytes={spec}", If_Range=tag, Accept_Encoding="zstd")
        assert (response.status_code, response.content) == (206, part)
    assert get(Range="bytes=5-9", If_Range='"other"').content == NUMBERS
    assert problem(get(Range=f"bytes={len(NUMBERS)}-")) == (416, "invalid_range")
    packed = get(Accept_Encoding="gzip, zstd")
    assert packed.headers["Content-Encoding"] == "zstd"
    reader = zstandard.ZstdDecompressor().stream_reader(packed.raw, read_across_frames=True)
    assert reader.read() == NUMBERS
    assert owner.call("HEAD", url, headers={"Accept-Encoding": ""}).headers["ETag"] == tag


def test_a_link_opens_one_build_until_it_or_its_token_ends(built):
    owner, build = built
    stranger, base = owner.daemon.stranger, f"/v1/builds/{build['id']}"
    minted = owner.ok("POST", "/v1/tokens", json={"scopes": ["read"]})
    bearer = {"Authorization": f"Bearer {minted['token']}"}
    signed = stranger.ok("POST", base + "/links", headers=bearer)
    brief = owner.ok("POST", base + "/links?expires_in=1")["link"]

    def status(path, link=signed["link"]):
        return stranger.call("GET", path, params={"link": link}).status_code

    assert status(base + "/events", brief) == status(base + "/artifacts/result.txt") == 200
    assert stranger.call("GET", signed["events_url"]).ok
    assert status(base) == status(f"/v1/builds/{owner.build('put x')['id']}/events") == 401
    assert status(base + "/events", "9" + signed["link"]) == 401
    owner.ok("DELETE", f"/v1/tokens/{minted['id']}")
    assert status(base + "/events") == 401
    time.sleep(2)
    assert status(base + "/events", brief) == 401
    assert signed["link"] not in owner.daemon.log_file.read_text()


def test_a_damaged_blob_is_never_served_and_is_mended_by_a_rebuild(daemons, stage):
    daemon = daemons.start(kiln=stage)
    build = daemon.admin.build("count 1000")
    blob = StoredBlob(daemon, build["artifacts"][0]["sha256"])
    stored = bytearray(blob.read())
    stored[len(stored) // 2] ^= 1
    blob.write(bytes(stored))
    assert problem(daemon.admin.call("GET", build["artifacts"][0]["url"])) == (500, "internal")
    again = daemon.admin.build("count 1000")
    assert again["state"] == "succeeded"
    assert [stage["cached"] for stage in again["stages"]] == [True, False, True]
    assert daemon.admin.artifact(build, "result.txt").endswith(b"999\n")


def test_a_download_is_cut_off_before_a_damaged_piece(daemons, stage):
    daemon = daemons.start(kiln=stage)
    artifact = daemon.admin.build("count 500000")["artifacts"][0]
    blob = StoredBlob(daemon, artifact["sha256"])
    stored = bytearray(blob.read())
    stored[-100] ^= 1
    blob.write(bytes(stored))
    response = daemon.admin.call(
        "GET", artifact["url"], headers={"Accept-Encoding": ""}, stream=True
    )
    pieces = []
    with pytest.raises(requests.exceptions.ChunkedEncodingError):
        pieces.extend(response.iter_content(4096))
    assert pieces
    assert NUMBERS.startswith(b"".join(pieces))
    resumed = daemon.admin.call("GET", artifact["url"], headers={"Range": "bytes=-5"})
    assert problem(resumed) == (500, "internal")


def swap_first_two_frames(blob):
    frames, rest = [], blob.read()
    while rest:
        reader = zstandard.ZstdDecompressor().decompressobj()
        reader.decompress(rest)
        frames.append(rest[: len(rest) - len(reader.unused_data)])
        rest = reader.unused_data
    blob.write(b"".join([frames[1], frames[0], *frames[2:]]))


@pytest.mark.parametrize("stored_by", ["this release", "an earlier one"])
def test_sound_frames_in_the_wrong_order_are_not_served(daemons, stage, stored_by):
    daemon = daemons.start(kiln=stage)
    artifact = daemon.admin.build("count 500000")["artifacts"][0]

    def get(wanted):
        if stored_by == "an earlier one":
            daemon.sql("UPDATE artifacts SET piece_sums = NULL")
        headers = {"Range": f"bytes={wanted}"} if wanted else {}
        return daemon.admin.call("GET", artifact["url"], headers=headers)

    assert get("1048580-1048589").content == NUMBERS[1048580:1048590]
    swap_first_two_frames(StoredBlob(daemon, artifact["sha256"]))
    for wanted in ("0-9", "1048580-1048589", None):
        assert problem(get(wanted)) == (500, "internal")
