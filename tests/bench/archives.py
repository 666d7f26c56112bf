"""How soon, and in how little memory, a hostile archive is refused."""

import gzip
import random
import struct
import tarfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tests.bench.measure import best_turn_about, print_table, run
from tests.bench.setup import Setup

PIECE_BYTES = 16 << 20
INPUT_FAULT, LIMIT = 1, 3


def write_zip(count: int, size: int, path: Path) -> None:
    method = zipfile.ZIP_DEFLATED if size else zipfile.ZIP_STORED
    with zipfile.ZipFile(path, "w", method) as archive:
        for number in range(count):
            archive.writestr(str(number), bytes(size))


def write_tar(count: int, size: int, path: Path, name: str = "", kind: bytes = b"0") -> None:
    with gzip.open(path, "wb", 6) as archive:
        for number in range(count):
            entry = tarfile.TarInfo(f"{name}{number}")
            entry.size, entry.type = size, kind
            archive.write(entry.tobuf() + bytes(size))


def write_lying_zip(path: Path) -> None:
    """As from a writer without Zip64, whose count of entries wraps around."""
    write_zip(1_000_000, 0, path)
    whole = path.read_bytes()
    end = whole.rindex(b"PK\6\6")
    count, size, start = struct.unpack_from("<3Q", whole, end + 32)
    count &= 0xFFFF
    path.write_bytes(whole[:end] + struct.pack("<4s4x2H2I2x", b"PK\5\6", count, count, size, start))


def write_dense_tar(count: int, empty_files: int, path: Path) -> None:
    """Its large files expand about 150 times, which is allowed."""
    noise = random.Random(1)
    piece = b"".join(noise.randbytes(256).ljust(1 << 16, b"\0") for _ in range(PIECE_BYTES >> 16))
    with gzip.open(path, "wb", 6) as archive:
        for number in range(count + empty_files):
            entry = tarfile.TarInfo(str(number))
            entry.size = len(piece) if number < count else 0
            archive.write(entry.tobuf() + piece[: entry.size])


ARCHIVES: dict[str, tuple[Callable[[Path], None], int]] = {
    "A path that leads out": (partial(write_tar, 1, 0, name="../"), INPUT_FAULT),
    "A link": (partial(write_tar, 1, 0, kind=tarfile.SYMTYPE), INPUT_FAULT),
    "A device": (partial(write_tar, 1, 0, kind=tarfile.BLKTYPE), INPUT_FAULT),
    "A million entries, zip": (partial(write_zip, 1_000_000, 0), LIMIT),
    "A million entries, tar.gz": (partial(write_tar, 1_000_000, 0), LIMIT),
    "A million entries, zip that claims fewer": (write_lying_zip, LIMIT),
    "A million entries behind 32 MB, tar.gz": (partial(write_dense_tar, 2, 1_000_000), LIMIT),
    "2 GB of zeros, zip": (partial(write_zip, 128, PIECE_BYTES), LIMIT),
    "2 GB of zeros, tar.gz": (partial(write_tar, 128, PIECE_BYTES), LIMIT),
    "2 GB that expand 150 times, tar.gz": (partial(write_dense_tar, 128, 0), LIMIT),
}


def bench_archives(setup: Setup) -> None:
    rows, path = [], setup.scratch / "hostile"
    for title, (write, status) in ARCHIVES.items():
        write(path)
        build = [setup.program, "build", path, "--dry-run"]
        rows.append([title, *best_turn_about(partial(run, build, status))])
    print_table("Hostile archives", ["Archive", "Refused in"], rows)
