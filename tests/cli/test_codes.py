"""Every code that the programs' source can emit is explained, and known to `fail_on`."""

import re

from .support import REPOSITORY, ROOM, kiln, write

CODE = r'"([a-z][a-z0-9_]*)"'
WAYS_TO_EMIT = [
    rf"\berror_set\([^;\"]*?,\s*{CODE},",
    rf"\berror_set\([^;\"]*? \? \"\w+\" : {CODE},",
    rf"#define OUTAGE_\w+ {CODE}",
    rf"\bjob_warn\([^;\"]*{CODE}",
    rf"\basset_(?:refuse|warn)\([^;\"]*{CODE}",
    rf"\.code = {CODE}",
    r'\brefuse\((?:&?check|search), "(\w+)"',
    rf"\{{\s*{CODE},\s*SEVERITY_",
    rf"\[BREACH_\w+\] = \{{{CODE}",
    rf"\bwarn_of_each\([^;\"]*{CODE}",
    r'\\"code\\":\\"(\w+)\\"',
]
# What these say is passed on as `broken_material` and `broken_wad`; "code" is a member's name.
NEVER_SHOWN = {"corrupt_resource", "corrupt_wad", "code"}
EVERYWHERE = ("api", "base", "clients", "contract", "compilers", "server", "storage")


def emitted(*folders):
    files = [path for folder in folders for path in (REPOSITORY / folder).rglob("*.[ch]")]
    source = "\n".join(path.read_text() for path in files)
    found = {code for way in WAYS_TO_EMIT for code in re.findall(way, source)}
    return found - NEVER_SHOWN


def explained():
    """The codes in the tables of diagnostics.md, and of the Diagnostics that its links lead to."""
    docs = REPOSITORY / "docs"
    sections, pages = [(docs / "diagnostics.md").read_text()], set()
    for section in sections:
        for page in set(re.findall(r"\]\(([\w-]+\.md)#diagnostics\)", section)) - pages:
            pages.add(page)
            tables = r"^## (?:Diagnostics|Problems)$(.*?)(?=^## |\Z)"
            sections += re.findall(tables, (docs / page).read_text(), re.M | re.S)
    sections[0] = sections[0].partition("## Errors")[2]
    cells = re.findall(r"^\|(?: \d+ \|)?([^|]*)\|", "\n".join(sections), re.M)
    return set(re.findall(r"`(\w+)`", " ".join(cells)))


def test_the_table_lists_just_the_codes_that_are_sent():
    listed = set(re.findall(rf"\{{{CODE}, CODE_OF_", (REPOSITORY / "contract/codes.c").read_text()))
    assert listed == emitted(*EVERYWHERE)


def test_every_code_is_explained():
    assert emitted(*EVERYWHERE) - explained() == set()


def test_every_explained_code_is_found_in_the_source():
    """Fails for a stale row, and for a way to emit a code that the search above does not know."""
    assert explained() - emitted(*EVERYWHERE) == set()


def test_fail_on_takes_every_code_of_the_compilers(tmp_path):
    write(tmp_path, {"room.kmap": ROOM})
    codes = ",".join(sorted(emitted("compilers")))
    kiln(tmp_path, "build", "room.kmap", "--dry-run", "--quality=check", f"--fail-on={codes}")
