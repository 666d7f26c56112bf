"""The ways to send a build, and their refusals."""

import socket

import pytest
import zstandard
from harness import eventually, problem, sha256

ZSTD = {"Content-Encoding": "zstd"}


def post(client, **arguments):
    return client.call("POST", "/v1/builds", **arguments)


def test_an_upload_is_acknowledged_with_its_location(scripted):
    owner = scripted.owner()
    response = owner.send("sleep 600000", label="jam:9")
    assert response.status_code == 202
    assert owner.ok("GET", response.headers["Location"])["labels"] == {"jam": "9"}
    assert owner.ok("POST", response.headers["Location"] + "/cancel")["state"] == "cancelled"
    assert owner.send("put done", wait=60).status_code == 200


@pytest.mark.parametrize(
    ("body", "parameters", "expected"),
    [
        ("", {}, (400, "empty_upload")),
        ("", {"name": None}, (400, "empty_upload")),
        ("a map, with no name", {"name": None}, (400, "invalid_body")),
        ('{"files": []}', {"name": None}, (400, "empty_upload")),
        ("x", {"qualty": "fast"}, (400, "unknown_option")),
        ("x", {"threads": 2}, (400, "unknown_option")),
        ("x", {"quality": "best"}, (400, "invalid_option")),
        ("x", {"wait": -1}, (400, "invalid_option")),
        ("x", {"label": "no colon"}, (400, "invalid_option")),
        ("x", {"name": b"\xff.map"}, (400, "invalid_option")),
        ("x", {"name": "a\0.map"}, (400, "invalid_option")),
        ("x", {"content_set": "none"}, (404, "not_found")),
    ],
)
def test_refusals_are_problems_and_leave_no_build(scripted, body, parameters, expected):
    owner = scripted.owner()
    assert problem(owner.send(body, **parameters)) == expected
    assert owner.ok("GET", "/v1/builds")["builds"] == []


def test_unknown_routes_and_methods(scripted):
    assert problem(scripted.admin.call("GET", "/v2/builds")) == (404, "not_found")
    response = scripted.admin.call("PATCH", "/v1/builds")
    assert problem(response) == (405, "method_not_allowed")
    assert "POST" in response.headers["Allow"]


def test_a_body_over_the_limit_however_it_comes(daemons, stage):
    daemon = daemons.start(kiln=stage, max_upload="64k")
    admin, named, large = daemon.admin, {"name": "a.map"}, b"\n" * (4 << 20)
    assert admin.send(large[: 64 << 10]).status_code == 202
    assert problem(admin.send(large)) == (413, "too_large")
    assert problem(post(admin, params=named, data=iter([large]))) == (413, "too_large")
    bomb = zstandard.compress(large)
    assert problem(post(admin, params=named, data=bomb, headers=ZSTD)) == (413, "too_large")
    with socket.create_connection(("127.0.0.1", int(daemon.url.rpartition(":")[2]))) as raw:
        raw.sendall(
            f"POST /v1/builds?name=a.map HTTP/1.1\r\nHost: x\r\nContent-Length: {1 << 40}\r\n"
            f"Authorization: Bearer {daemon.token}\r\nExpect: 100-continue\r\n\r\n".encode()
        )
        assert raw.recv(100).startswith(b"HTTP/1.1 413")
    # The accepted upload's own build may still have drafts in hand.
    eventually(lambda: not daemon.drafts())


@pytest.mark.parametrize("framing", ["gzip", "chunked\r\nContent-Length: 5"])
def test_a_body_of_doubtful_length_is_refused(scripted, framing):
    with socket.create_connection(("127.0.0.1", int(scripted.url.rpartition(":")[2]))) as raw:
        raw.sendall(
            f"POST /v1/builds?name=a.map HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: {framing}\r\n"
            f"Authorization: Bearer {scripted.token}\r\n\r\n".encode()
        )
        assert raw.recv(100).startswith(b"HTTP/1.1 400")


def test_below_the_floor_of_free_space_uploads_get_503(daemons, stage):
    daemon = daemons.start(kiln=stage, min_free_disk="10000T")
    response = daemon.admin.send("put x")
    assert problem(response) == (503, "disk_full")
    assert int(response.headers["Retry-After"]) > 0
    assert problem(daemon.stranger.call("GET", "/readyz")) == (503, "disk_full")
    assert daemon.stranger.call("GET", "/healthz").ok


