"""The test stage in the real sandbox, on each kind of host."""

import json
import os
import signal
import subprocess
from contextlib import suppress

import pytest
from harness import BIN, eventually, is_alive

HOSTS = {
    "this host": [],
    "plain user": ["root"],
    "container": ["root", "namespaces"],
    "container as root": ["namespaces"],
    "no Landlock": ["landlock"],
    "no Landlock, plain user": ["root", "landlock"],
}


def doctor(wrapper, stage):
    command = [*wrapper, BIN / "kilnd", "doctor", "--json", "--kiln", stage]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    layers = json.loads(result.stdout.splitlines()[0])["layers"]
    return result.returncode, {layer["name"] for layer in layers if layer["used"]}


@pytest.fixture(params=HOSTS)
def host(request, programs, stage):
    lacks = HOSTS[request.param]
    wrapper = [programs / "host", *lacks, "--"]
    exit_code, layers = doctor(wrapper, stage)
    if exit_code and {"landlock", "namespaces"} & set(lacks):
        pytest.skip("this kernel has no second file barrier to fall back on")
    assert "seccomp" in layers
    assert not layers & set(lacks)
    return wrapper


def test_a_stage_is_confined(daemons, stage, host):
    content = daemons.folder / "content"
    content.mkdir()
    (content / "base.wad").write_text("wad")
    outside = daemons.folder / "outside"
    outside.mkdir()
    outside.chmod(0o777)
    (outside / "open").write_text("anyone may change this")
    (outside / "open").chmod(0o666)
    daemon = daemons.start(host, kiln=stage, content=content)
    allowed = ["read in/source/a.map", "read in/shared/base.wad", "write out/own", "remove out/own"]
    denied = [
        f"read {daemon.data}/kilnd.key",
        "read ../../../kilnd.key",
        f"read {daemon.data}/admin.token",
        f"read {outside}/open",
        "read ../canary",
        f"write {outside}/new",
        f"truncate {outside}/open",
        f"chmod {outside}/open",
        f"remove {outside}/open",
        "write beside",
        "write in/source/new",
        "truncate in/shared/base.wad",
        "remove in/shared/base.wad",
        "link in/source/a.map",
        "fifo out/fifo",
        *["socket", "share", "fork", "signal", "environment", "descriptors", "root"],
    ]
    build = daemon.admin.build("".join(f"?{attempt}\n" for attempt in allowed + denied))
    answers = daemon.admin.artifact(build, "result.txt").decode().split()
    assert [
        a for a, said in zip(allowed + denied, answers, strict=True) if said == "yes"
    ] == allowed
    assert [(p.name, p.read_text()) for p in outside.iterdir()] == [
        ("open", "anyone may change this")
    ]


def test_the_attempts_succeed_outside_the_sandbox(stage, tmp_path):
    attempts = ["write f", "read f", "truncate f", "chmod f", "link f", "remove f", "fifo out/fifo"]
    attempts += ["socket", "share", "fork", "signal", "environment"]
    (tmp_path / "in/source").mkdir(parents=True)
    (tmp_path / "out").mkdir()
    (tmp_path / "in/source/a.map").write_text("".join(f"?{each}\n" for each in attempts))
    subprocess.run([stage, "task", "act"], cwd=tmp_path, check=True)
    assert (tmp_path / "out/result").read_text().split() == ["yes"] * len(attempts)


def test_no_child_outlives_the_daemon(daemons, stage, host):
    daemon = daemons.start(host, kiln=stage)
    daemon.admin.await_log(daemon.admin.submit("log up\nsleep 600000"))
    family = daemon.descendants()
    assert len(daemon.tasks()) == 1
    daemon.stop(signal.SIGKILL)
    eventually(lambda: not any(map(is_alive, family)), seconds=5)


@pytest.mark.parametrize("then", ["exit 0", "sleep 600000"])
def test_unlinked_files_count_as_disk(daemons, stage, host, then):
    admin = daemons.start(host, kiln=stage, task_disk="4M", task_time="10s").admin
    assert admin.build(f"hide\n{then}")["failure"]["code"] == "disk_limit"
    assert admin.build("count 400000")["state"] == "succeeded"


def test_children_that_died_while_standing_by_fail_no_build(daemons, stage):
    daemon = daemons.start(kiln=stage)
    _launcher, *spares = eventually(lambda: len(pids := daemon.descendants()) == 17 and pids)
    for pid in spares[:4] + spares[-4:]:  # four keepers, and the children of the other four
        os.kill(pid, signal.SIGKILL)
    eventually(lambda: not any(map(is_alive, spares)))
    assert daemon.admin.build("put x")["state"] == "succeeded"


