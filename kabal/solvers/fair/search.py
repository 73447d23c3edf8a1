"""One fair-play search: its tables, its memory, and its three passes over the tableaux."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from math import factorial, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kabal.games.actions import DRAW
from kabal.games.cards import KING
from kabal.games.engine.position import Positions
from kabal.games.rules import Rules
from kabal.solvers.fair.pruning import DRAWING, Live, keep_reachable, mark_winnable
from kabal.solvers.fair.stocks import WORD, choose_inner, number_stocks
from kabal.solvers.fair.values import DRAWS, SCRATCH_PLANES, ThreadScratch, Values, back_up
from kabal.solvers.fair.vectors import VECTOR_BYTES, new_vectors
from kabal.solvers.golf.tableaux import (
    NO_SLOT,
    OPENING,
    START,
    Arrival,
    Tableaux,
    next_plays,
    read_ranks,
)

_SMALL_LAYER = 256
"""Fewer rows than this are done sooner than another thread is woken."""


class FairSearch:
    """Run `prune`, then `count`, to their ends; then ask for each `action_value`.

    The inner cards suit the tableau, unless `tableau_counts` gives other counts by rank to suit.
    Searches with the same inner cards round alike, and so agree to the last bit where they overlap.
    """

    def __init__(
        self,
        rules: Rules,
        position: Positions,
        tableaux: Tableaux,
        threads: int = 1,
        tableau_counts: list[int] | None = None,
    ) -> None:
        self.tableaux, self.threads = tableaux, threads
        self.ranks = read_ranks(rules, position)
        counts, plays_on = position["unseen"][0].tolist(), rules.packed["plays_on"][0].tolist()
        held = tableau_counts or np.bincount(self.ranks.of_slot[:NO_SLOT]).tolist()
        self.stocks = number_stocks(counts, choose_inner(counts, held, plays_on))
        self.run_values: dict[Arrival, float] = {}
        """The win probability at each point of each run that can be played before a draw."""
        self.rows, self.lanes = tableaux.free.shape
        self.words = len(self.stocks.every)
        self.layers = list(pairwise(tableaux.layers.tolist()))

    @property
    def pruning_bytes(self) -> int:
        """The memory needed by everything but the values."""
        tables = self.rows * (self.lanes + 1) * (8 * self.words + 32)
        return tables + self.threads * (SCRATCH_PLANES * VECTOR_BYTES + 4 * KING) * (
            self.words * WORD + 1
        )

    @property
    def counting_bytes(self) -> int:
        """The memory needed in all. Known once pruning is done."""
        return self.pruning_bytes + VECTOR_BYTES * sum(self._halves())

    @property
    def live_blocks(self) -> int:
        """The vectors that counting will save: the measure of its work."""
        return sum(self.layer_sizes)

    def prune(self) -> Iterator[float]:
        """Yield the share done after each layer."""
        self.live = live = Live(
            blocks=np.empty((self.lanes + 1, self.rows, self.words), np.uint64),
            sizes=np.zeros((self.rows, self.lanes + 1), np.int32),
        )
        for first, _ in self._each_layer(mark_winnable, self.layers[::-1], [()] * self.threads):
            yield (self.rows - first) / self.rows / 2
        word, bit = divmod(self.stocks.full, WORD)
        live.blocks[0, START] = 0
        live.blocks[0, START, word] = 1 << bit
        scratch = [(np.empty(self.words, np.uint64),) for _ in range(self.threads)]
        for _, end in self._each_layer(keep_reachable, self.layers, scratch):
            yield (self.rows + end) / self.rows / 2
        self.layer_sizes = [
            int(live.sizes[first:end, :DRAWING].sum()) for first, end in self.layers
        ]

    def count(self) -> Iterator[float]:
        """Yield the share done after each layer."""
        self.values = self._new_values()
        drawn = self._blocks_after_draws()
        scratches = [
            ThreadScratch(new_vectors(SCRATCH_PLANES * len(drawn)), len(drawn), drawn)
            for _ in range(self.threads)
        ]
        self.scratch = scratches[0]
        layers = self._each_layer(back_up, self.layers[::-1], [(self.values, d) for d in scratches])
        done = 0
        for _, size, arrivals in zip(
            layers, self.layer_sizes[::-1], self._runs()[::-1], strict=True
        ):
            self.run_values |= {arrival: self._arriving(*arrival) for arrival in arrivals}
            done += size
            yield done / self.live_blocks if done else 0.0

    def action_value(self, action: int) -> float:
        """The win probability after a legal move."""
        if action == DRAW:
            return self._share(self.scratch.vectors[DRAWS * self.scratch.plane + self.stocks.full])
        return self.run_values[int(self.tableaux.after[START, action - 1]), action - 1]

    def _runs(self) -> list[set[Arrival]]:
        """By layer, the arrivals that need no draw."""
        runs = [{OPENING}]
        for _ in self.layers[1:]:
            runs.append({to for at in runs[-1] for to in next_plays(self.tableaux, self.ranks, at)})
        return runs

    def _arriving(self, row: int, lane: int) -> float:
        """The value with nothing drawn. That block is the highest, so it is saved last."""
        size, (word, bit) = self.live.sizes[row, lane], divmod(self.stocks.full, WORD)
        if not size or not int(self.live.blocks[lane, row, word]) >> bit:
            return 0.0
        return self._share(self.values.vectors[self.values.starts[row, lane] + size - 1])

    def _share(self, vector: NDArray[np.float32]) -> float:
        """Of all the orders of the whole stock, the share that its block's vector counts as won."""
        inner, outer = int(np.count_nonzero(self.stocks.inner)), self.stocks.counts.tolist()
        orders = factorial(inner + sum(outer)) // prod(map(factorial, outer))
        return min(float(vector[2**inner - 1]) / orders, 1.0)

    def _halves(self) -> tuple[int, int]:
        """A layer needs only the next one, so even and odd layers each reuse one stretch."""
        return max(self.layer_sizes[::2]), max(self.layer_sizes[1::2], default=0)

    def _new_values(self) -> Values:
        even, odd = self._halves()
        sizes = self.live.sizes[:, :DRAWING]
        starts = np.cumsum(sizes, dtype=np.int64).reshape(sizes.shape)
        starts -= sizes
        for layer, (first, end) in enumerate(self.layers):
            starts[first:end] += layer % 2 * even - starts[first, 0]
        return Values(new_vectors(even + odd), starts)

    def _blocks_after_draws(self) -> NDArray[np.int32]:
        stocks, unused = self.stocks, self.words * WORD
        blocks = np.arange(unused + 1)[:, None]
        steps = stocks.steps[stocks.outer]
        digits = np.where(steps < WORD, blocks % WORD, blocks) // steps
        held = digits % (stocks.counts[stocks.outer] + 1) > 0
        return np.where(held, blocks - steps, unused).astype(np.int32)

    def _each_layer(
        self, work: Callable[..., None], layers: list[tuple[int, int]], own: list[Any]
    ) -> Iterator[tuple[int, int]]:
        """Rows of one layer don't depend on each other, so the threads deal them out in turn."""
        shared = self.tableaux, self.ranks, self.stocks, self.live
        with ThreadPoolExecutor(self.threads) as pool:
            for first, end in layers:
                threads = self.threads if end - first >= _SMALL_LAYER else 1
                others = [
                    pool.submit(work, first + thread, end, threads, *shared, *own[thread])
                    for thread in range(1, threads)
                ]
                work(first, end, threads, *shared, *own[0])
                for other in others:
                    other.result()
                yield first, end
