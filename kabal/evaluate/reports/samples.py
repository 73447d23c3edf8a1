"""Agents' games as `compare` and `report` take them: on the same deals, with one win rate."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kabal.core.errors import InputError
from kabal.deals.sets import DealSet, ListedDeals, NumberedDeals, deal_set
from kabal.evaluate.players.playing import Flags
from kabal.evaluate.result import Result
from kabal.evaluate.spec import EvaluationSpec
from kabal.evaluate.statistics import WinRate, independent, open_interval
from kabal.games.catalogue import title


@dataclass(frozen=True)
class Sample:
    """One agent's games under one set of rules, a row per deal and a column per reshuffle."""

    agent: str
    spec: EvaluationSpec
    won: Flags
    undecided: Flags
    ceiling: bool
    scores: NDArray[np.int64] | None = None
    """The solver has none, since it plays only to win."""
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def game(self) -> str:
        return title(self.spec.rules)

    @property
    def not_lost(self) -> Flags:
        return self.won | self.undecided


Seeds = Sequence[Sample]
"""One agent in one game: a sample for each training seed, all on the same deals."""


def samples_of(result: Result) -> list[Sample]:
    by_deal = result.spec.by_deal
    return [
        Sample(
            agent=name,
            spec=result.spec,
            won=by_deal(totals.won),
            undecided=by_deal(totals.undecided),
            ceiling=totals.ceiling,
            scores=None if totals.ceiling else by_deal(totals.column("score")),
            settings=totals.settings,
        )
        for name, totals in result.by_agent.items()
    ]


def win_rate(*games: Seeds) -> WinRate:
    """An agent's in one game, or its mean over several.

    Variants are dealt the same cards, and one seed may play them all, so games are averaged deal by
    deal and seed by seed. Those that don't line up are taken to err together, the worst case.
    """
    alike = defaultdict(list)
    for seeds in games:
        spec, ordered = seeds[0].spec, sorted(seeds, key=lambda each: each.agent)
        outcomes = [[independent(e.won), independent(e.not_lost)] for e in ordered]
        alike[spec.deals.name, spec.repeats, len(seeds)].append(outcomes)
    means = [np.mean(outcomes, axis=0) for outcomes in alike.values()]
    intervals = [open_interval(mean[:, 0], mean[:, 1]) for mean in means]
    low, high = np.average(intervals, axis=0, weights=list(map(len, alike.values()))).tolist()
    rates = [np.mean([each.won.mean() for each in seeds]) for seeds in games]
    return WinRate(float(np.mean(rates)), (low, high))


def on_shared_deals(samples: Mapping[str, Sample]) -> dict[str, Sample]:
    """Each, cut to the deals that all have, in one order.

    Deals are matched by their cards, so a file pairs with the numbers that it came from.
    """
    _refuse_unlike(samples)
    sets = [sample.spec.deals for sample in samples.values()]
    if all(deals.name == sets[0].name if deals.listed else deals == sets[0] for deals in sets):
        return dict(samples)
    numbered = all(isinstance(deals, NumberedDeals) for deals in sets)
    marks = {
        deals: deals.numbers(np.arange(len(deals))) if numbered else _fingerprints(deals)
        for deals in dict.fromkeys(sets)
    }
    shared = marks[sets[0]]
    for own in marks.values():
        shared = np.intersect1d(shared, own)
    if not len(shared):
        specs = (sample.spec for sample in samples.values())
        played = dict.fromkeys(f"{spec.deals.name[:40]} (seed {spec.seed})" for spec in specs)
        raise InputError(
            f"the results of {next(iter(samples.values())).game} have no deal in common: "
            f"they played {' and '.join(played)}"
        )
    rows = {deals: np.intersect1d(shared, marks[deals], return_indices=True)[2] for deals in marks}
    layout, first = sets[0].layout, rows[sets[0]]
    kept = deal_set(layout, shared) if numbered else ListedDeals(layout, sets[0].cards(first))
    return {name: _cut(each, kept, rows[each.spec.deals]) for name, each in samples.items()}


def _refuse_unlike(samples: Mapping[str, Sample]) -> None:
    (first_name, first), *others = ((name, sample.spec) for name, sample in samples.items())
    for name, spec in others:
        if spec.rules != first.rules:
            raise InputError(
                f"results from different rules can't be compared: {first_name} played "
                f"{title(first.rules)}, and {name} played {title(spec.rules)}"
            )
        if spec.reshuffles != first.reshuffles or (
            spec.reshuffles and (spec.seed, spec.deals.name) != (first.seed, first.deals.name)
        ):
            raise InputError(
                f"{first_name} and {name} did not play the same stocks in {title(spec.rules)}; "
                "with --reshuffles, its number, --deals and --seed must all agree"
            )


def _fingerprints(deals: DealSet) -> NDArray[np.uint64]:
    cards = (deal for block in deals.in_blocks() for deal in block)
    hashes = (hashlib.blake2b(deal.tobytes(), digest_size=8).digest() for deal in cards)
    return np.fromiter(map(int.from_bytes, hashes), np.uint64, len(deals))


def _cut(sample: Sample, deals: DealSet, rows: NDArray[np.int64]) -> Sample:
    return replace(
        sample,
        spec=replace(sample.spec, deals=deals),
        won=sample.won[rows],
        undecided=sample.undecided[rows],
        scores=None if sample.scores is None else sample.scores[rows],
    )
