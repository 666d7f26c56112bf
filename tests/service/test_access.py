"""Tokens, owners, subjects and CORS."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from urllib.parse import urlsplit

import pytest
from harness import OWNER_SCOPES, ROOM, Client, eventually, problem, sha256


def operations(daemon):
    for path, item in daemon.stranger.ok("GET", "/openapi.json")["paths"].items():
        for method, operation in item.items():
            if method != "parameters":
                yield method.upper(), path, operation


def test_every_route_asks_for_the_scope_that_its_description_names(scripted):
    scopes = {"read", "build", "manage", "tokens", "webhooks", "metrics"}
    lacking = {s: scripted.admin.mint(owner="x", scopes=sorted(scopes - {s})) for s in scopes}
    having = {s: scripted.admin.mint(owner="x", scopes=[s]) for s in scopes}
    for method, path, operation in operations(scripted):
        url = re.sub(r"{\w+}", "x", path)
        if not operation["security"]:
            assert scripted.stranger.call(method, url).status_code == (200 if url == path else 404)
            continue
        (scope,) = operation["security"][0]["token"]
        for client in (scripted.stranger, Client(scripted, "kiln_wrong")):
            assert problem(client.call(method, url)) == (401, "unauthorized")
        assert problem(lacking[scope].call(method, url)) == (403, "forbidden")
        response = having[scope].call(method, url)
        assert response.status_code not in (401, 405) and "lacks the scope" not in response.text


def test_anothers_build_answers_as_an_unknown_one(scripted):
    owner = scripted.owner()
    ann = owner.mint(subject="ann")
    build = ann.build("put secret")
    for method, path, _ in operations(scripted):
        if not path.startswith("/v1/builds/"):
            continue
        real, unknown = (path.format(id=i, name="result.txt") for i in (build["id"], "0" * 20))
        for other in (scripted.owner(), scripted.admin, owner.mint(subject="bob")):
            seen, expected = other.call(method, real), other.call(method, unknown)
            assert seen.status_code in (403, 404)
            assert seen.json()["detail"] == expected.json()["detail"]
    assert owner.status(build)["subject"] == "ann"
    assert owner.mint(subject="bob").ok("GET", "/v1/builds")["builds"] == []
    assert problem(ann.send("put x", subject="bob")) == (403, "forbidden")


def test_blobs_and_the_cache_stay_with_their_owner(scripted):
    owner, other = scripted.owner(), scripted.owner()
    ann, script = owner.mint(subject="ann"), b"put private"
    files, asked = ann.put_files({"a.map": script}), {"sha256": [sha256(script)]}
    assert owner.ok("POST", "/v1/blobs/missing?subject=ann", json=asked)["missing"] == []
    for outsider in (other, owner.mint(subject="bob")):
        assert outsider.ok("POST", "/v1/blobs/missing", json=asked)["missing"] == asked["sha256"]
        assert problem(outsider.call("POST", "/v1/builds", json=files)) == (409, "missing_blobs")
    hits = [client.build(script)["stages"][1]["cached"] for client in (owner, ann, other)]
    assert hits == [False, True, False]


def test_a_hub_cannot_be_made_to_hand_one_subject_anothers_blob(scripted):
    hub, script = scripted.owner(), b"put private"
    files = hub.mint(subject="alice").put_files({"a.map": script})
    asked = {"sha256": [sha256(script)]}

    def build(subject):
        return hub.call("POST", "/v1/builds", json=files, params={"subject": subject})

    assert problem(build("bob")) == (409, "missing_blobs")
    assert build("alice").ok
    assert build(None).ok  # which no subject can read
    for query in ("", "?subject=bob"):  # so a client that asks first sends what the build needs
        missing = hub.ok("POST", f"/v1/blobs/missing{query}", json=asked)["missing"]
        assert missing == asked["sha256"]
    hub.ok("PUT", f"/v1/blobs/{sha256(script)}?subject=bob", data=script)
    assert build("bob").ok
    assert problem(build("carol")) == (409, "missing_blobs")
    hub.put_blob(script)  # the hub's own, which it lends to any build that it sends
    assert build("carol").ok
    carol = hub.mint(subject="carol")
    assert problem(carol.call("POST", "/v1/builds", json=files)) == (409, "missing_blobs")
    as_bob = carol.call("POST", "/v1/blobs/missing?subject=bob", json=asked)
    assert problem(as_bob) == (403, "forbidden")


def test_a_merge_for_a_subject_takes_only_that_subjects_builds(daemon):
    hub = daemon.owner()
    room = {"name": "room.kmap", "target": "quake", "quality": "fast"}
    ids = {s: hub.build(ROOM.read_bytes(), subject=s, **room)["id"] for s in ("alice", None)}

    def merge(whose, subject):
        merged = {"builds": [ids[whose]]}
        return hub.call("POST", "/v1/builds", json=merged, params={"subject": subject})

    assert problem(merge("alice", "bob")) == problem(merge(None, "bob")) == (404, "not_found")
    assert merge("alice", "alice").ok
    assert merge("alice", None).ok


def test_one_subjects_keys_reach_no_build_of_another(scripted):
    hub, key = scripted.owner(), {"Idempotency-Key": "same"}

    def send(subject):
        query = {"name": "a.map", "subject": subject, "supersede": "same"}
        return hub.ok("POST", "/v1/builds", data="sleep 600000", params=query, headers=key)

    builds = [send(subject) for subject in ("alice", "bob", None)]
    assert [build["subject"] for build in builds] == ["alice", "bob", None]
    assert not [build for build in builds if hub.status(build)["ended"]]
    for build in builds:
        hub.ok("DELETE", f"/v1/builds/{build['id']}")


def test_a_content_set_is_shared_with_subjects_and_keys_the_cache(scripted):
    owner = scripted.owner()
    ann, path = owner.mint(subject="ann"), "/v1/content-sets/jam9"
    for pixels in (b"first", b"second"):
        owner.ok("PUT", path, json=owner.put_files({"wads/jam.wad": pixels}))
        build = ann.build("copy in/content/wads/jam.wad", content_set="jam9")
        assert ann.artifact(build, "result.txt") == pixels
    assert ann.ok("GET", "/v1/content-sets")["content_sets"][0]["file_count"] == 1
    assert problem(scripted.owner().send("put x", content_set="jam9")) == (404, "not_found")
    owner.ok("DELETE", path)
    assert problem(ann.call("GET", path)) == (404, "not_found")


def test_a_minted_token_is_narrower_and_ends_with_its_parent(scripted):
    parent = scripted.admin.ok(
        "POST", "/v1/tokens", json={"owner": "editor", "scopes": ["read", "tokens"]}
    )
    editor = Client(scripted, parent["token"])
    for wider in (
        {"scopes": ["build"]},
        {"scopes": ["tokens"]},
        {"scopes": ["read"], "owner": "x"},
    ):
        assert problem(editor.call("POST", "/v1/tokens", json=wider)) == (403, "forbidden")
    for wrong in ({"subject": ""}, {"scopes": []}, {"expires_in": 0}, {"scope": "read"}):
        assert problem(editor.call("POST", "/v1/tokens", json=wrong)) == (400, "invalid_body")
    brief = editor.mint(scopes=["read"], expires_in=1)
    eventually(lambda: brief.call("GET", "/v1/builds").status_code == 401)

    child = editor.mint(scopes=["read"], expires_in=10**6)
    listed = editor.ok("GET", "/v1/tokens")["tokens"]
    assert [token["expires"] for token in listed] == [parent["expires"]]
    revoke = f"/v1/tokens/{parent['id']}"
    assert problem(scripted.owner().call("DELETE", revoke)) == (404, "not_found")
    assert child.call("GET", "/v1/builds").ok
    scripted.admin.ok("DELETE", revoke)
    assert child.call("GET", "/v1/builds").status_code == 401
    assert scripted.token not in scripted.sql("SELECT * FROM tokens")
    for file in scripted.data.glob("catalog.db*"):
        assert parent["token"].encode() not in file.read_bytes()


@pytest.mark.parametrize("path", ["/v1/builds?name=a.map", "/v1/tokens"])
def test_revoking_stops_a_request_whose_body_is_on_its_way(scripted, path):
    minted = scripted.admin.ok("POST", "/v1/tokens", json={"owner": "x", "scopes": OWNER_SCOPES})
    head = f"POST {path} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {minted['token']}\r\n"
    with socket.create_connection(("127.0.0.1", urlsplit(scripted.url).port)) as connection:
        connection.sendall(f"{head}Content-Length: 2\r\nExpect: 100-continue\r\n\r\n".encode())
        assert connection.recv(4096).startswith(b"HTTP/1.1 100")
        scripted.admin.ok("DELETE", f"/v1/tokens/{minted['id']}")
        connection.sendall(b"{}")
        assert connection.recv(4096).startswith(b"HTTP/1.1 401")


def test_a_wait_tells_a_revoked_token_nothing(scripted):
    owner = scripted.owner()
    minted = owner.ok("POST", "/v1/tokens")
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(Client(scripted, minted["token"]).send, "sleep 600000", wait=100)
        (build,) = eventually(lambda: owner.ok("GET", "/v1/builds")["builds"])
        owner.ok("DELETE", f"/v1/tokens/{minted['id']}")
        owner.ok("POST", f"/v1/builds/{build['id']}/cancel")
        assert problem(answer.result()) == (401, "unauthorized")


def test_a_cursor_tells_only_when_ones_own_build_was_made(scripted):
    owner = scripted.owner()
    owner.build("put first")
    created = datetime.fromisoformat(owner.build("put second")["created"].replace("Z", "+00:00"))
    cursor = owner.ok("GET", "/v1/builds?limit=1")["next"]
    assert int(cursor) == round(created.timestamp() * 1000) * 1000


def test_cors_admits_only_configured_origins(daemons, stage):
    editor = "https://editor.example"
    stranger = daemons.start(kiln=stage, cors_origins=editor).stranger
    for method in ("OPTIONS", "POST"):
        for origin, expected in [(editor, editor), (editor + ".net", None)]:
            response = stranger.call(method, "/v1/builds", headers={"Origin": origin})
            assert response.headers.get("Access-Control-Allow-Origin") == expected


def test_anothers_webhook_and_content_set_answer_as_unknown_ones(scripted):
    owner, other = scripted.owner(), scripted.owner()
    hook = owner.ok("POST", "/v1/webhooks", json={"url": "https://hub.invalid/"})
    owner.ok("PUT", "/v1/content-sets/base", json=owner.put_files({"a.txt": b"secret"}))
    for method, path in [
        ("DELETE", f"/v1/webhooks/{hook['id']}"),
        ("GET", "/v1/content-sets/base"),
        ("DELETE", "/v1/content-sets/base"),
    ]:
        assert problem(other.call(method, path)) == (404, "not_found")
    for path in "/v1/webhooks", "/v1/content-sets":
        assert [len(*client.ok("GET", path).values()) for client in (owner, other)] == [1, 0]
