"""What clients once sent must still get the answers that they got, or fuller ones."""

import base64
import json
import re
import subprocess

import pytest

from tests.promises.record import RECORDED, documents_of
from tests.service.harness import BIN, Client

# The values of other members may change from run to run, but not their types.
STEADY = {"state", "status", "type", "code", "kind", "name", "stage", "scopes", "path", "missing"}
HANDLES = ("id", "token", "link")


def covers(new, old, member=""):
    if isinstance(old, dict):
        return isinstance(new, dict) and all(k in new and covers(new[k], old[k], k) for k in old)
    if isinstance(old, list):
        return isinstance(new, list) and all(any(covers(n, o, member) for n in new) for o in old)
    if member in STEADY or isinstance(old, bool):
        return new == old
    return isinstance(new, str if isinstance(old, str) else int | float) or old is None


def test_the_comparison_can_fail():
    assert covers({"a": [{"b": 2.5, "new": 0}]}, {"a": [{"b": 1}]})
    for new in ({}, {"a": []}, {"a": [{"b": "1"}]}, {"a": [{"c": 1}]}):
        assert not covers(new, {"a": [{"b": 1}]})
    assert not covers({"state": "done"}, {"state": "succeeded"})


@pytest.mark.parametrize("file", sorted(path.name for path in RECORDED.glob("exchange-*")))
def test_a_recorded_exchange(daemons, file):
    token, *turns = map(json.loads, (RECORDED / file).read_text().splitlines())
    daemon = daemons.start(webhook_allow="127.0.0.1")
    handles = {token: daemon.owner("hub").token}

    def renewed(text):
        return re.sub("|".join(map(re.escape, handles)), lambda old: handles[old[0]], text)

    for turn in turns:
        headers = {name: renewed(value) for name, value in turn["headers"].items()}
        response = Client(daemon, None).call(
            turn["method"],
            renewed(turn["path"]),
            headers=headers,
            data=base64.b64decode(turn["body"]),
        )
        place = f"{turn['method']} {turn['path']}"
        assert response.status_code == turn["status"], place
        assert response.headers.get("Content-Type") == turn["type"], place
        assert all(name in response.headers for name in turn["answer_headers"]), place
        documents = documents_of(response)
        for old in turn["documents"]:
            assert any(covers(new, old) for new in documents), f"{place} lacks {old}"
            handles |= {old[key]: documents[0][key] for key in HANDLES if key in old}


@pytest.mark.parametrize("file", sorted(path.name for path in RECORDED.glob("client-*")))
def test_a_saved_login_still_works(daemons, tmp_path, file):
    daemon = daemons.start()
    owner = daemon.owner()
    build = owner.build("no map")
    saved = (RECORDED / file).read_text()
    saved = re.sub(r"kiln_\w+", owner.token, re.sub(r"http://[\d.:]+", daemon.url, saved))
    (tmp_path / "kiln").mkdir()
    (tmp_path / "kiln/client.json").write_text(re.sub(r"RW[\w+/]+", daemon.key(), saved))
    command = [BIN / "kilnctl", "get", build["id"], "-o", tmp_path / "out"]
    subprocess.run(command, env={"XDG_CONFIG_HOME": tmp_path}, capture_output=True, check=False)
    assert (tmp_path / "out/manifest.json").exists()
