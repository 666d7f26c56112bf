"""The service gives the .pk3 of a local build."""

import shutil
import struct
import zipfile
from pathlib import Path

from laptop import Laptop

from tests.cli.quake import quake_room


def test_a_map_goes_with_its_shaders_and_comes_back_packaged(daemon, tmp_path):
    laptop = Laptop(daemon, tmp_path)
    shutil.copytree(Path(__file__).parents[1] / "engine/arena", laptop.folder, dirs_exist_ok=True)
    report = laptop.assert_same_as_local("maps/arena.map", "--target", "quake3")
    [told] = report["diagnostics"]
    assert told["code"] == "unsupported" and "q3map_sun" in told["message"]
    with zipfile.ZipFile(laptop.folder / "remote/arena.pk3") as package:
        assert package.namelist() == ["maps/arena.bsp", "scripts/arena.shader"]


def test_a_map_goes_with_the_images_that_it_names_though_there_is_no_script(daemon, tmp_path):
    laptop = Laptop(daemon, tmp_path)
    picture = struct.pack("<3B9x2H2B", 0, 0, 2, 8, 8, 24, 0) + b"\x20\x40\x80" * 64
    laptop.write("maps/room.map", quake_room("").replace("brick", "mine/Brick"))
    laptop.write("mod/textures/mine/brick.tga", picture)
    laptop.write("mod/textures/mine/unused.tga", picture)
    words = "maps/room.map --content=mod --target=quake3 --dialect=quake3 --quality=fast".split()
    assert laptop.assert_same_as_local(*words)["missing"]["materials"] == []
    assert "unused" not in (laptop.folder / "remote/manifest.json").read_text()
