"""By seeded simulation, every interval holds the truth 19 times in 20.

Those of a regret are in regrets/test_summary.py, and those of advice in play/test_advice.py.
"""

from functools import cache

import numpy as np
import pytest

from kabal import GAMES
from kabal.deals.sets import deal_set
from kabal.evaluate import Result, evaluate
from kabal.evaluate.players.playing import Episodes
from kabal.evaluate.reports.comparing import compare
from kabal.evaluate.reports.grid import MEAN, grid_of
from kabal.evaluate.result import Totals
from kabal.evaluate.spec import EvaluationSpec
from kabal.evaluate.statistics import rate_interval
from kabal.solvers.fair.optimum import known_optimum

TRIALS = 400
LEAST_COVERAGE = 0.925  # a little over two standard errors under 95%


def coverage(trial):
    """The worst of the figures, each of which `trial(random)` gives as (interval, truth)."""
    random = np.random.default_rng(0)
    held = [[low <= truth <= high for (low, high), truth in trial(random)] for _ in range(TRIALS)]
    return np.mean(held, axis=0).min()


def result(won, game="golf", scores=None, undecided=None, deals=None):
    """As if played. The outcomes are by agent, with a row per deal and a column per reshuffle."""
    tableaux, repeats = next(iter(won.values())).shape
    deals = deal_set(GAMES[game].layout, f"1-{tableaux}" if deals is None else deals)
    spec = EvaluationSpec(GAMES[game], deals, reshuffles=repeats if repeats > 1 else None)
    by_agent, none = {}, np.zeros(spec.games, int)
    for name, wins in won.items():
        score = scores[name] if scores else none
        open_ = (undecided or {}).get(name, none > 0).ravel()
        by_agent[name] = Totals(spec.games, {}, open_.any())
        by_agent[name].add(Episodes(wins.ravel(), none, score, none, none > 0, open_, None, 0))
    return Result(spec, by_agent)


def seeds(random, name, count, ease, rate):
    """Runs whose win rates are spread about `rate`, and which win much the same deals."""
    rates = random.normal(rate, rate / 8, count)
    luck = np.where(random.random((count, *ease.shape)) < 0.7, ease, random.random(ease.shape))
    return {f"{name}{n}": luck[n] < rates[n] for n in range(count)}


@cache
def golf_optima():
    return np.array([known_optimum(GAMES["golf"], deal) for deal in range(1, 1101)])


@pytest.mark.parametrize(("tableaux", "repeats"), [(20, 1), (300, 1), (1, 40), (8, 10), (100, 10)])
def test_two_agents_and_their_difference(tableaux, repeats):
    def trial(random):
        optima = random.choice(golf_optima(), (tableaux, 1))
        luck = random.random((tableaux, repeats))
        report = compare({"": result({"a": luck < 0.8 * optima, "b": luck < 0.5 * optima})})
        optimum, (pair,) = optima.item() if tableaux == 1 else golf_optima().mean(), report["pairs"]
        yield report["agents"]["a"]["interval"], 0.8 * optimum
        yield report["agents"]["b"]["interval"], 0.5 * optimum
        yield pair["interval"], 0.3 * optimum

    assert coverage(trial) >= LEAST_COVERAGE


@pytest.mark.parametrize(("tableaux", "share"), [(5, 0.97), (40, 0.15), (60, 0.97)])
def test_the_share_of_the_optimum_and_the_mean_optimum(tableaux, share):
    def trial(random):
        deals = random.choice(1100, tableaux, replace=False)
        optima = golf_optima()[deals]
        won = random.random((tableaux, 4)) < share * optima[:, None]
        standing = result({"a": won}, deals=deals + 1).agents["a"]
        assert 0 <= standing.share_of_optimum <= 1
        yield standing.share_of_optimum_interval, share
        yield standing.interval, share * golf_optima().mean()
        yield rate_interval(optima), golf_optima().mean()

    assert coverage(trial) >= LEAST_COVERAGE


def test_a_solver_that_leaves_games_undecided():
    def trial(random):
        ease = random.random((100, 1))
        undecided = (ease > 0.3) & (ease < 0.5)  # the hardest wins, and some losses
        won = {"solver": ease <= 0.3, "a": ease < 0.1}
        report = compare({"": result(won, undecided={"solver": undecided})})
        yield report["agents"]["solver"]["interval"], 0.45
        yield report["pairs"][0]["interval"], 0.35

    assert coverage(trial) >= LEAST_COVERAGE


@pytest.mark.parametrize(("count", "deals"), [(2, 50), (2, 3000), (5, 300)])
def test_training_seeds_in_a_game_and_in_the_mean_of_games(count, deals):
    rates = {"golf": 0.2, "putt-putt": 0.6}

    def trial(random):
        ease = random.random((deals, 1))
        games = [result(seeds(random, "a", count, ease, rates[game]), game) for game in rates]
        cells = grid_of({"": games}, {"a": "a*"}).cells
        for game, rate in (rates | {MEAN: 0.4}).items():
            yield cells[game]["a"].interval, rate

    assert coverage(trial) >= LEAST_COVERAGE


@pytest.mark.parametrize(("first", "second", "deals"), [(2, 5, 2000), (5, 5, 50)])
def test_the_difference_of_two_groups_of_seeds(first, second, deals):
    def trial(random):
        ease = random.random((deals, 1))
        won = seeds(random, "a", first, ease, 0.4) | seeds(random, "b", second, ease, 0.3)
        (pair,) = compare({"": result(won)}, {"a": "a*", "b": "b*"})["pairs"]
        yield pair["interval"], 0.1 if pair["first"] == "a" else -0.1

    assert coverage(trial) >= LEAST_COVERAGE


@pytest.mark.parametrize("game", ["golf", "par-pyramid", "pyramid-one-pass"])
def test_scores_of_each_scoring_and_their_difference(game):
    names, deals = ("greedy", "random"), 30
    scores = evaluate(game, names, "1000001-1002000").rows()["score"].reshape(2, -1)
    means, won = scores.mean(axis=1), dict.fromkeys(names, np.zeros((deals, 1), bool))

    def trial(random):
        drawn = dict(zip(names, random.choice(scores, deals, axis=1), strict=True))
        report = compare({"": result(won, game, drawn)})
        yield from zip((report["agents"][n]["score_interval"] for n in names), means, strict=True)
        yield report["pairs"][0]["score"]["interval"], means[0] - means[1]

    assert coverage(trial) >= LEAST_COVERAGE


def test_no_wins_at_all_do_not_prove_a_mean_of_zero():
    games = [result({"a": np.zeros((50, 1), bool)}, game) for game in ("golf", "golf-strict")]
    cells = grid_of({"": games}, {}).cells
    assert cells[MEAN]["a"].interval == cells["golf"]["a"].interval > (0, 0.05)
