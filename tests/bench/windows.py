"""What the Windows client is run with: Wine, and certificates for TLS on loopback."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def make_certificates(folder: Path) -> None:
    """A private authority, ca.pem, with its server.pem for 127.0.0.1; and another, stranger.pem."""
    for words in (
        "-subj /CN=authority -out ca.pem -keyout ca.key",
        "-subj /CN=stranger -out stranger.pem -keyout stranger.key",
        "-subj /CN=kiln -out server.pem -keyout server.key -CA ca.pem -CAkey ca.key "
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        command = f"openssl req -x509 -newkey rsa:2048 -nodes {words}".split()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)


@contextmanager
def wine_in(prefix: Path) -> Iterator[dict[str, str]]:
    """The environment of a Windows of our own, whose user has a space and accents."""
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(prefix),
        "USER": "Zoë Ünal",
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",  # or it would fetch .NET and a browser
    }

    def quietly(*words: str) -> None:
        """Not through pipes, which Wine's services would inherit and hold open."""
        nowhere = subprocess.DEVNULL
        subprocess.run(words, env=environment, stdout=nowhere, stderr=nowhere, check=True)

    quietly("wineserver", "--persistent")
    try:
        quietly("wineboot", "--init")
        yield environment
    finally:
        quietly("wineserver", "--kill")
