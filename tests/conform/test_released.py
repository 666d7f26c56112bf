"""Real sources of OpenArena, beside the levels that their authors released. Their light is not
compared, since the flags that lit them are not recorded."""

import os
import zipfile
from pathlib import Path

import pytest

from tests.cli.support import kiln, write
from tests.conform.compare import compare
from tests.conform.quake3_level import Quake3Level


@pytest.mark.parametrize("name", ["oacmpdm3", "oacmpdm4"])
def test_a_source_gives_the_surfaces_and_collision_of_its_released_level(tmp_path, name):
    if "OPENARENA" not in os.environ:
        pytest.skip("needs Debian's OpenArena, which `make test-released` downloads")
    game = Path(os.environ["OPENARENA"])
    with zipfile.ZipFile(next(game.glob("z_oacmp*.pk3"))) as pack:
        source, released = pack.read(f"sources/maps/{name}.map"), pack.read(f"maps/{name}.bsp")
    write(tmp_path, {"a.map": source, "released.bsp": released})
    kiln(tmp_path, "build", "a.map", "--game=openarena", "--content", game, "-o", "out")
    comparison = compare(
        Quake3Level(tmp_path / "released.bsp"), Quake3Level(tmp_path / "out/a.bsp")
    )
    misses = {key: comparison.measures[key].share for key in comparison.misses if key != "light"}
    assert misses == {}
