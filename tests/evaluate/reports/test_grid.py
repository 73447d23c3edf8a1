import numpy as np
import pytest
from scipy import stats

from kabal import GAMES
from kabal.core.errors import InputError
from kabal.evaluate import evaluate
from kabal.evaluate.reports.bootstrap import mean_interval
from kabal.evaluate.reports.grid import MEAN, grid_of
from kabal.evaluate.reports.samples import Sample, reference_samples
from kabal.evaluate.statistics import wilson

BOTH = ("putt-putt", "pyramid")


def played(agents="greedy", deals="1-100", games=BOTH, **options):
    return [evaluate(game, agents, deals, **options) for game in games]


def coin(seed, rate=0.5, deals=4000):
    won = np.random.default_rng(seed).random((deals, 1)) < rate
    return Sample("golf", "coin", "", np.arange(deals), won, np.zeros_like(won), False)


def test_a_cell_is_the_evaluations_figure_and_the_mean_is_over_the_games():
    results = played()
    cells = grid_of({"a": results}, {}).cells
    standings = [result.agents["greedy"] for result in results]
    assert [cells[game]["greedy"].interval for game in BOTH] == [s.interval for s in standings]
    assert cells[MEAN]["greedy"].win_rate == np.mean([s.win_rate for s in standings])


def test_an_agent_that_missed_a_game_has_no_mean():
    grid = grid_of({"a": played(), "b": played("random", games=["pyramid"])}, {})
    assert list(grid.cells[MEAN]) == ["greedy"]


def test_seeds_are_pooled_and_are_then_the_sample():
    results = {f"run{seed}": played(seed=seed) for seed in range(3)}
    rates = [some[0].agents["greedy"].win_rate for some in results.values()]
    grid = grid_of(results, {"runs": "run*"})
    expected = stats.ttest_1samp(rates, 0).confidence_interval()
    assert grid.cells["putt-putt"]["runs"].interval == pytest.approx(expected)
    assert "over 3 training seeds" in grid.notes[0]


def test_runs_of_one_recipe_pool_themselves():
    (result,) = played({"seed-0": "greedy", "seed-1": "random"}, games=["pyramid"])
    for seed, totals in enumerate(result.by_agent.values()):
        totals.settings = {"recipe": "x", "seed": seed}
    assert list(grid_of({"a": [result]}, {}).agents) == ["seed-*"]


def test_the_same_games_in_two_folders_count_once_and_other_games_are_named_apart():
    assert list(grid_of({"a": played(), "b": played()}, {}).agents) == ["greedy"]
    grid = grid_of({"a": played(), "b": played(deals="1-50")}, {})
    assert list(grid.agents) == ["a:greedy", "b:greedy"]
    assert "b:greedy: 50 deals (1-50)." in grid.notes


def test_the_bootstrap_knows_that_games_share_their_deals():
    sample = coin(0)
    alone = np.ptp(wilson(sample.won.mean(), 4000))
    assert np.ptp(mean_interval([[sample]] * 4)) == pytest.approx(alone, rel=0.1)
    assert np.ptp(mean_interval([[coin(n)] for n in range(4)])) == pytest.approx(alone / 2, rel=0.1)
    assert np.ptp(mean_interval([[coin(n, rate) for n, rate in enumerate((0.3, 0.5, 0.7))]])) > 0.25


@pytest.mark.parametrize("game", GAMES)
def test_the_shipped_reference_is_what_the_agents_do(game):
    shipped = {sample.agent: sample.won for sample in reference_samples(game)}
    assert list(shipped) == ["random", "greedy", "ppo", "search", "planner", "solver"]
    result = evaluate(game, ["random", "greedy", "ppo"], "1-60")
    for agent, allowed in {"random": 0, "greedy": 0, "ppo": 1}.items():  # a network may round
        assert (result.won(agent) != shipped[agent][:60]).sum() <= allowed


def test_the_reference_is_cut_to_the_users_deals():
    results = played({"mine": "greedy"}, "1951-2050", ["putt-putt"])
    grid = grid_of({"a": results}, {}, reference=True)
    assert grid.cells["putt-putt"]["greedy"] == grid.cells["putt-putt"]["mine"]
    assert "planner: 50 deals (1951-2000)." in grid.notes


@pytest.mark.parametrize(
    "options", [{"deals": "fresh:5"}, {"deals": "9999-10001"}, {"reshuffles": 2}, {"columns": 5}]
)
def test_the_reference_is_refused_where_it_would_not_be_like_for_like(options):
    with pytest.raises(InputError, match="the reference results are for"):
        grid_of({"a": played(games=["golf"], **options)}, {}, reference=True)
