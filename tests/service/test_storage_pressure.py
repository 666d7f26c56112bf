"""A full storage quota refuses only its own party, and only once all that is spare has gone."""

import io
import random
import wave
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from cutting_proxy import cutting_proxy
from harness import ROOM, eventually, problem, sha256
from laptop import Laptop
from stored import stored_bytes

MEGABYTE = 1 << 20
HUB = {"subject_storage": "1M", "quota_storage": "3M"}


def noise(size, seed):
    return random.Random(seed).randbytes(size)


def code_of(build):
    return build["failure"] and build["failure"]["code"]


def put(client, data):
    return client.call("PUT", f"/v1/blobs/{sha256(data)}", data=data)


def lacks(client, data):
    return bool(client.ok("POST", "/v1/blobs/missing", json={"sha256": [sha256(data)]})["missing"])


def build_with(client, data):
    files = client.put_files({"a.map": b"put x", "a.wav": data})
    return client.ok("POST", "/v1/builds?wait=60", json=files)


def delete_builds(client):
    for build in client.ok("GET", "/v1/builds")["builds"]:
        client.ok("DELETE", f"/v1/builds/{build['id']}")


def test_an_archive_that_unpacks_past_the_quota_keeps_nothing_and_refuses_no_other(daemons):
    daemon, archive = daemons.start_split(**HUB), io.BytesIO()
    hub = daemon.owner()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("maps/room.kmap", ROOM.read_text())
        packed.writestr("sound/z.wav", bytes(20 * MEGABYTE))
    build = hub.build(archive.getvalue(), name="p.zip", quality="fast", subject="ann")
    assert code_of(build) == "quota_storage"
    assert "the subject's quota" in build["failure"]["message"]
    assert daemon.sql("SELECT count(*) FROM tree_files WHERE size > 1000000") == "0"
    for subject in ("bob", "ann"):
        assert not code_of(
            hub.build(ROOM.read_text(), name="a.kmap", quality="check", subject=subject)
        )


@pytest.mark.parametrize("is_cached", [False, True])
def test_an_artifact_past_the_quota_fails_its_build_and_not_the_next(daemons, stage, is_cached):
    daemon = daemons.start(kiln=stage, subject_storage="1M", quota_storage="5M")
    hub, script = daemon.owner(), "count 300000"  # 2 MB
    if is_cached:
        assert not code_of(hub.build(script))
        delete_builds(hub)
    build = hub.build(script, subject="ann")
    assert code_of(build) == "quota_storage"
    assert build["stages"][1]["cached"] == is_cached
    assert [each["name"] for each in build["artifacts"]] == ["report.json", "manifest.json"]
    assert is_cached or stored_bytes(daemon) < 50_000
    assert not code_of(hub.build(script))


def test_builds_that_end_at_once_do_not_pass_the_quota_together(daemons, stage):
    ann = daemons.start(kiln=stage, jobs=6, subject_running=6, **HUB).owner().mint(subject="ann")
    with ThreadPoolExecutor(6) as pool:
        builds = pool.map(lambda n: ann.build(f"sleep 500\ncount {110_000 + n}"), range(6))
        assert sorted(code_of(each) or "" for each in builds) == ["", *["quota_storage"] * 5]


def test_a_subject_takes_no_more_of_its_owners_room_than_its_own_quota(daemons, stage):
    daemon = daemons.start(kiln=stage, **HUB)
    hub = daemon.owner("hub")
    hub.build("put x", subject="ann")
    daemon.sql(f"UPDATE builds SET bytes = {100 * MEGABYTE}")  # as under an earlier, larger quota
    assert problem(hub.send("put y", subject="ann")) == (429, "quota_storage")
    assert not code_of(hub.build("put y", subject="bob"))


