import gzip
import io
import os
import signal
import struct
import subprocess
import tarfile
import zipfile

import pytest

from .support import PROGRAMS, REPOSITORY, ROOM, errors, kiln, names, vault_paths, write

PROJECT = {"maps/room.kmap": ROOM, "scripts/Größe eins.kscr": "script", "readme.txt": "hello"}


def zip_of(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return data.getvalue()


def tar_of(files, mode="w", **fields):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode) as archive:
        for path, text in files.items():
            entry = tarfile.TarInfo(path)
            entry.size = len(text.encode())
            for field, value in fields.items():
                setattr(entry, field, value)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return data.getvalue()


def renamed(rename):
    return {rename(path): text for path, text in PROJECT.items()}


FORMS = {
    "zip": lambda: zip_of(PROJECT),
    "wrapped": lambda: zip_of(renamed(lambda path: f"My map v2/{path}")),
    "macOS": lambda: zip_of(
        {**renamed(lambda path: f"p/{path}"), "__MACOSX/p/maps/._room.kmap": "\0", ".DS_Store": ""}
    ),
    "backslashes": lambda: zip_of({"maps\\": "", **renamed(lambda path: path.replace("/", "\\"))}),
    "reversed": lambda: zip_of(dict(reversed(PROJECT.items()))),
    "tar with dots": lambda: tar_of(renamed(lambda path: f"./{path}")),
    "tar.gz": lambda: tar_of(PROJECT, "w:gz"),
    "tar.zst": lambda: subprocess.check_output(["zstd"], input=tar_of(PROJECT)),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_archive_gives_the_vault_of_the_plain_folder(tmp_path, form):
    write(tmp_path / "plain", PROJECT)
    write(tmp_path, {"upload": FORMS[form]()})
    kiln(tmp_path, "build", "plain", "-o", "a", "--quality=fast")
    kiln(tmp_path, "build", "upload", "-o", "b", "--quality=fast")
    assert "scripts/größe eins.kscr" in vault_paths(tmp_path / "b/room.vault")
    assert (tmp_path / "a/room.vault").read_bytes() == (tmp_path / "b/room.vault").read_bytes()


def claims_a_terabyte():
    entry = tarfile.TarInfo("big")
    entry.size = 1 << 40
    return entry.tobuf() + bytes(4096)


def claims_one_entry():
    """Of more than the limit, most of which libarchive would take into memory and pass over."""
    whole = zip_of({"room.kmap": ROOM, ".a": ""})
    last, end = whole.rindex(b"PK\1\2"), whole.rindex(b"PK\5\6")
    start = whole.index(b"PK\1\2")
    directory = whole[start:last] + whole[last:end] * 50000
    trailer = struct.pack("<4s4x2H2I2x", b"PK\5\6", 1, 1, len(directory), start)
    return whole[:start] + directory + trailer


def swells():
    return subprocess.check_output(["zstd"], input=tar_of({"zeros": "\0" * (130 << 20)}))


def with_a_changed_byte(padding):
    """Only the checksum at its very end tells."""
    return gzip.compress(tar_of(PROJECT) + bytes(padding), 0).replace(b"hello", b"jello")


REFUSED = {
    "climbs": (lambda: zip_of({"../escaped": "x"}), "unsafe_archive"),
    "climbs by backslash": (lambda: tar_of({"a\\..\\..\\escaped": "x"}), "unsafe_archive"),
    "drive": (lambda: zip_of({"C:\\escaped": "x"}), "unsafe_archive"),
    "link": (lambda: tar_of({"a": ""}, type=tarfile.SYMTYPE, linkname=".."), "unsafe_archive"),
    "hard link": (lambda: tar_of({"a": ""}, type=tarfile.LNKTYPE, linkname="b"), "unsafe_archive"),
    "pipe": (lambda: tar_of({"a": ""}, type=tarfile.FIFOTYPE), "unsafe_archive"),
    "twice": (lambda: tar_of({"a/b": "x", "a//b": "y"}), "unsafe_archive"),
    "file as folder": (lambda: tar_of({"a": "x", "a/b/c": "y"}), "unsafe_archive"),
    "newline": (lambda: tar_of({"a\nb": "x"}), "unsafe_archive"),
    "deep": (lambda: zip_of({"a/" * 40 + "b": "x"}), "archive_too_large"),
    "many": (lambda: zip_of({f".{n}": "" for n in range(50001)}), "archive_too_large"),
    "many, though it claims one": (claims_one_entry, "archive_too_large"),
    "huge": (claims_a_terabyte, "archive_too_large"),
    "swells": (swells, "archive_too_large"),
    "gzip that swells": (lambda: tar_of({"0": "\0" * (130 << 20)}, "w:gz"), "archive_too_large"),
    "changed gzip": (lambda: with_a_changed_byte(0), "bad_archive"),
    "changed gzip, padded": (lambda: with_a_changed_byte(1 << 20), "bad_archive"),
    "gzip cut short": (lambda: tar_of(PROJECT, "w:gz")[:-4], "bad_archive"),
    "cut short": (lambda: tar_of(PROJECT)[:2000], "bad_archive"),
    "no archive": (lambda: ROOM.encode(), "bad_archive"),
    "empty": (lambda: b"", "bad_archive"),
    "a compiled level": (lambda: b"BSP2" + bytes(range(256)) * 9, "not_a_map"),
    "no map": (lambda: zip_of({"readme.txt": "x"}), "no_map"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_archive_is_refused_and_leaves_nothing(tmp_path, monkeypatch, case):
    make, code = REFUSED[case]
    write(tmp_path, {"upload": make()})
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    status = 3 if code == "archive_too_large" else 1
    assert errors(tmp_path, "build", "upload", "--dry-run", status=status)[0]["code"] == code
    assert names(tmp_path) == ["upload"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_build_leaves_no_temporary_folder(tmp_path, stop):
    hall = (REPOSITORY / "examples/hall.kmap").read_text()
    write(tmp_path, {"a.zip": zip_of({"hall.kmap": hall}), "scratch/other": ""})
    with subprocess.Popen(
        [PROGRAMS / "kiln", "build", "a.zip", "--dry-run", "--samples=8", "--cubemap-size=256"],
        cwd=tmp_path,
        env={"TMPDIR": str(tmp_path / "scratch")},
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # `&` has it ignored
    ) as process:
        assert any("cleave: succeeded" in line for line in process.stdout)
        assert len(names(tmp_path / "scratch")) == 2
        os.killpg(process.pid, stop)
        process.communicate(timeout=20)
    assert process.returncode == -stop
    assert names(tmp_path / "scratch") == ["other"]
