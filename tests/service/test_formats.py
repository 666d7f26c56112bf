"""Data folders that earlier releases wrote. Each archive in formats/ holds one, of a daemon that
was killed with builds unfinished, and what its API said of it then."""

import json
import subprocess
import tarfile
from pathlib import Path

import pytest
from harness import BIN, Client, as_flags

FOLDERS = sorted((Path(__file__).parent / "formats").glob("*.tar.gz"))


@pytest.mark.parametrize("archive", FOLDERS, ids=lambda path: path.name)
def test_an_old_folder_opens_whole(daemons, stage, archive):
    with tarfile.open(archive) as packed:
        packed.extractall(daemons.folder)
    expected = json.loads((daemons.folder / "expected.json").read_text())
    settings = {"data": daemons.folder / "data", "database": None}
    if daemons.storage:
        settings |= daemons.storage.settings()
        subprocess.run([BIN / "kilnd", "migrate", *as_flags(settings)], check=True)
    daemon = daemons.start(kiln=stage, keep_builds=0, **settings)
    owner, ended = Client(daemon, expected["token"]), expected["ended"]
    assert ended.items() <= owner.status(ended).items()
    assert list(owner.follow(ended)) == expected["events"]
    listed = owner.ok("GET", "/v1/builds?label=jam:7")["builds"]
    assert [build["id"] for build in listed] == [ended["id"]]
    for build in [ended, *({"id": each} for each in expected["unfinished"])]:
        assert owner.finish(build)["state"] == "succeeded"
        assert owner.verifies(build, "result.txt", daemon.key())
    build = owner.build("copy in/content/a.wad", content_set="jam")
    assert owner.artifact(build, "result.txt") == b"in a set"