def test_without_a_file_barrier_the_daemon_refuses_to_start(programs, stage, tmp_path):
    wrapper = [programs / "host", "landlock", "namespaces", "--"]
    assert doctor(wrapper, stage) == (4, {"seccomp"})
    command = [*wrapper, BIN / "kilnd", "--listen=127.0.0.1:0", "--kiln", stage, "--data", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=20, check=False)
    assert result.returncode == 4
    assert "Landlock" in result.stderr
    assert "mount namespace" in result.stderr


FALSE_ARTIFACT = '{"type":"artifact","name":"x"}'
MISCONDUCT = [
    ("crash", {}, "server", "stage_crashed"),
    ("exit 77", {}, "server", "stage_crashed"),
    ("exit 3", {}, "limit", "stage_failed"),
    ("sleep 600000", {"task_time": "1s"}, "limit", "time_limit"),
    ("exhaust cpu", {"task_cpu": "200ms"}, "limit", "cpu_limit"),
    ("exhaust memory", {"task_memory": "64M"}, "limit", "memory_limit"),
    ("exhaust disk", {"task_disk": "4M"}, "limit", "disk_limit"),
    ("exhaust threads", {}, "limit", "thread_limit"),
    ("exhaust log", {"task_log": "64k"}, "limit", "log_limit"),
    ("nest", {}, "limit", "disk_limit"),
    ("say not JSON", {}, "server", "invalid_event"),
    (f"say {FALSE_ARTIFACT}", {}, "server", "invalid_event"),
    ("?remove out/result", {}, "server", "invalid_output"),
    ("?folder out/extra", {}, "server", "invalid_output"),
    ("plan {}", {}, "server", "invalid_plan"),
]


@pytest.mark.parametrize(("script", "settings", "kind", "code"), MISCONDUCT)
def test_a_misbehaving_stage_fails_only_its_build(daemons, stage, script, settings, kind, code):
    daemon = daemons.start(kiln=stage, **settings)
    bad, good = daemon.admin.submit(script), daemon.admin.submit("put fine")
    bad = daemon.admin.finish(bad)
    assert bad["state"] == "failed"
    assert (bad["failure"]["kind"], bad["failure"]["code"]) == (kind, code)
    assert bad["diagnostics"][-1]["code"] == bad["failure"]["code"]
    assert [each["name"] for each in bad["artifacts"]][-2:] == ["report.json", "manifest.json"]
    assert daemon.admin.finish(good)["state"] == "succeeded"
    eventually(lambda: not list(daemon.data.glob("kilnd.scratch/sandbox/task-*")))


def test_a_stage_cannot_speak_for_another(scripted):
    owner = scripted.owner()
    build = owner.build('say {"type":"log","stage":"plan","seq":1,"state":"x","message":"hi"}')
    (event,) = [event for event in owner.follow(build) if event["type"] == "log"]
    assert event["stage"] == "act"
    assert event["seq"] > 1
    assert "state" not in event


def test_an_inherited_cpu_limit_is_told_as_a_limit(daemons, stage):
    admin = daemons.start(["prlimit", "--cpu=2"], kiln=stage).admin
    failure = admin.build("exhaust cpu")["failure"]
    assert (failure["kind"], failure["code"]) == ("limit", "cpu_limit")
    assert "2 seconds" in failure["message"]


def test_a_task_that_somebody_kills_is_not_told_as_over_a_limit(daemons, stage):
    daemon = daemons.start(kiln=stage)
    build = daemon.admin.submit("log up\nsleep 600000")
    daemon.admin.await_log(build)
    os.kill(*daemon.tasks(), signal.SIGKILL)
    assert daemon.admin.finish(build)["failure"]["code"] == "stage_crashed"


def test_a_stop_signal_to_every_process_still_drains(daemons, stage, host):
    daemon = daemons.start(host, kiln=stage, drain_timeout="60s")
    events = daemon.admin.follow(daemon.admin.submit("log up\nsleep 500"))
    next(event for event in events if event["type"] == "log")
    for pid in [daemon.process.pid, *daemon.descendants()]:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)
    assert list(events)[-1]["state"] == "succeeded"
    daemon.process.communicate(timeout=20)
