"""kilnctl --install."""

import re

import pytest
from cutting_proxy import cutting_proxy
from laptop import Laptop

from tests.cli.quake import brick_wad, quake_entity, quake_room
from tests.cli.test_quake3_surfaces import IMAGE, LAMP, room

WHITE = quake_room("brick.wad") + quake_entity(
    classname="env_sprite", model="sprites/mine.spr", origin="64 64 64"
)
RED = WHITE.replace('"origin" "128 128 200"', '"origin" "128 128 200"\n"_color" "1 0 0"')
LEAKING = WHITE.replace("64 64 32", "64 64 900")


@pytest.fixture
def laptop(daemon, tmp_path):
    laptop = Laptop(daemon, tmp_path)
    laptop.write("my maps/brick.wad", brick_wad())
    laptop.write("my maps/palette.lmp", bytes(range(256)) * 3)
    laptop.write("my maps/sprites/mine.spr", "IDSP")
    return laptop


def install(laptop, text, *words, target="quake", status=0, game="jeu é"):
    laptop.write("my maps/room.map", text)
    words = ("my maps/room", "--install", game, "--target", target, "--quality=fast", *words)
    return laptop.run("build", *words, status=status)


def tree(laptop, folder="jeu é"):
    top = laptop.folder / folder
    return {str(path.relative_to(top)): path.read_bytes() for path in top.rglob("*.*")}


def beside_map(laptop):
    return set(tree(laptop, "my maps")) - {
        "room.map",
        "brick.wad",
        "palette.lmp",
        "sprites/mine.spr",
    }


@pytest.mark.parametrize(
    ("target", "files"),
    [
        ("quake", {"maps/room.bsp", "maps/room.lit"}),
        ("goldsrc", {"maps/room.bsp", "maps/room.res"}),
        ("quake3", {"maps/room.bsp", "room.pk3"}),
        ("kerosene", {"maps/room.kbsp", "maps/room.kwalk", "room.vault"}),
    ],
)
def test_just_the_games_files_are_installed(laptop, target, files):
    install(laptop, WHITE, target=target)
    install(laptop, RED, target=target)
    [build] = laptop.api.ok("GET", "/v1/builds?limit=1")["builds"]
    made = {name: laptop.api.artifact(build, name.removeprefix("maps/")) for name in files}
    assert tree(laptop) == made
    assert beside_map(laptop) == (set() if target == "kerosene" else {"room.prt"})
    assert not list((laptop.folder / "home/.cache/kiln/downloads-1").iterdir())


def test_the_folder_of_the_games_program_stands_for_its_base_game(laptop):
    laptop.write("jeu é/ID1/pak0.pak", "")
    install(laptop, WHITE)
    assert set(tree(laptop)) == {"ID1/pak0.pak", "ID1/maps/room.bsp"}


def test_a_folder_that_had_to_be_created_is_named(laptop):
    assert "new_game_folder" not in install(laptop, LEAKING, status=1)
    assert "new_game_folder" in install(laptop, WHITE)
    assert "new_game_folder" not in install(laptop, RED)


def test_the_maps_folder_stands_for_its_game(laptop):
    install(laptop, WHITE)
    install(laptop, RED, game="jeu é/maps/")
    assert set(tree(laptop)) == {"maps/room.bsp", "maps/room.lit"}


def test_it_needs_no_cache_and_may_fill_an_output_folder_too(laptop):
    del laptop.environment["HOME"]
    install(laptop, WHITE)
    assert set(tree(laptop)) == {"maps/room.bsp"}
    install(laptop, RED, "-o", "out")
    laptop.run("verify", "out")
    assert tree(laptop)["maps/room.lit"] == tree(laptop, "out")["room.lit"]


@pytest.mark.parametrize("target", ["quake", "quake3", "kerosene"])
def test_a_leak_goes_beside_the_map_and_leaves_the_game_alone(laptop, target):
    install(laptop, WHITE, "--map-name=other", target=target)
    before, portals = tree(laptop), beside_map(laptop)
    install(laptop, LEAKING, "--map-name=other", target=target, status=1)
    assert tree(laptop) == before
    assert beside_map(laptop) == {"room.pts", "room.lin"}
    for name in beside_map(laptop):
        lines = (laptop.folder / "my maps" / name).read_text().splitlines()
        points = [[float(word) for word in line.split()] for line in lines]
        assert len(points) > 1
        assert {len(point) for point in points} == {3}
    install(laptop, WHITE, "--map-name=other", target=target)
    assert beside_map(laptop) == portals


