"""The fair-play optimum: the exact win probability for a player who can't see the stock.

Such a player knows the stock as a count of each rank, so a position is a tableau, the waste's
rank and those counts. Values are backed up from the cleared tableau, for all the stocks that
`pruning` can't rule out, eight to a vector.
"""

import csv
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kabal.core.errors import InputError
from kabal.core.workers import cores
from kabal.games.catalogue import GAMES, title
from kabal.games.game import Game
from kabal.games.layouts import Family
from kabal.games.rules import Rules

DEFAULT_MEMORY = 8 * 2**30
KNOWN_OPTIMA = Path(__file__).with_name("optima.csv")
_PRUNING_SHARE = 0.15
"""Roughly the part of the time that pruning takes, for an even progress bar."""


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


def fair_optimum(
    game: Game,
    *,
    memory: int = DEFAULT_MEMORY,
    threads: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> Odds:
    """The best win probability from the game's present position, to about six decimals.

    It refuses to take more than `memory` bytes, uses every core unless given `threads`, and
    calls `progress` with the share done, from 0 to 1.
    """
    # Imported here so that looking up a known optimum loads no compiled code.
    from kabal.solvers.fair.search import FairSearch
    from kabal.solvers.golf.tableaux import list_tableaux

    if not has_fair_optimum(game.rules):
        names = ", ".join(name for name, rules in GAMES.items() if has_fair_optimum(rules))
        raise InputError(
            f"{title(game.rules)} has no fair-play optimum; it is for Golf games that hide the "
            f"stock and nothing else: {names}"
        )
    if threads is not None and threads < 1:
        raise InputError(f"the fair-play optimum needs at least 1 thread, not {threads}")
    report = progress or (lambda _: None)
    if game.over:
        report(1.0)
        return Odds(float(game.won), {})
    tableaux = list_tableaux(game.rules, int(game.position["present"][0]))
    search = FairSearch(game.rules, game.position, tableaux, threads or cores())
    _check_memory("at least", search.pruning_bytes, memory)
    _follow(search.prune(), report, 0.0, _PRUNING_SHARE)
    _check_memory("about", search.counting_bytes, memory)
    _follow(search.count(), report, _PRUNING_SHARE, 1.0)
    moves = {action: search.action_value(action) for action in game.legal_actions()}
    return Odds(max(moves.values()), moves)


def known_optimum(rules: Rules, deal_number: int) -> float | None:
    """The shipped optimum of a numbered deal, if there is one."""
    return _known_optima().get(deal_number) if rules == GAMES["golf"] else None


@cache
def _known_optima() -> dict[int, float]:
    with KNOWN_OPTIMA.open(encoding="utf-8", newline="") as file:
        return {int(row["deal"]): float(row["win_probability"]) for row in csv.DictReader(file)}


def _check_memory(how_much: str, needed: int, budget: int) -> None:
    need = f"the fair-play optimum of this position needs {how_much} {_size(needed)} of memory"
    if needed > budget:
        raise InputError(f"{need}, and the budget is {_size(budget)}")
    if hasattr(os, "sysconf"):
        installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        if needed > installed:
            raise InputError(f"{need}, and this machine has {_size(installed)}")


def _size(size: int) -> str:
    return f"{size / 2**30:.2f} GB" if size >= 2**30 else f"{size / 2**20:.1f} MB"


def _follow(
    shares: Iterator[float], report: Callable[[float], None], start: float, end: float
) -> None:
    for share in shares:
        report(start + share * (end - start))
    report(end)
