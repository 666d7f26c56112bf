"""The self-contained clients, each where it has nothing else to lean on: `make test-dist`."""

import hashlib
import json
import os
import re
import shlex
import shutil
import ssl
import struct
import subprocess
import zipfile
from pathlib import Path

import pytest
from harness import ROOT, Daemons
from laptop import Laptop

from tests.bench.link import Link, link_to
from tests.bench.windows import make_certificates, wine_in
from tests.cli.quake import brick_wad, quake_entity, quake_room

DIST = Path(os.environ.get("KILN_DIST", ""))
PLATFORMS = os.environ.get("KILN_PLATFORMS", "").split()
FOLDER = "Mes cartes, été 地図"  # which no single Windows code page can spell
GAME = "Jeux vidéo/id1"
WAD = brick_wad(256)

pytestmark = pytest.mark.skipif(not PLATFORMS, reason="`make test-dist` builds the clients first")


def need(platform):
    if platform not in PLATFORMS:
        pytest.skip(f"DIST_PLATFORMS leaves {platform} out")


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    make_certificates(folder)
    return folder


@pytest.fixture(scope="module")
def secure(certificates):
    with Daemons() as daemons:
        yield daemons.start(
            tls_certificate=certificates / "server.pem", tls_key=certificates / "server.key"
        )


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    need("windows-x86_64")
    with wine_in(tmp_path_factory.mktemp("wine")) as environment:
        yield environment


class User(Laptop):
    """Has only the download, a map, and the authority's certificate."""

    def __init__(self, platform, request, root):
        need(platform)
        self.daemon, self.root = request.getfixturevalue("secure"), root
        (root / FOLDER).mkdir(parents=True)
        super().__init__(self.daemon, root / FOLDER, token=self.daemon.token)
        for name in "ca.pem", "stranger.pem":
            shutil.copy(request.getfixturevalue("certificates") / name, self.folder)
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(root)}
        self.is_windows = platform.startswith("windows")
        if self.is_windows:
            zipfile.ZipFile(DIST / f"kilnctl-{platform}.zip").extractall(self.folder)
            self.environment = request.getfixturevalue("wine")
            for saved in Path(self.environment["HOME"]).glob("drive_c/users/*/AppData/*/kiln"):
                shutil.rmtree(saved)
            command = ["wine", self.folder / "kilnctl.exe"]
        elif platform == "linux-aarch64":
            command = ["qemu-aarch64", "-L", root, DIST / f"kilnctl-{platform}"]
        else:
            shutil.copy(DIST / f"kilnctl-{platform}", root / "kilnctl")
            self.environment["HOME"] = "/"
            as_root = ["--map-root-user"] if os.geteuid() else []
            command = ["unshare", *as_root, f"--root={root}", f"--wd=/{FOLDER}", "/kilnctl"]
        self.program = root.parent / "kilnctl"
        self.program.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
        self.program.chmod(0o755)
        self.write("briques é.wad", WAD)

    def log_in(self, server):
        """With the line that the page gives."""
        flags = f'--server "{server}" --token-file - --pubkey "{self.daemon.key()}"'
        program = ".\\kilnctl.exe" if self.is_windows else self.program
        self.shell(f"echo {self.daemon.token} | {program} login {flags} --ca-file ca.pem")

    def shell(self, line):
        # Wine's cmd pipes through a file, and fails if that file's path has a space.
        self.write("line.bat", "@set TMP=C:\\windows\\temp\r\n@" * self.is_windows + line)
        shell = ["wine", "cmd", "/c"] if self.is_windows else ["sh"]
        subprocess.run([*shell, "line.bat"], cwd=self.folder, env=self.environment, check=True)

    def typed(self, path):
        """A path in the folder, in full, as an editor passes it."""
        if self.is_windows:
            return f"Z:{self.folder / path}".replace("/", "\\")
        return f"{self.environment['HOME'].rstrip('/')}/{FOLDER}/{path}"

    def edit(self, x):
        item = quake_entity(classname="item_health", origin=f"{x} 64 32")
        self.write("room.map", quake_room("briques é.wad") + item)


