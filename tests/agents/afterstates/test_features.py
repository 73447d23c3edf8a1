"""Saved weights depend on these numbers. Add versions beside them; never change them."""

from pathlib import Path

import numpy as np
import pytest

from kabal import GAMES, Game, afterstates, solve
from kabal.agents.afterstates.features import network_inputs
from kabal.agents.afterstates.golf import columns as golf
from kabal.agents.afterstates.pyramid import columns as pyramid
from tests.laid_out import laid_out


@pytest.mark.parametrize("game", GAMES)
def test_version_1_of_the_features_is_what_the_first_weights_were_trained_on(game):
    with np.load(Path(__file__).with_name("features-1.npz")) as golden:
        ranks, table = afterstates(game, golden[f"{game}/observations"], max_choices=32).features()
        for name, ours in {"ranks": ranks, "table": table}.items():
            then = golden[f"{game}/{name}"]
            np.testing.assert_allclose(ours[..., : then.shape[-1]], then, atol=1e-6, strict=True)


@pytest.mark.parametrize("game", GAMES)
def test_version_2_is_what_the_graph_networks_were_trained_on(game):
    with np.load(Path(__file__).with_name("features-2.npz")) as golden:
        after = afterstates(game, golden[f"{game}/observations"], max_choices=32)
        for name, ours in {**after.features()._asdict(), "relations": after.relations()}.items():
            np.testing.assert_allclose(ours, golden[f"{game}/{name}"], atol=1e-6, strict=True)


def named(game, family):
    """The features, by name, for the game as it stands."""
    ranks, table, _, relations = network_inputs(game.rules, game.observation()[None])
    rows, whole = ranks[0].view(family.RANK_ROW)[:, 0], table[0].view(family.TABLE_ROW)[0]
    return rows, whole, dict(zip(family.RELATIONS, relations[0].swapaxes(0, 1), strict=True))


def test_a_golf_rank_is_related_to_what_covers_it_and_to_the_run_on_it():
    game = laid_out("golf", {0: "7H", 7: "6H", 1: "KH"}, waste="2S", stock="?5S")
    _, _, relations = named(game, golf)
    assert (np.argwhere(relations["over"]) + 1).tolist() == [[7, 6]]
    assert (relations["under"] == relations["over"].T).all()
    assert (np.flatnonzero(relations["run"][5 - 1]) + 1).tolist() == [6, 7]


def test_no_black_hole_position_on_a_winning_line_is_said_to_have_no_end():
    game = Game("black-hole", 1)
    line = solve(game).actions
    last = Game("black-hole", 1, line).observation()[51]
    for action in line:
        assert named(game, golf)[0]["may_end"][last - 1] == 1
        game.step(action)
    apart = laid_out("black-hole", {0: "6H", 1: "9H", 2: "TH"}, waste="5S")
    assert named(apart, golf)[1]["no_end"] == 1


@pytest.mark.parametrize(("stock", "too_late"), [("2S 8S 3S 7S", 0), ("7S 3S 2S 8S", 1)])
def test_a_pyramid_card_is_too_late_if_its_partner_passes_while_it_is_covered(stock, too_late):
    game = laid_out("pyramid-one-pass", {0: "6H", 1: "5H"}, stock=stock)
    assert named(game, pyramid)[0]["too_late"][6 - 1] == too_late
