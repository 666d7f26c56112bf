"""kilnctl setup. Each test reads the profiles as the editor does, and replays the editor's call."""

import configparser
import json
import re
import shlex
import shutil
import socket
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from harness import BIN
from laptop import Laptop

from tests.cli.quake import brick_wad, quake_entity, quake_room

ROOM = quake_room("brick.wad")
EDITED = ROOM + quake_entity(classname="item_health", origin="99 99 32")
LEAKING = ROOM.replace("64 64 32", "64 64 900")
MAPS, GAME = "mes cartes é", "Program Files (x86)/jeu"
PROFILES = "home/.TrenchBroom/games/Quake/CompilationProfiles.cfg"
MINE = {"name": "é mine", "workdir": "C:\\a", "tasks": [{"type": "copy", "source": '"a"'}]}
RUN_CONFIG = (
    b"[Config0]\r\nTitle=Default\r\nCommands\\1\\Prog=$bsp_exe\r\nCommands\\size=1\r\n; caf\xe9\r\n"
    b'\r\n[Config1]\r\nTitle="Mine, too"\r\nCommands\\size=0'
)
MENU = """<?xml version="1.0"?>
<!-- it ends with </project> -->
<project version="2.0">
<var name="q3map2">"[RadiantPath]q3map2.[ExecutableType]"</var>
<build name="Mine"><command>[q3map2] -meta "[MapFile]"</command></build>
</project>
"""


@pytest.fixture
def laptop(daemon, tmp_path):
    """With kilnctl in an awkward place, and only a saved login, as under an editor."""
    laptop = Laptop(daemon, tmp_path)
    laptop.run("login")
    laptop.environment = {"HOME": laptop.environment["HOME"]}
    (tmp_path / "outils é1 & co, 2").mkdir()
    laptop.program = shutil.copy(BIN / "kilnctl", tmp_path / "outils é1 & co, 2")
    laptop.write(f"{MAPS}/my.room.map", ROOM)
    laptop.write(f"{GAME}/id1/brick.wad", brick_wad())
    laptop.write(f"{GAME}/id1/palette.lmp", bytes(768))
    for mod in "id1", "mod":
        (tmp_path / GAME / mod / "maps").mkdir(parents=True)
    return laptop


def call(laptop, command, folder="."):
    """A text goes through a shell."""
    return subprocess.run(
        command,
        shell=isinstance(command, str),
        cwd=laptop.folder / folder,
        env=laptop.environment,
        capture_output=True,
        text=True,
        check=False,
    )


def level(laptop, mod):
    return (laptop.folder / GAME / mod / "maps/my.room.bsp").read_bytes()


def beside_map(laptop):
    return {name.removeprefix("my.room") for name in laptop.files(MAPS)}


def compile_in_trenchbroom(laptop, name, unsaved):
    profiles = json.loads((laptop.folder / PROFILES).read_text())["profiles"]
    [profile] = [each for each in profiles if each["name"] == name]
    variables = {"MAP_DIR_PATH": laptop.folder / MAPS, "GAME_DIR_PATH": laptop.folder / GAME}
    variables |= {"MAP_BASE_NAME": "my.room", "MAP_FULL_NAME": "my.room.map"}
    variables |= {"MODS[0]": "id1", "MODS[-1]": "mod"}

    def expand(text):
        return re.sub(r"\$\{(.*?)\}", lambda name: str(variables[name[1]]), text)

    variables["WORK_DIR_PATH"] = folder = expand(profile["workdir"])
    for task in profile["tasks"]:
        if task["type"] == "export":
            laptop.write(expand(task["target"]), unsaved)
        elif task["type"] == "delete":
            (laptop.folder / expand(task["target"])).unlink()
        else:
            assert task["type"] == "tool"
            done = call(laptop, [task["tool"], *shlex.split(expand(task["parameters"]))], folder)
            if done.returncode and task["treatNonZeroResultCodeAsError"]:
                break
    return done


