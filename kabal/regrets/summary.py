"""What an agent's decisions add up to. Games on a tableau are correlated, so it is the unit."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kabal.evaluate.spec import about
from kabal.evaluate.statistics import Interval, independent, ratio_interval, within
from kabal.games.catalogue import title
from kabal.games.rules import Rules
from kabal.regrets.decisions import (
    KINDS,
    LEAST_MISTAKE,
    Decisions,
    kinds,
    matters,
    regrets,
)
from kabal.regrets.sampling import Sample

FORMAT = 1
_STAGES, _COSTLIEST = 4, 5


@dataclass(frozen=True)
class AgentRegret:
    """Probabilities and shares run from 0 to 1, and intervals are 95%, clustered by tableau."""

    regret: float
    """The win probability given up per game; on the shipped positions, per decision."""
    interval: Interval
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
    def per(self) -> str:
        """What a regret is the mean of."""
        return "decision" if self.shipped_positions else "game"

    @property
    def heading(self) -> str:
        count = self.shipped_positions or self.games
        what = "shipped positions from" if self.shipped_positions else f"game{'s' * (count > 1)} on"
        return (
            f"{title(self.rules)}, {count:,} {what} {self.deals:,} tableau{'x' * (self.deals > 1)}"
        )

    def to_json(self) -> dict[str, Any]:
        figures = {name: value for name, value in vars(self).items() if name != "rules"}
        agents = {name: asdict(agent) for name, agent in self.agents.items()}
        return about(self.rules, FORMAT) | {"per": self.per} | figures | {"agents": agents}


def summarise(
    rules: Rules, decisions: Decisions, deals: NDArray, repeats: int, optima: NDArray
) -> AgentRegret:
    """For an agent's own games: `repeats` on each of `deals`, which have these `optima`."""
    deals = deals.astype(decisions["deal"].dtype)
    order = deals.argsort()
    tableau = order[np.searchsorted(deals, decisions["deal"], sorter=order)]
    game = tableau * repeats + decisions["repeat"]
    by_game = np.bincount(game, regrets(decisions), len(deals) * repeats)
    lost, optimum = independent(by_game.reshape(-1, repeats)), float(optima.mean())
    # Lucky draws can bring a game's chances back, to be given up again. So a sample can give up
    # more than the optimum, but no agent does in the long run.
    regret = min(float(lost.mean()), optimum)
    possible = (0, optimum if len(deals) == 1 else 1)  # the mean of several is itself an estimate
    low, high = within(ratio_interval(lost, np.ones(len(lost))), possible)
    share, share_interval = None, None
    if optimum:
        least, most = ratio_interval(lost, np.resize(optima, len(lost)))
        share, share_interval = 1 - regret / optimum, within((1 - most, 1 - least))
    costliest = [
        {"deal": int(deals[g // repeats]), "repeat": g % repeats, "regret": float(by_game[g])}
        for g in np.argsort(-by_game, kind="stable")[:_COSTLIEST].tolist()
        if by_game[g] > LEAST_MISTAKE
    ]
    mistakes = _mistakes(rules, decisions, regret)
    interval = min(low, regret), high
    return AgentRegret(regret, interval, share, share_interval, **mistakes, costliest=costliest)


def summarise_positions(sample: Sample, actions: ArrayLike) -> AgentRegret:
    """For positions that others reached. They add up to no game, so this is per decision."""
    decisions = sample.decisions(actions)
    regret, interval = sample.estimate(regrets(decisions))
    mistakes = _mistakes(sample.shipped.rules, decisions, regret, sample.weights)
    return AgentRegret(regret, interval, None, None, **mistakes, costliest=[])


def _mistakes(
    rules: Rules, decisions: Decisions, regret: float, weights: NDArray | int = 1
) -> dict[str, Any]:
    """How many there are, and how the regret splits."""
    mistakes, stages = regrets(decisions) > LEAST_MISTAKE, _stages(rules)
    lost, possible = weights * regrets(decisions), matters(decisions) | mistakes

    def split(names: Any, parts: NDArray) -> dict[str, float]:
        sums = np.bincount(parts, lost, len(names)) * regret / (lost.sum() or 1)
        return dict(zip(names, sums.tolist(), strict=True))

    return {
        "mistake_rate": float((weights * mistakes).sum() / ((weights * possible).sum() or 1)),
        "decisions": int(possible.sum()),
        "by_stage": split(stages, np.searchsorted(list(stages.values()), decisions["drawn"])),
        "by_kind": split(KINDS, kinds(decisions)),
    }


def _stages(rules: Rules) -> dict[str, int]:
    """Quarters of the stock, such as `4-7`, each with its most cards drawn."""
    stock = rules.layout.stock_size
    firsts = sorted({stock * part // _STAGES for part in range(_STAGES)})
    lasts = [*(first - 1 for first in firsts[1:]), stock]
    return {f"{first}-{last}": last for first, last in zip(firsts, lasts, strict=True)}
