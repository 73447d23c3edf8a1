"""The shipped positions, and a sample of them from which the mean regret over all is estimated.

A position's chance to be drawn grows with what is at stake in it, and it is weighted by the inverse
of that chance, so the estimate is unbiased (Horvitz and Thompson). The draws are evenly spaced
along the positions, sorted by kind, so that every sample has its share of each kind.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kabal.core.errors import InputError, whole_number
from kabal.core.keys import keys_from
from kabal.evaluate.statistics import Interval, ratio_interval, within
from kabal.games.actions import DRAW
from kabal.games.catalogue import GAMES, game_name, title
from kabal.games.engine.observation import Observations
from kabal.games.rules import Rules
from kabal.regrets.decisions import Decisions, best_values, decision_dtype, gaps
from kabal.regrets.stages import stages_of

SHIPPED = Path(__file__).with_name("shipped")
_SURE = 1 - 1e-9
_GOLDEN = (5**0.5 - 1) / 2


class Shipped:
    """Every position, as often as it was met. `games` and `optimum` are of where they came from."""

    def __init__(
        self,
        rules: Rules,
        seen: Observations,
        decisions: Decisions,
        games: int,
        optimum: float | None,
    ) -> None:
        self.rules, self.observations, self.decisions = rules, seen, decisions
        self.games, self.optimum, self.gaps = games, optimum, gaps(decisions)
        # Good agents err where the gap is small, and an illegal move gives up the best value.
        self.sizes = self.gaps + 0.1 * self.gaps.mean() + 0.15 * best_values(decisions)
        self.kinds = (np.nanargmax(decisions["values"], axis=1) == DRAW).astype(np.int64)
        deals, self.tableau = np.unique(decisions["deal"], return_inverse=True)
        self.tableaux = len(deals)

    @cached_property
    def _distinct(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Their rows, in the order along which the draws are spaced, and how often each was met."""
        whole = self.observations.view(f"V{self.observations[0].nbytes}").ravel()
        _, rows, times = np.unique(whole, return_index=True, return_counts=True)
        order = np.lexsort((rows, self.gaps[rows], self.decisions["stage"][rows], self.kinds[rows]))
        return rows[order], times[order]

    def sample(self, count: int | None, seed: int) -> "Sample":
        """Of `count` distinct positions, or with no count, all of them."""
        seed = whole_number("the seed", seed, -(2**63))
        if count is None:
            return Sample(self, seed, np.arange(len(self.gaps)), np.ones(len(self.gaps)))
        rows, times = self._distinct
        count, sizes = whole_number("positions", count, 1, len(rows)), times * self.sizes[rows]
        sure, chances = np.zeros(len(rows), bool), sizes * count / sizes.sum()
        while (chances[~sure] > _SURE).any():
            sure |= chances > _SURE
            chances = np.where(sure, 1, sizes * (count - sure.sum()) / (sizes[~sure].sum() or 1))
        start, turn = (keys_from(seed, np.arange(2)) >> np.uint64(32)) / 2**32
        points = start + np.arange(count - sure.sum())
        drawn = np.flatnonzero(~sure)[chances[~sure].cumsum()[:-1].searchsorted(points, "right")]
        drawn = np.sort([*np.flatnonzero(sure), *drawn])
        # In this order the first few are evenly spaced too, so a run that is cut short is fair.
        drawn = drawn[np.argsort((turn + _GOLDEN * np.arange(count)) % 1)]
        return Sample(self, seed, rows[drawn], times[drawn] / chances[drawn])


@dataclass(frozen=True)
class Sample:
    shipped: Shipped
    seed: int
    rows: NDArray[np.int64]
    """The positions to ask about, in order."""
    weights: NDArray[np.float64]
    """How many positions each stands for."""

    def decisions(self, actions: ArrayLike, start: int = 0) -> Decisions:
        """The sample's positions from `start` on, with an action for each."""
        decisions = self.shipped.decisions[self.rows[start:][: np.size(actions)]]
        decisions["action"] = actions
        return decisions

    def part(self, places: ArrayLike) -> "Sample":
        """Some of the sample, which then stands for all of it."""
        at = np.asarray(places)
        weights = self.weights[at] * len(self.rows) / len(at)
        return replace(self, rows=self.rows[at], weights=weights)

    def estimate(self, regrets: NDArray) -> tuple[float, Interval]:
        """The mean over all the positions, from the sample's regrets. The unit is the tableau.

        Every position is given the regret of its kind, for its size, and those of the sample
        correct that by their weights. So the interval holds the luck of both the tableaux and the
        sample, and with every position it is that of the plain mean.
        """
        shipped, rows, weights = self.shipped, self.rows, self.weights
        totals = np.bincount(shipped.kinds[rows], weights * regrets, 2)

        def shared_out(kinds: NDArray, sizes: NDArray) -> NDArray:
            return totals[kinds] * sizes / np.bincount(kinds, sizes)[kinds]

        lost = shared_out(shipped.kinds, shipped.sizes)
        lost[rows] += weights * regrets
        lost[rows] -= shared_out(shipped.kinds[rows], weights * shipped.sizes[rows])
        # An illegal move gives up more than the gap, and a few of those can carry the mean.
        beyond = weights * (regrets - shipped.gaps[rows]).clip(0)
        at_stake = (shipped.gaps.sum() + beyond.sum()) / min(shipped.tableaux, len(rows))
        bounds = 0, at_stake + beyond.max()
        parts, wholes = np.bincount(shipped.tableau, lost), np.bincount(shipped.tableau)
        return float(totals.sum() / len(lost)), within(ratio_interval(parts, wholes, bounds))


def shipped_for(rules: Rules) -> Shipped:
    games = [name for name in GAMES if (SHIPPED / f"{name}.npz").exists()]
    if game_name(rules) not in games or rules != GAMES[game_name(rules)]:
        raise InputError(
            f"no positions are shipped for {title(rules)}, only for {', '.join(games)}; "
            "give --deals, such as 1-2000, to measure agents on their own games"
        )
    with np.load(SHIPPED / f"{game_name(rules)}.npz") as saved:
        observations = saved["observations"].astype(np.int16)
        decisions = np.zeros(len(observations), decision_dtype(rules))
        for name in ("deal", "move", "values"):
            decisions[name] = saved[name]
        decisions["stage"] = saved[stages_of(rules).column]
        deals = np.unique(decisions["deal"])
        optimum = float(saved["optima"][deals - 1].mean()) if "optima" in saved else None
        return Shipped(
            rules, observations, decisions, len(deals) * int(saved["games_per_deal"]), optimum
        )
