"""Daemons that the tests of this suite share."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import Daemon, Daemons


@pytest.fixture(scope="session")
def daemon() -> Iterator[Daemon]:
    """One daemon with the real compiler, shared by all tests. `daemon.owner()` isolates them."""
    with Daemons() as started:
        yield started.start_split()


@pytest.fixture(scope="session")
def scripted(stage: Path) -> Iterator[Daemon]:
    """One shared daemon whose compiler is the test stage."""
    with Daemons() as started:
        yield started.start_split(kiln=stage, jobs=2, heartbeat="100ms", idle_timeout="2s")
