"""Builds a folder of sources with kiln and with a peer, and compares what a player meets."""

import argparse
import json
import shutil
import struct
import sys
from collections import Counter
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from tests.conform.builds import PEERS, PeerCache, build_with_kiln
from tests.conform.compare import compare
from tests.conform.picture import draw_worst
from tests.conform.source import stage, stage_in_game

Row = dict[str, Any]
UNREADABLE = ValueError, IndexError, struct.error
SHARES = "light", "missing", "extra", "texture", "hull0", "hull1", "hull2", "hull3"
HEADINGS = *SHARES, "entity", "sight", "speed"
MOST_MEAN_ERROR = 0.05


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tests.conform", description=__doc__)
    add = parser.add_argument
    add("--maps", type=Path, required=True, help="a folder of sources, with their WADs")
    add("--peer", type=Path, required=True, help="the folder of the peer's programs")
    add("--dialect", choices=PEERS, default="quake")
    add("--bin", type=Path, default=Path("build/bin"), help="the folder of kiln")
    add("--out", type=Path, default=Path("build/conform"), help="for levels, pictures and JSON")
    add("--cache", type=Path, help="for the peer's levels; OUT/cache by default")
    add("--only", default="*", help="patterns of map names, with spaces between")
    add("--patience", type=float, default=60, help="seconds before the peer's vis is run fast")
    add("--timeout", type=float, default=1800, help="seconds that any program may take")
    add("--again", choices=("all", "missed"), help="judge by kept levels; never run the peer")
    add("--self-check", action="store_true", help="judge a second build of the peer's, not kiln")
    arguments = parser.parse_args(words)
    programs = [arguments.peer / step.command[0] for step in PEERS[arguments.dialect].steps]
    for program in programs + [arguments.bin / "kiln"] * (not arguments.self_check):
        if not shutil.which(program.resolve()):
            parser.error(f"there is no program {program}")
    return arguments


def judge(source: Path, name: str, cache: PeerCache, arguments: argparse.Namespace) -> Row:
    folder = arguments.out.resolve() / "maps" / name
    shutil.rmtree(folder, ignore_errors=True)
    try:
        if cache.peer.content_flag:
            staged = stage_in_game(source, folder / "source")
        else:
            staged = stage(source, arguments.maps, folder / "source", cache.peer.wad_version)
    except UNREADABLE as fault:
        return {"verdict": "skipped", "notes": [f"the source or a WAD is unreadable: {fault}"]}
    theirs = cache.build(staged, False, bool(arguments.again))
    if theirs is None or theirs.failure:
        return {"verdict": "skipped", "notes": [theirs.failure if theirs else "no level is kept"]}
    try:
        reference = cache.peer.reader(Path(theirs.level))
    except UNREADABLE as fault:
        return {"verdict": "skipped", "notes": [f"the peer's level is unreadable: {fault!r}"]}
    leaks = not reference.is_sealed()
    if arguments.self_check:
        ours = cache.build(staged, True, False)
        assert ours is not None
    else:
        kiln = arguments.bin.resolve() / "kiln"
        ours = build_with_kiln(kiln, cache.peer, staged, leaks, arguments.timeout)

    notes = [f"peer ran {step}" for step in theirs.hurried] + ["leaks"] * leaks
    notes += [f"{staged.stand_ins} stand-ins"] * bool(staged.stand_ins)
    row: Row = {"verdict": "MISS", "misses": ["build"], "notes": notes}
    row["unsupported"] = ours.unsupported
    row["seconds"] = {"peer": theirs.seconds, "kiln": ours.seconds}
    row["levels"] = {"peer": theirs.level, "kiln": ours.level}
    if ours.failure:
        return row | {"notes": [*notes, ours.failure]}
    try:
        levels = reference, cache.peer.reader(Path(ours.level))
        comparison = compare(*levels)
        draw_worst(*levels, comparison, folder / "worst.png")
    except UNREADABLE as fault:
        return row | {"notes": [*notes, f"the level is unreadable: {fault!r}"]}
    return row | {
        "verdict": "MISS" if comparison.misses else "ok",
        "misses": comparison.misses,
        "measures": {key: measure.describe() for key, measure in comparison.measures.items()},
        "brightness": comparison.brightness,
        "entities": comparison.pairing.differences,
        "triangles": dict(zip(("peer", "kiln"), comparison.triangles, strict=True)),
        "counts": {"peer": levels[0].counts(), "kiln": levels[1].counts()},
    }