def test_the_cache_fits_the_quota_once_a_build_has_ended(daemons, stage):
    daemon = daemons.start(kiln=stage, quota_storage="1M")
    assert not code_of(daemon.owner().build("count 120000"))  # 730 kB, and as much of cache
    eventually(lambda: daemon.sql("SELECT count(*) FROM cache WHERE bytes > 700000") == "0", 5)


def test_editing_building_and_deleting_goes_on_for_ever(daemons, tmp_path):
    daemon = daemons.start_split(**HUB)
    ann = daemon.owner().mint(subject="ann")
    laptop = Laptop(daemon, tmp_path, ann.token)
    laptop.write("p/maps/room.kmap", ROOM.read_text())
    for seed in range(8):
        with wave.open(str(tmp_path / "p/x.wav"), "w") as sound:
            sound.setparams((1, 2, 22050, 0, "NONE", ""))
            sound.writeframes(noise(200_000, seed))
        laptop.run("build", "p", "-o", "out", "--quality=check")
        delete_builds(ann)
    eventually(lambda: stored_bytes(daemon) <= MEGABYTE, 5)


@pytest.mark.parametrize("need", ["blob", "upload", "list", "content set", "result"])
def test_spare_blobs_give_way_to_whatever_needs_room(daemons, stage, need):
    hub = daemons.start(kiln=stage, quota_storage="1M").owner()
    ann, spare, script = hub.mint(subject="ann"), noise(900_000, 1), b"put y"
    assert not code_of(build_with(ann, spare))
    delete_builds(ann)
    blob = hub.put_blob(script)
    listed = {"files": [{"path": f"{n}/a.map", "sha256": blob} for n in range(1000)]}
    if need == "blob":
        hub.put_blob(noise(300_000, 2))
    elif need == "upload":
        hub.submit(b"exit 0\n" + noise(300_000, 2))
    elif need == "list":
        hub.ok("POST", "/v1/builds", json=listed)
    elif need == "content set":
        hub.ok("PUT", "/v1/content-sets/jam", json=listed)
    else:
        assert not code_of(hub.build("count 50000"))
    assert lacks(ann, spare)
    assert not lacks(hub, script)


def test_blobs_in_use_or_awaited_stay_and_the_refusal_says_which(daemons, stage):
    daemon = daemons.start(kiln=stage, **HUB)
    hub = daemon.owner()
    ann, bob = hub.mint(subject="ann"), hub.mint(subject="bob")
    old, new = noise(600_000, 1), noise(600_000, 2)

    def advice():
        refused = put(ann, new)
        assert problem(refused) == (429, "quota_storage")
        return [word for word in ("deleting", "wait") if word in refused.json()["detail"]]

    ann.put_blob(old)
    assert advice() == ["wait"]
    build_with(ann, old)
    assert advice() == ["deleting"]
    delete_builds(ann)
    assert not lacks(ann, old)  # so she has been told of it
    assert advice() == ["wait"]
    build_with(bob, old)
    daemon.sql("UPDATE holdings SET touched = touched - 601000")
    assert "alone" in put(ann, noise(2 * MEGABYTE, 3)).json()["detail"]
    assert put(ann, new).ok
    assert lacks(ann, old)
    assert not lacks(bob, old)


def test_kilnctl_sends_again_what_was_evicted_before_its_build(daemons, stage, tmp_path):
    daemon = daemons.start(kiln=stage)
    laptop = Laptop(daemon, tmp_path)
    laptop.write("a.map", "put x")
    with cutting_proxy(daemon.url, [1 << 40]) as proxy:

        def evict_once(data):
            if data.startswith(b"POST /v1/builds") and proxy.sent.count(b"POST /v1/builds") == 1:
                daemon.sql("DELETE FROM holdings")

        proxy.before_passing = evict_once
        laptop.environment["KILN_SERVER"] = proxy.url
        laptop.run("build", "a.map", "-o", "out")
        assert proxy.sent.count(b"PUT /v1/blobs/") == 2
    assert (tmp_path / "out/result.txt").read_text() == "x\n"
