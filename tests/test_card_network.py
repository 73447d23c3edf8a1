import numpy as np
import pytest
import torch

import kabal
from examples.card_network import EDGES, Cards, RawCards
from kabal.evaluate import evaluate
from kabal.train import train

CHANGED = [
    kabal.rules_for("golf", columns=3, rows=1),
    kabal.rules_for("golf", reveal=True),
    kabal.rules_for("pyramid", rows=4, overlap=True, draw=3),
]


@pytest.mark.parametrize("game", [*kabal.GAMES, *CHANGED])
def test_it_trains_and_plays_in_any_game(game, tmp_path):
    def network(rank_features, table_features, rules):
        torch.manual_seed(0)
        return Cards(rank_features, table_features, rules, 8, 1, features=False)

    train(game, tmp_path, network=network, steps=600, envs=8, weight_decay=0, validation_deals=1)
    before = network(0, 0, kabal.rules_for(game)).state_dict()
    agent = kabal.load_agent(tmp_path, game, network=network)
    for name in ("card.weight", "rounds.0.cards.own.weight", "actor.weight"):
        assert not np.allclose(agent.trained.weights[name], before[name])
    assert evaluate(game, {"it": agent}, "1-2").agents["it"].illegal == 0


@pytest.mark.parametrize("game", ["golf", "tuts-tomb"])
@pytest.mark.parametrize("network", [Cards, RawCards])
def test_only_the_switch_lets_it_read_the_features(game, network):
    after = kabal.afterstates(game, [kabal.Game(game, deal).observation() for deal in range(1, 9)])
    ranks, table, cells, relations = map(torch.as_tensor, after.inputs())
    module = network(ranks.shape[2], table.shape[1], after.rules)
    given, blank = (module(x * ranks, x * table, cells.long(), x * relations) for x in (1, 0))
    assert given[:, 0].std() > 0
    assert torch.equal(given, blank) == (network is RawCards)


def test_a_card_is_told_the_ranks_of_the_cards_that_it_touches():
    rules = kabal.GAMES["golf"]
    cells = torch.zeros(1, len(kabal.Game("golf", 1).observation()), dtype=torch.int64)
    cells[0, [0, 7, 1, 8]] = torch.tensor([5, 6, 13, 1])  # a six on a five, and an ace on a king
    inputs = RawCards(0, 0, rules)._read(cells)[2]
    meetings = inputs[0, :, : EDGES * 5].unflatten(1, (EDGES, 5))
    # Card, edge (right over or right under), and ranks apart from -2 to 2. Golf does not wrap.
    assert meetings.nonzero().tolist() == [[0, 0, 3], [7, 1, 1]]


def test_the_layouts_graph_says_which_card_lies_right_on_which():
    golf, pyramid = (kabal.GAMES[name].layout.covered_by for name in ("golf", "pyramid"))
    assert (golf.dtype, golf.shape, golf.sum(), pyramid.sum()) == (bool, (35, 35), 28, 42)
    assert np.flatnonzero(golf[0]).tolist() == [7] and not golf[28:].any()
    assert [np.flatnonzero(row).tolist() for row in pyramid[:3]] == [[1, 2], [3, 4], [4, 5]]
