"""What an agent's decisions add up to. Games on a tableau are correlated, so it is the unit."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kabal.evaluate.regrets.decisions import (
    KINDS,
    LEAST_MISTAKE,
    Decisions,
    kinds,
    matters,
    regrets,
)
from kabal.evaluate.statistics import Interval, ratio_interval, t_interval
from kabal.games.catalogue import game_name, title
from kabal.games.rules import Rules

FORMAT = 1
_STAGES, _COSTLIEST = 4, 5


@dataclass(frozen=True)
class AgentRegret:
    """Probabilities and shares run from 0 to 1, and intervals are 95%, clustered by tableau."""

    regret: float
    """The win probability given up per game."""
    interval: Interval | None
    share_of_optimum: float | None
    """None on the shipped positions, which the agent did not reach by itself."""
    share_of_optimum_interval: Interval | None
    mistake_rate: float
    """Of the `decisions` in which a mistake was possible."""
    decisions: int
    by_stage: dict[str, float]
    """The regret, split by the number of cards drawn before the decision."""
    by_kind: dict[str, float]
    costliest: list[dict[str, Any]]
    """The `deal`, `repeat` and `regret` of its own games that gave up most."""


@dataclass(frozen=True)
class Regret:
    rules: Rules
    deals: int
    games: int
    """Per agent; on the shipped positions, the games that those came from."""
    optimum: float
    """The mean over the deals."""
    shipped_positions: int | None
    agents: dict[str, AgentRegret]
    failed: dict[str, str]

    @property
    def heading(self) -> str:
        count = self.shipped_positions or self.games
        what = "shipped positions from" if self.shipped_positions else "games on"
        return f"{title(self.rules)}, {count:,} {what} {self.deals:,} tableaux"

    def to_json(self) -> dict[str, Any]:
        about = {"format": FORMAT, "game": game_name(self.rules), "rules": self.rules.to_json()}
        figures = {name: value for name, value in vars(self).items() if name not in about}
        return about | figures | {"agents": {n: asdict(a) for n, a in self.agents.items()}}


def summarise(
    rules: Rules, decisions: Decisions, deals: NDArray, repeats: int, optima: NDArray | None
) -> AgentRegret:
    """For `repeats` games on each of `deals`. Their `optima` are given if the games are its own."""
    deals = deals.astype(decisions["deal"].dtype)
    lost, games, order = regrets(decisions), len(deals) * repeats, deals.argsort()
    tableau = order[np.searchsorted(deals, decisions["deal"], sorter=order)]
    by_game = np.bincount(tableau * repeats + decisions["repeat"], lost, games)
    by_tableau = by_game.reshape(-1, repeats).mean(axis=1)
    share, share_interval, costliest = None, None, []
    if optima is not None and optima.any():
        share = float(1 - by_tableau.mean() / optima.mean())
        share_interval = _within_0_and_1(ratio_interval(optima - by_tableau, optima))
        costliest = [
            {"deal": int(deals[g // repeats]), "repeat": g % repeats, "regret": float(by_game[g])}
            for g in np.argsort(-by_game, kind="stable")[:_COSTLIEST].tolist()
            if by_game[g] > LEAST_MISTAKE
        ]
    mistakes = lost > LEAST_MISTAKE
    possible = int((matters(decisions) | mistakes).sum())
    stages = _stages(rules)
    stage = np.searchsorted(list(stages.values()), decisions["drawn"])

    def split(names: Any, parts: NDArray) -> dict[str, float]:
        sums = np.bincount(parts, lost, len(names)) / games
        return dict(zip(names, sums.tolist(), strict=True))

    return AgentRegret(
        regret=float(by_tableau.mean()),
        interval=_within_0_and_1(t_interval(by_tableau)),
        share_of_optimum=share,
        share_of_optimum_interval=share_interval,
        mistake_rate=int(mistakes.sum()) / max(possible, 1),
        decisions=possible,
        by_stage=split(stages, stage),
        by_kind=split(KINDS, kinds(decisions)),
        costliest=costliest,
    )


def _within_0_and_1(interval: Interval | None) -> Interval | None:
    return interval and (max(interval[0], 0.0), min(interval[1], 1.0))


def _stages(rules: Rules) -> dict[str, int]:
    """Quarters of the stock, such as `4-7`, each with its most cards drawn."""
    stock = rules.layout.stock_size
    firsts = sorted({stock * part // _STAGES for part in range(_STAGES)})
    lasts = [*(first - 1 for first in firsts[1:]), stock]
    return {f"{first}-{last}": last for first, last in zip(firsts, lasts, strict=True)}
