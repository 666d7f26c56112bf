"""Restarts, settings, keys, collection, backup, TLS, logs and metrics."""

import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import BIN, Client, eventually, problem, refused
from stored import StoredBlob, age_blobs


def refused_start(*flags):
    return refused("--listen=127.0.0.1:0", *flags)


def await_attempt(daemon, build, number):
    logs = (event for event in daemon.admin.follow(build) if event["type"] == "log")
    for _ in range(number):
        next(logs)


def test_after_a_crash_builds_go_on_from_their_last_finished_task(daemons, stage):
    daemon = daemons.start(kiln=stage, jobs=1)
    running = daemon.admin.submit("log up\nsleep 1000\nput done")
    await_attempt(daemon, running, 1)
    others = [daemon.admin.submit(f"put {i}") for i in range(4)]
    daemon.stop(signal.SIGKILL)
    daemon.start()
    assert {daemon.admin.finish(b)["state"] for b in [running, *others]} == {"succeeded"}
    events = list(daemon.admin.follow(running))
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert [e["stage"] for e in events if e.get("status") == "running"].count("plan") == 1


def test_three_interrupted_attempts_fail_a_build_but_clean_stops_do_not_count(daemons, stage):
    daemon = daemons.start(kiln=stage)
    build = daemon.admin.submit("log up\nsleep 600000")
    for attempt, how in enumerate([signal.SIGTERM] + [signal.SIGKILL] * 3, start=1):
        await_attempt(daemon, build, attempt)
        daemon.stop(how)
        daemon.start()
    failure = daemon.admin.finish(build)["failure"]
    assert (failure["kind"], failure["code"], failure["retryable"]) == (
        "server",
        "interrupted",
        True,
    )


def test_a_build_that_outlives_its_compiler_starts_over_with_the_next(daemons, stage):
    daemon, newer = daemons.start(kiln=stage), daemons.folder / "newer"
    newer.write_bytes(stage.read_bytes() + b"newer")
    newer.chmod(0o755)
    build = daemon.admin.submit("log up\nsleep 600000")
    await_attempt(daemon, build, 1)
    daemon.stop()
    daemon.settings["kiln"] = newer
    daemon.start()
    await_attempt(daemon, build, 2)
    daemon.admin.ok("POST", f"/v1/builds/{build['id']}/cancel")
    ended = [e["task"] for e in daemon.admin.follow(build) if e.get("status") == "succeeded"]
    assert ended == ["plan", "plan"]


def test_sigterm_drains(daemons, stage):
    daemon = daemons.start(kiln=stage, drain_timeout="60s")
    build = daemon.admin.submit("log up\nsleep 1500")
    events = daemon.admin.follow(build)
    next(event for event in events if event["type"] == "log")
    daemon.process.terminate()
    eventually(lambda: daemon.stranger.call("GET", "/readyz").status_code == 503)
    assert problem(daemon.admin.send("put x")) == (503, "draining")
    assert list(events)[-1]["state"] == "succeeded"
    daemon.process.communicate(timeout=20)
    assert daemon.process.returncode == 0


@pytest.mark.parametrize("end", [signal.SIGTERM, signal.SIGKILL])
def test_the_data_folder_is_private_locked_and_safe_from_older_releases(daemons, stage, end):
    daemon = daemons.start(kiln=stage, database=None)
    paths = [daemon.data, *daemon.data.iterdir()]
    assert [path.name for path in paths if path.stat().st_mode & 0o077] == ["kilnd.pub"]
    assert "another kilnd" in refused_start("--data", daemon.data, "--kiln", stage).stderr
    assert daemon.admin.build("put x")["state"] == "succeeded"
    daemon.sql("PRAGMA user_version = 999")
    daemon.stop(end)

    def contents():
        """But for SQLite's index of its log, which every reader makes anew."""
        paths = [path for path in daemon.data.rglob("*") if path.name != "catalog.db-shm"]
        return {path: path.is_file() and path.read_bytes() for path in paths}

    before = contents()
    assert "newer kilnd" in refused_start("--data", daemon.data, "--kiln", stage).stderr
    assert "newer kilnd" in refused("token", "list", "--data", daemon.data).stderr
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        "max_uplod = 1M",
        "max_upload = lots",
        "task_time = 5",
        "jobs",
        "[tenant x]",
        "database postgres://u:secret@h/x?sslmode=require",
    ],
)
def test_a_wrong_setting_stops_the_start_and_names_its_line(tmp_path, line):
    (tmp_path / "kilnd.conf").write_text(f"# ours\n\n{line}\n")
    result = refused_start("--config", tmp_path / "kilnd.conf", "--data", tmp_path / "data")
    assert result.returncode == 2
    assert "kilnd.conf:3:" in result.stderr
    assert "secret" not in result.stderr


