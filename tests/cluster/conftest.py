import uuid

import pytest

from tests.service.harness import STORAGE


@pytest.fixture(scope="session", autouse=True)
def storage():
    if not STORAGE:
        pytest.skip("needs PostgreSQL and an S3 store, which `make test-cluster` starts")
    return STORAGE


class Gate:
    """Holds a script's task until the test lets it go on, however slow the machine is."""

    def __init__(self, folder):
        self.file = folder / uuid.uuid4().hex
        self.script = f"log before\nawait {self.file}\nlog after\nput {self.file.name}"

    def open(self):
        self.file.touch()


@pytest.fixture
def scripted(daemons, stage):
    """The settings of a service whose tasks are scripts, which can see gates."""
    (daemons.folder / "gates").mkdir()
    return {"kiln": stage, "libraries": daemons.folder / "gates"}


@pytest.fixture
def gates(scripted):
    return lambda: Gate(scripted["libraries"])
