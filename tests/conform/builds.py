"""Runs kiln and the peers. A peer is a row of PEERS, and its levels are kept by their inputs."""

import hashlib
import json
import resource
import shutil
import subprocess
import tempfile
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from tests.conform.level import Level
from tests.conform.quake3_level import Quake3Level
from tests.conform.source import Staged

Command = tuple[str, ...]

# The warnings by which kiln says that its level may not be the peer's.
DEPARTURES = "unsupported", "bent_side", "covered_glow"


@dataclass(frozen=True)
class Step:
    """A program and its flags. The map's path follows them, with `suffix`."""

    command: Command
    suffix: str = ".bsp"
    varied: Command = ()  # added to cut or sample differently, when the check itself is checked
    needs: str = ""  # the suffix of a file that a leak does not leave; without it, skip the step
    hurried: Command = ()  # added for a second try, if the step outlasts its patience


@dataclass(frozen=True)
class Peer:
    target: str  # kiln's, for the same format
    flags: Command  # of every step
    steps: tuple[Step, ...]
    wad_version: int = 2  # of the stand-in textures
    reader: type[Level] = Level
    content_flag: str = ""  # if it has one, it reads the game's folder in place, and no WADs
    tool_flags: str = ""  # kiln's, for the same level
    no_estimates: Command = ()  # turn off the light that its last step only estimates

    def without_estimates(self) -> "Peer":
        *earlier, last = self.steps
        return replace(
            self,
            steps=(*earlier, replace(last, command=last.command + self.no_estimates)),
            tool_flags=" ".join((self.tool_flags, *self.no_estimates)).strip(),
            no_estimates=(),
        )


PEERS = {
    "quake": Peer(
        target="bsp2",
        flags=("-nolog", "-nopercent", "-lowpriority", "0"),
        steps=(
            Step(("qbsp", "-bsp2"), ".map", varied=("-subdivide", "176", "-maxnodesize", "256")),
            Step(("vis", "-nostate"), needs=".prt", hurried=("-fast",)),
            Step(("light", "-extra"), varied=("-extra4",)),
        ),
        no_estimates=("-bounce", "0", "-sunlight_penumbra", "0"),
    ),
    "goldsrc": Peer(
        target="goldsrc",
        flags=("-nolog",),
        steps=(
            Step(("sdHLCSG",), ".map"),
            Step(("sdHLBSP",), varied=("-subdivide", "176", "-maxnodesize", "256")),
            Step(("sdHLVIS",), needs=".prt", hurried=("-fast",)),
            Step(("sdHLRAD",), varied=("-extra", "-bounce", "8")),
        ),
        wad_version=3,
        no_estimates=("-bounce", "0"),
    ),
    "quake3": Peer(
        target="quake3",
        flags=("-fs_nobasepath", "-fs_nohomepath"),
        steps=(
            Step(("q3map2", "-bsp", "-meta"), ".map", varied=("-maxarea",)),
            Step(("q3map2", "-vis", "-saveprt"), needs=".prt", hurried=("-fast",)),
            Step(("q3map2", "-light", "-fast", "-patchshadows"), ".map", varied=("-samples", "2")),
        ),
        reader=Quake3Level,
        content_flag="-fs_pakpath",
        tool_flags="-bsp -meta -light -fast -patchshadows",
    ),
}


@dataclass
class Build:
    level: str = ""
    failure: str = ""
    seconds: float = 0  # of processor time, which other work on the machine disturbs least
    hurried: list[str] = field(default_factory=list)
    allowed: tuple[float, float] = (0, 0)  # the patience and timeout that it was built with
    unsupported: list[str] = field(default_factory=list)


