"""`make fuzz`: runs each target for a while, and says what it found."""

import argparse
import hashlib
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tests.fuzz.seeds import all_seeds

FINDINGS = Path(__file__).parent / "findings"
# An input this small has no reason to take that long or that much.
LIMITS = ["-timeout=30", "-rss_limit_mb=3000", "-malloc_limit_mb=1500"]


def fuzz(folder: Path, seconds: int, target: str) -> bool:
    corpus, log = folder / "corpus" / target, folder / f"{target}.log"
    earlier = [path for path in [FINDINGS / target] if path.exists()]
    flags = [f"-max_total_time={seconds}", f"-artifact_prefix={folder}/{target}-", *LIMITS]
    with log.open("w") as output:
        command = [str(word) for word in (folder / "fuzzer", *flags, corpus, *earlier)]
        environment = {**os.environ, "FUZZ_TARGET": target, "UBSAN_OPTIONS": "print_stacktrace=1"}
        ended = subprocess.run(command, env=environment, stderr=output, check=False)
    done = re.search(r"#(\d+)\s+DONE +cov: (\d+)", log.read_text(errors="replace"))
    clean = done and ended.returncode == 0 and f"clean after {done[1]} inputs, {done[2]} edges"
    print(f"{target}: {clean or f'a finding; see {log}'}", flush=True)
    return bool(clean)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tests.fuzz")
    parser.add_argument("--kiln", type=Path, required=True, help="makes the compiled seeds")
    parser.add_argument("--folder", type=Path, required=True, help="that of the fuzzer")
    parser.add_argument("--seconds", type=int, required=True, help="for each target")
    parser.add_argument("targets", nargs="*", help="all by default")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        seeds = list(all_seeds(arguments.kiln.resolve(), Path(scratch)))
    for target, data in seeds:
        corpus = arguments.folder / "corpus" / target
        corpus.mkdir(parents=True, exist_ok=True)
        (corpus / hashlib.sha1(data).hexdigest()).write_bytes(data)
    known = sorted({target for target, _ in seeds})
    if not set(arguments.targets) <= set(known):
        parser.error(f"the targets are {', '.join(known)}")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        run = partial(fuzz, arguments.folder, arguments.seconds)
        sys.exit(not all(list(pool.map(run, arguments.targets or known))))


if __name__ == "__main__":
    main()
