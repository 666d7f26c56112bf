"""The Kubernetes manifests and the compose file, as far as they can be tried without either."""

import re

import pytest
import yaml

from tests.service.harness import ROOT, refused

DOCKER = ROOT / "docker"


def manifest(name):
    return next(yaml.safe_load_all((DOCKER / "kubernetes" / name).read_text()))


def test_every_variable_is_a_setting():
    known = refused("serve", "--help").stdout
    text = "".join(path.read_text() for path in DOCKER.rglob("*.yaml"))
    names = {name.lower().replace("_", "-") for name in re.findall(r"KILND_(\w+)", text)}
    assert names and not [name for name in names if f"--{name} " not in known]


@pytest.mark.parametrize("name", ["api.yaml", "worker.yaml"])
def test_a_pod_starts_answers_its_probes_and_has_time_to_drain(daemons, stage, name):
    pod = manifest(name)["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    settings = {each["name"][len("KILND_") :].lower(): each["value"] for each in container["env"]}
    if "signing_key" in settings:
        settings["signing_key"] = daemons.folder / "key"
        assert refused("key", "create", settings["signing_key"]).returncode == 0
    node = daemons.start(verb=container["args"][0], token="-", kiln=stage, **settings)
    for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
        assert node.stranger.call("GET", container[probe]["httpGet"]["path"]).ok
    assert int(settings["drain_timeout"].removesuffix("s")) < pod["terminationGracePeriodSeconds"]


def test_the_scalers_query_gives_the_depth_of_the_queue(daemons, stage):
    query = manifest("scaling.yaml")["spec"]["triggers"][0]["metadata"]["query"]
    api = daemons.start(role="api", kiln=stage)
    builds = [api.admin.submit(f"put {number}") for number in range(3)]
    assert api.sql(query) == "3"
    daemons.join(api, verb="worker")
    assert {api.admin.finish(build)["state"] for build in builds} == {"succeeded"}
    assert api.sql(query) == "0"
