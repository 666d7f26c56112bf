"""A user of kilnctl."""

import json
import shutil
import subprocess

from harness import BIN, ROOM


class Laptop:
    """A folder, a home and a token of one's own."""

    def __init__(self, daemon, folder, token=None):
        self.folder, self.api = folder, None if token else daemon.owner()
        self.program = BIN / "kilnctl"
        self.environment = {
            "HOME": str(folder / "home"),
            "KILN_SERVER": daemon.url,
            "KILN_TOKEN": token or self.api.token,
            "KILN_PUBKEY": str(daemon.public_key),
        }
        shutil.copy(ROOM, folder)

    def start(self, *words):
        return subprocess.Popen(
            [self.program, *words],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *words, status=0):
        process = self.start(*words)
        output = process.communicate(timeout=100)[0]
        assert process.returncode == status, output
        return output

    def write(self, path, data):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(data.encode() if isinstance(data, str) else data)

    def files(self, folder):
        names = sorted(p.name for p in (self.folder / folder).iterdir() if p.suffix != ".minisig")
        return [name for name in names if name != ".kiln-outputs.json"]

    def assert_same_as_local(self, *words):
        self.run("build", *words, "-o", "remote")
        subprocess.check_output([BIN / "kiln", "build", *words, "-o", "local"], cwd=self.folder)
        for name in self.files("local"):
            remote, local = (self.folder / side / name for side in ("remote", "local"))
            assert comparable(remote) == comparable(local), name
        return json.loads((self.folder / "remote/report.json").read_text())


def comparable(path):
    """A file's bytes, or a report without the paths that its diagnostics were typed with."""
    if path.name != "report.json":
        return path.read_bytes()
    report = json.loads(path.read_text())
    return {**report, "diagnostics": sorted(d["code"] for d in report["diagnostics"])}