def judge_in_full(source: Path, name: str, cache: PeerCache, arguments: argparse.Namespace) -> Row:
    """Our light is kept if it misses only where the peer estimates, and is right in the mean."""
    row = judge(source, name, cache, arguments)
    if row.get("misses") != ["light"] or not cache.peer.no_estimates or arguments.self_check:
        return row
    exact = replace(cache, peer=cache.peer.without_estimates())
    second = judge(source, f"{name}/exact", exact, arguments)
    if "measures" not in second:
        return row
    row["exact_light"] = share = second["measures"]["light"]["share"]
    row["notes"].append(f"{share:.2%} with {' '.join(cache.peer.no_estimates)}")
    is_kept = second["verdict"] == "ok" and abs(row["brightness"] - 1) <= MOST_MEAN_ERROR
    return row | {"verdict": "kept" if is_kept else "MISS"}


def ratio(above: float, below: float) -> str:
    return f"{above / below:.2f}x" if below else "-"


def line_of(name: str, verdict: str, cells: list[str], width: int) -> str:
    return f"{name:{width}} {verdict:7}" + "".join(f" {cell:>7}" for cell in cells)


def lines_of(name: str, row: Row, width: int) -> list[str]:
    cells = []
    if "measures" in row:
        for key in SHARES:
            share = f"{row['measures'][key]['share']:.2%}" if key in row["measures"] else "-"
            cells.append("*" * (key in row["misses"]) + share)
        cells.append(str(len(row["entities"])))
        cells.append(ratio(row["triangles"]["kiln"], row["triangles"]["peer"]))
        cells.append(ratio(row["seconds"]["peer"], row["seconds"]["kiln"]))
    lines = [f"{line_of(name, row['verdict'], cells, width)}  {'; '.join(row['notes'])}".rstrip()]
    if row["verdict"] == "MISS":
        lines += [f"    warned: {message}" for message in row["unsupported"]] or ["    not warned"]
    return lines


def main(words: list[str]) -> int:
    arguments = parse_arguments(words)
    out = arguments.out.resolve()
    kept = (arguments.cache or out / "cache").resolve()
    peer = PEERS[arguments.dialect]
    cache = PeerCache(peer, arguments.peer.resolve(), kept, arguments.patience, arguments.timeout)
    sources = {
        str(path.relative_to(arguments.maps).with_suffix("")): path
        for path in sorted(arguments.maps.rglob("*.[mM][aA][pP]"), key=lambda p: p.stat().st_size)
        if not path.resolve().is_relative_to(out)
    }
    patterns = arguments.only.split()
    names = [n for n in sources if any(fnmatch(n, p) or fnmatch(n, f"*/{p}") for p in patterns)]
    report, rows = out / "conform.json", {}
    if arguments.again == "missed" and report.exists():
        rows = json.loads(report.read_text())["maps"]
        names = [name for name in names if rows.get(name, {}).get("verdict") == "MISS"]

    out.mkdir(parents=True, exist_ok=True)
    width = max(map(len, ["map", *names]))
    print(line_of("map", "", list(HEADINGS), width))
    for name in names:
        rows[name] = judge_in_full(sources[name], name, cache, arguments)
        print(*lines_of(name, rows[name], width), sep="\n", flush=True)
        report.write_text(json.dumps({"version": 1, "maps": rows}, indent=1) + "\n")

    count = Counter(row["verdict"] for row in rows.values())
    silent = sum(row["verdict"] == "MISS" and not row["unsupported"] for row in rows.values())
    print(
        f"{count['ok']} conform, {count['MISS']} miss ({silent} with no warning), "
        f"{count['kept']} differ only where the peer estimates, "
        f"{count['skipped']} skipped. See {report}, and worst.png under {out / 'maps'}."
    )
    if not count["ok"] + count["kept"] + count["MISS"]:
        print(f"No map of {arguments.maps} was judged.", file=sys.stderr)
        return 2
    return 1 if count["MISS"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
