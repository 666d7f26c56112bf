"""kilnctl moves only what has changed, and only what is wanted."""

import os
import random
import re
import struct
import subprocess
import time
import zipfile
from pathlib import Path

import pytest
from cutting_proxy import cutting_proxy
from harness import sha256
from laptop import Laptop

from tests.cli.quake import brick_wad, quake_entity, quake_room

RELEASE = "905aa3b"  # 0.1.0
WAD = brick_wad(512)
NOTES = "".join(f"// {random.Random(line).randbytes(30).hex()}\n" for line in range(2000))
BUILD = ("build", "room.map", "--target=quake", "--quality=fast")


@pytest.fixture
def laptop(daemon, tmp_path):
    laptop = Laptop(daemon, tmp_path)
    laptop.write("brick.wad", WAD)
    edit(laptop, 0)
    return laptop


@pytest.fixture
def proxy(daemon, laptop):
    with cutting_proxy(daemon.url, budgets=[1 << 60]) as proxy:
        laptop.environment["KILN_SERVER"] = proxy.url
        yield proxy


def edit(laptop, number):
    item = quake_entity(classname="item_health", origin=f"{64 + number} 64 32")
    laptop.write("room.map", NOTES + quake_room("brick.wad") + item)


def tga(side):
    """Of few colours, so that deflate has work to do."""
    head = struct.pack("<3B9x2H2B", 0, 0, 2, side, side, 24, 0)
    return head + bytes(random.Random(4).choices(range(0, 250, 13), k=3 * side * side))


def bytes_moved(proxy, laptop, *words):
    before = len(proxy.sent), proxy.received
    laptop.run(*words)
    return len(proxy.sent) - before[0], proxy.received - before[1]


def assert_newest(laptop, path):
    [build] = laptop.api.ok("GET", "/v1/builds?limit=1")["builds"]
    assert (laptop.folder / path).read_bytes() == laptop.api.artifact(build, "room.bsp")


@pytest.mark.parametrize(("flag", "level"), [("-o", "room.bsp"), ("--install", "maps/room.bsp")])
def test_an_edit_crosses_as_differences(laptop, proxy, flag, level):
    assert min(bytes_moved(proxy, laptop, *BUILD, flag, "out")) > len(WAD)
    for number, folder in (1, "out"), (2, "fresh"):
        edit(laptop, number)
        assert max(bytes_moved(proxy, laptop, *BUILD, flag, folder)) < len(NOTES) / 8
        assert_newest(laptop, f"{folder}/{level}")


def test_an_edit_takes_no_round_trip_that_it_can_do_without(laptop, proxy, daemon):
    laptop.run(*BUILD, "--install", "id1")
    edit(laptop, 1)
    proxy.sent.clear()
    laptop.run(*BUILD, "--install", "id1")
    asked = re.findall(rb"(GET|PUT|POST) /v1/\S+ HTTP", proxy.sent)
    signed_later = daemon.settings.get("role") == "api"  # so the build must be asked for
    assert asked == [b"PUT", b"POST"] + [b"GET"] * (2 + 2 * signed_later)


def test_a_large_file_is_hashed_again_only_if_it_has_changed(laptop):
    def build():
        laptop.run(*BUILD, "-o", "out")
        assert sha256(wad.read_bytes()) in (laptop.folder / "out/manifest.json").read_text()

    wad = laptop.folder / "brick.wad"
    time.sleep(3.1)  # a file that was written just now may change again within its clock's tick
    build()
    [record] = (laptop.folder / "home/.cache/kiln/hashes-1").iterdir()
    first, written = record.read_bytes(), record.stat().st_mtime_ns
    build()
    assert record.stat().st_mtime_ns == written
    record.write_bytes(b"0" * 64 + first[64:])
    build()
    assert record.read_bytes() == first

    before = wad.stat()
    wad.write_bytes(WAD[:1000] + bytes([WAD[1000] ^ 1]) + WAD[1001:])
    os.utime(wad, ns=(before.st_atime_ns, before.st_mtime_ns))
    time.sleep(3.1)
    build()


def test_the_first_vault_comes_as_a_difference_from_its_level(laptop, proxy):
    laptop.run("build", "room.map", "--quality=fast", "-o", "out")
    assert re.search(rb"room\.vault HTTP[^\0]*?Available-Dictionary", proxy.sent)
    laptop.run("verify", "out")


def test_an_edit_changes_little_of_a_package(laptop, proxy):
    laptop.write("textures/brick.tga", tga(512))
    laptop.write("scripts/a.shader", "textures/brick { { map textures/brick.tga } }")
    words = (
        "build",
        "room.map",
        "--dialect=quake3",
        "--target=quake3",
        "--quality=fast",
        "-o",
        "out",
    )
    laptop.run(*words)
    laptop.write("textures/brick.tga", tga(512)[:20] + bytes(300) + tga(512)[320:])
    received = bytes_moved(proxy, laptop, *words)[1]
    assert received < (laptop.folder / "out/room.pk3").stat().st_size / 4
    with zipfile.ZipFile(laptop.folder / "out/room.pk3") as package:
        assert package.read("textures/brick.tga")[20:320] == bytes(300)


def test_a_changed_wad_goes_as_a_difference_too(laptop, proxy):
    laptop.run(*BUILD, "-o", "out")
    laptop.write("brick.wad", WAD[:5000] + bytes(100) + WAD[5100:])
    assert max(bytes_moved(proxy, laptop, *BUILD, "-o", "out")) < len(WAD) / 10
    assert bytes(100) in (laptop.folder / "out/room.bsp").read_bytes()


