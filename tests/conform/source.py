"""Gives both compilers the same source and textures, in a folder of their own."""

import re
import shutil
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

from tests.conform.level import Entity

STAND_IN = "stand-in.wad"
STAND_IN_SIDE = 64
# Of a face only its texture is read, which may start with a brace or hold any other mark.
TOKEN = re.compile(
    r'//[^\n]*|"(?P<key>[^"\n]*)"[ \t]*"(?P<value>(?:[^"\n]|(?<=\\)"(?=[^\n]*"))*)"'
    r'|(?:\([^()\n]*\)\s*){3}(?P<texture>"[^"\n]*"|\S+)|(?P<brace>[{}])'
)


@dataclass(frozen=True)
class Written:
    """An entity, and where it is in the source's text."""

    keys: Entity
    textures: set[str]
    start: int
    end: int


@dataclass(frozen=True)
class Staged:
    ours: Path
    theirs: Path  # without what the editor would not have exported
    stand_ins: int
    content: Path | None = None  # the game's folder, where that is read in place


def parse_source(text: str) -> list[Written]:
    entities: list[Written] = []
    keys: Entity = {}
    textures: set[str] = set()
    depth = start = 0
    for token in TOKEN.finditer(text):
        if token["texture"]:
            textures.add(token["texture"].strip('"').split("/")[-1].lower())
        elif token["key"] is not None:
            keys[token["key"]] = token["value"]
        elif token["brace"] == "{":
            start, depth = start if depth else token.start(), depth + 1
        elif token["brace"]:
            depth -= 1
            if depth == 0:
                entities.append(Written(keys, textures, start, token.end()))
                keys, textures = {}, set()
    return entities


def without_omitted_layers(text: str) -> str:
    entities = parse_source(text)
    by_id = {e.keys["_tb_id"]: e for e in entities if "_tb_id" in e.keys}

    def is_omitted(entity: Written | None) -> bool:
        for _ in entities:  # a bound, should the groups hold each other
            if entity is None or entity.keys.get("_tb_layer_omit_from_export") == "1":
                return entity is not None
            if entity is entities[0] or entity.keys.get("_tb_type") == "_tb_layer":
                return False
            parent = entity.keys.get("_tb_group") or entity.keys.get("_tb_layer")
            entity = by_id.get(parent) if parent else entities[0]
        return False

    kept = [text[: entities[0].start]]
    for entity in entities:
        if not is_omitted(entity):
            kept.append(text[entity.start : entity.end] + "\n")
        elif entity is entities[0]:
            kept.append("{\n" + "".join(f'"{k}" "{v}"\n' for k, v in entity.keys.items()) + "}\n")
    return "".join(kept)


def wad_names(wad: bytes) -> set[str]:
    count, start = struct.unpack_from("<2I", wad, 4)
    entries = struct.iter_unpack("<16x16s", wad[start : start + 32 * count])
    return {name.split(b"\0")[0].decode("latin-1").lower() for (name,) in entries}


def stand_in_wad(names: list[str], version: int = 2) -> bytes:
    """Plain textures, with stripes of holes in those whose name asks for holes. They are grey in a
    WAD2. In a WAD3 each takes a colour from its name, since Half-Life's bounce is tinted."""
    lumps, entries = b"", b""
    for name in names:
        label, sides = name.encode("latin-1")[:15], [STAND_IN_SIDE >> mip for mip in range(4)]
        second = 255 if name.startswith("{") else 8
        mips = [bytes([6] * (side // 2) + [second] * (side // 2)) * side for side in sides]
        starts = [40 + sum(map(len, mips[:mip])) for mip in range(4)]
        lump = struct.pack("<16s6I", label, sides[0], sides[0], *starts) + b"".join(mips)
        if version == 3:
            colour = bytes(96 + byte // 2 for byte in zlib.crc32(label).to_bytes(4, "little")[:3])
            lump += struct.pack("<H", 256) + colour * 255 + b"\0\0\xff\0\0"
        kind = 0x43 if version == 3 else 0x44
        entries += struct.pack("<3IB3x16s", 12 + len(lumps), len(lump), len(lump), kind, label)
        lumps += lump
    return struct.pack("<4s2I", b"WAD%d" % version, len(names), 12 + len(lumps)) + lumps + entries


def stage_in_game(source: Path, folder: Path) -> Staged:
    """The game's folder is the one that holds the source's `maps`."""
    folder.mkdir(parents=True)
    copy = Path(shutil.copyfile(source, folder / source.name.lower()))
    return Staged(copy, copy, 0, source.resolve().parent.parent)


def stage(source: Path, root: Path, folder: Path, wad_version: int = 2) -> Staged:
    """WADs, .rad files and the palette are sought by name under `root`, the nearest first."""
    text = source.read_bytes().decode("latin-1")
    entities = parse_source(text)
    if not entities:
        raise ValueError("it has no entities")
    files = sorted(root.rglob("*"), key=lambda path: (path.parent == source.parent, path))
    by_name = {path.name.lower(): path for path in files}
    folder.mkdir(parents=True)

    textures = set().union(*(entity.textures for entity in entities))
    for name in {entity.keys.get("_external_map", "") for entity in entities}:
        part = source.parent / name
        if part.is_file() and (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(part, folder / name)
            textures.update(*(e.textures for e in parse_source(part.read_text("latin-1"))))

    world = entities[0]
    listed = (world.keys.get("_wad") or world.keys.get("wad", "")).lower().split(";")
    wads = [name for path in listed if (name := re.split(r"[/\\]", path)[-1].strip()) in by_name]
    beside = [name for name in [f"{source.stem}.wad".lower()] if name in by_name and not wads]
    for name in wads + beside:
        textures -= wad_names(by_name[name].read_bytes())
    for name in {*wads, *beside, "palette.lmp", "lights.rad", f"{source.stem}.rad".lower()} & set(
        by_name
    ):
        shutil.copyfile(by_name[name], folder / name)
    if textures:
        (folder / STAND_IN).write_bytes(stand_in_wad(sorted(textures), wad_version))
        wads += [*beside, STAND_IN]

    body = re.sub(r'"_?wad"[ \t]+"[^"\n]*"', "", text[world.start + 1 : world.end])
    key = f' "wad" "{";".join(wads)}"' if wads else ""
    text = text[: world.start + 1] + key + body + text[world.end :]
    ours = folder / source.name.lower()
    theirs = ours.with_suffix(".exported")
    ours.write_bytes(text.encode("latin-1"))
    theirs.write_bytes(without_omitted_layers(text).encode("latin-1"))
    return Staged(ours, theirs, len(textures))
