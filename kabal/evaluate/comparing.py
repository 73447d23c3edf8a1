"""Comparing saved results, deal by deal."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kabal.core.errors import InputError
from kabal.evaluate import statistics
from kabal.evaluate.playing import Flags
from kabal.evaluate.result import Result
from kabal.evaluate.seeds import trained_alike
from kabal.evaluate.spec import FORMAT, EvaluationSpec
from kabal.games.catalogue import game_name, title

Report = dict[str, Any]


@dataclass(frozen=True)
class _Entry:
    """An agent's games on the deals that all the results share, a row per deal."""

    won: Flags
    scores: NDArray[np.float64]
    """Each deal's mean."""
    undecided: int
    ceiling: bool
    settings: dict[str, Any]


def compare(
    results: Mapping[str, Result], groups: Mapping[str, str] | None = None, each_seed: bool = False
) -> Report:
    """Every pair of agents in the results, which are given by folder name.

    Runs that were trained alike but for the seed form a group, whose sample is the seeds.
    `groups` names more: for each, a pattern such as `runs/wide-*` for its agents' names.
    `each_seed` also pairs a group's members one by one.
    """
    _refuse_unlike(results)
    entries = _entries(results)
    if len(entries) < 2:
        raise InputError(f"there is only one agent to compare, {next(iter(entries))}")
    seeds = _groups(entries, groups or {})
    grouped = {name for members in seeds.values() for name in members}
    sides = {name: [name] for name in entries if each_seed or name not in grouped} | seeds
    spec = next(iter(results.values())).spec
    return {
        "format": FORMAT,
        "game": game_name(spec.rules),
        "rules": spec.rules.to_json(),
        "deals": len(next(iter(entries.values())).won),
        "reshuffles": spec.reshuffles,
        "agents": {name: _agent(entry) for name, entry in entries.items()},
        "groups": {name: _group(members, entries) for name, members in seeds.items()},
        "pairs": [
            _pair(a, b, sides, entries)
            for a, b in combinations(sides, 2)
            if not set(sides[a]) & set(sides[b])
        ],
    }


def _refuse_unlike(results: Mapping[str, Result]) -> None:
    (first_name, first), *others = ((name, result.spec) for name, result in results.items())
    for name, spec in others:
        if spec.rules != first.rules:
            raise InputError(
                f"results from different rules can't be compared: {first_name} is "
                f"{title(first.rules)}, and {name} is {title(spec.rules)}"
            )
        if spec.reshuffles != first.reshuffles or (
            spec.reshuffles and (spec.seed, spec.deals.name) != (first.seed, first.deals.name)
        ):
            raise InputError(
                f"{first_name} and {name} did not play the same stocks; "
                "with --reshuffles, its number, --deals and --seed must all agree"
            )


def _entries(results: Mapping[str, Result]) -> dict[str, _Entry]:
    """An agent that is in several results is called by its folder too."""
    counts = Counter(name for result in results.values() for name in result.by_agent)
    rows = _shared_deals([result.spec for result in results.values()])
    entries = {}
    for (folder, result), shared in zip(results.items(), rows, strict=True):
        for name, totals in result.by_agent.items():
            undecided = result.spec.by_deal(totals.undecided)[shared]
            won = result.won(name)[shared]
            scores = result.spec.by_deal(totals.column("score"))[shared].mean(axis=1)
            entry = _Entry(won, scores, int(undecided.sum()), totals.ceiling, totals.settings)
            entries[name if counts[name] == 1 else f"{folder}:{name}"] = entry
    return entries


def _shared_deals(specs: list[EvaluationSpec]) -> list[NDArray[np.int64]]:
    """For each spec, its deals that all the others have too, in one order.

    Deals are matched by their cards, so a file pairs with the numbers that it came from.
    """
    if len({(spec.deals.name, spec.seed) for spec in specs}) == 1:
        return [np.arange(len(specs[0].deals))] * len(specs)
    prints = [_fingerprints(spec) for spec in specs]
    shared = np.unique(prints[0])
    for others in prints[1:]:
        shared = np.intersect1d(shared, others)
    if not len(shared):
        played = " and ".join(f"{spec.deals.name[:40]} (seed {spec.seed})" for spec in specs)
        raise InputError(f"the results have no deal in common: they played {played}")
    return [np.intersect1d(shared, own, return_indices=True)[2] for own in prints]


