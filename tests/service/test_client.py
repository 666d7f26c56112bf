"""kilnctl and libkilnclient against a live daemon."""

import json
import os
import random
import re
import shutil
import signal
import struct
import subprocess
import tarfile

import pytest
from cutting_proxy import cutting_proxy
from harness import BIN, ROOM, ROOT, eventually, sha256

HALL = ROOT / "examples/hall.kmap"
LEAKING = ROOM.read_text().replace('"origin" "192 128 120"', '"origin" "192 128 900"')
SLOW = ("--quality=final", "--samples=8", "--bounces=8", "--cubemap-size=256")


class Laptop:
    """A folder, a home and a token of one's own."""

    def __init__(self, daemon, folder, token=None):
        self.folder, self.api = folder, None if token else daemon.owner()
        self.environment = {
            "HOME": str(folder / "home"),
            "KILN_SERVER": daemon.url,
            "KILN_TOKEN": token or self.api.token,
            "KILN_PUBKEY": str(daemon.public_key),
        }
        shutil.copy(ROOM, folder)

    def start(self, *words):
        return subprocess.Popen(
            [BIN / "kilnctl", *words],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *words, status=0):
        process = self.start(*words)
        output = process.communicate(timeout=100)[0]
        assert process.returncode == status, output
        return output

    def write(self, path, data):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(data.encode() if isinstance(data, str) else data)

    def files(self, folder):
        return sorted(p.name for p in (self.folder / folder).iterdir() if p.suffix != ".minisig")

    def assert_same_as_local(self, *words):
        self.run("build", *words, "-o", "remote")
        subprocess.check_output([BIN / "kiln", "build", *words, "-o", "local"], cwd=self.folder)
        for name in self.files("local"):
            remote, local = (self.folder / side / name for side in ("remote", "local"))
            assert comparable(remote) == comparable(local), name
        return json.loads((self.folder / "remote/report.json").read_text())


def comparable(path):
    """A file's bytes, or a report without the paths that its diagnostics were typed with."""
    if path.name != "report.json":
        return path.read_bytes()
    report = json.loads(path.read_text())
    return {**report, "diagnostics": sorted(d["code"] for d in report["diagnostics"])}


@pytest.fixture
def laptop(daemon, tmp_path):
    return Laptop(daemon, tmp_path)


def read_until(process, text):
    assert any(text in line for line in process.stdout), f"it ended without saying {text}"


def box(low, high):
    (a, b, c), (x, y, z) = low, high
    planes = [
        (a, b, c, a, b + 1, c, a, b, c + 1),
        (a, b, c, a, b, c + 1, a + 1, b, c),
        (a, b, c, a + 1, b, c, a, b + 1, c),
        (x, y, z, x, y + 1, z, x + 1, y, z),
        (x, y, z, x + 1, y, z, x, y, z + 1),
        (x, y, z, x, y, z + 1, x, y + 1, z),
    ]
    side = "( {} {} {} ) ( {} {} {} ) ( {} {} {} ) brick 0 0 0 1 1\n"
    return "{\n" + "".join(side.format(*plane) for plane in planes) + "}\n"


def quake_entity(brushes="", **keys):
    return "{\n" + "".join(f'"{key}" "{value}"\n' for key, value in keys.items()) + brushes + "}\n"


def quake_room(wad):
    walls = ""
    for axis in range(3):
        for start in -16, 256:
            low, high = [-16] * 3, [272] * 3
            low[axis], high[axis] = start, start + 16
            walls += box(low, high)
    return (
        quake_entity(walls, classname="worldspawn", wad=wad)
        + quake_entity(classname="info_player_start", origin="64 64 32")
        + quake_entity(classname="light", origin="128 128 200")
    )


