"""The README and the guides, followed as they stand."""

import json
import os
import re
import subprocess

import pytest
from harness import BIN, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands_of(page):
    return re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def follow(script, daemon, folder):
    (folder / "kilnd-data").symlink_to(daemon.data)
    (folder / "kilnd.pub").symlink_to(daemon.public_key)
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "my.token").write_text(daemon.owner().token)
    environment = {"PATH": f"{BIN}:{os.environ['PATH']}", "HOME": folder, "SERVER": daemon.url}
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


def test_the_readmes_curl_example_works_as_pasted(daemon, tmp_path):
    """Only the port differs, since the default one may be taken."""
    [script] = [block for block in commands_of("README.md") if "curl" in block]
    output = follow(script.replace("http://127.0.0.1:8640", daemon.url), daemon, tmp_path)
    assert "signature verified" in output
    assert (tmp_path / "hall.kbsp").read_bytes().startswith(b"KROS")


@pytest.mark.parametrize(
    ("guide", "made"),
    [("mappers", "out/hall.kbsp.minisig"), ("hubs", "jam/*.vault"), ("editors", "hall.glb")],
)
def test_a_guide_works_as_pasted(daemons, tmp_path, guide, made):
    follow("".join(commands_of(f"docs/for-{guide}.md")), daemons.start(database=None), tmp_path)
    assert list(tmp_path.glob(made))


def build_kmap_example(folder, old="", new=""):
    """Builds the example of docs/kmap.md with one edit, and returns its diagnostics' codes."""
    [source] = re.findall(r"```kmap\n(.*?)```", (ROOT / "docs/kmap.md").read_text(), re.DOTALL)
    assert old in source
    folder.mkdir(exist_ok=True)
    (folder / "small.kmap").write_text(source.replace(old, new, 1))
    command = [BIN / "kiln", "build", "small.kmap", "-o", "out"]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)
    report = json.loads((folder / "out/report.json").read_text())
    return {diagnostic["code"] for diagnostic in report["diagnostics"]}


def test_the_kmap_example_builds_all_that_it_shows(tmp_path):
    assert build_kmap_example(tmp_path) == set()
    counts = json.loads((tmp_path / "out/report.json").read_text())["counts"]
    assert (counts["entities"], counts["models"], counts["sections"]) == (5, 3, 2)
    level = (tmp_path / "out/small.kbsp").read_bytes()
    assert b'"OnStartTouch" "gate,Open,,0.5,1"' in level
    assert b"dev/orange" in level


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"lightmapscale" "8"', "/* { */ lightmapscale +.8e1 [$WIN32] // }"),
        ("(0 0 0) (0 256 0) (512 256 0)", "(0, 0, 0) (0, 9, 0) (9, 9, 0)"),
        ('"walkmap" "avoid"', 'walkmap AVOID uaxis "[1 0 0 0]" vaxis "[0 -1 0 0] 0.25"'),
        ('"dev/orange"', '"dev/orange" "lightmapscale" "16" "rotation" "45"'),
        ('editor { "visgroupid" "1" }', '"SECTION" " Annex "'),
        ('"visgroupid" "1"', '"visgroupid" "1" "visible" "0"'),
        ('"stream" "1"', '"stream" "Yes"'),
        ("gate,Open,,0.5,1", " gate \x1b Open \x1b\x1b0.50000001\x1b1"),
        ('"mins" "0 0 -16" "maxs" "512 256 192"', '"maxs" "0,0,-16" "mins" "(512 256 192)"'),
    ],
)
def test_spellings_that_the_kmap_page_calls_equal_give_one_level(tmp_path, old, new):
    build_kmap_example(tmp_path / "plain")
    assert build_kmap_example(tmp_path / "edited", old, new) == set()
    plain, edited = (tmp_path / name / "out/small.vault" for name in ("plain", "edited"))
    assert edited.read_bytes() == plain.read_bytes()


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("world\n", "World\n", "not_a_map"),
        ('"lightmapscale" "8"', '"lightmapscale" "7,5"', "syntax"),
        ('"384 64 0"', '"384 64"', "syntax"),
        ('"id" "4"', '"id" "3"', "repeated_id"),
        ('"classname" "light"', "", "invalid_entity"),
        ("192 128 160", "192 128", "bad_origin"),
        ("(0 256 0) (512 256 0)", "(0 1 0) (0 2 0)", "invalid_solid"),
        ("[1 0 0 0] 0.5", "[1 0 0 0] 0", "bad_texture_axes"),
        ('"0 1 2 3"', '"0 1 4"', "invalid_mesh"),
        ("gate,Open,,0.5,1", "gate,Open,0.5,1", "bad_connection"),
        ("gate,Open", "gait,Open", "missing_target"),
        ("512 256 192", "512 256 -16", "invalid_cordon"),
        ('"lightmapscale" "8"', '"lightmapscale" "8" "lightmapscale" "32"', "skipped_text"),
        ('"lightmapscale" "8"', '"LightmapScale" "8"', "skipped_text"),
        ('"lightmapscale" "8"', '"lightmapscal" "8"', "unknown_name"),
        ('"walkmap" "avoid"', '"walkmap" "avod"', "skipped_text"),
        ('"stream" "1"', '"stream" "maybe"', "skipped_text"),
        ('"visgroupid" "1"', '"visgroupid" "9"', "skipped_text"),
        ('"visgroupid" "1"', '"VisGroupId" "1"', "skipped_text"),
        ("gate,Open,,0.5,1", "gate,Open,,0.5,once", "skipped_text"),
        ("world\n", '[ entity { "classname" "light" } ]\nworld\n', "skipped_text"),
        ('"id" "3"', '"id" "3" "detail" "on"', "skipped_text"),
        ("world\n", 'Entity { "classname" "light" }\nworld\n', "skipped_text"),
        ("world\n", 'entitiy { "classname" "light" }\nworld\n', "skipped_text"),
        ("world\n", 'cameras { "active" "1" }\nworld\n', "unknown_name"),
        ("world\n", 'cordon { "mins" "0 0" "maxs" "9 9 9" }\nworld\n', "skipped_text"),
        ("world\n", 'cordon { "maxs" "9 9 9" }\nworld\n', "skipped_text"),
        ("world\n{", 'world { connections { "OnSpawn" "gate,Open,,0,1" }', "skipped_text"),
        (
            '"classname" "light"',
            '"classname" "light" connections { } connections { }',
            "skipped_text",
        ),
        ('"classname" "light"', '"classname" "light" /* open', "syntax"),
        ('"active" "1"', '"active" "1" } /* entity {', "skipped_text"),
    ],
)
def test_a_mistake_gets_the_code_that_the_kmap_page_names(tmp_path, old, new, code):
    assert build_kmap_example(tmp_path, old, new) == {code}
    assert f"`{code}`" in (ROOT / "docs/kmap.md").read_text()


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_the_readme_to_every_page():
    for page in PAGES:
        for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors_of(target), f"{page.name}: {path}#{anchor}"
    assert all(f"(docs/{page.name})" in PAGES[0].read_text() for page in PAGES[1:])
