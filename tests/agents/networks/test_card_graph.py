import numpy as np
import pytest
import torch

import kabal
from kabal.agents.networks.compiled_cards import CARDS, RAW_CARDS, CompiledCards
from kabal.agents.networks.growing import grown
from kabal.agents.networks.network import Network, built_in_module
from kabal.agents.networks.weights import Shape
from kabal.evaluate import evaluate
from kabal.train import AfterstateVectorEnv, CardGraph, train

CHANGED = [
    kabal.rules_for("golf", columns=3, rows=1),
    kabal.rules_for("golf", reveal=True),
    kabal.rules_for("pyramid", rows=4, overlap=True, draw=3),
]


def afterstates_through_a_game(rules, view="memory"):
    envs, random, seen = AfterstateVectorEnv(rules, 2, view=view), np.random.default_rng(0), []
    after, _ = envs.reset(seed=0)
    for _ in range(40):
        chosen = after.best(random.random(len(after)) - after.cards_left)
        seen.append(after.cells[chosen])
        after = envs.step(chosen).after
    return np.concatenate(seen)


def random_network(rules, architecture, width=20, depth=2):
    torch.manual_seed(0)
    shape = Shape(architecture, width, depth)
    module = built_in_module(shape, rules)
    for weight in module.parameters():
        weight.data += 0.1 * torch.randn_like(weight)
    return shape, Network(architecture, lambda *_: module, rules)


@pytest.mark.parametrize(("architecture", "view"), [(CARDS, "memory"), (RAW_CARDS, "table")])
@pytest.mark.parametrize("rules", [*kabal.GAMES.values(), *CHANGED])
def test_the_compiled_twin_gives_what_torch_gives(rules, architecture, view):
    shape, network = random_network(rules, architecture)
    weights, cells = network.arrays(), afterstates_through_a_game(rules, view)
    assert {name: w.shape for name, w in weights.items()} == shape.tensors(rules.layout.family)
    expected = network.play(rules, cells)
    assert expected.std(0).min() > 0.002
    twin = CompiledCards(weights, architecture == CARDS)
    np.testing.assert_allclose(twin(rules, cells), expected, rtol=1e-3, atol=1e-4)
    assert np.array_equal(twin(rules, cells[7:8]), twin(rules, cells)[7:8])


@pytest.mark.parametrize("game", ["golf", "tuts-tomb"])
def test_a_rank_graph_grows_into_a_card_graph_that_gives_the_same_answers(game):
    rules = kabal.GAMES[game]
    ranks, cards = (random_network(rules, name)[1] for name in ("rank-graph", CARDS))
    cells = afterstates_through_a_game(rules)
    assert np.abs(cards.play(rules, cells) - ranks.play(rules, cells)).max() > 0.1
    cards.load_arrays(grown(ranks.arrays(), cards.arrays()), "the grown network")
    np.testing.assert_allclose(cards.play(rules, cells), ranks.play(rules, cells), atol=1e-4)


@pytest.mark.parametrize("game", kabal.GAMES)
def test_it_trains_and_plays_as_a_users_network(game, tmp_path):
    def network(rank_features, table_features, rules):
        torch.manual_seed(0)
        return CardGraph(rank_features, table_features, rules, 8, 1, features=False)

    train(game, tmp_path, network=network, steps=600, envs=8, weight_decay=0, validation_deals=1)
    before = network(0, 0, kabal.GAMES[game]).state_dict()
    agent = kabal.load_agent(tmp_path, game, network=network)
    for name in ("card.weight", "rounds.0.cards.send.weight", "actor.weight"):
        assert not np.allclose(agent.trained.weights[name], before[name])
    assert evaluate(game, {"it": agent}, "1-2").agents["it"].illegal == 0


def test_init_grows_the_shipped_agent_and_begins_by_playing_as_it_does(tmp_path):
    grow = {"init": "ppo", "architecture": CARDS, "learning_rate": 0, "validation_deals": 1}
    train("pyramid", tmp_path, steps=1, envs=4, **grow)
    cards, ranks = (kabal.load_agent(name, "pyramid") for name in (tmp_path, "ppo"))
    assert cards.trained.network == Shape(CARDS, 48, 3)
    cells = afterstates_through_a_game(cards.rules)
    assert cards.values(cells) == pytest.approx(ranks.values(cells), abs=1e-4)


def test_the_layouts_graph_says_which_card_lies_right_on_which():
    golf, pyramid = (kabal.GAMES[name].layout.covered_by for name in ("golf", "pyramid"))
    assert (golf.dtype, golf.shape, golf.sum(), pyramid.sum()) == (bool, (35, 35), 28, 42)
    assert np.flatnonzero(golf[0]).tolist() == [7] and not golf[28:].any()
    assert [np.flatnonzero(row).tolist() for row in pyramid[:3]] == [[1, 2], [3, 4], [4, 5]]
