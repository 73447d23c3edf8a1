import numpy as np
import pytest

from kabal import GAMES
from kabal.evaluate import regret
from kabal.regrets.decisions import best_values
from kabal.regrets.sampling import shipped_for

TRIALS, LEAST_COVERAGE = 500, 0.93  # two standard errors under 95%


@pytest.fixture(scope="module")
def shipped():
    return shipped_for(GAMES["golf"])


@pytest.fixture(scope="module")
def policies(shipped):
    """Each one's regret in every position. Like a real policy, it goes by the observation."""
    luck = shipped.observations @ np.random.default_rng(0).random(119) * 1000 % 1
    return {
        "poor": shipped.gaps * (luck < 0.5),
        "good": shipped.gaps * (luck < 0.1) * (shipped.gaps < 0.1),
        "seldom illegal": np.where(
            luck < 0.02, best_values(shipped.decisions), shipped.gaps * (luck > 0.9)
        ),
    }


@pytest.mark.parametrize(("count", "asked"), [(30, 30), (1000, 200), (1000, 1000)])
def test_the_estimate_is_unbiased_and_its_interval_covers(shipped, policies, count, asked):
    samples = [shipped.sample(count, seed).part(np.arange(asked)) for seed in range(TRIALS)]
    for lost in policies.values():
        means, intervals = zip(*(s.estimate(lost[s.rows]) for s in samples), strict=True)
        assert np.mean(means) == pytest.approx(lost.mean(), abs=3 * np.std(means) / TRIALS**0.5)
        assert np.mean([low <= lost.mean() <= high for low, high in intervals]) >= LEAST_COVERAGE


def test_it_is_narrower_than_an_even_sample(shipped, policies):
    lost, samples = policies["poor"], (shipped.sample(1000, seed) for seed in range(100))
    spread = np.std([sample.estimate(lost[sample.rows])[0] for sample in samples])
    assert spread < 0.65 * lost.std() / 1000**0.5


@pytest.mark.parametrize("count", [1, 20_000, 42_622, 42_623])
def test_the_positions_are_as_many_as_asked_for_and_distinct(shipped, count):
    rows = shipped.sample(count, 1).rows
    assert len(rows) == len(set(map(bytes, shipped.observations[rows]))) == count


def test_every_distinct_position_gives_the_figure_of_them_all():
    def last(observations, masks):
        return (masks * np.arange(8)).argmax(axis=1)

    whole, distinct = (regret("putt-putt", last, positions=n).agents["last"] for n in (None, 7055))
    for figure in ("regret", "interval", "mistake_rate", "by_stage", "by_kind"):
        assert getattr(distinct, figure) == pytest.approx(getattr(whole, figure))


def test_a_thousand_positions_tell_the_baselines_apart():
    found = regret("golf", ["ppo", "greedy", "random"], positions=1000)
    ends = [end for agent in found.agents.values() for end in agent.interval]
    assert ends == sorted(ends) and found.shipped_positions == 1000
