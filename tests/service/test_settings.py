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
