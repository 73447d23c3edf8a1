"""The fair-play optimum: the exact win probability for a player who can't see the stock.

Such a player knows the stock as a count of each rank, so a position is a tableau, the waste's
rank and those counts. Values are backed up from the cleared tableau, for all the stocks that
`pruning` can't rule out, eight to a vector.
"""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from kabal.core.errors import InputError, whole_number
from kabal.core.memory import memory_limits, size_in_words
from kabal.core.workers import cores
from kabal.games.actions import DRAW
from kabal.games.catalogue import GAMES, game_name, title
from kabal.games.engine.batch import observe_all
from kabal.games.engine.position import Positions
from kabal.games.game import Game, checked_game
from kabal.games.layouts import Family
from kabal.games.rules import Rules
from kabal.solvers.fair.buffers import Buffers

if TYPE_CHECKING:
    from kabal.solvers.fair.search import FairSearch

DEFAULT_MEMORY = 8 * 2**30
KNOWN_OPTIMA = Path(__file__).with_name("optima.csv")
_SMALL = 2**25  # bytes, which may be taken without asking
LONGEST_STOCK = 34  # the orders of a longer one can overflow single precision
_PRUNING_SHARE = 0.15
"""Roughly the part of the time that pruning takes, for an even progress bar."""

Progress = Callable[[float], None]


@dataclass(frozen=True)
class Odds:
    win_probability: float
    moves: dict[int, float]
    """For each legal action, the win probability after it under best play."""


def has_fair_optimum(rules: Rules) -> bool:
    """Whether these are Golf-family rules that hide the stock's order and nothing else."""
    layout = rules.layout
    hides_stock = layout.stock_size > 0 and not rules.reveal
    return layout.family == Family.GOLF and hides_stock and not rules.face_down


def require_fair_optimum(rules: Rules) -> None:
    if not has_fair_optimum(rules):
        names = ", ".join(name for name, other in GAMES.items() if has_fair_optimum(other))
        raise InputError(
            f"{title(rules)} has no fair-play optimum; it is for Golf games that hide the "
            f"stock and nothing else: {names}"
        )


def fair_optimum(
    game: Game,
    *,
    memory: int = DEFAULT_MEMORY,
    threads: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> Odds:
    """The best win probability from the game's present position, to five decimals.

    It refuses to take more than `memory` bytes, uses every core unless given `threads`, and
    calls `progress` with the share done, from 0 to 1.
    """
    return Oracle(memory, threads).odds([checked_game(game)], progress)[0]


class Oracle:
    """Exact action values. It keeps its memory from one search to the next."""

    def __init__(self, memory: int = DEFAULT_MEMORY, threads: int | None = None) -> None:
        memory = whole_number("memory, in bytes,", memory, 1)
        threads = None if threads is None else whole_number("threads", threads, 1, 4096)
        self.memory, self.threads, self._buffers = memory, threads, Buffers()

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker is sent the settings, and not the memory."""
        return Oracle, (self.memory, self.threads)

    def odds(self, games: Sequence[Game], progress: Progress | None = None) -> list[Odds]:
        """For games that the first of them can become, by one search."""
        positions = np.concatenate([game.position for game in games])
        values = self.action_values(games[0].rules, positions, progress)
        return [
            odds_of(game, {action: float(row[action]) for action in game.legal_actions()})
            for game, row in zip(games, values, strict=True)
        ]

    def action_values(
        self, rules: Rules, positions: Positions, progress: Progress | None = None
    ) -> NDArray[np.float64]:
        """By position and action: the win probability after it, or NaN if it is illegal.

        One search from the first position serves all the others, which it must be able to become.
        """
        from kabal.solvers.golf.tableaux import rows_of

        require_fair_optimum(rules)
        report, root = progress or (lambda _: None), positions[:1]
        masks = observe_all(rules, positions)[1]
        values, (asked, actions) = np.full(masks.shape, np.nan), np.nonzero(masks)
        if len(asked):
            search = self._pruned(rules, root, report)
            tableaux = search.tableaux
            # A play leads to another tableau, with its card on the waste. A draw stays where it is.
            rows = rows_of(rules, tableaux, search.present, positions["present"][asked])
            plays, lanes = actions != DRAW, actions - 1
            tops = search.ranks.of_slot[tableaux.free[rows, lanes]] * plays
            rows = np.where(plays, tableaux.after[rows, lanes], rows)
            for share in search.count(rows, tops, positions["unseen"][asked].astype(np.int64)):
                report(_PRUNING_SHARE + share * (1 - _PRUNING_SHARE))
            values[asked, actions] = search.answers
        report(1.0)
        return values

    def check(self, game: Game) -> None:
        """Refuse a search that would be too large, for a small part of its cost."""
        require_fair_optimum(game.rules)
        self._pruned(game.rules, game.position, lambda _: None)

    def _pruned(self, rules: Rules, root: Positions, report: Progress) -> "FairSearch":
        # Imported here so that looking up a known optimum loads no compiled code.
        from kabal.solvers.fair.search import FairSearch

        search = FairSearch(rules, root, self.threads or cores(), buffers=self._buffers)
        if search.listing_bytes > _SMALL:
            self._make_room("at least", search.listing_bytes)
        self._make_room("at least", search.pruning_bytes)
        if search.unseen.sum() > LONGEST_STOCK:
            raise InputError(f"the fair-play optimum takes a stock of up to {LONGEST_STOCK} cards")
        for share in search.prune():
            report(share * _PRUNING_SHARE)
        self._make_room("about", search.counting_bytes)
        return search

    def _make_room(self, how_much: str, needed: int) -> None:
        held = self._buffers.nbytes
        for limit, whose in [(self.memory, "the budget is"), *memory_limits(held)]:
            if needed > limit:
                raise InputError(
                    f"the fair-play optimum of this position needs {how_much} "
                    f"{size_in_words(needed)} of memory, and {whose} {size_in_words(limit)}"
                )
            if needed + held > limit:  # what earlier searches left might not fit beside it
                self._buffers.clear()


def odds_of(game: Game, moves: dict[int, float]) -> Odds:
    return Odds(max(moves.values(), default=float(game.won)), moves)


def known_optimum(rules: Rules, deal_number: int) -> float | None:
    """The shipped optimum of a numbered deal, if there is one."""
    game = game_name(rules)
    return _known_optima().get((game, deal_number)) if rules == GAMES.get(game) else None


@cache
def _known_optima() -> dict[tuple[str, int], float]:
    with KNOWN_OPTIMA.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file)
        return {(row["game"], int(row["deal"])): float(row["win_probability"]) for row in rows}