def test_a_damaged_or_unknown_dictionary_costs_only_the_whole_file(laptop, proxy, daemon):
    laptop.run(*BUILD, "-o", "out")
    copies = list((laptop.folder / "home/.cache/kiln/copies-1").iterdir())
    assert copies
    for path in [*copies, laptop.folder / "out/room.bsp"]:
        path.write_bytes(path.read_bytes()[:-20] + b"damaged")
    edit(laptop, 1)
    assert bytes_moved(proxy, laptop, *BUILD, "-o", "out")[1] > len(WAD)
    assert_newest(laptop, "out/room.bsp")

    laptop.api = daemon.owner()  # who has none of those files
    laptop.environment["KILN_TOKEN"] = laptop.api.token
    edit(laptop, 2)
    assert min(bytes_moved(proxy, laptop, *BUILD, "-o", "out")) > len(WAD)
    assert_newest(laptop, "out/room.bsp")


@pytest.mark.parametrize("way", ["up", "down"])
def test_a_difference_that_is_damaged_on_the_way_is_replaced_by_the_whole(laptop, proxy, way):
    laptop.run(*BUILD, "-o", "out")
    damaged = []

    def damage(data, is_up):
        place = data.find(bytes.fromhex("5e2a4d1820000000"))
        if place < 0 or is_up != (way == "up"):
            return data
        damaged.append(place)
        return data[: place + 55] + bytes([data[place + 55] ^ 0x55]) + data[place + 56 :]

    proxy.change = damage
    edit(laptop, 1)
    laptop.run(*BUILD, "-o", "out")
    assert damaged
    assert_newest(laptop, "out/room.bsp")


def test_a_long_difference_survives_cuts_both_ways(laptop, proxy):
    laptop.run(*BUILD, "-o", "out")
    laptop.write("brick.wad", WAD[:5000] + random.Random(3).randbytes(150_000) + WAD[155_000:])
    proxy.budgets = [60_000]
    proxy.sent.clear()
    assert bytes_moved(proxy, laptop, *BUILD, "-o", "out")[1] < len(WAD) * 0.7
    assert b"Content-Encoding: zstd" not in proxy.sent
    assert b'-dcz"' in proxy.sent
    assert_newest(laptop, "out/room.bsp")


@pytest.mark.parametrize("source", ["room.map", "room.zip"])
def test_a_cut_upload_resumes(laptop, proxy, source):
    with zipfile.ZipFile(laptop.folder / "room.zip", "w") as archive:
        for name in "room.map", "brick.wad":
            archive.write(laptop.folder / name, name)
    proxy.budgets = [60_000]
    laptop.run("build", source, "--quality=check", "-o", "out")
    assert proxy.cuts > 5
    assert max(map(int, re.findall(rb"Upload-Offset: (\d+)", proxy.sent))) > len(WAD) - 60_000
    assert len(laptop.api.ok("GET", "/v1/builds")["builds"]) == 1


def test_a_later_run_resumes_the_upload_of_one_that_was_killed(laptop, proxy):
    def hold(data, is_up):
        if is_up and len(proxy.sent) > 250_000:
            process.kill()
            proxy.budgets = [1 << 60]
        return data

    proxy.change = hold
    process = laptop.start(*BUILD, "-o", "out")
    process.communicate(timeout=20)
    proxy.change = lambda data, is_up: data
    laptop.run(*BUILD, "-o", "out")
    assert int(re.findall(rb"Upload-Offset: (\d+)", proxy.sent)[0]) > 100_000


def test_only_the_named_artifacts_are_fetched(laptop, proxy):
    laptop.run(*BUILD, "-o", "out")
    edit(laptop, 1)
    proxy.sent.clear()
    names = ("--artifact=*.bsp", "--artifact=*.lit")
    assert "made no *.lit" in laptop.run(*BUILD, "-o", "out", *names)
    assert set(re.findall(rb"/artifacts/(\S+)", proxy.sent)) - {b"manifest.json"} == {b"room.bsp"}
    assert "room.prt" not in laptop.files("out")  # which would be the earlier level's
    laptop.run("verify", "out", *names)
    assert "room.bsp" in laptop.run(*BUILD, "-o", "out", "--artifact=rom.bsp", status=2)


def test_builds_for_two_targets_do_not_cancel_each_other(laptop, proxy):
    for target in "quake", "bsp2", "quake":
        laptop.run("build", "room.map", "--quality=check", "--target", target, "-o", "out")
    first, second, third = re.findall(rb"supersede=(\w+)", proxy.sent)
    assert first == third != second


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    """The folder of the programs of the release before."""
    if os.environ.get("KILN_EARLIER"):
        return Path(os.environ["KILN_EARLIER"])
    git = ["git", "-C", Path(__file__).parents[2], "archive", RELEASE]
    archive = subprocess.run(git, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip(f"this copy's history lacks {RELEASE}, and KILN_EARLIER names no folder")
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    make = ["make", f"-j{os.cpu_count()}", "BUILD=build", "CFLAGS=-O0", "WEB=no"]
    subprocess.run(make, cwd=folder, env=os.environ | {"MAKEFLAGS": ""}, check=True)
    return folder / "build/bin"


@pytest.mark.slow
@pytest.mark.parametrize("old", ["kilnctl", "kilnd"])
def test_the_release_before_works_with_this_one(daemons, tmp_path, earlier, old):
    daemon = daemons.start(program=earlier / "kilnd") if old == "kilnd" else daemons.start()
    laptop = Laptop(daemon, tmp_path)
    if old == "kilnctl":
        laptop.program = earlier / "kilnctl"
    laptop.write("brick.wad", WAD)
    with cutting_proxy(daemon.url, budgets=[20_000, 2_000_000]) as proxy:
        for number in range(3):
            edit(laptop, number)
            laptop.run(*BUILD, "-o", "out", "--server", proxy.url)
            laptop.run("verify", "out")
            assert_newest(laptop, "out/room.bsp")
