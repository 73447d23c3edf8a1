import csv
import json

import pytest

from kabal.agents.baselines import Greedy
from kabal.games.catalogue import GAMES
from kabal.games.record import read_record
from kabal.replay import sources
from tests.replay.games import Evenhanded

GREEDY = ("watch", "golf", "--agents", "greedy", "--deals", "4")


class Explained(Greedy):
    explain = Evenhanded.explain


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_pipe_gets_every_move_plainly_and_then_where_it_was_lost(kabal):
    ran = kabal(*GREEDY)
    assert ran.code == 0
    assert "\x1b" not in ran.out
    assert ran.out.count("\nmove ") == 48
    assert "Hindsight: After move 2 (play 3♣) no win is left" in ran.out


def test_nodes_limits_the_search_for_the_losing_move(kabal):
    assert "Hindsight: The solver ran out of budget" in kabal(*GREEDY, "--nodes", "1").out


def test_a_saved_record_shows_the_same_game(kabal):
    assert kabal(*GREEDY, "--out", "game.json").code == 0
    assert kabal("watch", "game.json").out == kabal(*GREEDY).out


def test_agents_can_play_beside_a_record(kabal):
    kabal(*GREEDY, "--out", "game.json")
    out = kabal("watch", "game.json", "--agents", "solver").out
    assert out.splitlines()[2].split()[:2] == ["greedy", "solver"]
    assert "solver (ceiling: sees every card): won in" in out


def test_a_record_is_told_apart_from_its_own_agent(kabal):
    kabal(*GREEDY, "--out", "game.json")
    said = kabal("watch", "game.json", "--agents", "greedy", "--out", "a.html").err
    assert [line.split(":")[0] for line in said.splitlines()[:2]] == ["greedy (recorded)", "greedy"]


def test_odds_that_are_known_in_part_are_saved_and_shown_again(kabal):
    pyramid = ("watch", "pyramid", *GREEDY[2:], "--odds")
    assert kabal(*pyramid, "--out", "game.json").code == 0
    shown = kabal("watch", "game.json").out
    assert shown == kabal(*pyramid).out
    assert "turn over (wins 100.0%), [pair 9♦ 4♠ (wins 0.0%)]" in shown


def test_a_record_with_an_illegal_move_is_refused_with_its_number(kabal, tmp_path):
    kabal(*GREEDY, "--out", "game.json")
    saved = json.loads((tmp_path / "game.json").read_text())
    saved["actions"][2] = 7
    (tmp_path / "game.json").write_text(json.dumps(saved))
    ran = kabal("watch", "game.json")
    assert (ran.code, ran.out) == (2, "")
    assert "move 3: action 7 is illegal" in ran.err


def test_first_picks_the_first_deal_with_that_result(kabal, tmp_path):
    kabal(
        "watch",
        "golf",
        "--agents",
        "solver",
        "--deals",
        "1,4,5",
        "--first",
        "win",
        "--out",
        "a.json",
    )
    assert read_record(tmp_path / "a.json").deal == 4


@pytest.mark.parametrize("deals", ["1-3", "fresh:3"])
def test_watching_plays_the_games_that_an_evaluation_played(kabal, tmp_path, deals):
    trial = ("golf", "--agents", "random", "--deals", deals, "--seed", "7")
    assert kabal("evaluate", *trial, "--jobs", "1", "--out", "results").code == 0
    saved = kabal("watch", "results", "--agents", "random", "--deals", "1-3")
    assert saved.out == kabal("watch", *trial).out
    kabal("watch", "results", "--deals", "2", "--out", "a.json")
    with (tmp_path / "results/games.csv").open() as file:
        row = list(csv.DictReader(file))[1]
    assert read_record(tmp_path / "a.json").game.actions == list(map(int, row["actions"].split()))
    assert "has no deal 9" in kabal("watch", "results", "--deals", "9").err


def test_a_saved_game_is_explained_only_by_an_agent_that_still_plays_it(kabal, monkeypatch):
    kabal("evaluate", "golf", "--agents", "greedy", "--deals", "1-2", "--jobs", "1", "--out", "r")
    same, changed = Explained(GAMES["golf"]), Evenhanded()
    for agent, explained in [(same, True), (changed, False)]:
        monkeypatch.setattr(sources, "agent_for", lambda *_, agent=agent, **__: agent)
        out = kabal("watch", "r", "--agents", "greedy").out
        assert ("its own estimate of winning: 25%" in out) == explained


def test_a_name_in_a_record_is_never_loaded_as_an_agent(kabal, tmp_path):
    kabal(*GREEDY, "--out", "game.json")
    (tmp_path / "marker.py").write_text("open('ran', 'w').close()")
    record = tmp_path / "game.json"
    record.write_text(record.read_text().replace('"greedy"', '"marker:agent"'))
    assert "marker:agent: lost" in kabal("watch", "game.json").out
    assert not (tmp_path / "ran").exists()


def test_an_agent_that_plays_illegally_is_shown_up_to_there(kabal, monkeypatch):
    monkeypatch.setattr(sources, "agent_for", lambda *_, **__: lambda observations, masks: [2])
    ran = kabal("watch", "golf", "--agents", "stuck", "--deals", "4")
    assert "stuck chose an illegal action at move 2" in ran.err
    assert "stuck: stopped after 1 move, 34 left" in ran.out


def test_an_agent_that_raises_is_named(kabal, monkeypatch):
    monkeypatch.setattr(sources, "agent_for", lambda *_, **__: lambda observations, masks: 1 / 0)
    ran = kabal("watch", "golf", "--agents", "mine")
    assert ran.code == 2
    assert "at move 1, mine raised ZeroDivisionError" in ran.err


@pytest.mark.parametrize(
    ("out", "cause"),
    [
        ("game.png", "end its name in .html, .gif or .json"),
        ("file/game.html", "it is a file, not a folder"),
        ("folder.gif", "it is a folder"),
        ("game.json", "holds one game, not 2"),
    ],
)
def test_a_bad_destination_is_refused_before_any_play(kabal, tmp_path, monkeypatch, out, cause):
    (tmp_path / "file").touch()
    (tmp_path / "folder.gif").mkdir()
    monkeypatch.delattr(sources, "played")
    ran = kabal("watch", "golf", "--agents", "greedy,random", "--out", out)
    assert ran.code == 2
    assert cause in ran.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("klondike", "unknown game 'klondike'; choose from golf"),
        ("golf --agents clever", "unknown agent 'clever'"),
        ("golf --agents greedy --deals 1-9 --out a.html", "--out holds one deal"),
        ("golf --agents greedy --first win", "none of these deals ends in a win"),
        ("golf --odds --out a.gif", "--odds is shown in the terminal or in an .html page"),
        ("golf --agents greedy --deals 4 --odds --memory 1MB", "the budget is 1.0 MB"),
        ("missing.json", "cannot read the record missing.json"),
        ("a.json --rule reveal=true", "--rule does not apply to a record"),
        (".", "not a folder saved by `kabal evaluate --out`"),
    ],
)
def test_bad_input_gets_one_message(kabal, arguments, cause):
    ran = kabal("watch", *arguments.split())
    assert (ran.code, ran.out) == (2, "")
    assert cause in ran.err