@pytest.fixture(params=["linux-x86_64", "linux-aarch64", "windows-x86_64"])
def user(request, tmp_path):
    return User(request.param, request, tmp_path / "root")


def test_every_download_is_under_three_megabytes():
    sizes = [path.stat().st_size for path in DIST.iterdir()]
    assert len(sizes) > len(PLATFORMS)
    assert max(sizes) < 3_000_000


def test_edits_reach_the_game_over_tls_through_a_slow_link_with_cuts(user):
    link = Link(bytes_per_second=125_000, round_trip_seconds=0.1, mean_bytes_between_cuts=20_000)
    game = user.folder / GAME
    with link_to(int(user.daemon.url.rpartition(":")[2]), link):
        user.log_in(link.url.replace("http:", "https:"))
        build = ("build", user.typed("room"), "--target=quake", "--quality=fast")
        moved = []
        for x in 64, 72, 80:
            user.edit(x)
            before = link.up + link.down
            user.run(*build, "--install", user.typed(GAME))
            moved.append(link.up + link.down - before)
            level = (game / "maps/room.bsp").read_bytes()
            assert f'"origin" "{x} 64 32"'.encode() in level
            assert WAD[2000:4000] in level
    assert link.cuts > 3
    assert max(moved[1:]) < len(WAD) < moved[0]
    assert {path.name for path in game.rglob("*")} <= {"maps", "room.bsp", "room.lit"}


def test_a_folder_is_built_and_verified_and_a_changed_byte_is_found(user):
    user.log_in(user.daemon.url)
    user.write("projet à moi/cartes/hall.kmap", (user.folder / "room.kmap").read_bytes())
    user.run("build", user.typed("projet à moi"), "--quality=fast", "-o", "sortie é")
    user.run("verify", "sortie é")
    user.run("verify", "sortie é", "--artifact", "*.vault", "--artifact", "*.json")
    [vault] = (user.folder / "sortie é").glob("*.vault")
    vault.write_bytes(vault.read_bytes() + b"!")
    assert vault.name in user.run("verify", "sortie é", status=1)


def test_the_windows_guide_leads_from_the_download_to_a_level_in_the_game(request, tmp_path):
    user = User("windows-x86_64", request, tmp_path / "root")
    user.log_in(user.daemon.url)
    guide = (ROOT / "docs/for-mappers.md").read_text()
    user.shell(re.findall(r"```bat\n(.*?)```", guide, re.DOTALL)[0].strip())
    [saved] = Path(user.environment["HOME"]).glob("drive_c/users/*/*/*/TrenchBroom/games/Quake/*")
    profiles = {each["name"]: each for each in json.loads(saved.read_text())["profiles"]}
    [task] = [each for each in profiles["kiln Quake (fast)"]["tasks"] if each["type"] == "tool"]
    assert task["tool"].replace("/", "\\") == user.typed("kilnctl.exe")

    variables = {"MAP_DIR_PATH": user.typed(""), "WORK_DIR_PATH": user.typed("")}
    variables |= {"GAME_DIR_PATH": user.typed("Jeux vidéo"), "MODS[0]": "id1", "MODS[-1]": "id1"}
    variables |= {"MAP_BASE_NAME": "room", "MAP_FULL_NAME": "room.map"}
    words = [
        re.sub(r"\$\{(.*?)\}", lambda name: variables[name[1]], word)
        for word in shlex.split(task["parameters"])
    ]
    user.write(f"{GAME}/palette.lmp", bytes(768))
    user.edit(64)
    sealed = (user.folder / "room.map").read_text()
    user.write("room-kiln.map", sealed.replace("64 64 32", "64 64 900"))
    assert "[leak]" in user.run(*words, status=1)
    assert (user.folder / "room.pts").exists()
    user.write("room-kiln.map", sealed)
    assert "missing" not in user.run(*words)
    assert WAD[2000:4000] in (user.folder / GAME / "maps/room.bsp").read_bytes()
    assert not (user.folder / "room.pts").exists()


