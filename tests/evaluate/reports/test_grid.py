import numpy as np
import pytest

from kabal import GAMES
from kabal.core.errors import InputError
from kabal.core.figures import Figure
from kabal.evaluate import evaluate
from kabal.evaluate.reports import figure
from kabal.evaluate.reports.comparing import compare
from kabal.evaluate.reports.grid import MEAN, grid_of
from kabal.evaluate.reports.reference import reference_samples

BOTH = ("putt-putt", "pyramid")


def played(agents="greedy", deals="1-100", games=BOTH, **options):
    return [evaluate(game, agents, deals, **options) for game in games]


def test_a_cell_is_the_evaluations_figure_and_the_mean_is_over_the_games():
    results = played()
    cells = grid_of({"a": results}, {}).cells
    standings = [result.agents["greedy"] for result in results]
    assert [cells[game]["greedy"].interval for game in BOTH] == [s.interval for s in standings]
    assert cells[MEAN]["greedy"].win_rate == np.mean([s.win_rate for s in standings])


def test_the_figure_has_a_point_and_an_interval_for_each_cell():
    grid, drawn = grid_of({"a": played()}, {}), Figure()
    figure._draw(grid, drawn)
    cells, (axes,) = [row["greedy"] for row in grid.cells.values()], drawn.axes
    assert list(axes.lines[0].get_xdata()) == [cell.win_rate for cell in cells]
    ends = [tuple(line[:, 0]) for line in axes.collections[0].get_segments()]
    assert ends == [cell.interval for cell in cells]
    printed = [float(text.get_text()) for text in axes.texts[: len(cells)]]
    assert printed == [round(100 * cell.win_rate, 1) for cell in cells]


def test_the_best_fair_play_is_exact_where_it_is_known_and_bounded_elsewhere():
    grid = grid_of({"a": played(games=["golf", "giza", "pyramid"])}, {}, reference=True)
    golf, pyramid, giza, mean = grid.fair_play.values()
    optimum = evaluate("golf", "random", "1-100", reshuffles=1).optimum["win_rate"]
    rates = {game: {a: c.win_rate for a, c in row.items()} for game, row in grid.cells.items()}
    assert (golf.exact, golf.bounds) == (True, (optimum, optimum))
    assert (giza.exact, giza.bounds) == (True, (rates["giza"]["solver"],) * 2)
    ceiling = rates["pyramid"].pop("solver")
    assert (pyramid.exact, pyramid.bounds) == (False, (max(rates["pyramid"].values()), ceiling))
    assert mean.bounds[1] == pytest.approx((optimum + giza.bounds[1] + ceiling) / 3)
    figure._draw(grid, drawn := Figure(), fair_play=True)
    lines = [tuple(line.get_xdata()) for line in drawn.axes[0].lines]
    assert golf.bounds in lines and giza.bounds in lines
    assert "bounds of best fair play" in [text.get_text() for text in drawn.legends[0].texts]


def test_an_agent_that_missed_a_game_has_no_mean():
    grid = grid_of({"a": played(), "b": played("random", games=["pyramid"])}, {})
    assert list(grid.cells[MEAN]) == ["greedy"]


def test_the_table_and_compare_give_one_result_one_interval():
    results = {f"run{seed}": evaluate("golf", "greedy", "1-100", seed=seed) for seed in range(3)}
    results["base"] = evaluate("golf", "solver", "1-80", nodes=30_000)
    grid = grid_of({name: [result] for name, result in results.items()}, {"runs": "run*"})
    compared, cells = compare(results, {"runs": "run*"}), grid.cells["golf"]
    assert compared["agents"]["solver"]["undecided"]
    assert cells["solver"].interval == compared["agents"]["solver"]["interval"]
    assert cells["runs"].interval == compared["groups"]["runs"]["interval"]
    assert "runs: over 3 training seeds." in grid.notes


def test_runs_of_one_recipe_pool_themselves():
    (result,) = played({"seed-0": "greedy", "seed-1": "random"}, games=["pyramid"])
    for seed, totals in enumerate(result.by_agent.values()):
        totals.settings = {"recipe": "x", "seed": seed}
    assert list(grid_of({"a": [result]}, {}).agents) == ["seed-*"]


@pytest.mark.parametrize("groups", [{}, {"ours": "seed-*"}])
def test_a_stopped_run_is_no_seed_of_those_that_finished(groups):
    (result,) = played({f"seed-{seed}": "random" for seed in range(3)}, games=["pyramid"])
    for seed, totals in enumerate(result.by_agent.values()):
        totals.settings = {"recipe": "x", "seed": seed} | ({"progress": 0.1} if seed == 2 else {})
    grid, compared = grid_of({"a": [result]}, groups), compare({"a": result}, groups)
    assert [len(seeds) for seeds in grid.samples["pyramid"].values()] == [2, 1]
    assert grid.agents["seed-2"] == "seed-2 (unfinished)"
    assert "seed-2: an unfinished run, stopped at 10% of its budget." in grid.notes
    assert [group["agents"] for group in compared["groups"].values()] == [["seed-0", "seed-1"]]


def test_the_same_games_in_two_folders_count_once_and_other_games_are_named_apart():
    assert list(grid_of({"a": played(), "b": played()}, {}).agents) == ["greedy"]
    grid = grid_of({"a": played(), "b": played(deals="1-50")}, {})
    assert list(grid.agents) == ["a:greedy", "b:greedy"]
    assert grid.cells[MEAN]["a:greedy"] == grid.cells[MEAN]["b:greedy"]
    assert "on 50 deals (1-50)." in grid.notes[0] and "Only the deals that all" in grid.notes[1]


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
    assert "on 50 deals (1951-2000)." in grid.notes[0]


def test_no_reference_agent_stands_above_the_ceiling():
    for row in grid_of({}, {}, reference=True).cells.values():
        assert max(cell.win_rate for cell in row.values()) == row["solver"].win_rate


def test_agents_with_no_deal_in_common_make_no_table():
    with pytest.raises(InputError, match="putt-putt have no deal in common"):
        grid_of({"a": played(), "b": played("random", "101-200")}, {})


@pytest.mark.parametrize(
    "options", [{"deals": "fresh:5"}, {"deals": "9999-10001"}, {"reshuffles": 2}, {"columns": 5}]
)
def test_the_reference_is_refused_where_it_would_not_be_like_for_like(options):
    with pytest.raises(InputError, match="the reference results are for"):
        grid_of({"a": played(games=["golf"], **options)}, {}, reference=True)
