"""The memory that the fair-play optimum needs in Putt-Putt, the largest of its games.

python -m benchmarks.fair_memory
"""

import argparse
from collections import deque

import numpy as np

from benchmarks.rows import Table, print_tables
from kabal import Game
from kabal.core.memory import size_in_words
from kabal.solvers.fair.optimum import DEFAULT_MEMORY
from kabal.solvers.fair.search import FairSearch

SIZED_DEALS = range(1, 101)


def memory(given: argparse.Namespace) -> Table:
    """What the check against `--memory` asks for. It is known after pruning, so none is counted."""
    yield ["game", "deals", "median", "most", "in deal", "refused by default"]
    needs = np.array([_need(Game("putt-putt", deal), given.threads) for deal in SIZED_DEALS])
    yield [
        "`putt-putt`",
        f"{SIZED_DEALS[0]}-{SIZED_DEALS[-1]}",
        size_in_words(int(np.median(needs))),
        size_in_words(needs.max()),
        str(SIZED_DEALS[needs.argmax()]),
        str(np.count_nonzero(needs > DEFAULT_MEMORY)),
    ]


def _need(game: Game, threads: int) -> int:
    search = FairSearch(game.rules, game.position, threads)
    deque(search.prune(), maxlen=0)
    return search.counting_bytes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1, help="to find the memory for")
    print_tables(parser, [memory], lambda given: given)
