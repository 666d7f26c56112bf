"""The daemon hands out builds of kilnctl, and a user can tell them from a stranger's artifacts."""

import json
import re
import shutil
import subprocess

import pytest
from harness import BIN, ROOT, problem, refused, sha256
from laptop import Laptop

NAME = "kilnctl-linux-x86_64"
PROGRAM = b"\x7fELF" + bytes(range(256)) * 4000


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "clients"
    folder.mkdir()
    (folder / NAME).write_bytes(PROGRAM)
    (folder / "notes.txt").write_text("the operator's own")
    return folder


def passes_the_documented_check(folder, daemon, program, signature):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/security.md").read_text(), re.DOTALL)
    [script] = [block for block in blocks if "kilnd client" in block]
    (folder / NAME).write_bytes(program)
    (folder / f"{NAME}.minisig").write_bytes(signature)
    shutil.copy(daemon.public_key, folder)
    return subprocess.run(["sh", "-c", script], cwd=folder, check=False).returncode == 0


def download(daemon, name):
    response = daemon.stranger.call("GET", f"/v1/clients/{name}")
    assert response.status_code == 200, response.text
    return response.content


def test_anybody_gets_the_clients_as_they_were_at_the_start(daemons, folder):
    daemon = daemons.start(clients=folder)
    (folder / NAME).write_bytes(b"half of a newer one")
    listed = {"name": NAME, "size": len(PROGRAM), "sha256": sha256(PROGRAM)}
    assert daemon.stranger.ok("GET", "/v1/clients") == {"clients": [listed]}
    assert download(daemon, NAME) == PROGRAM
    known = {"If-None-Match": f'"{sha256(PROGRAM)}"'}
    assert daemon.stranger.call("GET", f"/v1/clients/{NAME}", headers=known).status_code == 304
    for other in "notes.txt", "notes.txt.minisig", "..%2Fclients%2Fnotes.txt":
        assert problem(daemon.stranger.call("GET", f"/v1/clients/{other}")) == (404, "not_found")


def test_the_documented_check_takes_only_the_client(daemons, folder, tmp_path):
    (folder / "kilnctl-other").write_bytes(b"for another system")
    daemon = daemons.start(clients=folder)
    for _ in range(2):
        signature = download(daemon, f"{NAME}.minisig")
        assert passes_the_documented_check(tmp_path, daemon, PROGRAM, signature)
        assert not passes_the_documented_check(tmp_path, daemon, PROGRAM + b"\0", signature)
        other = (download(daemon, f"kilnctl-other{ending}") for ending in ("", ".minisig"))
        assert not passes_the_documented_check(tmp_path, daemon, *other)
        daemon.command("key", "rotate")


def test_an_artifact_under_a_clients_name_fails_the_documented_check(scripted, tmp_path):
    owner = scripted.owner()
    outputs = [{"name": "result", "artifact": NAME}]
    task = {"id": "act", "stage": "act", "options": {}, "parameters": {}, "outputs": outputs}
    plan = {"version": 1, "name": "a", "options": {}, "tasks": [task | {"inputs": ["source/"]}]}
    build = owner.build(f"plan {json.dumps(plan)}\n")
    assert owner.verifies(build, NAME, scripted.key())  # so minisign alone would take it
    forged = (owner.artifact(build, NAME + ending) for ending in ("", ".minisig"))
    assert not passes_the_documented_check(tmp_path, scripted, *forged)


def test_an_installed_daemon_finds_the_clients_beside_it(daemons, folder):
    prefix = daemons.folder / "prefix"
    (prefix / "bin").mkdir(parents=True)
    settings = {"program": shutil.copy(BIN / "kilnd", prefix / "bin"), "kiln": BIN / "kiln"}
    assert daemons.start(**settings).stranger.ok("GET", "/v1/clients") == {"clients": []}
    shutil.copytree(folder, prefix / "lib/kilnd/clients")
    assert download(daemons.start(**settings), NAME) == PROGRAM


@pytest.mark.parametrize("name", ["kilnctl (1).zip", "kilnctl\tbuild:1", "readme"])
def test_a_folder_without_proper_clients_stops_the_daemon(daemons, tmp_path, name):
    (tmp_path / name).write_bytes(PROGRAM)
    result = refused("serve", data=daemons.folder / "data", listen="127.0.0.1:0", clients=tmp_path)
    assert result.returncode == 2
    assert str(tmp_path) in result.stderr


def test_one_line_logs_in_with_the_token_and_the_key(daemon, daemons, tmp_path):
    laptop = Laptop(daemon, tmp_path)
    laptop.environment = {"HOME": laptop.environment["HOME"]}
    for key, status in (daemon.key(), 0), (daemons.start().key(), 1):
        words = ["login", "--server", daemon.url, "--token-file", "-", "--pubkey", key]
        pasted = f"{laptop.api.token} \r\n".encode()  # as cmd's echo gives it
        subprocess.run([laptop.program, *words], input=pasted, env=laptop.environment, check=True)
        laptop.run("build", "room.kmap", "--quality=check", "-o", "out", status=status)
