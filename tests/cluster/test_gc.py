"""`kilnd gc` beside uploads."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from tests.cluster.users import User
from tests.service.harness import sha256

FORGETFUL = ["--keep-cache=0", "--keep-blobs=0", "--gc-grace=0"]


def race(daemon, nodes):
    """Users send the same few files again and again, and delete their builds, so that every blob
    keeps turning from garbage into one that is in use."""
    stop, rounds = threading.Event(), []

    def keep_building(number):
        user = User(nodes, daemon.owner().token)
        while not stop.is_set():
            script = f"put {(number + len(rounds)) % 5}"
            build, events = user.build(script)
            assert events[-1]["state"] == "succeeded", events
            time.sleep(0.05)
            for artifact in (event for event in events if event["type"] == "artifact"):
                assert sha256(user.call("GET", artifact["url"]).content) == artifact["sha256"]
            user.call("DELETE", f"/v1/builds/{build['id']}")
            rounds.append(script)

    collected = 0
    with ThreadPoolExecutor(3) as pool:
        users = [pool.submit(keep_building, number) for number in range(3)]
        try:
            while (len(rounds) < 45 or collected < 45) and not any(each.done() for each in users):
                collected += daemon.command("gc", *FORGETFUL)["blobs"]
                time.sleep(0.1)
        finally:
            stop.set()
        for user in users:
            user.result()


def test_with_a_bucket_not_even_a_grace_of_nothing_loses_a_blob(daemons, scripted):
    api = daemons.start(role="api", blob_cache=0, checkout_cache=0, quota_rate=0, **scripted)
    daemons.join(api, verb="worker")
    race(api, [api, daemons.join(api)])
