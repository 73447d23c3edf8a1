"""`kabal regret` where the solver finds the losing moves, and on saved folders."""

import csv
import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

from kabal import GAMES, Game, rules_for, solve
from kabal.core.figures import Figure
from kabal.deals.sets import deal_set
from kabal.evaluate import evaluate, regret
from kabal.evaluate.saved.people import save_person
from kabal.evaluate.saved.reading import saved_game
from kabal.evaluate.spec import Batch, EvaluationSpec
from kabal.games.record import read_record
from kabal.regrets.chart import _draw
from kabal.regrets.decisions import decision_dtype, regrets, replay
from kabal.regrets.kinds import kinds
from kabal.regrets.labels import game_regrets
from kabal.regrets.measuring import SEARCHING
from kabal.regrets.values import Judge
from tests.solvers.pyramid.positions import laid_out

PROMISES = Path(__file__).parents[1] / "promises"


def rows(folder):
    return list(csv.DictReader((folder / "losses.csv").read_text().splitlines()))


@pytest.fixture(scope="module")
def evaluated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pyramid")
    return folder, evaluate("pyramid", ["greedy", "random", "solver"], "1-120", out=folder)


@pytest.fixture
def folder(evaluated, tmp_path, monkeypatch):
    monkeypatch.setattr("kabal.agents.loading.Source.load", None)  # no agent may be called
    return shutil.copytree(evaluated[0], tmp_path / "saved")


def test_a_folders_losses_add_up_to_the_solvers_rate_less_the_agents(kabal, folder, evaluated):
    assert game_regrets(folder) is None
    found, rates = json.loads(kabal("regret", folder, "--json").out), evaluated[1].agents
    assert found == json.loads((folder / "regret.json").read_text())
    assert (list(found["agents"]), found["exact"], found["optimum"]) == (
        ["greedy", "random"],
        False,
        None,
    )
    assert found["planner"]["deal_set"] == "1-120"
    for name, agent in found["agents"].items():
        gap = rates["solver"].win_rate - rates[name].win_rate
        assert (agent["regret"], agent["interval"], agent["share_of_optimum"]) == (None,) * 3
        assert agent["bounds"] == pytest.approx([agent["proven"], gap])
        assert 0 < agent["proven"] == pytest.approx(gap - agent["unproven"])
        games = game_regrets(folder)[name]
        for part, prefix, lost in (
            ("proven", "", games.regret),
            ("unproven", "unproven_", games.unproven),
        ):
            sums = [sum(agent[prefix + split].values()) for split in ("by_stage", "by_kind")]
            assert [*sums, lost.mean()] == pytest.approx([agent[part]] * 3)
        assert agent["unproven_by_stage"]["pass 1"] == pytest.approx(agent["unproven"])
        first = agent["costliest"][0]
        assert first["kind"] == max(agent["by_kind"], key=agent["by_kind"].get)
        assert games.move[first["deal"] - 1] == first["move"]
    for row in rows(folder)[::6]:
        game, move = saved_game(folder, row["agent"], int(row["deal"])), int(row["move"])
        assert [solve(game.after(at)).verdict for at in (move - 1, move)] == ["win", "loss"]
        assert int(row["pass"]) == game.after(move - 1).position["passes_done"][0] + 1


def test_the_chart_shows_the_unproven_apart_and_only_where_luck_can_explain_it():
    for game, hatched in (("pyramid", True), ("tuts-tomb", False)):
        found, figure = regret(game, "greedy", "1-12"), Figure()
        _draw(found, figure)
        agent = found.agents["greedy"]
        for axes in figure.axes:
            heights = [
                sum(b.get_height() for b in axes.patches if bool(b.get_hatch()) == h)
                for h in (False, True)
            ]
            assert heights == pytest.approx([100 * agent.bounds[0], 100 * agent.unproven * hatched])


def test_an_undecided_deal_widens_the_bounds_until_the_budget_is_raised(folder):
    short, whole = (regret(folder, "greedy", nodes=n).agents["greedy"] for n in (1, 10**8))
    assert (short.undecided > 0, whole.undecided) == (True, 0)
    assert short.bounds[0] < whole.bounds[0] and whole.bounds[1] < short.bounds[1]
    assert short.proven + short.unproven == pytest.approx(short.bounds[1])
    assert sum(short.unproven_by_kind.values()) == pytest.approx(short.unproven)
    assert regret(folder, "greedy", nodes=200).agents["greedy"] == whole


def test_an_undecided_deal_makes_a_total_inexact_even_with_nothing_hidden():
    assert not regret("giza", "greedy", "1-9", nodes=200).exact


def test_a_stopped_search_goes_on_to_the_same_rows(folder, tmp_path):
    def stop(name, done, total):
        if done == 64:
            raise KeyboardInterrupt

    whole, told = shutil.copytree(folder, tmp_path / "whole"), []
    with pytest.raises(KeyboardInterrupt):
        regret(folder, progress=stop)
    assert game_regrets(folder) is None
    again = regret(folder, jobs=2, progress=lambda *step: told.append(step))
    assert (told[0], again, rows(folder)) == ((SEARCHING, 64, 120), regret(whole), rows(whole))


