"""The config file, as people save it."""

import pytest
from harness import problem, refused

LINES = ["# ours", "", "max_upload = 1k  # small", "[owner hub]", "quota_rate = 1"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_every_line_counts_however_it_ends(daemons, stage, tmp_path, end):
    config = tmp_path / "kilnd.conf"
    config.write_bytes(end.join(LINES).encode())
    hub = daemons.start(kiln=stage, config=config).owner("hub")
    assert hub.send("x" * 2000).status_code == 413
    assert hub.send("put x").ok
    assert problem(hub.send("put y")) == (429, "quota_rate")

    config.write_bytes(end.join([*LINES, "jobs"]).encode())
    assert "kilnd.conf:6:" in refused("doctor", config=config).stderr


@pytest.mark.parametrize("end", ["\v", "\f", "\x85", "\u2028", "\u2029"])
def test_a_comment_hides_no_setting_behind_another_separator(tmp_path, end):
    config = tmp_path / "kilnd.conf"
    config.write_bytes(end.join(LINES).encode())
    result = refused("doctor", config=config)
    assert result.returncode == 2
    assert "kilnd.conf:1:" in result.stderr


def test_a_value_is_taken_as_it_looks(daemons, stage, tmp_path):
    content, config = tmp_path / "wads #2", tmp_path / "kilnd.conf"
    content.mkdir()
    (content / "a.wad").write_text("found")
    config.write_text(f'content = "{content}"  # ours\n')
    admin = daemons.start(kiln=stage, config=config).admin
    assert admin.artifact(admin.build("copy in/shared/a.wad"), "result.txt") == b"found"

    config.write_bytes("data =\u00a0/var/lib/kilnd\n".encode())
    assert (
        "kilnd.conf:1: error: the line holds a no-break" in refused("doctor", config=config).stderr
    )


@pytest.mark.parametrize(
    "text",
    [
        "max_upload = 1M\n\nmax_upload = 2M",
        "database = postgres://u:secret@/a\n\ndatabase = postgres://u:secret@/b",
        "[owner a]\nquota_queued = 1\n[owner b]\nquota_queued = 2\n[owner a]\nquota_queued = 2",
    ],
)
def test_two_values_of_one_setting_are_refused_with_both_lines(tmp_path, text):
    config = tmp_path / "kilnd.conf"
    config.write_text(text)
    result = refused("doctor", config=config)
    first, second = (2, 6) if text.startswith("[") else (1, 3)
    assert result.returncode == 2
    assert f"kilnd.conf:{second}:" in result.stderr
    assert f"line {first};" in result.stderr
    assert "secret" not in result.stderr


def test_a_repeated_list_is_joined_and_a_repeated_value_is_harmless(daemons, stage, tmp_path):
    config, origins = tmp_path / "kilnd.conf", [f"https://{name}.test" for name in "abc"]
    lines = [f"cors_origins = {origin}" for origin in origins]
    config.write_text("\n".join([*lines, "max_upload = 1M", "max_upload = 1024k"]))
    admin = daemons.start(kiln=stage, config=config).admin
    for origin in origins:
        answer = admin.call("GET", "/v1/info", headers={"Origin": origin})
        assert answer.headers.get("Access-Control-Allow-Origin") == origin