def test_flags_beat_the_environment_which_beats_the_file(daemons, stage, tmp_path, monkeypatch):
    config = tmp_path / "kilnd.conf"
    config.write_bytes(b'\xef\xbb\xbfmax_upload = "1k" # tiny\r\nmax_files=1\r\n\ttask_log = 1')
    monkeypatch.setenv("KILND_MAX_FILES", "2")
    monkeypatch.setenv("KILND_TASK_LOG", "2")
    daemon = daemons.start(kiln=stage, config=config, task_log=3)
    limits = daemon.stranger.ok("GET", "/v1/info")["limits"]
    assert (limits["upload_bytes"], limits["files"], limits["task_log_bytes"]) == (1024, 2, 3)


def test_changed_operator_content_takes_effect_at_a_restart(daemons, stage, tmp_path):
    (tmp_path / "base.wad").write_text("old")
    daemon = daemons.start(kiln=stage, content=tmp_path)
    (tmp_path / "base.wad").write_text("new")
    for expected in (b"old", b"new"):
        build = daemon.admin.build("copy in/shared/base.wad")
        assert daemon.admin.artifact(build, "result.txt") == expected
        daemon.stop()
        daemon.start()


def test_the_token_command_works_beside_a_live_daemon(scripted):
    token = scripted.command("token", "create", "--owner", "hub", "--expires", "1d")
    client = Client(scripted, token["token"])
    assert client.build("put x")["owner"] == "hub"
    assert token["id"] in [each["id"] for each in scripted.command("token", "list")]
    scripted.command("token", "revoke", token["id"])
    assert problem(client.send("put x")) == (401, "unauthorized")


def test_rotation_leaves_old_artifacts_verifiable(daemons, stage):
    daemon = daemons.start(kiln=stage)
    before = daemon.admin.build("put x")
    daemon.command("key", "rotate")
    after = daemon.admin.build("put x")
    new, old = daemon.stranger.ok("GET", "/v1/keys")["keys"]
    assert (new["active"], old["active"]) == (True, False)
    assert new["public_key"] in daemon.public_key.read_text()
    assert daemon.admin.verifies(before, "result.txt", old["public_key"])
    assert daemon.admin.verifies(after, "result.txt", new["public_key"])
    assert not daemon.admin.verifies(after, "result.txt", old["public_key"])


def test_a_new_catalog_keeps_the_signing_key_that_it_finds(daemons, stage):
    daemon = daemons.start(kiln=stage, database=None)
    public_key = daemon.key()
    daemon.stop()
    (daemon.data / "catalog.db").unlink()
    daemon.token = None
    daemon.start()
    (key,) = daemon.stranger.ok("GET", "/v1/keys")["keys"]
    assert (key["public_key"], key["active"]) == (public_key, True)
    assert daemon.admin.verifies(daemon.admin.build("put x"), "result.txt", public_key)


def test_a_stop_leaves_the_cache_alone(daemons, stage):
    daemon = daemons.start(kiln=stage)
    script = "log up\nsleep 600000"
    daemon.admin.await_log(daemon.admin.submit(script))
    daemon.stop()
    daemon.start()
    again = daemon.admin.submit(script, quality="check")  # another plan
    same = daemon.admin.submit(script)
    for build, cached in ((again, False), (same, True)):
        ends = (event for event in daemon.admin.follow(build) if "cached" in event)
        assert next(ends)["cached"] == cached


def test_info_shows_the_compilers_limits(daemon):
    told = json.loads(subprocess.check_output([BIN / "kiln", "version", "--json"]))["limits"]
    limits = daemon.stranger.ok("GET", "/v1/info")["limits"]
    assert (limits["map"], limits["archive"]) == (told["map"], told["archive"])


def test_gc_removes_only_what_has_expired(daemons, stage):
    daemon = daemons.start(kiln=stage)
    owner = daemon.owner()
    old, pinned = owner.build("put old"), owner.build("put pinned")
    assert owner.ok("PUT", f"/v1/builds/{pinned['id']}/pin")["pinned"]
    owner.ok("PUT", "/v1/content-sets/jam", json=owner.put_files({"a.wad": b"in a set"}))
    loose = owner.put_blob(b"loose")
    gone, kept = StoredBlob(daemon, old["artifacts"][0]["sha256"]), StoredBlob(daemon, loose)
    age_blobs(daemon)
    assert not any(daemon.command("gc").values())

    removed = daemon.command("gc", "--keep-builds=1ms", "--keep-cache=0", "--gc-grace=0")
    assert removed["builds"] == 1
    assert problem(owner.call("GET", f"/v1/builds/{old['id']}")) == (404, "not_found")
    assert not gone.read()
    assert kept.read()
    assert daemon.command("gc", "--keep-blobs=0", "--gc-grace=0")["blobs"] == 1
    assert owner.artifact(pinned, "result.txt") == b"pinned\n"
    build = owner.build("copy in/content/a.wad", content_set="jam")
    assert owner.artifact(build, "result.txt") == b"in a set"