def test_trenchbroom_compiles_the_unsaved_map_into_the_mod(laptop):
    laptop.write(PROFILES, "\ufeff" + json.dumps({"profiles": [MINE], "version": 1}))
    laptop.run("setup", "trenchbroom", "--game", "quake")
    once = (laptop.folder / PROFILES).read_text()
    laptop.run("setup", "trenchbroom", "--target", "quake")
    assert (laptop.folder / PROFILES).read_text() == once
    assert json.loads(once)["profiles"][0] == MINE
    assert set(re.findall(r"\\(.)", once)) <= {"\\", '"'}  # the only escapes that it knows

    laptop.write(f"{MAPS}/my.room.args", 'hlrad_args=""')
    leaked = compile_in_trenchbroom(laptop, "kiln Quake (check)", LEAKING)
    assert re.search(r"^my\.room-kiln\.map:\d+:.*\[leak\]", leaked.stderr, re.MULTILINE)
    assert ".pts" in beside_map(laptop)
    done = compile_in_trenchbroom(laptop, "kiln Quake (fast)", EDITED)
    assert done.returncode == 0, done.stderr
    assert "missing" not in done.stdout
    assert b"item_health" in level(laptop, "mod")
    assert beside_map(laptop) == {".map", ".args", ".prt"}
    [build] = laptop.api.ok("GET", "/v1/builds?limit=1")["builds"]
    assert b"source/my.room.args" in laptop.api.artifact(build, "manifest.json")


def test_trenchbroom_gets_each_game_in_the_folder_that_it_uses(laptop):
    (laptop.folder / "home/.TrenchBroom/games/Half-Life").mkdir(parents=True)
    files = json.loads(laptop.run("setup", "trenchbroom", "--json"))["files"]
    assert [file.split("/")[-2] for file in files] == ["Quake", "Half-Life", "Quake3"]


@pytest.mark.parametrize(
    "text", ['{"profiles": [', '{"version": 2, "profiles": []}', "{}".encode("utf-16")]
)
def test_profiles_that_cannot_be_read_are_left_alone(laptop, text):
    laptop.write(PROFILES, text)
    before = (laptop.folder / PROFILES).read_bytes()
    assert "bad_editor_file" in laptop.run("setup", "trenchbroom", status=1)
    assert (laptop.folder / PROFILES).read_bytes() == before


def test_what_cannot_work_is_refused(laptop):
    (laptop.folder / "$(id)").mkdir()
    assert "cannot pass on" in laptop.run("setup", "trenchbroom", "--content", "$(id)", status=2)
    for words in ["hammer"], ["trenchbroom", "--game=doom"], ["jack"], ["netradiant"]:
        laptop.run("setup", *words, status=2)
    assert not (laptop.folder / "home/.TrenchBroom").exists()


def qt_value(text):
    assert text.isascii()
    assert text[0] == '"' or not set(text) & set(";,=")
    text = text[1:-1] if text[0] == '"' else text
    escape = r"\\x([0-9a-fA-F]+)|\\(.)"
    return re.sub(escape, lambda found: found[2] or chr(int(found[1], 16)), text)


@pytest.mark.parametrize("where", ["home/Documents/JACK", "J.A.C.K."])
def test_jack_passes_the_map_without_its_extension(laptop, where):
    path = laptop.folder / where / "VDKRunCfg.ini"
    laptop.write(path, RUN_CONFIG)
    words = ("setup", "jack", "--game=half-life", *([] if "home" in where else ["--editor", where]))
    laptop.run(*words)
    once = path.read_bytes()
    laptop.run(*words)
    assert path.read_bytes() == once
    assert once.startswith(RUN_CONFIG)
    assert once.count(b"\n") == once.count(b"\r\n")
    sections = configparser.RawConfigParser()
    sections.read_string(once.decode("latin1"))
    assert sections.sections() == [f"Config{number}" for number in range(6)]
    ours = {key: qt_value(value) for key, value in sections["Config2"].items()}
    assert ours["title"] == "kiln Half-Life (fast)"

    variables = {"path": laptop.folder / MAPS, "file": "my.room"}
    variables["bspdir"] = laptop.folder / GAME / "id1/maps"
    words = [
        re.sub(r"\$(\w+)", lambda name: str(variables[name[1]]), word)
        for word in shlex.split(ours["commands\\1\\args"])
    ]
    done = call(laptop, [ours["commands\\1\\prog"], *words])
    assert done.returncode == 0, done.stderr
    assert "missing" not in done.stdout
    assert level(laptop, "id1").startswith(struct.pack("<I", 30))


