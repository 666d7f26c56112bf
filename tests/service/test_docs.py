"""The README and the guides, followed as they stand."""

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
