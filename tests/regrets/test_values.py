"""Values, losing moves and bounds against plain recursions, on layouts small enough for those."""

from dataclasses import replace
from itertools import islice, permutations

import numpy as np
import pytest

from kabal import Game, rules_for
from kabal.deals.sets import ListedDeals
from kabal.evaluate import regret
from kabal.evaluate.spec import Batch
from kabal.games.cards import HIDDEN
from kabal.games.catalogue import title
from kabal.games.engine import batch
from kabal.games.layouts import columns
from kabal.regrets.decisions import Played
from kabal.regrets.labelling import open_decisions
from kabal.regrets.values import Certainty, Judge, loses_every_order
from kabal.solvers.solution import Budget
from tests.solvers.golf.plain import TWO_PEAKS, fair_moves, random_game
from tests.solvers.pyramid.positions import laid_out, small_game

PYRAMIDS = [
    rules_for("pyramid"),
    rules_for("pyramid", passes=1),
    rules_for("pyramid", passes=2, goal="all", overlap=True),
    rules_for("pyramid-unlimited"),
    rules_for("tuts-tomb"),
    rules_for("apophis", passes=2),
    rules_for("giza"),
]


def plain_chance(rules, worlds, known):
    """The best share of these positions, which look alike, that one way of playing can win."""
    observations, masks = batch.observe_all(rules, worlds[:1])
    if (key := observations.tobytes()) not in known:
        chances = [float(batch.outcomes(rules, worlds[:1]).cards_left[0] == 0)]
        for action in np.flatnonzero(masks):
            after = worlds.copy()
            batch.move_all(rules, after, np.full(len(after), action))
            chances.append(plain_optimum(rules, after, known))
        known[key] = max(chances)
    return known[key]


def plain_optimum(rules, worlds, known):
    alike = {}
    for row, observation in enumerate(batch.observe_all(rules, worlds)[0]):
        alike.setdefault(observation.tobytes(), []).append(row)
    return sum(len(r) * plain_chance(rules, worlds[r], known) for r in alike.values()) / len(worlds)


def plain_values(game, known):
    """With every card known."""
    rules, values = replace(game.rules, reveal=True), {}
    for action in game.legal_actions():
        after = Game(rules, game.cards, [*game.actions, action])
        values[action] = plain_chance(rules, after.position, known)
    return values


def erratic(observations, masks):
    """It goes by the observation alone, and removes a card more often than it draws."""
    luck = (observations @ np.arange(observations.shape[1]))[:, None] * np.arange(3, 999, 7) % 11
    return (masks * (1 + luck[:, : masks.shape[1]])).argmax(axis=1)


def played_out(game):
    while not game.over:
        game.step(int(erratic(game.observation()[None], game.mask()[None])[0]))
    return game


def small_games(rules, count, hidden=11):
    def deal():
        if rules in PYRAMIDS:
            return small_game(rules, rng)
        slots = TWO_PEAKS if rules.face_down else columns(4, 2)
        stock = min(rules.layout.stock_size, 4)
        return random_game(rng, slots, stock, rules.kings, face_down=rules.face_down).after(0)

    rng = np.random.default_rng(3)
    games = (deal() for _ in range(500))
    small = (g for g in games if g.position["unseen"].sum() <= hidden and len(g.cards) < 19)
    return list(islice(small, count))


