"""Differences, gzip and resumed uploads, as any HTTP client meets them."""

import base64
import gzip
import hashlib
import random
import subprocess
import tempfile

import pytest
import requests
from harness import ROOM, cut_upload, problem, sha256

DCZ = {"Content-Encoding": "dcz"}
MAGIC = bytes.fromhex("5e2a4d1820000000")
OLD = random.Random(1).randbytes(300_000)
NEW = OLD[:1000] + b"an edit" + OLD[1000:]


def zstd(data, dictionary, *flags):
    """By the stock program, so that the format is not merely our own."""
    with tempfile.NamedTemporaryFile() as earlier, tempfile.NamedTemporaryFile() as file:
        for each, content in (earlier, dictionary), (file, data):
            each.write(content)
            each.flush()
        command = ["zstd", "-qc", "--patch-from", earlier.name, *flags, file.name]
        return subprocess.check_output(command)


def dcz(data, dictionary):
    return MAGIC + hashlib.sha256(dictionary).digest() + zstd(data, dictionary)


def put(client, data, body, headers=DCZ, **parameters):
    path = f"/v1/blobs/{sha256(data)}"
    return client.call("PUT", path, data=body, headers=headers, params=parameters)


def offer(dictionary):
    name = base64.b64encode(hashlib.sha256(dictionary).digest()).decode()
    return {"Accept-Encoding": "dcz", "Available-Dictionary": f":{name}:"}


def test_a_blob_may_come_as_a_difference_or_in_gzip(daemon):
    owner = daemon.owner()
    members = gzip.compress(OLD[:70_000]) + gzip.compress(OLD[70_000:])
    assert put(owner, OLD, members, {"Content-Encoding": "gzip"}).json()["size"] == len(OLD)
    body = dcz(NEW, OLD)
    assert len(body) < 200
    assert put(owner, NEW, body).json() == {"sha256": sha256(NEW), "size": len(NEW)}


def test_a_damaged_body_never_gives_a_blob(daemon):
    owner = daemon.owner()
    owner.put_blob(OLD)
    other = owner.put_blob(OLD[::-1])
    body, packed = dcz(NEW, OLD), gzip.compress(NEW)
    wrong = MAGIC + bytes.fromhex(other) + body[40:]
    for bad in wrong, body[:-3], body[:40], body[40:], b"":
        assert put(owner, NEW, bad).status_code == 400
    assert problem(put(owner, NEW, dcz(OLD, OLD))) == (400, "hash_mismatch")
    for bad in packed[:-1], packed + b"more", packed[:-8] + bytes(8), NEW:
        assert problem(put(owner, NEW, bad, {"Content-Encoding": "gzip"})) == (400, "invalid_body")
    assert owner.ok("POST", "/v1/blobs/missing", json={"sha256": [sha256(NEW)]})["missing"]
    sent = owner.call("POST", "/v1/builds?name=a.map", data=body, headers=DCZ)
    assert problem(sent) == (415, "unsupported_encoding")


def test_anothers_blob_is_no_dictionary_and_seems_not_to_exist(daemon):
    owner, secret = daemon.owner(), random.Random(2).randbytes(5000)
    body = dcz(secret + b"!", secret)
    alice, bob = owner.mint(subject="alice"), owner.mint(subject="bob")

    def refusals():
        answers = [put(each, secret + b"!", body) for each in (daemon.owner(), bob)]
        answers.append(put(owner, secret + b"!", body, subject="bob"))
        return [(problem(answer), answer.json()["detail"]) for answer in answers]

    before = refusals()
    alice.put_blob(secret)
    assert refusals() == before
    assert {each[0] for each in before} == {(409, "unknown_dictionary")}
    assert put(alice, secret + b"!", body).ok


@pytest.mark.parametrize("size", ["--content-size", "--no-content-size"])
def test_a_difference_that_expands_too_far_is_refused(daemon, size):
    owner = daemon.owner()
    owner.put_blob(OLD)
    zeros = bytes(49 << 20)
    frame = subprocess.check_output(["zstd", size, f"--stream-size={len(zeros)}"], input=zeros)
    body = MAGIC + hashlib.sha256(OLD).digest() + frame
    assert problem(put(owner, zeros, body)) == (413, "too_large")


@pytest.fixture(scope="module")
def levels(daemon):
    """Alice's level, and the path and bytes of a later one."""
    owner = daemon.owner()
    alice, text = owner.mint(subject="alice"), ROOM.read_text()
    sources = text, text.replace("192 128 120", "190 128 120")
    old, new = (alice.build(each, name="room.kmap", quality="fast") for each in sources)
    return owner, alice, alice.artifact(old, "room.kbsp"), new, alice.artifact(new, "room.kbsp")


