import json
import shutil
import sys
from pathlib import Path

import pytest

from kabal import GAMES, InputError
from kabal.agents.trained_runs import network_of
from kabal.evaluate import evaluate, evaluate_games
from kabal.evaluate.options import Options
from kabal.evaluate.players.player import players_for

FROZEN = Path(__file__).parents[1] / "promises"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def trained_with(network, folder):
    description = Path(shutil.copytree(FROZEN / "format-2/own-run", folder), "weights.json")
    saved = json.loads(description.read_text())
    saved["network"]["name"] = network
    description.write_text(json.dumps(saved))
    return Path(folder)


def test_a_pattern_stands_for_its_runs_and_a_stopped_one_says_so(kabal):
    for folder in ("golf/seed-10", "golf/seed-9", "golf/seed-9/replaced-1"):
        shutil.copytree(FROZEN / "format-3/graph-run", f"sweep/{folder}")
    Path("sweep/golf/seed-notes").mkdir()
    ran = kabal("evaluate", "golf", "--agents=sweep/**", "--deals=1-2", "--jobs=1")
    names = [line.split()[0] for line in ran.out.splitlines() if "unfinished run, stopped" in line]
    assert (names, "saved earlier" in ran.err) == (
        ["sweep/golf/seed-9", "sweep/golf/seed-10"],
        False,
    )
    (result,) = evaluate_games("golf", "sweep/{game}/seed-?", "1-2").values()
    assert list(result.agents) == ["sweep/{game}/seed-9"]
    with pytest.raises(InputError, match="matches no run"):
        evaluate("golf", "sweep/pyramid/*", "1-2")


def test_each_run_gets_the_network_that_it_was_trained_with():
    name = json.loads((FROZEN / "format-2/own-run/weights.json").read_text())["network"]["name"]
    one, other = (f"{module}:{name.partition(':')[2]}" for module in ("one_net", "other_net"))
    for network in (one, other):
        shutil.copy(FROZEN / "format-2/frozen_network.py", f"{network.partition(':')[0]}.py")
    trained_with(other, "runs/a")
    trained_with(one, "runs/b")
    with pytest.raises(InputError, match=f"runs/a was trained with the network '{other}'"):
        players_for("runs/*", GAMES["golf"], Options(network=one))
    assert "other_net" not in sys.modules  # only the folder has named it
    players = players_for("runs/*", GAMES["golf"], Options(network=f"{one},{other}"))
    assert [player.source.network for player in players] == [other, one]


def test_a_network_is_known_by_another_name_only_where_there_is_no_doubt():
    run = trained_with("__main__:wide", "run")
    assert network_of(run, "mine:renamed") == "mine:renamed"
    assert network_of(run, ["mine:deep", "mine:wide"]) == "mine:wide"
    with pytest.raises(InputError, match="just one of"):
        network_of(run, ["mine:wide", "yours:wide"])
