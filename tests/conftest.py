"""Fixtures of every suite. See service/harness.py for what a daemon can do."""

import pytest

from tests.service.harness import Daemons, compile_program


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """Keeps `kiln build` out of the user's cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def daemons():
    """Starts daemons of the test's own: `daemons.start(max_upload="1k")`."""
    with Daemons() as started:
        yield started


@pytest.fixture(scope="session")
def programs():
    """A folder with the programs of service/stage/, compiled."""
    with Daemons() as holder:
        for name in ("stage", "host", "faults"):
            compile_program(name, holder.folder)
        yield holder.folder


@pytest.fixture(scope="session")
def stage(programs):
    """Stands in for kiln, and does what the uploaded script says."""
    return programs / "stage"