@pytest.mark.parametrize(
    "rules", [*PYRAMIDS, *map(rules_for, ["tripeaks", "black-hole"])], ids=title
)
def test_values_and_the_losing_move_are_those_of_a_plain_recursion(rules):
    losses = 0
    for game in map(played_out, small_games(rules, 8)):
        history, known = game.history()[:-1], {}
        plain = [plain_values(each, known) for each in history]
        assert not history or [each.moves for each in Judge().values(history)] == plain
        falls = [at for at, a in enumerate(game.actions) if plain[at][a] < max(plain[at].values())]
        loss = Judge().loss(game)
        assert falls == ([loss.kept] if loss else [])
        if loss:
            hidden = 14 in history[loss.kept].observation()
            assert loss.certainty == ("unproven" if hidden else "proven")
            assert Game(game.rules, game.cards, [*game.actions[: loss.kept], *loss.line]).won
            losses += 1
        one = Played(
            Batch(game.cards[None], np.ones(1, int), np.zeros(1, int)), {"": [game.actions]}
        )
        rows = open_decisions(game.rules, Judge(), one)[""]["values"]
        assert [{a: v for a, v in enumerate(row) if v == v} for row in rows.tolist()] == [
            values
            for each, values in zip(history, plain, strict=True)
            if 14 not in each.observation()
        ]
    assert losses


def test_golf_has_the_fair_values_of_a_plain_recursion():
    for game in small_games(rules_for("golf"), 3):
        (values,) = Judge().values([game])
        assert (values.certainty, values.moves) == (
            "exact",
            pytest.approx(fair_moves(game), abs=1e-5),
        )


def every_order(game):
    """The deal, under each order of the cards that its player cannot see."""
    slots, stock = len(game.rules.layout.slots), game.rules.layout.stock_size
    position = game.position[0]
    places = [*np.flatnonzero(position["tableau"][:slots] & HIDDEN)]
    places += [*len(game.cards) - 1 - np.flatnonzero(position["stock"][:stock] & HIDDEN)]
    orders = list(permutations(game.cards[places]))
    cards = np.tile(game.cards, (len(orders), 1))
    cards[:, places] = orders
    return cards


@pytest.mark.parametrize("rules", [*PYRAMIDS, rules_for("golf")], ids=title)
def test_the_bounds_hold_the_true_regret_and_an_exact_total_is_it(rules):
    truths = []
    for game in small_games(rules, 5, hidden=4):
        cards, small = every_order(game), game.rules
        found = regret(small, erratic, ListedDeals(small.layout, cards), bounds=True)
        agent, optimum = (
            found.agents["erratic"],
            plain_optimum(small, batch.start_all(small, cards), {}),
        )
        truth, (low, high) = optimum - agent.win_rate, agent.bounds
        assert agent.proven - 1e-9 <= low - 1e-9 <= truth <= high + 1e-9
        assert high == pytest.approx(agent.proven + agent.unproven)
        assert found.exact == (rules.passes == "unlimited" or not rules.layout.stock_size)
        assert agent.regret == (pytest.approx(truth) if found.exact else None)
        assert found.optimum_bounds[0] - 1e-9 <= optimum <= found.optimum_bounds[1] + 1e-9
        truths.append(truth)
    assert any(truths)


def test_a_search_that_runs_out_never_names_a_move_wrongly():
    certainties = set()
    for deal in range(1, 16):
        game = played_out(Game("giza", deal))
        sure, short = Judge().loss(game), Judge(Budget(nodes=3000)).loss(game)
        certainties.add(short and short.certainty)
        if short and short.certainty == Certainty.UNDECIDED:
            assert short.kept <= (sure.kept if sure else 0)
        else:
            assert (short and short.kept) == (sure and sure.kept)
    assert {Certainty.PROVEN, Certainty.UNDECIDED} <= certainties


def test_a_move_that_loses_the_relaxed_game_loses_every_order():
    # The 7H under the 6C needs the other six, and the stock has none.
    game = laid_out(rules_for("pyramid"), "7H / 6C 7D", "6H 2C JC")
    game.step("pair 7D 6H")
    game = played_out(game)
    assert loses_every_order(game, Judge().loss(game))
    game = laid_out(rules_for("pyramid", passes=1), "7H / 6C 7D", "2C 6H JC")
    for move in ["draw"] * 3:
        game.step(move)
    game = played_out(game)
    assert not loses_every_order(game, Judge().loss(game))
