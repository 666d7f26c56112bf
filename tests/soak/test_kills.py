"""`kill -9`, at random moments and at each step of storing."""

import random
import signal
import subprocess
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from tests.cluster.servers import free_ports
from tests.cluster.users import User
from tests.service.harness import BIN, ROOM, as_flags, eventually, is_alive
from tests.soak.checks import FULL, assert_tidy, assert_whole, some

KILLS = 200 if FULL else 6
USERS = 3


def keep_building(user, stop):
    """Each room is a little different, so that all of its stages run."""
    done = []
    while not stop.is_set():
        mark = f'"classname" "worldspawn"\n"message" "{uuid.uuid4()}"'
        done.append(user.build(ROOM.read_text().replace('"classname" "worldspawn"', mark)))
    return done


def kill(daemon):
    daemon.process.send_signal(signal.SIGSTOP)  # so that it has no child that we miss
    family = daemon.descendants()
    daemon.stop(signal.SIGKILL)
    eventually(lambda: not any(map(is_alive, family)), seconds=5)


def test_kills_under_load_lose_and_repeat_nothing(daemons):
    daemon = daemons.start(listen=f"127.0.0.1:{free_ports(1)[0]}")
    user, stop, moments = User([daemon], daemon.token), Event(), random.Random(1)
    with ThreadPoolExecutor(USERS) as pool:
        users = [pool.submit(keep_building, user, stop) for _ in range(USERS)]
        try:
            for _ in range(KILLS):
                time.sleep(moments.uniform(0, 0.8))
                kill(daemon)
                daemon.start()
        finally:
            stop.set()
    builds = [each for one in users for each in one.result()]
    assert sorted(daemon.sql("SELECT id FROM builds").split()) == sorted(b["id"] for b, _ in builds)
    ended = [assert_whole(daemon.admin, build, seen) for build, seen in builds]
    ends = Counter((build["failure"] or {}).get("code", "succeeded") for build in ended)
    print(f"\n{KILLS} kills, {len(builds)} builds: {dict(ends)}")
    assert ends["succeeded"]
    assert set(ends) <= {"succeeded", "interrupted"}
    thrice = daemon.sql("SELECT DISTINCT build FROM tasks WHERE interruptions >= 3").split()
    assert sorted(thrice) == sorted(build["id"] for build in ended if build["failure"])
    assert_tidy(daemon)


def test_a_kill_at_each_step_of_a_build(daemons, stage, faults):
    daemon = daemons.start(faults.wrapper, kiln=stage, listen=f"127.0.0.1:{free_ports(1)[0]}")
    user, before = User([daemon], daemon.token), faults.steps()
    daemon.admin.build("log a line\nput first")
    steps = some(range(1, faults.steps() - before), 4)
    with ThreadPoolExecutor(1) as pool:
        for step in steps:
            faults.arm(step, 0)
            building = pool.submit(user.build, f"log a line\nput {step}")
            eventually(lambda building=building: building.done() or faults.struck())
            faults.heal()
            kill(daemon)
            daemon.start()
            build = assert_whole(daemon.admin, *building.result())
            assert daemon.admin.artifact(build, "result.txt") == f"{step}\n".encode()
    print(f"\nKilled at {len(steps)} steps of a build")
    assert daemon.sql("SELECT count(*) FROM builds") == str(1 + len(steps))
    assert_tidy(daemon)


def test_a_kill_at_each_step_of_the_first_start(daemons, stage, faults):
    daemons.start(faults.wrapper, kiln=stage).stop()
    steps = some(range(1, faults.steps() // 2), 3)
    for step in steps:
        settings = {"data": daemons.folder / str(step), "kiln": stage, "listen": "127.0.0.1:0"}
        faults.arm(step, 0)
        command = [*faults.wrapper, BIN / "kilnd", *as_flags(settings)]
        ended = subprocess.run(command, capture_output=True, timeout=20, check=False)
        assert ended.returncode == -signal.SIGKILL
        daemon = daemons.start(**settings)
        assert assert_whole(daemon.admin, daemon.admin.build("put x"))["state"] == "succeeded"
        assert_tidy(daemon)
        assert daemon.stop() == 0
    print(f"\nKilled at {len(steps)} steps of the first start")