def brick_wad(side=64):
    texels = side * side
    offsets = [40 + texels * share // 64 for share in (0, 64, 80, 84)]
    texture = struct.pack("<16s6I", b"brick", side, side, *offsets)
    texture += random.Random(1).randbytes(texels * 85 // 64)
    entry = struct.pack("<3I2B2x16s", 12, len(texture), len(texture), 0x44, 0, b"brick")
    return struct.pack("<4s2I", b"WAD2", 1, 12 + len(texture)) + texture + entry


def test_the_service_gives_the_bytes_of_a_local_build(laptop):
    shutil.copy(HALL, laptop.folder)
    report = laptop.assert_same_as_local("hall.kmap")
    assert report == json.loads((laptop.folder / "local/report.json").read_text())


def test_a_map_goes_with_its_wads_prefabs_and_settings(laptop):
    prefab = quake_entity(
        classname="misc_external_map",
        origin="128 128 0",
        _external_map="prefabs\\Pillar.map",
        _external_map_classname="func_detail",
    )
    laptop.write("maps/Größe 1.map", quake_room("C:\\quake\\BRICK.WAD") + prefab)
    laptop.write(
        "maps/prefabs/pillar.map", quake_entity(box([0] * 3, [32] * 3), classname="worldspawn")
    )
    laptop.write("maps/kiln.json", '{"samples": 1}')
    laptop.write("maps/diary.txt", "private")
    laptop.write("id1/gfx/brick.wad", brick_wad())
    laptop.write("id1/gfx/palette.lmp", random.Random(2).randbytes(768))
    report = laptop.assert_same_as_local("maps/Größe 1.map", "--content", "id1")
    assert not any(report["missing"].values())
    assert "diary" not in (laptop.folder / "remote/manifest.json").read_text()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " "])
def test_a_wad_is_found_by_its_path_from_the_map(laptop, line_end):
    room = quake_room("..\\wads\\brick.wad").replace('"wad"', '"message" "model"\n"wad"')
    laptop.write("maps/room.map", room.replace("\n", line_end))
    laptop.write("wads/brick.wad", brick_wad())
    laptop.write("wads/palette.lmp", random.Random(2).randbytes(768))
    assert laptop.assert_same_as_local("maps/room.map")["diagnostics"] == []


def test_a_kmap_goes_with_only_the_materials_that_it_names(laptop):
    laptop.write("game/maps/room.kmap", ROOM.read_text().replace("dev/floor", "Mine/Floor"))
    laptop.write("game/materials/mine/floor.kmat", 'lit { "$basetexture" "dev/grid" }')
    laptop.write("game/materials/unused.kmat", "lit {}")
    assert laptop.assert_same_as_local("game/maps/room.kmap")["missing"]["materials"] == []
    assert "unused" not in (laptop.folder / "remote/manifest.json").read_text()


@pytest.mark.parametrize(
    ("named", "place"),
    [
        ("../../parts/pillar.map", "parts/pillar.map"),
        ("..\\Parts\\pillar.map", "mod/parts/pillar.map"),
        ("parts/pillar.map", "id1/parts/pillar.map"),
    ],
)
def test_a_prefab_above_the_map_or_in_the_content_is_found_on_both_sides(laptop, named, place):
    prefab = quake_entity(classname="misc_external_map", origin="128 128 0", _external_map=named)
    laptop.write("mod/maps/room.map", quake_room("none.wad") + prefab)
    laptop.write(place, quake_entity(box([0] * 3, [32] * 3), classname="worldspawn"))
    laptop.write("id1/readme.txt", "")
    laptop.write("mod/maps/materials/brick.kmat", 'lit { "$basetexture" "dev/grid" }')
    report = laptop.assert_same_as_local("mod/maps/room.map", "--content=id1", "--quality=fast")
    assert report["classes"]["func_wall"] == 1 and report["missing"]["materials"] == []