@pytest.mark.parametrize("game", GAMES)
def test_every_game_has_its_regret_or_bounds(game):
    def stubborn(observations, masks):
        return masks.argmin(axis=1)

    found = regret(game, {"greedy": "greedy", "cheat": stubborn}, "1-3", bounds=True, nodes=10**5)
    agent, cheat = found.agents.values()
    assert found.exact == (
        game in ("black-hole", "giza", "tuts-tomb", "pyramid-unlimited")
        and not agent.undecided + cheat.undecided
    )
    assert agent.win_rate + agent.bounds[1] == pytest.approx(cheat.bounds[1]) or agent.undecided
    assert cheat.by_kind["illegal"] == pytest.approx(cheat.bounds[0])


def test_a_late_move_and_a_high_action_of_double_pyramid_are_kept_whole():
    game = Game("double-pyramid", 1, [0] * 130)
    one = np.ones(1, int)
    line = [*game.actions, max(game.legal_actions())]
    decisions = replay(game.rules, Batch(game.cards[None], one, one), [line]).decisions
    assert decisions[["move", "stage", "action"]][130].tolist() == (131, 3, line[-1])
    assert np.iinfo(decisions["action"].dtype).max >= len(game.rules.action_names)


@pytest.mark.parametrize(
    ("rows", "stock", "switches", "moves", "kind"),
    [
        ("7H / 6C 7D", "6H 2C JC", {}, "pair 7D 6H", "wrong_partner"),
        ("KH / KC 7D", "6H 2C 3C", {"passes": 1}, "draw, draw", "drew_too_soon"),
        ("7H / KC KD", "6H 7C", {}, "draw, pair 6H 7C", "talon_pair"),
        ("7H / 6C KD / KC KS 7D", "6H 2C JC", {}, "pair 7D 6H", "mixed_pair"),
    ],
)
def test_a_pyramid_mistake_is_named_by_its_kind(rows, stock, switches, moves, kind):
    game = laid_out(rules_for("pyramid", **switches), rows, stock)
    *before, last = moves.split(", ")
    game = Game(game.rules, game.cards, before)
    decision = np.zeros(1, decision_dtype(game.rules))
    decision["values"] = Judge().solved_values(game.rules, game.position)
    decision["action"] = game.parse_move(last)
    assert (regrets(decision), kinds(game.rules, decision)) == (1, kind)


@pytest.mark.parametrize("flags", ["--rule passes=2 --seed 3", "--reshuffles 2 --out pyramid"])
def test_a_printed_command_replays_the_losing_move(kabal, tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    shown = kabal("regret", "pyramid", "--agents=greedy", "--deals=1-30", *flags.split()).out
    about, command = shown.splitlines()[-2:]
    assert kabal(*shlex.split(command)[1:], "--out=game.json").code == 0
    game = read_record(Path("game.json")).game
    assert f"move {Judge().loss(game).kept + 1}," in about


def test_a_game_that_a_person_gave_up_loses_what_it_was_worth(kabal, tmp_path):
    for game, deals, lost in (("black-hole", "1-2", 0.5), ("golf", "3-3", 0.242103)):
        spec = EvaluationSpec(GAMES[game], deal_set(GAMES[game].layout, deals))
        games = [Game(game, cards) for cards in spec.batch(np.arange(spec.games)).cards]
        lost = np.mean([solve(each).verdict == "win" for each in games]) if lost == 0.5 else lost
        save_person(tmp_path / game, spec, "Ann", games, [1] * len(games))
        agent = regret(tmp_path / game).agents["Ann"]
        assert [agent.regret, agent.by_kind["gave_up"]] == pytest.approx([lost] * 2, abs=1e-5)
        assert game_regrets(tmp_path / game)["Ann"].regret.mean() == pytest.approx(lost, abs=1e-5)
        assert "giving up" in kabal("regret", tmp_path / game).out


@pytest.mark.parametrize("saved", ["format-1/pyramid-result", "format-2/pyramid-result"])
def test_an_evaluation_from_an_earlier_release_has_its_regret(saved, tmp_path):
    folder = shutil.copytree(PROMISES / saved, tmp_path / "old")
    games, found = (folder / "games.csv").read_bytes(), regret(folder)
    assert all(agent.bounds[1] > 0 for agent in found.agents.values())
    assert (folder / "games.csv").read_bytes() == games


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("saved --deals 1-5", "--deals does not apply to a saved folder"),
        ("saved --seed 2", "--seed does not apply"),
        ("saved --rule passes=2", "--rule does not apply"),
        ("saved --agents solver", "fair agent in saved"),
        (".", "name one, such as saved"),
        ("empty", "not a folder saved by"),
        (str(PROMISES / "format-3/graph-run"), "is a training run"),
    ],
)
def test_what_does_not_fit_a_folder_is_refused_by_name(kabal, folder, monkeypatch, words, cause):
    monkeypatch.chdir(folder.parent)
    Path("empty").mkdir()
    ran = kabal("regret", *words.split())
    assert (ran.code, cause in " ".join(ran.err.split())) == (2, True)
    assert not [*Path("empty").iterdir(), *folder.glob("losses*")]