def test_a_certificate_is_refused_unless_it_is_trusted_and_names_the_server(user):
    user.environment = user.environment | {"KILN_TOKEN": user.daemon.token}
    user.write("../etc/hosts", "127.0.0.1 localhost\n")
    user.run("list", "--server", user.daemon.url, "--ca-file=ca.pem")
    other_name = user.daemon.url.replace("127.0.0.1", "localhost")
    for server, *trust in (
        [user.daemon.url],
        [user.daemon.url, "--ca-file=stranger.pem"],
        [other_name, "--ca-file=ca.pem"],
    ):
        output = user.run("list", "--server", server, *trust, status=4)
        assert "--ca-file" in output
        assert "retry" not in output


@pytest.mark.parametrize("bundle", ["ssl/certs/ca-certificates.crt", "ssl/ca-bundle.pem"])
def test_the_systems_certificates_are_trusted(request, tmp_path, bundle):
    user = User("linux-x86_64", request, tmp_path / "root")
    usual = Path("/etc/ssl/certs/ca-certificates.crt").read_bytes()
    user.write(f"../etc/{bundle}", usual + (user.folder / "ca.pem").read_bytes())
    user.environment["KILN_TOKEN"] = user.daemon.token
    user.run("list", "--server", user.daemon.url)


def test_the_certificates_in_windows_store_are_trusted(request, tmp_path):
    user = User("windows-x86_64", request, tmp_path / "root")
    user.environment = user.environment | {"KILN_TOKEN": user.daemon.token}
    authority = ssl.PEM_cert_to_DER_cert((user.folder / "ca.pem").read_text())
    stored = struct.pack("<III", 32, 1, len(authority)) + authority  # as the registry holds one
    key = r"HKLM\Software\Microsoft\SystemCertificates\Root\Certificates"
    key += "\\" + hashlib.sha1(authority).hexdigest().upper()
    user.shell(f"reg add {key} /v Blob /t REG_BINARY /d {stored.hex()}")
    try:
        user.run("list", "--server", user.daemon.url)
        user.run("list", "--server", user.daemon.url.replace("127.0.0.1", "localhost"), status=4)
    finally:
        user.shell(f"reg delete {key} /f")


def test_the_debian_package_holds_that_client_and_needs_nothing(tmp_path):
    need("linux-x86_64")
    [package] = DIST.glob("*.deb")
    assert subprocess.check_output(["dpkg-deb", "--field", package, "Depends"]).strip() == b""
    subprocess.run(["dpkg-deb", "--extract", package, tmp_path], check=True)
    [program] = (tmp_path / "usr/bin").iterdir()
    assert program.read_bytes() == (DIST / "kilnctl-linux-x86_64").read_bytes()
    assert os.access(program, os.X_OK)


@pytest.mark.parametrize(("cpu", "number"), [("aarch64", 0x0100000C), ("x86_64", 0x01000007)])
def test_a_mac_client_is_for_its_cpu_and_loads_only_the_systems_library(cpu, number):
    need(f"macos-{cpu}")
    program = (DIST / f"kilnctl-macos-{cpu}").read_bytes()
    assert struct.unpack_from("<II", program) == (0xFEEDFACF, number)
    libraries, at, load_dylib = [], 32, 12
    for _ in range(struct.unpack_from("<I", program, 16)[0]):
        command, size, name_at = struct.unpack_from("<III", program, at)
        if command == load_dylib:
            libraries.append(program[at + name_at : at + size].rstrip(b"\0"))
        at += size
    assert libraries == [b"/usr/lib/libSystem.B.dylib"]