@pytest.mark.parametrize("source", ["mod", "mod/maps/room.kmap"])
def test_the_content_gives_what_a_map_names_and_no_more(laptop, source):
    speaker = '"classname" "prop" "origin" "96 64 32" "model" "crate" "noise" "doors/Slam.wav"'
    nosy = '"classname" "prop" "origin" "96 96 32" "model" "diary.txt"'
    room = ROOM.read_text().replace("dev/floor", "mine/floor")
    laptop.write("mod/maps/room.kmap", f"{room}entity {{ {speaker} }}\nentity {{ {nosy} }}\n")
    laptop.write("mod/maps/own.fgd", "@PointClass = prop []")
    laptop.write("mod/own.fgd", "@PointClass = prop []")
    laptop.write("game/game.fgd", "@PointClass = light [] @PointClass = info_player_start []")
    glowing = 'lit { "$basetexture" "dev/grid" "$emission" "255 0 0 50" }'
    laptop.write("game/materials/mine/floor.kmat", glowing)
    for path in "models/crate.kmdl", "sound/doors/slam.kaud", "sound/unused.kaud", "unused.wad":
        laptop.write(f"game/{path}", path)
    report = laptop.assert_same_as_local(source, "--content=game", "--quality=fast")
    missing = {"materials": [], "wads": [], "models": ["diary.txt"], "sounds": []}
    assert (report["missing"], report["unknown_classes"]) == (missing, ["prop"])
    laptop.write("game/diary.txt", "private")
    with cutting_proxy(laptop.environment["KILN_SERVER"], budgets=[1 << 60]) as proxy:
        laptop.run("build", source, "--content=game", "-o", "out", "--server", proxy.url)
    assert b"slam.kaud" in proxy.sent.lower()
    assert b"unused" not in proxy.sent and b"diary" not in proxy.sent


def test_progress_counts_the_bytes_of_uploads_and_downloads(laptop):
    wad = brick_wad(1024)
    laptop.write("brick.wad", wad)
    laptop.write("room.map", quake_room("brick.wad"))
    output = laptop.run("build", "room.map", "-o", "out", "--quality=fast", "--json")
    events = [e for e in map(json.loads, output.splitlines()) if e["type"] == "progress"]
    up, down = ([e for e in events if e["stage"] == stage] for stage in ("upload", "download"))
    assert 5 < len(up) <= 100
    assert up[-1]["done"] == up[-1]["total"] == len(wad) + len(quake_room("brick.wad"))
    assert down[-1]["done"] == down[-1]["total"] > 0


def test_https_needs_a_trusted_certificate(daemons, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*make.split(), *names, "-out", certificate, "-keyout", key], check=True)
    daemon = daemons.start(tls_certificate=certificate, tls_key=key)
    laptop = Laptop(daemon, tmp_path, token=daemon.token_file.read_text().strip())
    assert "certificate" in laptop.run("list", status=4)
    laptop.run("login", "--ca-file", "certificate.pem")
    laptop.environment = {"HOME": laptop.environment["HOME"]}
    laptop.assert_same_as_local("room.kmap", "--quality=fast")


@pytest.mark.parametrize("form", ["game", "game.tar.gz"])
def test_a_project_gives_the_local_vault(laptop, form):
    laptop.write("game/maps/room.kmap", ROOM.read_text())
    laptop.write("game/scripts/Ünïcode.kscr", "script")
    with tarfile.open(laptop.folder / "game.tar.gz", "w:gz") as archive:
        archive.add(laptop.folder / "game", "game")
    laptop.assert_same_as_local(form, "--quality=fast")
    assert "scripts/ünïcode.kscr".encode() in (laptop.folder / "remote/room.vault").read_bytes()


def test_minisign_accepts_every_artifact_and_verify_refuses_any_changed_byte(laptop, daemon):
    laptop.run("build", "room.kmap", "-o", "out")
    assert len(laptop.files("out")) == 5
    for name in laptop.files("out"):
        path = laptop.folder / "out" / name
        subprocess.run(["minisign", "-Vqm", path, "-p", daemon.public_key], check=True)
        whole = path.read_bytes()
        path.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
        assert name in laptop.run("verify", "out", status=1)
        path.unlink()
        laptop.run("verify", "out", status=1)
        path.write_bytes(whole)
    laptop.run("verify", "out")


