import mmap
import struct

import pytest

from tests.service.harness import Daemons


@pytest.fixture
def daemons():
    with Daemons(storage=None) as started:
        yield started


class Faults:
    """Steers service/stage/faults.c in a daemon that was started through `wrapper`."""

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
    return Faults(programs / "faults", tmp_path / "plan")
