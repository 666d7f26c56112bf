"""Whatever a request says is obeyed, or refused by its name."""

from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from harness import problem


def assert_refused(response, name, code="invalid_option"):
    assert problem(response)[1] == code
    assert name in response.json()["detail"]


@pytest.fixture(scope="module")
def built(scripted):
    owner = scripted.owner()
    for name in "AB":
        owner.ok("PUT", f"/v1/content-sets/{name}", json=owner.put_files({name: b"x"}))
    return owner, f"/v1/builds/{owner.build('put x')['id']}"


@pytest.mark.parametrize(
    ("method", "path", "name"),
    [
        ("POST", "/v1/builds?name=a.map&content_set=A&content_set=B", "content_set"),
        ("POST", "/v1/builds?name=a.map&name=b.map", "name"),
        ("POST", "/v1/builds?name=a.map&subject=ann&subject=bob", "subject"),
        ("POST", "/v1/builds?name=a.map&forbid=light&forbid=monster", "forbid"),
        ("POST", "/v1/builds?name=a.map&max_faces=1&max-faces=9", "max_faces"),
        ("POST", "/v1/builds?name=a.map&label=jam:8&label=jam:9", "jam"),
        ("GET", "/v1/builds?state=failed&state=queued", "state"),
        ("GET", "BUILD/events?after=1&after=2", "after"),
        ("POST", "BUILD/links?expires_in=1&expires_in=2", "expires_in"),
    ],
)
def test_two_values_of_one_parameter(built, method, path, name):
    owner, build = built
    body = "put x" if "name=" in path else None
    assert_refused(owner.call(method, path.replace("BUILD", build), data=body), name)


def test_the_same_value_twice_is_obeyed(built):
    build = built[0].build("copy in/content/A", content_set=["A", "A"], label=["a:1", "a:1"])
    assert (built[0].artifact(build, "result.txt"), build["labels"]) == (b"x", {"a": "1"})


def test_a_form_cannot_contradict_itself_or_the_query(built):
    owner, files = built[0], {"map": ("a.map", "put x")}
    for query, fields in (("?content_set=A", "B"), ("", ["A", "B"])):
        sent = owner.call("POST", f"/v1/builds{query}", files=files, data={"content_set": fields})
        assert_refused(sent, "content_set")
    coded = {"map": ("a.map", "cHV0IHg=", "text/plain", {"Content-Transfer-Encoding": "base64"})}
    sent = owner.call("POST", "/v1/builds", files=coded)
    assert_refused(sent, "Content-Transfer-Encoding", "unsupported_encoding")


def send_lines(client, method, path, *lines, body=b""):
    """requests would join a header's lines."""
    with closing(HTTPConnection(urlsplit(client.daemon.url).netloc)) as connection:
        connection.putrequest(method, path)
        usual = [("Authorization", f"Bearer {client.token}"), ("Content-Length", len(body))]
        for name, value in [*usual, *lines]:
            connection.putheader(name, value)
        connection.endheaders(body)
        response = connection.getresponse()
        return response.status, response.read()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Authorization", ["Bearer other"]),
        ("Idempotency-Key", ["a", "b"]),
        ("Content-Type", ["text/plain", "multipart/form-data; boundary=b"]),
        ("Content-Encoding", ["identity", "zstd"]),
        ("Content-Length", ["3"]),
        ("Range", ["bytes=0-0", "bytes=1-1"]),
        ("Last-Event-ID", ["1", "2"]),
    ],
)
def test_two_values_of_one_header(built, name, values):
    lines = [(name, value) for value in values]
    status, text = send_lines(built[0], "POST", "/v1/builds?name=a.map", *lines, body=b"put x")
    assert status == 400
    assert name.encode() in text


def test_every_line_of_a_list_header_counts(built):
    owner, build = built
    path = f"{build}/artifacts/result.txt"
    tag = owner.call("GET", path, headers={"Accept-Encoding": ""}).headers["ETag"]
    tags = [("If-None-Match", '"other"'), ("If-None-Match", tag)]
    assert send_lines(owner, "GET", path, *tags)[0] == 304
    kinds = [("Accept", "text/plain"), ("Accept", "text/event-stream")]
    assert send_lines(owner, "GET", f"{build}/events", *kinds)[1].startswith(b"id: 1\n")


def test_members_of_a_body(built):
    owner, build = built
    sent = owner.call("POST", f"{build}/links", json={"expires_in": 5})
    assert_refused(sent, "expires_in", "invalid_body")
    assert owner.call("POST", f"{build}/cancel", json={}).ok
    sent = owner.call("POST", "/v1/tokens", data='{"note": "a", "note": "b"}')
    assert_refused(sent, "note", "invalid_body")
    (file,) = owner.ok("GET", "/v1/content-sets/A")["files"]
    assert owner.call("PUT", "/v1/content-sets/copy", json={"files": [file]}).ok
    for name in ("mode", "size"):
        sent = owner.call("POST", "/v1/builds", json={"files": [file | {name: 7}]})
        assert_refused(sent, name, "invalid_body")


@pytest.mark.parametrize("given", ["content_set=A", "quality=final", "merge=false"])
def test_what_has_no_effect_on_a_merge(built, given):
    sent = built[0].call("POST", f"/v1/builds?{given}", json={"builds": ["any"]})
    assert_refused(sent, given)


def test_a_link_beside_a_token_and_a_query_without_one(built):
    owner, build = built
    assert_refused(owner.call("GET", f"{build}/events?link=1.x.y"), "link", "unauthorized")
    assert owner.call("GET", owner.ok("POST", f"{build}/links")["events_url"]).ok
    assert_refused(owner.call("GET", "/v1/keys?active=true"), "active", "unknown_option")
    assert owner.call("GET", "/healthz?from=monitor").ok
