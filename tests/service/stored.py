"""A service's blobs as they lie in its folder or its bucket."""

import os
import re
import time
from contextlib import suppress

from tests.cluster.servers import BUCKET, s3


class StoredBlob:
    def __init__(self, daemon, sha256):
        self.endpoint = daemon.settings.get("s3_endpoint")
        if self.endpoint:
            generation = daemon.sql(f"SELECT generation FROM objects WHERE sha256 = '{sha256}'")
            prefix = daemon.settings["blobs"].removeprefix(f"s3://{BUCKET}")
            self.key = f"{prefix}/sha256/{sha256}.{generation}"
        folder = daemon.data / "kilnd.scratch" if self.endpoint else daemon.data
        self.file = folder / "blobs" / "sha256" / sha256
        assert self.read()

    def read(self):
        """None if it is gone."""
        if self.endpoint:
            return s3(self.endpoint, "GET", self.key)
        return self.file.read_bytes() if self.file.exists() else None

    def write(self, data):
        if self.endpoint:
            assert s3(self.endpoint, "PUT", self.key, data) is not None
            self.file.unlink(missing_ok=True)
        else:
            self.file.write_bytes(data)


def age_blobs(daemon):
    """Makes them older than the default gc_grace."""
    daemon.sql("UPDATE objects SET touched = touched - 7200000")
    for blob in daemon.data.glob("blobs/sha256/*"):
        os.utime(blob, (time.time() - 7200,) * 2)


def stored_bytes(daemon):
    """Of all its blobs, whether or not the catalog names them."""
    if endpoint := daemon.settings.get("s3_endpoint"):
        prefix = daemon.settings["blobs"].removeprefix(f"s3://{BUCKET}/")
        listing = s3(endpoint, "GET", f"?list-type=2&prefix={prefix}")
        return sum(map(int, re.findall(rb"<Size>(\d+)</Size>", listing)))
    sizes = []
    for blob in daemon.data.glob("blobs/*/*"):
        with suppress(FileNotFoundError):
            sizes.append(blob.stat().st_size)
    return sum(sizes)