def test_verify_refuses_a_well_signed_file_of_another_build(laptop):
    laptop.run("build", "room.kmap", "-o", "out")
    laptop.run("build", "room.kmap", "-o", "other", "--scale=2")
    for name in "room.kbsp", "room.kbsp.minisig":
        shutil.copy(laptop.folder / "other" / name, laptop.folder / "out")
    assert "bad_signature" in laptop.run("verify", "out", status=1)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_build_survives_cut_connections_and_sends_a_wad_once(laptop, daemon, seed):
    wad = brick_wad()
    laptop.write("brick.wad", wad)
    laptop.write("room.map", quake_room("brick.wad"))
    with cutting_proxy(daemon.url, budgets=[3000, 20000, 20000], seed=seed) as proxy:
        command = ("build", "room.map", "-o", "out", "--json", "--server", proxy.url)
        events = [json.loads(line) for line in laptop.run(*command).splitlines()]
        assert proxy.cuts > 0
        assert f"PUT /v1/blobs/{sha256(wad)}".encode() in proxy.sent
        numbers = [event["seq"] for event in events if "seq" in event]
        assert numbers == list(range(1, len(numbers) + 1))
        assert len(laptop.api.ok("GET", "/v1/builds")["builds"]) == 1

        proxy.sent.clear()
        laptop.write("room.map", quake_room("brick.wad").replace("128 128 200", "100 128 200"))
        laptop.run(*command)
        assert f"PUT /v1/blobs/{sha256(wad)}".encode() not in proxy.sent
    laptop.run("verify", "out")
    assert not [name for name in laptop.files("out") if name.startswith(".")]


@pytest.mark.parametrize("damaged", [False, True])
def test_a_download_goes_on_from_an_earlier_runs_part(laptop, daemon, damaged):
    build = laptop.api.build(ROOM.read_bytes(), name="room.kmap")
    level = laptop.api.artifact(build, "room.kbsp")
    part = bytes(1000) if damaged else level[:1000]
    laptop.write(f"out/.room.kbsp.{sha256(level)[:16]}.part", part)
    for name in "room", "other":
        laptop.write(f"out/.{name}.kbsp.0123456789abcdef.part", "of a killed run")
    with cutting_proxy(daemon.url, budgets=[1 << 60]) as proxy:
        laptop.run("get", build["id"], "-o", "out", "--server", proxy.url)
    assert b"Range: bytes=1000-" in proxy.sent
    assert (laptop.folder / "out/room.kbsp").read_bytes() == level
    assert [name[:6] for name in laptop.files("out") if name.startswith(".")] == [".other"]


def test_a_leak_is_fetched_and_outdates_only_its_own_maps_files(laptop):
    laptop.write("out/room.txt", "mine")
    laptop.run("build", "room.kmap", "-o", "out", "--map-name", "other", "--quality=fast")
    laptop.run("build", "room.kmap", "-o", "out", "--quality=fast")
    laptop.write("room.kmap", LEAKING)
    output = laptop.run("build", "./room.kmap", "-o", "out", status=1)
    assert len(re.findall(r"^\./room\.kmap:\d+:.* error: .*\[leak\]", output, re.MULTILINE)) == 1
    assert [name for name in laptop.files("out") if "room" in name] == ["room.kleak", "room.txt"]
    assert "other.kbsp" in laptop.files("out")
    shutil.copy(ROOM, laptop.folder)
    laptop.run("build", "room.kmap", "-o", "out", "--quality=check")
    assert "room.kleak" not in laptop.files("out")


def test_login_saves_what_later_commands_need_and_keeps_it_to_that_server(laptop, daemon):
    del laptop.environment["KILN_PUBKEY"]
    assert "pinning" in laptop.run("login")
    laptop.environment = {"HOME": laptop.environment["HOME"]}
    assert "pinning" not in laptop.run("build", "room.kmap", "-o", "out", "--label=jam:9")
    [build] = json.loads(laptop.run("list", "--label=jam:9", "--json"))["builds"]
    assert build["id"] in laptop.run("list")
    assert "state: succeeded" in laptop.run("status", build["id"])
    assert "cleave: succeeded" in laptop.run("logs", build["id"])
    assert (laptop.folder / "home/.config/kiln/client.json").stat().st_mode & 0o077 == 0
    with cutting_proxy(daemon.url, budgets=[1 << 60]) as elsewhere:
        assert "no token" in laptop.run("list", "--server", elsewhere.url, status=2)


