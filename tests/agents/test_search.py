import ast
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

import kabal
from kabal import GAMES, Game, InputError, fair_optimum, load_agent
from kabal.agents import search
from kabal.agents.loading import SHIPPED
from kabal.agents.networks.scoring import sigmoid
from kabal.agents.search import Search
from kabal.evaluate import evaluate
from tests.laid_out import laid_out


def won_or_not(cells):
    """Knows nothing of a Golf position but whether it is won."""
    return np.where(np.asarray(cells)[:, :35].any(axis=1), 0.1, 1 - 1e-3)


def test_with_nodes_enough_and_no_knowledge_it_finds_the_best_move():
    game = laid_out("golf", {0: "8H", 1: "6H", 2: "4H"}, waste="5S", stock="?7C ?3C")
    odds = fair_optimum(game).moves
    best = Search(game.rules, won_or_not, 10**5)([game.observation()], [game.mask()])[0]
    assert odds[best] == max(odds.values()) > min(odds.values())
    assert Search(game.rules, won_or_not, 1)([game.observation()], [game.mask()])[0] != best


@pytest.mark.parametrize("game", ["golf", "black-hole", "tuts-tomb"])
@pytest.mark.parametrize("nodes", [80, 500])
def test_it_scores_no_more_afterstates_than_its_budget(game, nodes):
    values, scored, most = load_agent("ppo", game).values, [], 0
    agent = Search(GAMES[game], lambda cells: scored.append(len(cells)) or values(cells), nodes)
    position = Game(GAMES[game], 4)
    while len(position.actions) < 40 and not position.over:
        scored.clear()
        position.step(agent([position.observation()], [position.mask()])[0])
        most = max(most, sum(scored))
    assert nodes / 10 < most <= nodes


@pytest.mark.parametrize("nodes", [1, 10, 34, 60, 300])
def test_the_budget_holds_in_a_position_with_many_choices(nodes):
    game, scored = Game("golf", 920, [0, 1, 2, 2, 7, 7, 2, 0, 0, 7, 2, 1, 6, 3, 6, 5]), []
    assert len(kabal.afterstates("golf", [game.observation()])) > 32
    agent = Search(game.rules, lambda cells: scored.append(len(cells)) or won_or_not(cells), nodes)
    assert agent([game.observation()], [game.mask()])[0] in game.legal_actions()
    assert 0 < sum(scored) <= nodes


def test_its_values_are_the_same_to_the_last_bit_on_any_processor():
    logits = np.array([-30, -2.5, -0.1, 0, 1e-3, 0.7, 15], np.float32)
    assert sigmoid(logits) == pytest.approx(expit(logits.astype(float)), rel=1e-7)
    odds = 1 + 2.5 / 2**20 + (2.5 / 2**20) ** 2 / 2  # Python's floats round alike everywhere
    for _ in range(20):
        odds *= odds
    assert sigmoid(-logits)[1] == odds / (1 + odds)


def test_it_wins_more_than_the_network_alone():
    result = evaluate("tuts-tomb", ["ppo", "search"], "1000001-1000080")
    gained = result.won("search").astype(int) - result.won("ppo")
    assert gained.mean() > 2 * gained.std() / len(gained) ** 0.5


def test_it_searches_over_a_run_and_its_budget_is_saved():
    name = f"search:{SHIPPED / 'golf'}"
    ours, theirs = evaluate("golf", ["search", name], "1-5", search_nodes=60).agents.values()
    assert (ours.cards_left, ours.settings) == (theirs.cards_left, theirs.settings)
    assert ours.settings["nodes"] == 60
    with pytest.raises(InputError, match="'runs/gone' is no folder"):
        load_agent("search:runs/gone", "golf")
    with pytest.raises(InputError, match="from 1 to 1,000,000 nodes"):
        load_agent("search", "golf", nodes=10**7)


def test_it_imports_only_public_names():
    imports = [
        n
        for n in ast.walk(ast.parse(Path(search.__file__).read_text()))
        if isinstance(n, ast.ImportFrom)
    ]
    names = {a.name for n in imports if n.module.startswith("kabal") for a in n.names}
    assert names <= set(kabal.__all__)