def _fingerprints(spec: EvaluationSpec) -> NDArray[np.uint64]:
    deals = (deal for cards in spec.deals.in_blocks() for deal in cards)
    hashes = (hashlib.blake2b(deal.tobytes(), digest_size=8).digest() for deal in deals)
    return np.fromiter(map(int.from_bytes, hashes), np.uint64, len(spec.deals))


def _groups(entries: dict[str, _Entry], patterns: Mapping[str, str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    free = dict(entries)
    for group, pattern in patterns.items():
        groups[group] = [name for name in free if fnmatchcase(name, pattern)]
        if len(groups[group]) < 2:
            raise InputError(
                f"a group needs two agents or more, and {pattern!r} matches "
                f"{len(groups[group])} of {', '.join(free) or 'those left'}"
            )
        free = {name: entry for name, entry in free.items() if name not in groups[group]}
        if group in free:
            raise InputError(f"the group {group} has the name of an agent; give it another")
    return groups | trained_alike({name: entry.settings for name, entry in free.items()})


def _agent(entry: _Entry) -> Report:
    return {
        "win_rate": float(entry.won.mean()),
        "interval": statistics.win_interval(entry.won),
        "undecided": entry.undecided,
        "ceiling": entry.ceiling,
        **_mean_score([entry]),
    }


def _group(members: list[str], entries: dict[str, _Entry]) -> Report:
    rates = [float(entries[name].won.mean()) for name in members]
    return {
        "agents": members,
        "win_rate": float(np.mean(rates)),
        "deviation": float(np.std(rates, ddof=1)),
        "interval": statistics.t_interval(rates) if np.ptp(rates) else None,
        **_mean_score([entries[name] for name in members]),
    }


def _mean_score(members: list[_Entry]) -> Report:
    """The sample is a group's seeds, or a lone agent's deals. The solver plays only to win."""
    if any(entry.ceiling for entry in members):
        return {"score": None, "score_interval": None}
    means = [entry.scores.mean() for entry in members]
    sample = means if len(members) > 1 else members[0].scores
    return {"score": float(np.mean(means)), "score_interval": statistics.t_interval(sample)}


def _score_test(first: list[_Entry], second: list[_Entry]) -> Report | None:
    if any(entry.ceiling for entry in first + second):
        return None
    ours, theirs = (np.array([e.scores.mean() for e in side]) for side in (first, second))
    if len(first + second) > 2:
        test, (interval, p_value) = "t over seeds", statistics.t_test(ours, theirs)
    else:
        gaps = first[0].scores - second[0].scores
        test, (interval, p_value) = "paired t", statistics.t_test(gaps, [0])
    difference = float(ours.mean() - theirs.mean())
    return {"difference": difference, "interval": interval, "test": test, "p_value": p_value}


def _pair(
    first: str, second: str, sides: dict[str, list[str]], entries: dict[str, _Entry]
) -> Report:
    """The side that wins more comes first."""
    games = {side: [entries[name].won for name in sides[side]] for side in (first, second)}
    rates = {side: np.array([won.mean() for won in games[side]]) for side in games}
    if rates[first].mean() < rates[second].mean():
        first, second = second, first
    difference = float(rates[first].mean() - rates[second].mean())
    report: Report = {"first": first, "second": second, "difference": difference}
    report["score"] = _score_test(*([entries[n] for n in sides[s]] for s in (first, second)))
    ours, theirs = games[first][0], games[second][0]
    if len(games[first]) > 1 or len(games[second]) > 1:
        interval, p_value = statistics.t_test(rates[first], rates[second])
        return {**report, "interval": interval, "test": "t over seeds", "p_value": p_value}
    if ours.shape[1] > 1 and len(ours) > 1:
        interval, p_value = statistics.t_test(ours.mean(axis=1) - theirs.mean(axis=1), [0])
        return {**report, "interval": interval, "test": "t over tableaux", "p_value": p_value}
    only_first, only_second = int((ours & ~theirs).sum()), int((theirs & ~ours).sum())
    return {
        **report,
        "interval": statistics.paired_interval(only_first, only_second, ours.size),
        "test": "McNemar",
        "p_value": statistics.mcnemar(only_first, only_second),
        "only_first": only_first,
        "only_second": only_second,
    }
