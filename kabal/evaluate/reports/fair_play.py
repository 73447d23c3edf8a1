"""How often the best fair play wins: that of a player who sees no hidden card and never errs."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kabal.deals.sets import NumberedDeals
from kabal.evaluate.reports.samples import Sample, win_rate
from kabal.evaluate.statistics import Interval, rate_interval
from kabal.games.rules import Rules
from kabal.solvers.fair.optimum import has_fair_optimum, known_optimum


class FairPlay(NamedTuple):
    exact: bool
    bounds: Interval
    """Its win rate lies between these, which are equal if it is exact."""
    interval: Interval
    """The bounds, widened by the luck of the deals."""
    deals: int


def solver_is_fair(rules: Rules) -> bool:
    """Whether best fair play wins every deal that the solver wins, so that no loss is bad luck.

    With unlimited passes a player may look through the stock for free before the first removal.
    """
    hides = not rules.reveal and (rules.layout.stock_size > 0 or bool(rules.face_down))
    return not hides or rules.passes == "unlimited"


def best_fair_play(samples: Iterable[Sample]) -> FairPlay | None:
    """From one game's agents on the same deals, if that much can be told from them.

    In Golf it is the mean of the shipped optima, on those of the deals that have one. Elsewhere it
    is at most the solver's rate, and at least that of the best agent.
    """
    samples = list(samples)
    spec, solver = samples[0].spec, next((each for each in samples if each.ceiling), None)
    if has_fair_optimum(spec.rules) and isinstance(spec.deals, NumberedDeals):
        numbers = spec.deals.numbers(np.arange(len(spec.deals))).tolist()
        known = (known_optimum(spec.rules, number) for number in numbers)
        if len(optima := np.array([best for best in known if best is not None])):
            mean = float(optima.mean())
            return FairPlay(True, (mean, mean), rate_interval(optima), len(optima))
    if solver is None:
        return None
    fair = solver_is_fair(spec.rules)
    if not (rates := [win_rate([each]) for each in samples if fair or not each.ceiling]):
        return None
    (low, (least, _)), high = max(rates), float(solver.not_lost.mean())
    interval = least, win_rate([solver]).interval[1]
    return FairPlay(fair and low == high, (low, high), interval, len(spec.deals))


def mean_fair_play(games: Sequence[FairPlay]) -> FairPlay:
    """Their errors are taken to go together, the worst case."""
    bounds, interval = np.mean([(each.bounds, each.interval) for each in games], axis=0).tolist()
    exact, deals = all(each.exact for each in games), min(each.deals for each in games)
    return FairPlay(exact, tuple(bounds), tuple(interval), deals)