def test_gc_spares_old_garbage_that_is_being_sent_again(daemons, stage):
    daemon = daemons.start(kiln=stage, blob_cache=0)
    files = {f"{number}.wad": b"%d" % number for number in range(150)}
    daemon.admin.put_files(files)
    daemon.sql("DELETE FROM holdings")
    age_blobs(daemon)
    with ThreadPoolExecutor() as pool:
        sending, collected = pool.submit(daemon.admin.put_files, files), 0
        while not sending.done():
            collected += daemon.command("gc")["blobs"]
    assert collected > 0
    daemon.admin.ok("PUT", "/v1/content-sets/all", json=sending.result())
    assert daemon.admin.build("put x", content_set="all")["state"] == "succeeded"  # reads them all


def test_gc_keeps_what_the_daemon_was_told_to_keep(daemons, stage):
    daemon = daemons.start(kiln=stage, keep_builds=0)
    daemon.admin.build("put x")
    daemon.sql("UPDATE builds SET ended = 1000")
    assert daemon.command("gc")["builds"] == 0
    assert daemon.command("gc", "--keep-builds=30d")["builds"] == 1


def test_the_daemon_collects_by_itself(daemons, stage):
    admin = daemons.start(kiln=stage, keep_builds="1ms", gc_interval="50ms").admin
    admin.send("put x")
    eventually(lambda: not admin.ok("GET", "/v1/builds")["builds"])


def test_a_backup_of_a_live_service_restores_whole(daemons, stage, tmp_path):
    daemon = daemons.start(kiln=stage)
    owner = daemon.owner()
    ended, running = owner.build("put kept"), owner.submit("log up\nsleep 1500\nput later")
    owner.await_log(running)
    link = owner.ok("POST", f"/v1/builds/{ended['id']}/links")["events_url"]
    if daemons.storage:
        (daemon.data / "link.key").write_bytes(bytes(32))  # as on any node but the first
    daemon.command("backup", tmp_path / "backup")
    daemon.stop(signal.SIGKILL)

    from_backup = daemons.start(kiln=stage, data=tmp_path / "backup", database=None)
    restored = Client(from_backup, owner.token)
    public_key = daemon.key()
    assert restored.status(ended) == ended
    assert from_backup.stranger.call("GET", link).ok
    assert restored.verifies(ended, "result.txt", public_key)
    assert restored.verifies(restored.finish(running), "result.txt", public_key)


def test_tls(daemons, stage, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*make.split(), *names, "-out", certificate, "-keyout", key], check=True)
    daemon = daemons.start(kiln=stage, tls_certificate=certificate, tls_key=key)
    assert daemon.url.startswith("https://")
    path = "/v1/builds?name=a.map&wait=60"
    build = daemon.admin.ok("POST", path, data="put x", verify=str(certificate))
    assert build["state"] == "succeeded"


def test_logs_and_metrics(daemons, stage):
    daemon = daemons.start(kiln=stage)
    daemon.admin.build("put x")
    daemon.admin.build("put x")
    daemon.admin.call("GET", '/v1/builds/"%0A', headers={"X-Request-Id": "from-proxy"})
    (line,) = eventually(lambda: [e for e in daemon.log() if e.get("request_id") == "from-proxy"])
    assert (line["status"], line["code"], line["owner"]) == (404, "not_found", "admin")
    assert daemon.token not in daemon.log_file.read_text()
    metrics = daemon.admin.call("GET", "/metrics").text.splitlines()
    assert "kilnd_builds_submitted_total 2" in metrics
    assert 'kilnd_cache_lookups_total{result="hit"} 3' in metrics


def test_a_key_that_is_made_beforehand_prints_its_public_half(daemons, stage, tmp_path):
    made = json.loads(refused("key", "create", tmp_path / "key", "--json").stdout)
    daemon = daemons.start(kiln=stage, database=None, signing_key=tmp_path / "key")
    assert daemon.key() == made["public_key"]
