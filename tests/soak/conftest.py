import mmap
import os
import struct
import subprocess
from pathlib import Path

import pytest

from tests.service.harness import Daemons, compile_program


@pytest.fixture
def daemons():
    with Daemons(storage=None) as started:
        yield started


@pytest.fixture(scope="session")
def programs():
    with Daemons() as holder:
        compile_program("stage", holder.folder)
        source = Path(__file__).parent / "faults.c"
        command = [os.environ.get("CC", "cc"), "-D_GNU_SOURCE", "-shared", "-fPIC", source]
        subprocess.run([*command, "-o", holder.folder / "faults.so"], check=True)
        yield holder.folder


@pytest.fixture
def stage(programs):
    return programs / "stage"


class Faults:
    """Steers faults.c in a daemon that was started through `wrapper`."""

    def __init__(self, library, file):
        file.write_bytes(bytes(20))
        with file.open("r+b") as opened:
            self.plan = mmap.mmap(opened.fileno(), 0)
        self.wrapper = ["env", f"LD_PRELOAD={library}", f"KILN_FAULTS={file}"]

    def steps(self):
        return struct.unpack_from("i", self.plan)[0]

    def arm(self, step, error, lasting=False):
        """Counts from now. An error of 0 kills the daemon."""
        self.first = self.steps() + step
        self.plan[4:16] = struct.pack("3i", self.first, 2**31 - 1 if lasting else self.first, error)

    def struck(self):
        return self.steps() >= self.first

    def heal(self):
        self.plan[8:12] = bytes(4)


@pytest.fixture
def faults(programs, tmp_path):
    return Faults(programs / "faults.so", tmp_path / "plan")