def fetch(client, build, headers, **parameters):
    path = f"/v1/builds/{build['id']}/artifacts/room.kbsp"
    with requests.Session() as session:
        session.trust_env = False
        token = {"Authorization": f"Bearer {client.token}"} if client.token else {}
        url = client.daemon.url + path
        answer = session.get(url, headers=token | headers, params=parameters, stream=True)
        return answer, answer.raw.read(decode_content=False)


def test_an_artifact_goes_as_a_difference_that_can_be_resumed(levels):
    _, alice, old, build, new = levels
    answer, body = fetch(alice, build, offer(old))
    assert answer.headers["Content-Encoding"] == "dcz"
    assert "Available-Dictionary" in answer.headers["Vary"]
    assert body[:40] == MAGIC + hashlib.sha256(old).digest()
    assert len(body) < len(gzip.compress(new))
    assert zstd(body[40:], old, "-d") == new
    tag, rest = answer.headers["ETag"], offer(old) | {"Range": "bytes=50-"}
    assert fetch(alice, build, rest | {"If-Range": tag})[1] == body[50:]
    assert fetch(alice, build, rest | {"If-Range": '"other-dcz"'})[1] == body
    assert fetch(alice, build, rest)[1] == new[50:]
    assert fetch(alice, build, offer(old) | {"If-None-Match": tag})[0].status_code == 304


def test_an_artifact_goes_whole_unless_the_caller_may_read_the_dictionary(daemon, levels):
    owner, alice, old, build, new = levels
    for header in "", ":", ":AAAA:", "nonsense", offer(b"unknown")["Available-Dictionary"]:
        assert fetch(alice, build, offer(old) | {"Available-Dictionary": header})[1] == new
    link = alice.ok("POST", f"/v1/builds/{build['id']}/links")["link"]
    assert fetch(daemon.stranger, build, offer(old), link=link)[1] == new
    assert fetch(owner, build, offer(old))[1].startswith(MAGIC)
    for other in owner.mint(subject="bob"), daemon.owner():
        own = other.build(ROOM.read_text() + "\n", name="room.kmap", scale=2, quality="fast")
        assert fetch(other, own, offer(old))[1] == other.artifact(own, "room.kbsp")


def test_a_token_that_only_reads_has_no_upload_for_a_dictionary(levels):
    owner, alice, old, build, new = levels
    upload = old + b"which is no artifact"
    alice.put_blob(upload)
    reader = owner.mint(subject="alice", scopes=["read"])
    assert fetch(alice, build, offer(upload))[1].startswith(MAGIC)
    assert fetch(reader, build, offer(old))[1].startswith(MAGIC)
    assert fetch(reader, build, offer(upload))[1] == new


@pytest.mark.parametrize("size", [3000, 20 << 20])
def test_a_cut_upload_goes_on_from_its_last_byte(daemon, size):
    owner, data = daemon.owner(), random.Random(size).randbytes(size)
    path, first, second = f"/v1/blobs/{sha256(data)}", size // 2, size - 7
    cut_upload(owner, path, "k", data, 0, first).close()
    with cut_upload(owner, path, "k", data, first, second):  # the service has not seen this end
        for other in daemon.owner(), owner.mint(subject="bob"):
            assert other.ok("GET", "/v1/uploads/k") == {"offset": 0}
        beyond = {"Upload-Key": "k", "Upload-Offset": str(second + 1)}
        assert problem(put(owner, data, data[second + 1 :], beyond)) == (409, "wrong_offset")
        rest = {"Upload-Key": "k", "Upload-Offset": str(second)}
        assert put(owner, data, data[second:], rest).json()["size"] == size
    assert owner.ok("GET", "/v1/uploads/k") == {"offset": 0}


def test_a_party_has_only_a_few_cut_uploads_kept(daemon):
    owner = daemon.owner()
    for key in "abcde":
        cut_upload(owner, f"/v1/blobs/{sha256(OLD)}", key, OLD, 0, 10).close()
    assert [owner.ok("GET", f"/v1/uploads/{key}")["offset"] for key in "abcde"] == [0] + [10] * 4
    for headers in {"Upload-Offset": "1"}, {"Upload-Key": "a b"}:
        assert problem(put(owner, OLD, OLD, headers)) == (400, "invalid_option")
