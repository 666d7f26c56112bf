"""Requests that stop half way, and what they cost a daemon."""

import random
import re
import resource
import socket
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import zstandard

from tests.service.harness import Client, Daemon


def allow_many_sockets() -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def peak_megabytes(daemon: Daemon) -> float:
    found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{daemon.process.pid}/status").read_text())
    assert found
    return int(found[1]) / 1024


def stall(client: Client, line: str, headers: str = "", body: bytes = b"") -> socket.socket:
    """Sends all of a request but its last byte, and reads nothing."""
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    # As on a network. With loopback's large segments the kernel would take megabytes at once.
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 1400)
    connection.connect(("127.0.0.1", urlsplit(client.daemon.url).port or 0))
    head = f"{line} HTTP/1.1\r\nHost: kilnd\r\nAuthorization: Bearer {client.token}\r\n{headers}"
    length = len(body) + 1 if body else 0
    connection.sendall(f"{head}Content-Length: {length}\r\n\r\n".encode() + body)
    return connection


def widest_zstd() -> bytes:
    """A few hundred bytes that fill the largest window that the daemon takes."""
    wide = zstandard.ZstdCompressionParameters(window_log=23)
    compressor = zstandard.ZstdCompressor(compression_params=wide).compressobj()
    return compressor.compress(bytes(10 << 20)) + compressor.flush(
        zstandard.COMPRESSOBJ_FLUSH_BLOCK
    )


def uploads(size: int) -> dict[str, Callable[[Client], socket.socket]]:
    """By the kind of body. All but zstd send `size` bytes."""
    noise, packed = random.Random(1).randbytes(size), widest_zstd()
    part = b'--edge\r\nContent-Disposition: form-data; name="f"; filename="a.map"\r\n\r\n' + noise
    form, zstd = (
        "Content-Type: multipart/form-data; boundary=edge\r\n",
        "Content-Encoding: zstd\r\n",
    )
    return {
        "plain": lambda client: stall(client, "POST /v1/builds?name=a.map", "", noise),
        "zstd": lambda client: stall(client, f"PUT /v1/blobs/{'0' * 64}", zstd, packed),
        "form": lambda client: stall(client, "POST /v1/builds", form, part),
        "JSON": lambda client: stall(client, "POST /v1/blobs/missing", "", b" " * size),
        "JSON in zstd": lambda client: stall(client, "POST /v1/blobs/missing", zstd, packed),
    }
