"""How much `search` can learn from a position, in games where it gains and where it does not.

    python -m benchmarks.search_reach

It looks at `ppo`'s best choice in each position of its games on validation deals, unless the game
is all but decided.
"""

import argparse

import numpy as np

from benchmarks.rows import Table, print_tables
from kabal import GAMES, Game, afterstates, load_agent
from kabal.agents.calling import play_game
from kabal.agents.search import Search
from kabal.evaluate.statistics import t_interval

DEALS = range(1_000_001, 1_000_101)


def reach(_: argparse.Namespace) -> Table:
    yield ["game", "unseen cards", "outcomes of a choice", "search moves its value by, in points"]
    for game in ("putt-putt", "tripeaks"):
        ppo, by_deal = load_agent("ppo", game), []
        search = Search(GAMES[game], ppo.values)
        for deal in DEALS:
            history = play_game(ppo, Game(game, deal)).history()[:-1]
            after = afterstates(game, [each.observation() for each in history])
            values = ppo.values(after.cells)
            best, searched = after.best(values), values.copy()
            undecided = np.abs(values[best] - 0.5) < 0.49
            best = best[undecided]
            search._search(after, searched, np.isin(np.arange(len(after)), best))
            unseen = np.array([each.position["unseen"].sum() for each in history])[undecided]
            columns = unseen, after.outcome_counts(best), 100 * np.abs(searched - values)[best]
            by_deal += [[column.mean() for column in columns]] if len(best) else []
        yield [f"`{game}`", *map(_mean, np.transpose(by_deal))]


def _mean(figures: np.ndarray) -> str:
    low, high = t_interval(figures.tolist()) or ()
    return f"{figures.mean():.1f} ({low:.1f}–{high:.1f})"


if __name__ == "__main__":
    print_tables(argparse.ArgumentParser(description=__doc__), [reach], lambda given: given)
