"""Fixtures that start real daemons on loopback. See harness.py for what a daemon can do."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import Daemon, Daemons, compile_program


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "slow: needs a browser or a fuzzer; CI runs it")


@pytest.fixture
def daemons() -> Iterator[Daemons]:
    """Starts daemons of the test's own: `daemons.start(max_upload="1k")`."""
    with Daemons() as started:
        yield started


@pytest.fixture(scope="session")
def daemon() -> Iterator[Daemon]:
    """One daemon with the real compiler, shared by all tests. `daemon.owner()` isolates them."""
    with Daemons() as started:
        yield started.start_split()


@pytest.fixture(scope="session")
def programs() -> Iterator[Path]:
    """A folder with the test programs `stage` and `host`, compiled."""
    with Daemons() as holder:
        for name in ("stage", "host"):
            compile_program(name, holder.folder)
        yield holder.folder


@pytest.fixture(scope="session")
def stage(programs: Path) -> Path:
    """Stands in for kiln, and does what the uploaded script says. See stage/stage.c."""
    return programs / "stage"


@pytest.fixture(scope="session")
def scripted(stage: Path) -> Iterator[Daemon]:
    """One shared daemon whose compiler is the test stage."""
    with Daemons() as started:
        yield started.start_split(kiln=stage, jobs=2, heartbeat="100ms", idle_timeout="2s")
