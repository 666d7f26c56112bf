import json

import pytest

from .support import ROOM, diagnostics, entity, errors, kiln, names, write

BUILD = ("build", "room.kmap", "-o", "out", "--quality=fast")
FGD = """// @PointClass = commented_out []
@BaseClass = Named [ targetname(string) : "a = b" ]
@PointClass base(Named) model({{ spawnflags == 1 -> "x" }}) = info_player_start : "Spawn" []
@PointClass = Light []
"""


@pytest.fixture
def folder(tmp_path):
    extra = entity("prop_static", model="props/Crate", message="doors/slam.wav")
    write(tmp_path, {"room.kmap": ROOM.replace("dev/floor", "stock/floor") + extra})
    return tmp_path


@pytest.mark.parametrize(
    ("passing", "failing", "code"),
    [
        ("--max-faces=1000", "--max-faces=5", "policy_budget"),
        ("--max-lights=1", "--max-lights=0", "policy_budget"),
        ("--max-size=9000000", "--max-size=100", "policy_budget"),
        ("--require=info_player_*, worldspawn:message", "--require=monster_*", "policy_required"),
        ("--require=*:message=Room", "--require=worldspawn:message=Hall", "policy_required"),
        ("--forbid=monster_*", "--forbid=PROP_STATIC", "policy_forbidden"),
        ("--forbid=light:model", "--forbid=*:model=props/*", "policy_forbidden"),
        ("--fail-on=leak", "--fail-on=warning", "policy_diagnostic"),
    ],
)
def test_a_gate_holds_back_the_vault(folder, passing, failing, code):
    kiln(folder, *BUILD, passing)
    assert "room.vault" in names(folder / "out")
    assert errors(folder, *BUILD, failing)[0]["code"] == code
    assert "room.vault" not in names(folder / "out")
    report = json.loads((folder / "out/report.json").read_text())
    assert report["counts"]["faces"] > 5
    assert report["diagnostics"][-1]["code"] == code


@pytest.mark.parametrize(
    "slip", ["--forbid=a b", "--require=:key", "--fail-on=leak,mising_asset", "--fail-on=warnings"]
)
def test_a_malformed_rule_or_unknown_code_fails_before_the_compile(folder, slip):
    assert errors(folder, *BUILD, slip, status=2)[0]["code"] == "invalid_option"
    assert names(folder) == ["room.kmap"]


def test_a_check_says_which_budget_it_could_not_judge(folder):
    found = diagnostics(folder, *BUILD, "--quality=check", "--max-faces=1")
    assert "policy_unchecked" in [diagnostic["code"] for diagnostic in found]


def test_the_base_assets_are_not_missing(folder):
    write(folder, {"game/base-assets.txt": "# stock\r\nMaterials\\stock\\floor.ktex\r\n"})
    command = (*BUILD, "--content=game", "--fail-on=missing_asset")
    kiln(folder, *command, status=1)
    missing = json.loads((folder / "out/report.json").read_text())["missing"]
    assert missing == {
        "materials": [],
        "wads": [],
        "models": ["props/Crate"],
        "sounds": ["doors/slam.wav"],
    }
    write(folder, {"game/models/props/crate.kmdl": "", "game/sound/doors/slam.kaud": ""})
    kiln(folder, *command)


def test_a_submission_cannot_add_to_the_games_classes(folder):
    write(folder, {"game/game.fgd": FGD, "own.fgd": "@PointClass = prop_static []"})
    kiln(folder, *BUILD, "--content=game", "--fail-on=unknown_class", status=1)
    assert json.loads((folder / "out/report.json").read_text())["unknown_classes"] == [
        "prop_static"
    ]
