"""The OpenAPI document is true to the server."""

import re
import subprocess
import sys
from pathlib import Path

import jsonschema_rs
import pytest
from harness import ROOM, ROOT


def test_the_document_has_exactly_the_servers_routes_and_options(daemon):
    document = daemon.stranger.ok("GET", "/openapi.json")
    described = {
        (method.upper(), re.sub(r"{\w+}", "*", path))
        for path, item in document["paths"].items()
        for method in item.keys() - {"parameters"}
    }
    table = (ROOT / "api/routes.c").read_text()
    assert described == set(re.findall(r'{"([A-Z]+)", "(/[^"]*)"', table))
    parameters = {
        each.get("name") for each in document["paths"]["/v1/builds"]["post"]["parameters"]
    }
    options = {option["name"] for option in daemon.stranger.ok("GET", "/v1/info")["options"]}
    assert "quality" in options
    assert options < parameters
    assert "threads" not in parameters


def test_real_builds_and_their_events_fit_the_schemas(daemon):
    components = daemon.stranger.ok("GET", "/openapi.json")["components"]

    def check(name, value):
        schema = {"$ref": f"#/components/schemas/{name}", "components": components}
        jsonschema_rs.validate(schema, value)

    owner = daemon.owner()
    for text in (ROOM.read_text(), "not a map"):
        build = owner.build(text, name="room.kmap", quality="fast")
        check("Build", build)
        for event in owner.follow(build):
            check("Event", event)


@pytest.mark.slow
@pytest.mark.parametrize("selection", ["--exclude-path-regex", "--include-path-regex"])
def test_schemathesis_finds_no_fault(daemons, tmp_path, selection):
    """The webhook routes get a daemon of their own. No build ends there, so nothing is ever sent to
    the addresses that the fuzzer makes up."""
    daemon = daemons.start(quota_rate=0, subject_rate=0)
    scopes = ["read", "build", "manage", "tokens", "metrics"]
    scopes = ["webhooks"] if "include" in selection else scopes
    fuzzer = daemon.admin.mint(owner="fuzzer", scopes=scopes)
    if "build" in scopes:  # for the fuzzer to find, since it cannot make up a map
        for _ in range(20):
            fuzzer.build(ROOM.read_text(), name="room.kmap", quality="check")
    command = [sys.executable, "-m", "schemathesis.cli", "--config-file"]
    command += [Path(__file__).with_name("schemathesis.toml"), "run", daemon.url + "/openapi.json"]
    command += [selection, "^/v1/webhooks", "--header", f"Authorization: Bearer {fuzzer.token}"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    print(result.stdout, result.stderr)
    assert result.returncode == 0
    assert not [line for line in daemon.log() if line["level"] == "error"]