def test_a_key_is_pinned_on_first_use_and_another_is_refused(daemons, tmp_path):
    daemon = daemons.start()
    laptop = Laptop(daemon, tmp_path)
    del laptop.environment["KILN_PUBKEY"]
    assert "pinning" in laptop.run("build", "room.kmap", "-o", "first", "--quality=check")
    daemon.command("key", "rotate")
    assert "unknown_key" in laptop.run("build", "room.kmap", "-o", "out", status=1)
    assert not (tmp_path / "out").exists()
    laptop.run("login")
    laptop.run("build", "room.kmap", "-o", "out")
    laptop.run("verify", "first")


def test_ctrl_c_cancels_and_a_killed_build_is_superseded(laptop):
    shutil.copy(HALL, laptop.folder)

    def states():
        return [build["state"] for build in laptop.api.ok("GET", "/v1/builds")["builds"]]

    for stop in signal.SIGINT, signal.SIGKILL:
        process = laptop.start("build", "hall.kmap", "-o", "out", *SLOW)
        read_until(process, "id is")
        process.send_signal(stop)
        process.communicate(timeout=20)
        if stop == signal.SIGINT:
            assert process.returncode == 130
            eventually(lambda: states() == ["cancelled"])
    laptop.run("build", "hall.kmap", "-o", "out", "--quality=check")
    assert states() == ["succeeded", "cancelled", "cancelled"]


def test_watch_builds_on_each_save_and_outlives_a_failure(laptop):
    with laptop.start("build", "room.kmap", "-o", "out", "--watch", "--quality=fast") as process:
        try:
            for text, made in (LEAKING, "room.kbsp"), (ROOM.read_text(), "room.kleak"):
                read_until(process, "waiting for a save")
                assert made in laptop.files("out")
                laptop.write("room.kmap", text)
            read_until(process, "waiting for a save")
            assert "room.kbsp" in laptop.files("out")
        finally:
            process.terminate()


def test_refusals_have_their_exit_codes(laptop, daemons):
    laptop.run("status", "0123", status=2)
    laptop.run("build", "room.kmap", "-o", "room.kmap", status=2)
    laptop.run("build", "absent.kmap", "-o", "out", status=1)
    laptop.run("build", "room.kmap", "-o", "out", "--threads=2", status=2)
    small = daemons.start(max_upload="1k")
    elsewhere = ("--server", small.url, "--token-file", small.token_file)
    assert "too_large" in laptop.run("build", "room.kmap", "-o", "out", *elsewhere, status=3)
    small.stop()
    assert "network" in laptop.run("list", *elsewhere, status=4)


def test_the_librarys_example_builds_a_map(laptop, daemon):
    library = BIN.parent / "lib/libkilnclient.so.1"
    example = laptop.folder / "example"
    source = ROOT / "clients/c/example/main.c"
    subprocess.run(["cc", source, f"-I{ROOT}/clients/c", library, "-o", example], check=True)
    key = daemon.public_key.read_text().splitlines()[1]
    subprocess.check_output(
        [example, daemon.url, laptop.api.token, key, ROOM, laptop.folder / "out"],
        env={"LD_LIBRARY_PATH": str(library.parent)},
    )
    laptop.run("verify", "out")


def test_the_readmes_curl_example_works_as_pasted(daemon, tmp_path):
    """Only the port differs, since the default one may be taken."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    [script] = [block for block in blocks if "curl" in block]
    (tmp_path / "kilnd-data").symlink_to(daemon.data)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    script = script.replace("http://127.0.0.1:8640", daemon.url)
    path = {"PATH": os.environ["PATH"]}
    output = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, env=path, text=True)
    assert "signature verified" in output
    assert (tmp_path / "hall.kbsp").read_bytes().startswith(b"KROS")