def run(words: list[str], folder: Path, timeout: float) -> tuple[int | None, str, float]:
    """The exit code (None if time ran out), all that it printed, and its processor time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    try:
        ended = subprocess.run(
            words, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        return None, "", 0
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return ended.returncode, ended.stdout.decode(errors="replace"), seconds


def build_with_kiln(kiln: Path, peer: Peer, staged: Staged, leaks: bool, timeout: float) -> Build:
    """A leak is forgiven only where the peer leaks too."""
    source = staged.ours
    out = source.parent.with_name("kiln")
    words = [str(kiln), "build", source.name, "-o", str(out), "--target", peer.target, "--json"]
    words += ["--no-cache", "--content", str(staged.content or "."), *["--ignore-leaks"] * leaks]
    words += [f"--tool-flags={peer.tool_flags}"] * bool(peer.tool_flags)
    status, said, seconds = run(words, source.parent, timeout)
    events = [json.loads(line) for line in said.splitlines() if line.startswith("{")]
    told = [event for event in events if "severity" in event]
    build = Build(seconds=seconds)
    build.unsupported = sorted({d["message"] for d in told if d["code"] in DEPARTURES})
    if status == 0:
        build.level = str(next(out.glob("*.bsp")))
    else:
        errors = [f"{d['message']} [{d['code']}]" for d in told if d["severity"] == "error"]
        build.failure = [*errors, "out of time" if status is None else f"exit code {status}"][0]
    return build


@dataclass(frozen=True)
class PeerCache:
    peer: Peer
    programs: Path
    folder: Path
    patience: float
    timeout: float

    def commands(self, is_varied: bool) -> list[list[str]]:
        return [
            [*step.command, *self.peer.flags, *step.varied * is_varied] for step in self.peer.steps
        ]

    def place_of(self, staged: Staged, is_varied: bool) -> Path:
        digest = hashlib.sha256(repr(self.commands(is_varied)).encode())
        inputs = sorted(path for path in staged.ours.parent.rglob("*") if path.is_file())
        if staged.content:
            inputs += sorted([*staged.content.glob("scripts/*"), *staged.content.glob("*.pk3")])
        for path in [*inputs, *(self.programs / step.command[0] for step in self.peer.steps)]:
            digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
        return self.folder / digest.hexdigest()[:32]

    def kept(self, place: Path) -> Build | None:
        """One that was cut short serves only a run that would allow it no more time."""
        if not (place / "build.json").exists():
            return None
        build = Build(**json.loads((place / "build.json").read_text()))
        patience, timeout = build.allowed
        if build.hurried and patience < self.patience:
            return None
        if build.failure.endswith("out of time") and timeout < self.timeout:
            return None
        build.level = build.level and str(place / build.level)
        return build

    def build(self, staged: Staged, is_varied: bool, only_kept: bool) -> Build | None:
        place = self.place_of(staged, is_varied)
        if self.kept(place) is None and not only_kept:
            place.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                shutil.copytree(staged.ours.parent, scratch, dirs_exist_ok=True)
                source = Path(scratch, staged.ours.name)
                shutil.copyfile(staged.theirs, source)
                build = self.run_steps(source, staged.content, is_varied)
                for path in Path(scratch).iterdir():
                    if path.suffix in (".bsp", ".lit", ".log"):
                        path.replace(place / path.name)
                record = Path(scratch, "build.json")
                record.write_text(json.dumps(asdict(build)))
                record.replace(place / record.name)  # last, and whole: it vouches for the rest
        return self.kept(place)

    def run_steps(self, source: Path, content: Path | None, is_varied: bool) -> Build:
        build = Build(allowed=(self.patience, self.timeout))
        for step, (name, *flags) in zip(self.peer.steps, self.commands(is_varied), strict=True):
            if step.needs and not source.with_suffix(step.needs).exists():
                continue
            words, path = [str(self.programs / name), *flags], str(source.with_suffix(step.suffix))
            words += [self.peer.content_flag, str(content)] * bool(content)
            limit = self.patience if step.hurried else self.timeout
            status, said, seconds = run([*words, path], source.parent, limit)
            if status is None and step.hurried:
                build.hurried.append(" ".join((name, *step.hurried)))
                words += step.hurried
                status, said, seconds = run([*words, path], source.parent, self.timeout)
            source.with_name(f"{name}.log").write_text(said)
            build.seconds += seconds
            if status != 0:
                last_words = ["out of time" if status is None else "failed", *said.splitlines()]
                build.failure = f"{name}: {[line for line in last_words if line.strip()][-1]}"
                return build
        build.level = source.with_suffix(".bsp").name
        return build
