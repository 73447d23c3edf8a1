"""A regret is a figure that can be true, and its intervals hold the truth 19 times in 20."""

import numpy as np
import pytest

from kabal import GAMES
from kabal.deals.sets import deal_set
from kabal.evaluate.spec import EvaluationSpec
from kabal.regrets.decisions import decision_dtype, regrets
from kabal.regrets.sampling import Shipped, shipped_for
from kabal.regrets.summary import summarise, summarise_positions

GOLF, TRIALS = GAMES["golf"], 500
LEAST_COVERAGE = 0.93  # two standard errors under 95%


def summary(lost, optima):
    """Of games that give up `lost` in one decision each, a row for each tableau."""
    decisions = np.zeros(lost.size, decision_dtype(GOLF))
    decisions["deal"], decisions["repeat"] = np.indices(lost.shape).reshape(2, -1)
    decisions["move"], decisions["values"][:, 1] = 1, np.repeat(optima, lost.shape[1])
    decisions["values"][:, 0] = decisions["values"][:, 1] - lost.ravel()
    spec = EvaluationSpec(GOLF, deal_set(GOLF.layout, f"1-{len(lost)}"), 0, lost.shape[1])
    decisions["deal"] += 1
    return summarise(spec, decisions, np.zeros(lost.size, bool))


def holds(interval, truth):
    return interval[0] <= truth <= interval[1]


def test_a_lucky_game_does_not_give_up_more_than_there_was():
    agent = summary(np.array([[0.43]]), [0.25])
    assert (agent.regret, agent.share_of_optimum) == (0.25, 0)
    assert (agent.interval, agent.share_of_optimum_interval) == ((0, 0.25), (0, 1))
    assert sum(agent.by_stage.values()) == pytest.approx(0.25)


@pytest.mark.parametrize(("tableaux", "repeats"), [(1, 16), (3, 1), (20, 1), (20, 8), (300, 2)])
@pytest.mark.parametrize(("share", "erring"), [(0.97, 0.1), (0.15, 0.9)], ids=["planner", "greedy"])
def test_the_intervals_of_own_games_cover(tableaux, repeats, share, erring):
    random, covered = np.random.default_rng(0), []
    for _ in range(TRIALS):
        optima = random.beta(0.6, 1.8, tableaux)  # mean 0.25, and as uneven as Golf's
        luck = random.gamma(2, 0.5, (tableaux, repeats))
        lost = (1 - share) * optima[:, None] * luck * (random.random(luck.shape) < erring) / erring
        agent, optimum = summary(lost, optima), optima[0] if tableaux == 1 else 0.25
        assert holds(agent.interval, agent.regret)
        assert holds(agent.share_of_optimum_interval, agent.share_of_optimum)
        regret = (1 - share) * optimum
        covered.append(
            [holds(agent.interval, regret), holds(agent.share_of_optimum_interval, share)]
        )
    assert np.mean(covered, axis=0).min() >= LEAST_COVERAGE


@pytest.mark.parametrize("erring", [0.02, 1])
def test_the_interval_on_positions_covers_and_is_narrow(erring):
    random, everything = np.random.default_rng(0), shipped_for(GOLF).sample(None, 0)
    decisions = everything.shipped.decisions
    worst, best = np.nanargmin(decisions["values"], 1), np.nanargmax(decisions["values"], 1)
    decisions["action"] = np.where(random.random(len(best)) < erring, worst, best)
    truth = regrets(decisions).mean()
    tableaux = [np.flatnonzero(decisions["deal"] == deal) for deal in np.unique(decisions["deal"])]
    covered = []
    for _ in range(TRIALS):
        drawn = random.choice(len(tableaux), 30, replace=False)
        few = decisions[np.concatenate([tableaux[index] for index in drawn])]
        sample = Shipped(GOLF, None, few, 30, 0).sample(None, 0)
        covered.append(holds(summarise_positions(sample, few["action"]).interval, truth))
    assert np.mean(covered) >= LEAST_COVERAGE
    assert np.ptp(summarise_positions(everything, decisions["action"]).interval) < 0.4 * truth
