"""kilnctl gets on over a link that never carries much in one connection."""

import random
import re

import pytest
from cutting_proxy import cutting_proxy
from laptop import Laptop

from tests.cli.quake import brick_wad, quake_room

WAD = brick_wad(256)
BUILD = ("build", "room.map", "--target=quake", "--quality=fast", "--artifact=room.bsp")


@pytest.fixture
def laptop(daemon, tmp_path):
    laptop = Laptop(daemon, tmp_path)
    laptop.write("brick.wad", WAD)
    laptop.write("room.map", quake_room("brick.wad"))
    laptop.run(*BUILD, "-o", "out")
    return laptop


def test_a_download_arrives_though_no_block_of_zstd_can(laptop, daemon):
    laptop.environment["XDG_CACHE_HOME"] = str(laptop.folder / "no copies")
    with cutting_proxy(daemon.url, budgets=[len(WAD) // 3]) as proxy:
        laptop.run(*BUILD, "-o", "again", "--server", proxy.url)
    levels = [(laptop.folder / name / "room.bsp").read_bytes() for name in ("out", "again")]
    assert levels[0] == levels[1]


def test_a_cut_difference_is_not_sent_again_before_the_server_is_asked(laptop, daemon):
    laptop.write("brick.wad", WAD[:5000] + random.Random(3).randbytes(60_000) + WAD[65_000:])
    with cutting_proxy(daemon.url, budgets=[25_000]) as proxy:
        laptop.run(*BUILD, "-o", "out", "--server", proxy.url)
    steps = b"".join(re.findall(rb"(PUT|GET) /v1/(?:blobs|uploads)/", proxy.sent))
    assert b"PUTGET" in steps
    assert b"PUTPUT" not in steps
