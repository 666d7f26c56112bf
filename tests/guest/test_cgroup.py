"""The systemd unit and its cgroup. `make test-guest` runs these."""

import json
import os
import shlex
from pathlib import Path

import pytest

from tests.guest.machine import booted

UNIT = "/sys/fs/cgroup/system.slice/kilnd.service"
AWAIT_GREETING = "for i in $(seq 300); do grep listening /run/log && break; sleep 0.2; done"


@pytest.fixture(scope="module")
def guest(stage, tmp_path_factory):
    if "GUEST_KERNEL" not in os.environ:
        pytest.skip("needs QEMU and a kernel, which `make test-guest` installs")
    with booted(Path(os.environ["GUEST_KERNEL"]), stage, tmp_path_factory.mktemp("guest")) as up:
        yield up


def start(guest, unit="", **settings):
    """Starts the service anew, with more lines in its unit. Gives its greeting."""
    settings = {"data": "/var/lib/kilnd", "kiln": "/usr/bin/stage", "drain_timeout": 0} | settings
    config = "".join(f"{name} = {value}\n" for name, value in settings.items())
    guest.run(f"""
        systemctl stop kilnd; rm -rf /var/lib/kilnd /run/log
        echo '{config}' >/etc/kilnd.conf
        echo '[Service]\n{unit}' >/etc/systemd/system/kilnd.service.d/test.conf
        systemctl daemon-reload; systemctl start kilnd""")
    return greeting(guest)


def greeting(guest):
    lines = guest.run(f"{AWAIT_GREETING} >/dev/null 2>&1; cat /run/log").splitlines()
    greetings = [json.loads(line) for line in lines if '"listening"' in line]
    assert greetings, lines
    return greetings[0]


def request(guest, rest, body=None):
    words = '--header "Authorization: Bearer $(cat /var/lib/kilnd/admin.token)"'
    words += f" --post-data {body}" if body else ""
    return json.loads(guest.run(f"wget -qO- {words} 'http://127.0.0.1:8640/v1/builds{rest}'"))


def build(guest, script, wait=60):
    return request(guest, f"?name=a.map&wait={wait}", shlex.quote(script))


def oom_kills(guest):
    return int(guest.run("grep oom_kill /proc/vmstat").split()[1])


def test_the_unit_checks_a_real_map_in_a_cgroup_and_again_after_a_crash(guest):
    assert "cgroup" in start(guest, kiln="/usr/bin/kiln")["sandbox"]
    guest.run("rm /run/log; kill -KILL $(systemctl show --property MainPID --value kilnd)")
    assert "cgroup" in greeting(guest)["sandbox"]
    checked = request(guest, "?name=room.kmap&quality=check&wait=100", '"$(cat /room.kmap)"')
    assert checked["state"] == "succeeded", checked


def test_the_kernel_holds_a_task_to_its_limits(guest):
    start(guest, task_memory="32M", threads=1, jobs=2)
    before, greedy = oom_kills(guest), build(guest, "sleep 4000\nhold 150", wait=0)
    # With its keeper frozen, only the kernel can stop it.
    limits = guest.run(f"""
        cd {UNIT}/sandbox
        until task=$(ps | awk '/kiln task [a]ct/ {{ print $1 }}') && [ "$task" ]; do sleep 0.1; done
        echo 1 >keepers/cgroup.freeze
        cat task-$task/memory.max task-$task/pids.max task-$task/cpu.weight ../daemon/cpu.weight
        for i in $(seq 100); do grep -q 'oom_kill 1' memory.events && break; sleep 0.2; done
        echo 0 >keepers/cgroup.freeze""")
    assert limits.split() == [str(32 << 20), "18", "100", "1000"]
    assert oom_kills(guest) == before + 1
    failure = request(guest, f"/{greedy['id']}?wait=60")["failure"]
    assert (failure["kind"], failure["code"]) == ("limit", "memory_limit")
    assert "limit of 32 MiB" in failure["message"]
    assert build(guest, "exhaust threads")["failure"]["code"] == "thread_limit"
    assert int(guest.run(f"ls -d {UNIT}/sandbox/task-* | wc -l")) <= 9  # those that stand by


@pytest.mark.parametrize("delegation", ["", "Delegate=no"])
def test_a_task_that_the_services_limit_kills_is_told_so(guest, delegation):
    facts = start(guest, f"MemoryMax=120M\n{delegation}", task_memory="4G")
    assert ("cgroup" in facts["sandbox"], facts["jobs"]) == (not delegation, 1)
    failure = build(guest, "hold 200")["failure"]
    assert (failure["kind"], failure["code"]) == ("limit", "memory_limit")
    assert "machine had left" in failure["message"]
    assert build(guest, "put x")["state"] == "succeeded"


def test_the_doctor_uses_only_a_cgroup_that_is_delegated_and_leaves_it_as_it_was(guest):
    def verdict(prepare):
        output = guest.run(f"""
            group=/sys/fs/cgroup/doctor; mkdir $group; {prepare}
            echo +cpu +memory +pids >/sys/fs/cgroup/cgroup.subtree_control
            sh -c "echo 0 >$group/cgroup.procs; exec $as kilnd doctor --kiln /usr/bin/stage"
            test -z "$(cat $group/cgroup.subtree_control)"; sleep 0.5; rmdir $group""")
        return next(line for line in output.splitlines() if line.startswith("cgroup")).split(
            None, 1
        )

    assert verdict("as=")[1] == "no: /sys/fs/cgroup/doctor is not delegated to kilnd"
    as_user = "chown -R kilnd $group; as='start-stop-daemon -S -p /none -c kilnd -x /bin/env --'"
    assert verdict(as_user)[1] == "yes"


def test_roots_tasks_get_a_cgroup_too(guest):
    unit = "User=root\nGroup=root\nCapabilityBoundingSet=~"
    assert "cgroup" in start(guest, unit, task_memory="32M")["sandbox"]
    assert build(guest, "hold 150")["failure"]["code"] == "memory_limit"
