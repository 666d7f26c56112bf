"""An operator's program as a further stage, in the real sandbox."""

import hashlib
import json
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest
from laptop import Laptop

from tests.cli.support import errors, kiln

# It writes its word, the level's size, and what it was able to do.
PROGRAM = r"""
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
int main(int count, char **words)
{
    struct stat level;
    puts("chatter, which is no event");
    if (count != 3 || stat(words[2], &level) || !strcmp(words[1], "fail"))
        return 1;
    strcpy(strrchr(words[2], '.'), ".aas");
    int child = fork();
    if (!child)
        _exit(0);
    fprintf(fopen(words[2], "w"), "%s %ld fork=%d socket=%d VERSION", words[1],
            (long)level.st_size, child > 0, socket(AF_UNIX, SOCK_STREAM, 0) >= 0);
}
"""
BUILD = ("mod", "--game=openarena", "--quality=fast", "-o", "out")


def compile_program(path, version):
    source = PROGRAM.replace("VERSION", version)
    subprocess.run(["cc", "-xc", "-", "-o", path], input=source, text=True, check=True)


@pytest.fixture
def program():
    """Not below pytest's folders, which the sandbox's user cannot pass through."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        compile_program(Path(folder, "bots"), "one")
        yield Path(folder, "bots")


def lay_out(folder):
    shutil.copytree(Path(__file__).parents[1] / "engine/arena", folder / "mod")
    (folder / "mod/maps/arena.aas").write_text("stale")


def packed_bots(folder):
    with zipfile.ZipFile(folder / "out/arena.pk3") as package:
        word, size, *rest = package.read("maps/arena.aas").decode().split()
        assert int(size) == package.getinfo("maps/arena.bsp").file_size
    return word, *rest


def test_the_service_runs_it_confined_and_signs_what_it_made(daemons, program, tmp_path):
    daemon = daemons.start(stages=f"bots.aas={program}:hello")
    laptop = Laptop(daemon, tmp_path)
    lay_out(laptop.folder)
    laptop.run("build", *BUILD, "--stages=bots")
    assert packed_bots(laptop.folder) == ("hello", "fork=0", "socket=0", "one")
    assert "earlier level" not in (laptop.folder / "out/report.json").read_text()
    manifest = json.loads((laptop.folder / "out/manifest.json").read_text())
    digest = {"sha256": hashlib.sha256(program.read_bytes()).hexdigest()}
    inputs = manifest["predicate"]["buildDefinition"]["resolvedDependencies"]
    assert {"name": "stages/bots", "digest": digest} in inputs

    daemon.stop()
    compile_program(program, "two")
    daemon.start()
    (tmp_path / "second").mkdir()
    laptop = Laptop(daemon, tmp_path / "second")
    lay_out(laptop.folder)
    laptop.run("build", *BUILD, "--stages=bots")
    assert packed_bots(laptop.folder)[-1] == "two"


def test_a_request_chooses_only_among_the_operators_stages(daemons, program, tmp_path):
    laptop = Laptop(daemons.start(stages=f"bots.aas={program}:fail"), tmp_path)
    lay_out(laptop.folder)
    for stages, cause in (f"x.aas={program}:hi", "the stages here are: bots"), ("bots", "code 1"):
        assert cause in str(laptop.run("build", *BUILD, f"--stages={stages}", status=1))
    assert not (laptop.folder / "out/arena.pk3").exists()


def test_kiln_runs_it_too_and_again_once_it_has_changed(program, tmp_path):
    lay_out(tmp_path)
    for version in "one", "two":
        compile_program(program, version)
        kiln(tmp_path, "build", *BUILD, f"--stage=bots.aas={program}:hello", "--stages=bots")
        assert packed_bots(tmp_path) == ("hello", "fork=1", "socket=1", version)
    [error] = errors(tmp_path, "build", *BUILD, f"--stage=bots.aas={program}:fail", "--stages=bots")
    assert "chatter" in error["message"]
