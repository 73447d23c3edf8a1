"""One fair-play search: its tables, its memory, and its three passes over the tableaux."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kabal.core.vectors import CELLS, VECTOR_BYTES, new_vectors
from kabal.core.workers import Threads
from kabal.games.cards import KING
from kabal.games.engine.position import Positions
from kabal.games.rules import Rules
from kabal.solvers.fair.buffers import Buffers
from kabal.solvers.fair.pruning import DRAWING, Live, keep_reachable, mark_winnable
from kabal.solvers.fair.queues import PLACE_BYTES, Queues, Rings, plan_rings
from kabal.solvers.fair.stocks import (
    WORD,
    Stocks,
    choose_inner,
    count_words,
    locate,
    number_stocks,
    ranks_held,
)
from kabal.solvers.fair.values import QUERY, Queries, ThreadScratch, back_up
from kabal.solvers.fair.waves import Waves, in_waves
from kabal.solvers.golf.tableaux import (
    NO_SLOT,
    OPENING,
    START,
    Arrival,
    Tableaux,
    lane_strides,
    list_tableaux,
    next_plays,
    read_ranks,
)

_STAGGER = 2
"""Vectors between planes, which would otherwise compete for the same places in the cache."""
_SMALL_WAVE = 256
"""Fewer rows than this are done sooner than another thread is woken."""


class FairSearch:
    """Run `prune`, then `count`, to their ends; then read the `answers`.

    The inner cards suit the tableau, unless `tableau_counts` gives other counts by rank to suit.
    Searches with the same inner cards round alike, and so agree to the last bit where they overlap.
    """

    def __init__(
        self,
        rules: Rules,
        position: Positions,
        threads: int = 1,
        tableau_counts: list[int] | None = None,
        buffers: Buffers | None = None,
    ) -> None:
        self.rules, self.present, self.threads = rules, int(position["present"][0]), threads
        self.buffers, self.ranks = buffers or Buffers(), read_ranks(rules, position)
        counts, plays_on = position["unseen"][0].tolist(), rules.packed["plays_on"][0].tolist()
        held = tableau_counts or np.bincount(self.ranks.of_slot[:NO_SLOT]).tolist()
        self.unseen, self._inner = np.array(counts), choose_inner(counts, held, plays_on)
        self.lanes, self.words = rules.layout.lanes, count_words(counts, self._inner)
        self._strides, self.most_rows = lane_strides(rules, self.present)
        self._planes = 1 + min(self.lanes, KING)

    # These are made only when they are used, so that a search too large can be refused first.
    @cached_property
    def tableaux(self) -> Tableaux:
        return list_tableaux(self.rules, self.present)

    @cached_property
    def stocks(self) -> Stocks:
        return number_stocks(self.unseen.tolist(), self._inner)

    @property
    def rows(self) -> int:
        return len(self.tableaux.free)

    @cached_property
    def waves(self) -> Waves:
        return in_waves(self.tableaux, self._strides, self.threads)

    @property
    def listing_bytes(self) -> int:
        """The memory needed to list the tableaux."""
        return self.most_rows * (6 * self.lanes + 16)

    @property
    def pruning_bytes(self) -> int:
        """The memory needed by everything but the values."""
        tables = self.rows * (self.lanes + 1) * (8 * self.words + 32)
        scratch = (self._planes + 1) * VECTOR_BYTES * (self.words * WORD + _STAGGER)
        return tables + self.threads * scratch

    @property
    def counting_bytes(self) -> int:
        """The memory needed in all. Known once pruning is done."""
        return self.pruning_bytes + PLACE_BYTES * self._places

    @cached_property
    def _rings(self) -> Rings:
        return plan_rings(self.waves, self.live.sizes)

    @property
    def _places(self) -> int:
        return self._rings.far_places + self.threads * self._rings.near_places

    def prune(self) -> Iterator[float]:
        """Yield the share done after each wave.

        It leaves in `live_blocks` the vectors that counting will save: the measure of its work.
        """
        self.live = live = Live(
            blocks=self.buffers.take("live", (self.lanes + 1, self.rows, self.words), np.uint64),
            sizes=np.zeros((self.rows, self.lanes + 1), np.int32),
        )
        shares = self.waves.shares
        for first, _ in self._each_wave(mark_winnable, shares[::-1], [()] * self.threads):
            yield (self.rows - first) / self.rows / 2
        word, bit = divmod(self.stocks.full, WORD)
        live.blocks[0, START] = 0
        live.blocks[0, START, word] = 1 << bit
        scratch = [(np.empty(self.words, np.uint64),) for _ in range(self.threads)]
        for _, end in self._each_wave(keep_reachable, shares, scratch):
            yield (self.rows + end) / self.rows / 2
        self.live_blocks = self._live_between(0, self.rows)

    def count(self, rows: NDArray, tops: NDArray, counts: NDArray) -> Iterator[float]:
        """Yield the share done after each wave, and leave in `answers` the win probabilities of
        some positions that can be reached: each a row of `tableaux`, the waste's rank (or 0, to
        draw whatever it is), and the stock's counts by rank.
        """
        rows = self.waves.row_of[rows]
        order, queries = np.argsort(rows), np.zeros(len(rows), QUERY)
        queries["top"] = tops[order]
        queries["block"], queries["cell"], orders = locate(self.stocks, counts[order])
        asked = Queries(np.searchsorted(rows[order], np.arange(self.rows + 1)), queries)
        held, done = ranks_held(self.stocks), 0
        own = [(self._queues(at), asked, self._new_scratch(held)) for at in range(self.threads)]
        for first, end in self._each_wave(back_up, self.waves.shares[::-1], own):
            done += self._live_between(first, end)
            yield done / self.live_blocks if done else 0.0
        self.answers = np.empty(len(rows))
        self.answers[order] = np.minimum(queries["orders_won"] / orders, 1)

    def run_values(self) -> tuple[dict[Arrival, float], float]:
        """`count`, for each point of each run that needs no draw, and for drawing at once."""
        arrivals: list[Arrival] = []
        layer = {OPENING}
        while layer:
            arrivals += layer
            layer = {to for at in layer for to in next_plays(self.tableaux, self.ranks, at)}
        rows = np.array([START, *(row for row, _ in arrivals)])
        tops = np.array([0, *(self.ranks.of_slot[self.tableaux.last[at]] for at in arrivals)])
        deque(self.count(rows, tops, np.tile(self.unseen, (len(rows), 1))), maxlen=0)
        draw, *values = self.answers.tolist()
        return dict(zip(arrivals, values, strict=True)), draw

    def _live_between(self, first: int, end: int) -> int:
        sizes = self.live.sizes[first:end]
        return int(sizes.sum() - sizes[:, DRAWING].sum())

    def _new_scratch(self, held: NDArray[np.uint16]) -> ThreadScratch:
        plane, by_rank = len(held) + _STAGGER, np.zeros((3, KING + 1), np.int64)
        vectors = new_vectors(self._planes * plane)
        return ThreadScratch(vectors, plane, np.empty(plane, np.uint32), held, *by_rank)

    def _queues(self, thread: int) -> Queues:
        return Queues(
            blocks=self.buffers.take("blocks", (self._places,), np.uint32),
            vectors=self.buffers.take("values", (self._places, CELLS), np.float32),
            starts=self._rings.starts,
            near=self.waves.near,
            own=thread * self._rings.near_places,
            heads=np.zeros(self.lanes, np.int64),
        )

    def _each_wave(
        self, work: Callable[..., None], shares: NDArray[np.int64], own: list[Any]
    ) -> Iterator[tuple[int, int]]:
        """Yield the first row and the end of each wave, once the threads have done it."""
        shared = self.waves.tableaux, self.ranks, self.stocks, self.live
        with Threads(self.threads) as threads:
            for wave in shares.tolist():
                first, end = wave[0][0], wave[-1][1]
                rows = wave if end - first >= _SMALL_WAVE else [(first, end)]
                parts = [(*share, *shared, *own[thread]) for thread, share in enumerate(rows)]
                threads.share(lambda part: work(*part), parts)
                yield first, end
