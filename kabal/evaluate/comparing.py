"""Comparing saved results, deal by deal."""

import hashlib
import re
from collections import Counter, defaultdict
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
from kabal.evaluate.spec import FORMAT, EvaluationSpec
from kabal.games.catalogue import game_name, title

Report = dict[str, Any]


@dataclass(frozen=True)
class _Entry:
    """An agent's games on the deals that all the results share, a row per deal."""

    won: Flags
    undecided: int
    ceiling: bool
    settings: dict[str, Any]


def compare(results: Mapping[str, Result], groups: Mapping[str, str] | None = None) -> Report:
    """Every pair of agents in the results, which are given by folder name.

    Runs that were trained alike but for the seed form a group, whose sample is the seeds.
    `groups` names more: for each, a pattern such as `runs/wide-*` for its agents' names.
    """
    _refuse_unlike(results)
    entries = _entries(results)
    if len(entries) < 2:
        raise InputError(f"there is only one agent to compare, {next(iter(entries))}")
    seeds = _groups(entries, groups or {})
    grouped = {name for members in seeds.values() for name in members}
    sides = {name: [name] for name in entries if name not in grouped} | seeds
    spec = next(iter(results.values())).spec
    return {
        "format": FORMAT,
        "game": game_name(spec.rules),
        "rules": spec.rules.to_json(),
        "deals": len(next(iter(entries.values())).won),
        "reshuffles": spec.reshuffles,
        "agents": {name: _agent(entry) for name, entry in entries.items()},
        "groups": {name: _group(members, entries) for name, members in seeds.items()},
        "pairs": [_pair(a, b, sides, entries) for a, b in combinations(sides, 2)],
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
            undecided = totals.undecided.reshape(-1, result.spec.repeats)[shared]
            won = result.won(name)[shared]
            entry = _Entry(won, int(undecided.sum()), totals.ceiling, totals.settings)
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
    recipes: dict[str, dict[int, str]] = defaultdict(dict)
    for name, entry in free.items():
        if "recipe" in entry.settings:
            recipes[entry.settings["recipe"]].setdefault(entry.settings["seed"], name)
    for runs in recipes.values():
        if len(names := list(runs.values())) > 1:
            label = re.sub("[0-9]+(?=[^0-9]*$)", "*", names[0])  # such as sweep/seed-*
            fits = [name for name in entries if fnmatchcase(name, label)] == names
            groups[label if fits else f"{names[0]} and {len(names) - 1} more"] = names
    return groups


def _agent(entry: _Entry) -> Report:
    return {
        "win_rate": float(entry.won.mean()),
        "interval": statistics.win_interval(entry.won),
        "undecided": entry.undecided,
        "ceiling": entry.ceiling,
    }


def _group(members: list[str], entries: dict[str, _Entry]) -> Report:
    rates = [float(entries[name].won.mean()) for name in members]
    return {
        "agents": members,
        "win_rate": float(np.mean(rates)),
        "deviation": float(np.std(rates, ddof=1)),
        "interval": statistics.t_interval(rates) if np.ptp(rates) else None,
    }


def _pair(
    first: str, second: str, sides: dict[str, list[str]], entries: dict[str, _Entry]
) -> Report:
    """The better side comes first."""
    games = {side: [entries[name].won for name in sides[side]] for side in (first, second)}
    rates = {side: np.array([won.mean() for won in games[side]]) for side in games}
    if rates[first].mean() < rates[second].mean():
        first, second = second, first
    difference = float(rates[first].mean() - rates[second].mean())
    report: Report = {"first": first, "second": second, "difference": difference}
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
