import io
import json
import os
import subprocess
import zipfile
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
PROGRAMS = Path(os.environ.get("KILN_BIN", REPOSITORY / "build/bin"))
ROOM = (REPOSITORY / "examples/room.kmap").read_text()
LEAKING_ROOM = ROOM.replace('"origin" "192 128 120"', '"origin" "192 128 900"')
RECORD = ".kiln-outputs.json"


def entity(classname, **keys):
    pairs = {"classname": classname, "origin": "96 64 32", **keys}
    return "entity\n{\n" + "".join(f'\t"{k}" "{v}"\n' for k, v in pairs.items()) + "}\n"


def write(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data.encode() if isinstance(data, str) else data)


def kiln(folder, *words, status=0, **options):
    """Runs kiln in the folder, checks its exit code, and returns all that it printed."""
    ended = subprocess.run(
        [PROGRAMS / "kiln", *map(str, words)],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )
    assert ended.returncode == status, ended.stdout
    return ended.stdout


def document(folder, *words):
    return json.loads(kiln(folder, *words, "--json"))


def diagnostics(folder, *words, status=0):
    events = map(json.loads, kiln(folder, *words, "--json", status=status).splitlines())
    return [event for event in events if event["type"] == "diagnostic"]


def errors(folder, *words, status=1):
    return [d for d in diagnostics(folder, *words, status=status) if d["severity"] == "error"]


def names(folder):
    return sorted(path.name for path in folder.iterdir() if path.name != RECORD)


def vault_paths(path):
    return [row["path"] for row in document(path.parent, "vault", "list", path.name)]


def zip_of(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()