def listen_as_radiant(listener):
    with listener.accept()[0] as link, link.makefile("rb") as stream:
        document = b""
        while head := stream.read(4):
            [size] = struct.unpack("<I", head)
            packet = stream.read(size)
            assert size <= 1020
            assert packet.index(b"\0") == size - 1
            document += packet[:-1]
    root = ElementTree.fromstring(document)
    assert (root.tag, root.attrib) == ("q3map_feedback", {"version": "1"})
    return root


def compile_in_radiant(laptop, menu, file, is_monitored=True):
    command = ElementTree.parse(menu).find("build[@name='kiln Quake 3 (fast)']/command").text
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(20)
        address = f"127.0.0.1:{listener.getsockname()[1]}" if is_monitored else ""
        variables = {"MapFile": laptop.folder / MAPS / file, "MonitorAddress": address}
        variables |= {"EnginePath": f"{laptop.folder / GAME}/", "GameName": "mod"}
        heard = pool.submit(listen_as_radiant, listener) if is_monitored else None
        done = call(laptop, re.sub(r"\[(\w+)\]", lambda name: str(variables[name[1]]), command))
        return heard.result() if heard else done


@pytest.mark.parametrize("settings", ["home/.config/netradiant", "home/.netradiant/1.6.0"])
def test_netradiant_keeps_its_default_menu_and_hears_of_the_build(laptop, settings):
    menu = laptop.folder / settings / "Q3.game/build_menu.xml"
    laptop.write(menu.with_name("local.pref"), '<epair name="BuildMenu"></epair>')
    laptop.write("radiant/gamepacks/Q3.game/default_build_menu.xml", MENU)
    assert "--editor" in laptop.run("setup", "netradiant", status=2)
    laptop.run("setup", "netradiant", "--editor", "radiant")
    once = menu.read_text()
    laptop.run("setup", "netradiant", "--game", "quake3")
    assert menu.read_text() == once
    assert once.startswith(MENU.removesuffix("</project>\n"))

    laptop.write(f"{MAPS}/my.room.map", LEAKING)
    heard = compile_in_radiant(laptop, menu, "my.room.map")
    assert [each.get("level") == "3" for each in heard] == [False] * (len(heard) - 1) + [True]
    assert len(heard.findall("message/polyline/point")) > 1
    assert ".lin" in beside_map(laptop)

    laptop.write(f"{MAPS}/my.room.reg", EDITED)  # a region
    heard = compile_in_radiant(laptop, menu, "my.room.reg")
    assert heard.find("message[@level='3']") is None
    assert b"item_health" in level(laptop, "mod")
    laptop.write(f"{MAPS}/my.room.map", ROOM)
    assert compile_in_radiant(laptop, menu, "my.room.map", is_monitored=False).returncode == 0
    assert b"item_health" not in level(laptop, "mod")


@pytest.mark.parametrize(
    "game", "quake bsp2 half-life quake3 openarena xonotic nexuiz warsow warfork".split()
)
def test_each_games_profile_builds_again_over_what_it_installed(laptop, game):
    [file] = json.loads(laptop.run("setup", "trenchbroom", "--game", game, "--json"))["files"]
    laptop.write(PROFILES, (laptop.folder / file).read_bytes())
    name = json.loads((laptop.folder / PROFILES).read_text())["profiles"][0]["name"]
    for text in ROOM, EDITED:
        done = compile_in_trenchbroom(laptop, name, text)
        assert done.returncode == 0, done.stderr
    assert b"item_health" in level(laptop, "mod")
