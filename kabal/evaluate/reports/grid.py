"""Games by agents: a win rate in each cell, training seeds pooled, and a mean over the games."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np

from kabal.core.errors import InputError
from kabal.evaluate.reports.bootstrap import mean_interval
from kabal.evaluate.reports.samples import Sample, reference_samples, samples_of
from kabal.evaluate.result import Result
from kabal.evaluate.seeds import trained_alike
from kabal.evaluate.statistics import Interval, open_interval, t_interval
from kabal.games.catalogue import GAMES, title

MEAN = "mean"
Seeds = list[Sample]
"""One agent in one game: a sample for each training seed."""


@dataclass(frozen=True)
class Cell:
    win_rate: float
    interval: Interval


@dataclass(frozen=True)
class Grid:
    samples: dict[str, dict[str, Seeds]]
    """By game, and then by agent."""

    @cached_property
    def agents(self) -> dict[str, str]:
        """The heading of each, with any ceiling last."""
        ceiling = {name: s[0].ceiling for row in self.samples.values() for name, s in row.items()}
        ordered = sorted(ceiling, key=ceiling.__getitem__)
        return {name: f"{name} (ceiling)" if ceiling[name] else name for name in ordered}

    @cached_property
    def cells(self) -> dict[str, dict[str, Cell]]:
        """A row for each game; then, of several, `MEAN`, for the agents that played them all."""
        rows = {
            game: {name: _cell(seeds) for name, seeds in row.items()}
            for game, row in self.samples.items()
        }
        means = {
            name: Cell(
                float(np.mean([row[name].win_rate for row in rows.values()])),
                mean_interval([row[name] for row in self.samples.values()]),
            )
            for name in self.agents
            if len(rows) > 1 and all(name in row for row in rows.values())
        }
        return rows | {MEAN: means} if means else rows

    @property
    def notes(self) -> list[str]:
        """What a caption has to say."""
        played = {
            name: {game: _played(row[name]) for game, row in self.samples.items() if name in row}
            for name in self.agents
        }
        usual = _commonest([words for games in played.values() for words in games.values()])
        notes = [f"Games won, in percent, with 95% intervals, on {usual}."]
        for name, games in played.items():
            own = _commonest(list(games.values()))
            others = [f"{words} in {game}" for game, words in games.items() if words != own]
            if listed := [own] * (own != usual) + others:
                notes.append(f"{name}: {'; '.join(listed)}.")
        for game, row in self.samples.items():
            for name, seeds in row.items():
                if count := sum(int(each.undecided.sum()) for each in seeds):
                    notes.append(
                        f"{name} left {count:,} of {game} undecided, "
                        "which only the top of that interval counts as wins."
                    )
        if any(name != heading for name, heading in self.agents.items()):
            notes.append("A ceiling sees every card.")
        if MEAN in self.cells:
            notes.append("The mean over the games has a bootstrap interval.")
        return notes


def grid_of(
    results: Mapping[str, Sequence[Result]], groups: Mapping[str, str], reference: bool = False
) -> Grid:
    """`results` are by folder. `groups` gives names to patterns of agents' names."""
    by_game: dict[str, dict[str, Sample]] = defaultdict(dict)
    for sample in _named_apart(results):
        by_game[sample.game][sample.agent] = sample
    names = dict.fromkeys(name for row in by_game.values() for name in row)
    for pattern in groups.values():
        if not any(fnmatchcase(name, pattern) for name in names):
            raise InputError(f"the pattern {pattern!r} matches none of: {', '.join(names)}")
    rows = {game: _pooled(row, groups) for game, row in by_game.items()}
    if reference:
        specs = [result.spec for some in results.values() for result in some]
        for game in list(rows) or GAMES:
            own = [spec for spec in specs if title(spec.rules) == game]
            shipped = reference_samples(game, max(own, key=lambda s: len(s.deals), default=None))
            rows[game] = {sample.agent: [sample] for sample in shipped} | rows.get(game, {})
    order = {game: place for place, game in enumerate(GAMES)}
    games = sorted(rows, key=lambda game: (order.get(game.split()[0], len(order)), game))
    return Grid({game: rows[game] for game in games})


def _named_apart(results: Mapping[str, Sequence[Result]]) -> list[Sample]:
    """A name that stands for different play in one game is given its folder's, in every game."""
    found = [(top, s) for top, some in results.items() for r in some for s in samples_of(r)]
    versions = defaultdict(set)
    for _, sample in found:
        versions[sample.game, sample.agent].add(_identity(sample))
    clashing = {agent for (_, agent), seen in versions.items() if len(seen) > 1}
    named: dict[tuple[str, str], Sample] = {}
    for folder, sample in found:
        name = f"{folder}:{sample.agent}" if sample.agent in clashing else sample.agent
        first = named.setdefault((sample.game, name), replace(sample, agent=name))
        if _identity(first) != _identity(sample):
            raise InputError(
                f"{folder} holds {sample.agent} in {sample.game} twice; name the folders inside it"
            )
    return list(named.values())


def _identity(sample: Sample) -> tuple[str, str, bytes]:
    return sample.played, repr(sample.settings), sample.won.tobytes()


def _pooled(row: dict[str, Sample], patterns: Mapping[str, str]) -> dict[str, Seeds]:
    column: dict[str, str] = {}
    for group, pattern in reversed(list(patterns.items())):  # so that the first to match holds
        column |= {name: group for name in row if fnmatchcase(name, pattern)}
    free = {name: sample.settings for name, sample in row.items() if name not in column}
    if taken := set(patterns) & set(free):
        raise InputError(f"the group {taken.pop()} has the name of an agent; give it another")
    for group, names in trained_alike(free).items():
        column |= dict.fromkeys(names, group)
    pooled = defaultdict(list)
    for name, sample in row.items():
        pooled[column.get(name, name)].append(sample)
    return dict(pooled)


def _cell(seeds: Seeds) -> Cell:
    """Seeds that differ are the sample, as in `compare`; otherwise the deals are."""
    rates = [float(each.won.mean()) for each in seeds]
    if not np.ptp(rates) or (interval := t_interval(rates)) is None:
        return Cell(rates[0], open_interval(seeds[0].won, seeds[0].undecided))
    return Cell(float(np.mean(rates)), (max(interval[0], 0.0), min(interval[1], 1.0)))


def _played(seeds: Seeds) -> str:
    deals = " or ".join(dict.fromkeys(each.played for each in seeds))
    return deals + f", with the interval over {len(seeds)} training seeds" * (len(seeds) > 1)


def _commonest(words: list[str]) -> str:
    return Counter(words).most_common(1)[0][0]
