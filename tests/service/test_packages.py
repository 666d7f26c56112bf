"""The service gives the .pk3 of a local build."""

import shutil
import zipfile
from pathlib import Path

from laptop import Laptop


def test_a_map_goes_with_its_shaders_and_comes_back_packaged(daemon, tmp_path):
    laptop = Laptop(daemon, tmp_path)
    shutil.copytree(Path(__file__).parents[1] / "engine/arena", laptop.folder, dirs_exist_ok=True)
    report = laptop.assert_same_as_local("maps/arena.map", "--target", "quake3")
    assert report["diagnostics"] == []
    with zipfile.ZipFile(laptop.folder / "remote/arena.pk3") as package:
        assert package.namelist() == ["maps/arena.bsp", "scripts/arena.shader"]
