"""kilnctl and libkilnclient against a live daemon."""

import json
import re
import shutil
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cutting_proxy import cutting_proxy
from harness import BIN, ROOM, ROOT, eventually, sha256
from laptop import Laptop

from tests.cli.quake import brick_wad, quake_room

HALL = ROOT / "examples/hall.kmap"
LEAKING = ROOM.read_text().replace('"origin" "192 128 120"', '"origin" "192 128 900"')
SLOW = ("--quality=final", "--samples=8", "--bounces=8", "--cubemap-size=256")


@pytest.fixture
def laptop(daemon, tmp_path):
    return Laptop(daemon, tmp_path)


def read_until(process, text):
    assert any(text in line for line in process.stdout), f"it ended without saying {text}"


def test_the_service_gives_the_bytes_of_a_local_build(laptop):
    shutil.copy(HALL, laptop.folder)
    report = laptop.assert_same_as_local("hall.kmap")
    assert report == json.loads((laptop.folder / "local/report.json").read_text())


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
    with laptop.start("list", "--server", daemon.url.replace("https:", "http:")) as plain:
        first_line = plain.stdout.readline()
        plain.terminate()
    assert "https://" in first_line
    laptop.run("login", "--ca-file", "certificate.pem")
    laptop.environment = {"HOME": laptop.environment["HOME"]}
    laptop.assert_same_as_local("room.kmap", "--quality=fast")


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
    listed = laptop.run("list")
    assert build["id"] in listed and "next" not in listed
    assert "state: succeeded" in laptop.run("status", build["id"])
    assert "cleave: succeeded" in laptop.run("logs", build["id"])
    assert (laptop.folder / "home/.config/kiln/client.json").stat().st_mode & 0o077 == 0
    with cutting_proxy(daemon.url, budgets=[1 << 60]) as elsewhere:
        assert "no token" in laptop.run("list", "--server", elsewhere.url, status=2)


def test_an_address_may_be_copied_from_the_browser_but_needs_its_scheme(laptop, daemon):
    assert f"of {daemon.url} in" in laptop.run("login", "--server", f"{daemon.url}/#/client")
    with cutting_proxy(daemon.url, budgets=[1 << 60]) as proxy:
        bare = proxy.url.removeprefix("http://")
        assert "must start with https://" in laptop.run("login", "--server", bare, status=2)
        assert not proxy.sent


def test_an_empty_token_file_and_a_missing_destination_are_named(laptop):
    laptop.write("my.token", "\r\n")
    assert "my.token holds no token" in laptop.run("login", "--token-file=my.token", status=2)
    assert "--output DIR or --install GAME_DIR" in laptop.run("build", "room.kmap", status=2)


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


def test_a_redirect_is_named_and_not_followed(laptop, daemon):
    class Redirect(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(301)
            self.send_header("Location", daemon.url + self.path)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Redirect) as front:
        threading.Thread(target=front.handle_request, daemon=True).start()
        output = laptop.run("list", f"--server=http://127.0.0.1:{front.server_port}", status=4)
    assert f"redirects to {daemon.url}" in output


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