def test_a_form_carries_files_and_parameters(scripted):
    owner, large = scripted.owner(), b"\r\n--almost a boundary" * 20000
    files = [
        ("file", ("a.map", "copy in/source/wads/é.wad\ncopy in/source/empty")),
        ("file", ("empty", "")),
        ("file", ("wads/é.wad", large)),
    ]
    build = post(owner, files=files, data={"wait": 60, "label": "k:v"}).json()
    assert (build["name"], build["labels"]) == ("project", {"k": "v"})
    assert owner.artifact(build, "result.txt") == large
    assert post(owner, files={"map": ("a.map", "put x")}).json()["name"] == "a.map"
    assert problem(post(owner, files=files, data={"nonsense": 1})) == (400, "unknown_option")
    cut = b'--edge\r\nContent-Disposition: form-data; name="f"; filename="a.map"\r\n\r\nput half'
    headers = {"Content-Type": "multipart/form-data; boundary=edge"}
    assert problem(post(owner, data=cut, headers=headers)) == (400, "invalid_body")


def test_a_list_of_blobs_sends_only_what_is_missing(scripted):
    owner, script, wad = scripted.owner(), b"copy in/source/b.wad", b"pixels" * 400000
    files = [{"path": "a.map", "sha256": owner.put_blob(script)}]
    files.append({"path": "b.wad", "sha256": sha256(wad)})
    refused = post(owner, json={"files": files})
    assert problem(refused) == (409, "missing_blobs")
    asked = owner.ok("POST", "/v1/blobs/missing", json={"sha256": [f["sha256"] for f in files]})
    assert refused.json()["missing"] == asked["missing"] == [sha256(wad)]

    path, packed = f"/v1/blobs/{sha256(wad)}", zstandard.compress(wad)
    assert problem(owner.call("PUT", path, data=b"other")) == (400, "hash_mismatch")
    assert problem(owner.call("PUT", path, data=packed[:-3], headers=ZSTD)) == (400, "invalid_body")
    brotli = {"Content-Encoding": "br"}
    assert problem(owner.call("PUT", path, data=wad, headers=brotli)) == (
        415,
        "unsupported_encoding",
    )
    assert owner.ok("PUT", path, data=packed, headers=ZSTD)["size"] == len(wad)
    build = post(owner, json={"files": files}, params={"wait": 60}).json()
    assert owner.artifact(build, "result.txt") == wad


@pytest.mark.parametrize(
    "paths", [["../a"], ["/a"], ["a//b"], ["a\\b"], ["a", "a"], ["a", "a.b", "a/b"], ["x" * 300]]
)
def test_bad_paths_are_refused(scripted, paths):
    owner = scripted.owner()
    files = [{"path": path, "sha256": owner.put_blob(b"x")} for path in paths]
    assert problem(post(owner, json={"files": files})) == (400, "invalid_path")


def test_an_idempotency_key_starts_one_build(scripted):
    def send(client, body, **parameters):
        headers = {"Idempotency-Key": "once"}
        return post(client, data=body, params={"name": "a.map"} | parameters, headers=headers)

    owner = scripted.owner()
    first = send(owner, "put x").json()["id"]
    assert send(owner, "put x", wait=60).json()["id"] == first
    assert problem(send(owner, "put y")) == (422, "idempotency_mismatch")
    assert problem(send(owner, "put x", quality="fast")) == (422, "idempotency_mismatch")
    assert len(owner.ok("GET", "/v1/builds")["builds"]) == 1
    assert send(scripted.owner(), "put x").json()["id"] != first


def test_supersede_cancels_only_the_callers_own_older_build(scripted):
    owner = scripted.owner()
    ann, bob = owner.mint(subject="ann"), owner.mint(subject="bob")
    old = ann.submit("log up\nsleep 600000", supersede="hall")
    ann.await_log(old)
    bob.build("put bob", supersede="hall")
    ann.build("put cellar", supersede="cellar")
    assert ann.status(old)["state"] == "running"
    assert ann.build("put new", supersede="hall")["state"] == "succeeded"
    last = list(ann.follow(old))[-1]
    assert (last["state"], last["reason"]) == ("cancelled", "superseded")


def test_the_list_filters_and_pages(scripted):
    owner = scripted.owner()
    ids = [owner.build(f"exit {i % 2}", label=["jam:9", f"n:{i}"])["id"] for i in range(5)]

    def listed(**parameters):
        page = owner.ok("GET", "/v1/builds", params=parameters | {"limit": 2})
        rest = listed(**parameters | {"cursor": page["next"]}) if page["next"] else []
        return [build["id"] for build in page["builds"]] + rest

    assert listed() == listed(label="jam:9", name="a.map") == ids[::-1]
    assert listed(state="failed") == [ids[3], ids[1]]
    assert listed(label=["jam:9", "n:2"]) == [ids[2]]
    assert listed(label="jam:8") == listed(name="b.map") == listed(subject="ann") == []
    owner.ok("DELETE", f"/v1/builds/{ids[4]}")
    assert listed() == ids[3::-1]
