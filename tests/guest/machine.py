"""A QEMU guest without a network or a disk, which runs this machine's systemd and our unit."""

import os
import re
import select
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.service.harness import BIN, ROOM, ROOT

SILENCE_S = 90

# A service can have mounts of its own only if the root is a real file system.
INIT = """#!/bin/sh
mkdir /new && mount -t tmpfs -o mode=755 root /new
for entry in /*; do [ "$entry" = /new ] || cp -a "$entry" /new; done
mkdir -p /new/dev /new/proc /new/run /new/sys /new/var/lib
mkdir -m 1777 /new/tmp /new/var/tmp
exec switch_root /new /lib/systemd/systemd --unit=shell.service
"""

FILES = {
    "etc/os-release": "ID=test\n",
    "etc/machine-id": "0123456789abcdef0123456789abcdef\n",
    "etc/passwd": "root:x:0:0::/:\nkilnd:x:864:864::/:\nnobody:x:65534:65534::/:\n",
    "etc/group": "root:x:0:\nkilnd:x:864:\nnogroup:x:65534:\n",
    "etc/systemd/system/sysinit.target": "[Unit]\n",
    "etc/systemd/system/basic.target": "[Unit]\n",
    "etc/systemd/system/shell.service": (
        "[Service]\nEnvironment=PATH=/usr/bin:/bin SYSTEMD_COLORS=0 SYSTEMD_PAGER=\n"
        "ExecStart=/bin/sh -c 'stty raw -echo; echo ready; tee | sh'\n"
        "StandardInput=tty\nStandardOutput=tty\nTTYPath=/dev/ttyS1\n"
    ),
    "etc/systemd/system/kilnd.service.d/log.conf": "[Service]\nStandardOutput=truncate:/run/log\n",
}


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def install(program: Path, root: Path, name: str) -> None:
    """With the libraries that it is linked to."""
    copy(program, root / name)
    linked = subprocess.run(["ldd", program], capture_output=True, text=True, check=False).stdout
    for library in re.findall(r"(/\S+) \(0x", linked):
        if not (root / library[1:]).exists():
            copy(Path(library), root / library[1:])


def furnish(root: Path, stage: Path) -> None:
    for name in ("kiln", "kilnd"):
        install(BIN / name, root, f"usr/bin/{name}")
    install(stage, root, "usr/bin/stage")
    for name in ("busybox", "systemctl"):
        install(Path(shutil.which(name) or name), root, f"bin/{name}")
    install(Path("/lib/systemd/systemd"), root, "lib/systemd/systemd")
    for executor in Path("/usr/lib/systemd").glob("systemd-executor"):  # since version 255
        install(executor, root, str(executor)[1:])
    for applet in subprocess.check_output(["busybox", "--list"], text=True).split():
        if not (root / "bin" / applet).exists():
            (root / "bin" / applet).symlink_to("busybox")
    copy(ROOT / "docker/kilnd.service", root / "etc/systemd/system/kilnd.service")
    copy(ROOM, root / "room.kmap")
    for name, text in (FILES | {"init": INIT}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (root / "init").chmod(0o755)


class Guest:
    """Root's shell, over a serial line."""

    def __init__(self, qemu: "subprocess.Popen[bytes]", console: Path) -> None:
        assert qemu.stdin and qemu.stdout
        self.input, self.output, self.console = qemu.stdin, qemu.stdout, console
        self.read_until(rb"ready\n")

    def read_until(self, pattern: bytes) -> re.Match[bytes]:
        heard = b""
        while not (found := re.search(pattern, heard, re.DOTALL)):
            readable = select.select([self.output], [], [], SILENCE_S)[0]
            more = os.read(self.output.fileno(), 1 << 16) if readable else b""
            assert more, f"the guest fell silent after {heard!r}:\n{self.console.read_text()}"
            heard += more
        return found

    def run(self, script: str) -> str:
        """Gives its output. Every command must succeed."""
        self.input.write(f'(set -e\n{script}\n) 2>&1 </dev/null; echo "<exit $?>"\n'.encode())
        self.input.flush()
        output, status = self.read_until(rb"^(.*)<exit (\d+)>\n").groups()
        assert status == b"0", f"{script}\n{output.decode()}\n{self.console.read_text()[-3000:]}"
        return output.decode().strip()


@contextmanager
def booted(kernel: Path, stage: Path, folder: Path) -> Iterator[Guest]:
    root, image, console = folder / "root", folder / "initramfs", folder / "console"
    furnish(root, stage)
    pack = 'find . | busybox cpio -o -H newc -R 0:0 >"$0"'
    subprocess.run(["sh", "-c", pack, image], cwd=root, check=True, stderr=subprocess.DEVNULL)
    command = ["qemu-system-x86_64", "-nodefaults", "-display", "none", "-no-reboot"]
    command += ["-accel", "tcg", "-cpu", "max", "-smp", "2", "-m", "1G"]
    command += ["-kernel", str(kernel), "-initrd", str(image)]
    command += [
        "-append",
        "console=ttyS0 quiet panic=-1 mitigations=off systemd.log_target=console",
    ]
    command += ["-serial", f"file:{console}", "-serial", "stdio"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as qemu:
        try:
            yield Guest(qemu, console)
        finally:
            qemu.kill()
