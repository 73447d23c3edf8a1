"""Comparing saved results, deal by deal."""

from collections import Counter
from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np

from kabal.core.errors import InputError
from kabal.evaluate import statistics
from kabal.evaluate.players.playing import Flags
from kabal.evaluate.reports.samples import Sample, Seeds, on_shared_deals, samples_of, win_rate
from kabal.evaluate.reports.seeds import seed_groups
from kabal.evaluate.result import Result
from kabal.evaluate.spec import about
from kabal.evaluate.statistics import independent
from kabal.games.rules import Rules

Report = dict[str, Any]

_OVER_SEEDS = "t over seeds and deals"


def compare(
    results: Mapping[str, Result], groups: Mapping[str, str] | None = None, each_seed: bool = False
) -> Report:
    """Every pair of agents in the results, which are given by folder name.

    Runs that were trained alike but for the seed form a group.
    `groups` names more: for each, a pattern such as `runs/wide-*` for its agents' names.
    `each_seed` also pairs a group's members one by one.
    """
    samples = on_shared_deals(_named(results))
    if len(samples) < 2:
        raise InputError(f"there is only one agent to compare, {next(iter(samples))}")
    members = seed_groups({name: each.settings for name, each in samples.items()}, groups or {})
    for group, pattern in (groups or {}).items():
        if len(members[group]) < 2:
            raise InputError(
                f"a group needs two agents or more, and {pattern!r} takes "
                f"{len(members[group])} of {', '.join(samples)}"
            )
    grouped = {name for names in members.values() for name in names}
    names = {name: [name] for name in samples if each_seed or name not in grouped} | members
    sides = {side: [samples[name] for name in names[side]] for side in names}
    spec = next(iter(samples.values())).spec
    return {
        **about(spec.rules),
        "deals": len(spec.deals),
        "reshuffles": spec.reshuffles,
        "agents": {name: _agent(sample) for name, sample in samples.items()},
        "groups": {group: {"agents": names[group], **_group(sides[group])} for group in members},
        "pairs": [
            _pair(a, b, sides)
            for a, b in combinations(sides, 2)
            if not set(names[a]) & set(names[b])
        ],
    }


def _named(results: Mapping[str, Result]) -> dict[str, Sample]:
    """An agent that is in several results is called by its folder too."""
    counts = Counter(name for result in results.values() for name in result.by_agent)
    return {
        each.agent if counts[each.agent] == 1 else f"{folder}:{each.agent}": each
        for folder, result in results.items()
        for each in samples_of(result)
    }


def _agent(sample: Sample) -> Report:
    return {
        **win_rate([sample])._asdict(),
        "undecided": int(sample.undecided.sum()),
        "ceiling": sample.ceiling,
        "settings": sample.settings,
        **_mean_score([sample]),
    }


def _group(seeds: Seeds) -> Report:
    deviation = float(np.std([each.won.mean() for each in seeds], ddof=1))
    return {**win_rate(seeds)._asdict(), "deviation": deviation, **_mean_score(seeds)}


def _scores(seeds: Seeds) -> list[np.ndarray]:
    """Empty if the solver is among them."""
    scores = [independent(each.scores) for each in seeds if each.scores is not None]
    return scores if len(scores) == len(seeds) else []


def _most_points(rules: Rules) -> int | None:
    """A bound on an Arcade score, which a rare win dwarfs. The other scores are not so skewed."""
    if rules.scoring != "arcade":
        return None
    packed = rules.packed[0]
    for_a_card = max(packed["pair_points"] / 2, packed["king_points"])
    return int(rules.layout.cards * for_a_card + packed["clear_points"] + packed["time_bonus"])


def _mean_score(seeds: Seeds) -> Report:
    if not (scores := _scores(seeds)):
        return {"score": None, "score_interval": None}
    most = _most_points(seeds[0].spec.rules)
    interval = statistics.mean_interval(scores, None if most is None else (0, most))
    return {"score": float(np.mean(scores)), "score_interval": interval}


def _score_test(first: Seeds, second: Seeds) -> Report | None:
    ours, theirs = _scores(first), _scores(second)
    if not (ours and theirs):
        return None
    interval, p_value = statistics.paired_test(ours, theirs, _most_points(first[0].spec.rules))
    test = _OVER_SEEDS if len(ours + theirs) > 2 else "paired t"
    difference = float(np.mean(ours) - np.mean(theirs))
    return {"difference": difference, "interval": interval, "test": test, "p_value": p_value}


def _pair(first: str, second: str, sides: Mapping[str, Seeds]) -> Report:
    """The side that wins more comes first. Undecided games may have gone either way."""
    won = {side: [each.won for each in sides[side]] for side in (first, second)}
    not_lost = {side: [each.not_lost for each in sides[side]] for side in won}
    first, second = sorted(won, key=lambda side: -np.mean(won[side]))
    least = most = test = _win_test(won[first], won[second])
    if any(each.undecided.any() for side in won for each in sides[side]):
        least = _win_test(won[first], not_lost[second])
        most = _win_test(not_lost[first], won[second])
    overtaken = np.mean(not_lost[second]) >= np.mean(won[first])
    return {
        "first": first,
        "second": second,
        "difference": float(np.mean(won[first]) - np.mean(won[second])),
        "score": _score_test(sides[first], sides[second]),
        **test,
        "interval": (least["interval"][0], most["interval"][1]),
        "p_value": 1.0 if overtaken else max(least["p_value"], most["p_value"]),
    }


def _win_test(first: list[Flags], second: list[Flags]) -> Report:
    ours, theirs = ([independent(won) for won in side] for side in (first, second))
    if (seeds := len(ours + theirs) > 2) or ours[0].dtype != bool:
        interval, p_value = statistics.paired_test(ours, theirs, 1)
        test = _OVER_SEEDS if seeds else "t over tableaux"
        return {"interval": interval, "test": test, "p_value": p_value}
    only_first, only_second = int((ours[0] > theirs[0]).sum()), int((ours[0] < theirs[0]).sum())
    return {
        "interval": statistics.paired_interval(only_first, only_second, len(ours[0])),
        "test": "McNemar",
        "p_value": statistics.mcnemar(only_first, only_second),
        "only_first": only_first,
        "only_second": only_second,
    }