def test_a_level_that_a_gate_refuses_is_not_installed(laptop):
    install(laptop, WHITE, "--max-faces=1", status=1)
    assert not (laptop.folder / "jeu é").exists()


def test_a_file_that_fails_its_check_installs_nothing(laptop, daemon):
    install(laptop, WHITE)
    before = tree(laptop)
    with cutting_proxy(daemon.url, budgets=[1 << 60]) as proxy:
        proxy.change = lambda data, is_up: (
            data.replace(b"Accept-Encoding", b"Except-Encoding").replace(b"QLIT", b"QLIX")
        )
        assert "bad_signature" in install(laptop, RED, "--server", proxy.url, status=1)
    assert tree(laptop) == before


def test_our_outdated_colours_are_removed_and_the_users_own_files_kept(laptop):
    install(laptop, RED)
    install(laptop, WHITE)
    assert set(tree(laptop)) == {"maps/room.bsp"}
    for name in "maps/room.lit", "maps/room.res", "room.pk3":
        laptop.write(f"jeu é/{name}", "mine")
    assert "foreign_file" in install(laptop, WHITE)
    assert "room.res" in install(laptop, WHITE, target="goldsrc")
    before = tree(laptop)
    assert "would_overwrite" in install(laptop, WHITE, target="quake3", status=2)
    assert tree(laptop) == before
    assert list(before.values()).count(b"mine") == 3


def test_an_outdated_list_of_resources_is_removed(laptop):
    install(laptop, WHITE, target="goldsrc")
    install(laptop, quake_room("brick.wad"), target="goldsrc")
    assert set(tree(laptop)) == {"maps/room.bsp"}


def test_a_vault_of_the_users_own_is_not_replaced(laptop):
    laptop.write("jeu é/room.vault", "mine")
    assert "would_overwrite" in install(laptop, WHITE, target="kerosene", status=2)
    assert tree(laptop) == {"room.vault": b"mine"}


def sources(laptop):
    return (laptop.folder / "out/manifest.json").read_text().partition("resolvedDependencies")[2]


def test_an_installed_vault_is_no_content_of_later_builds(laptop):
    laptop.write("jeu é/base.vault", "the game's")
    for name in "other", "room", "room":
        install(
            laptop, WHITE, "--content=jeu é", "-o", "out", "--map-name", name, target="kerosene"
        )
    assert re.findall(r"\w+\.vault", sources(laptop)) == ["base.vault"]


@pytest.mark.parametrize("source", ["mod/maps/a.map", "mod"])
def test_a_deleted_shader_does_not_live_on_in_the_installed_package(laptop, source):
    def level():
        words = "--target=quake3 --quality=fast --install=mod --content=mod --map-name=yard -o out"
        laptop.run("build", source, *words.split())
        return (laptop.folder / "mod/maps/yard.bsp").read_bytes()

    laptop.write("mod/maps/a.map", room(LAMP))
    laptop.write("mod/textures/t/wall.tga", IMAGE)
    laptop.write("mod/scripts/other.shader", "")
    plain = level()
    laptop.write("mod/scripts/t.shader", "textures/t/wall\n{\nsurfaceparm slick\n}\n")
    assert level() != plain
    (laptop.folder / "mod/scripts/t.shader").unlink()
    assert level() == plain
    assert ".pk3" not in sources(laptop)


def test_the_package_of_another_map_stays_content(laptop):
    words = "--target=quake3 --quality=fast --install=mod -o out".split()
    laptop.write("theirs/textures/t/wall.tga", IMAGE)
    for name in "a", "b":
        laptop.write(f"{name}.map", room(LAMP))
    laptop.run("build", "a.map", "--content=theirs", *words)
    assert "missing_material" not in laptop.run("build", "b.map", "--content=mod", *words)
    assert "a.pk3" in sources(laptop)
