"""Games by agents: a win rate in each cell, training seeds pooled, and a mean over the games."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property

from kabal.core.errors import InputError
from kabal.evaluate.reports.fair_play import FairPlay, best_fair_play, mean_fair_play
from kabal.evaluate.reports.reference import reference_samples
from kabal.evaluate.reports.samples import Sample, Seeds, on_shared_deals, samples_of, win_rate
from kabal.evaluate.reports.seeds import seed_groups
from kabal.evaluate.result import Result
from kabal.evaluate.statistics import WinRate
from kabal.evaluate.wording import members, unfinished
from kabal.games.catalogue import GAMES
from kabal.games.engine.views import MEMORY

MEAN = "mean"


@dataclass(frozen=True)
class Grid:
    samples: dict[str, dict[str, Seeds]]
    """By game, and then by agent. A game's agents are all on the same deals."""
    cut: bool = False
    """Whether some of them played other deals too."""

    @cached_property
    def ceilings(self) -> set[str]:
        return {name for row in self.samples.values() for name in row if row[name][0].ceiling}

    @cached_property
    def agents(self) -> dict[str, str]:
        """The heading of each, with any ceiling last."""
        headings: dict[str, str] = {}
        for row in self.samples.values():
            for name, seeds in row.items():
                headings.setdefault(name, f"{name} (ceiling)" if seeds[0].ceiling else name)
                if any("progress" in each.settings for each in seeds):
                    headings[name] = f"{name} (unfinished)"
        return {name: headings[name] for name in sorted(headings, key=self.ceilings.__contains__)}

    @cached_property
    def fair_play(self) -> dict[str, FairPlay]:
        """For each row of `cells` in which the best fair play is known or bounded."""
        rows = {
            game: best_fair_play(each for seeds in row.values() for each in seeds)
            for game, row in self.samples.items()
        }
        known = {game: play for game, play in rows.items() if play}
        if MEAN in self.cells and len(known) == len(rows):
            known[MEAN] = mean_fair_play(list(known.values()))
        return known

    @cached_property
    def cells(self) -> dict[str, dict[str, WinRate]]:
        """A row for each game; then, of several, `MEAN`, for the agents that played them all."""
        rows = {
            game: {name: win_rate(seeds) for name, seeds in row.items()}
            for game, row in self.samples.items()
        }
        means = {
            name: win_rate(*(row[name] for row in self.samples.values()))
            for name in self.agents
            if len(rows) > 1 and all(name in row for row in rows.values())
        }
        return rows | {MEAN: means} if means else rows

    @property
    def notes(self) -> list[str]:
        """What a caption has to say."""
        played = {game: _deals(row) for game, row in self.samples.items()}
        usual = _commonest(list(played.values()))
        others = [f"; in {game}, on {words}" for game, words in played.items() if words != usual]
        notes = [f"Games won, in percent, with 95% intervals, on {usual}{''.join(others)}."]
        if self.cut:
            notes.append("Only the deals that all of a game's agents played are counted.")
        for name in self.agents:
            about = {game: _about(row[name]) for game, row in self.samples.items() if name in row}
            if len(set(about.values())) > 1:
                listed = [f"{words} in {game}" for game, words in about.items() if words]
            else:
                listed = list(filter(None, set(about.values())))
            if listed:
                notes.append(f"{name}: {'; '.join(listed)}.")
        for game, row in self.samples.items():
            for name, seeds in row.items():
                if count := sum(int(each.undecided.sum()) for each in seeds):
                    notes.append(
                        f"{name} left {count:,} of {game} undecided, "
                        "which only the top of that interval counts as wins."
                    )
        if self.ceilings:
            notes.append("A ceiling sees every card.")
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
    order = {game: place for place, game in enumerate(GAMES)}
    games = sorted(
        by_game or GAMES, key=lambda game: (order.get(game.split()[0], len(order)), game)
    )
    rows, cut = {}, False
    for game in games:
        own = by_game[game]
        members = seed_groups({name: each.settings for name, each in own.items()}, groups)
        row = _with_reference(game, own, members) if reference else own
        shared = on_shared_deals(row)
        cut |= any(len(shared[name].won) < len(row[name].won) for name in row)
        rows[game] = _pooled(shared, members)
    return Grid(rows, cut)


def _with_reference(
    game: str, own: dict[str, Sample], groups: Mapping[str, list[str]]
) -> dict[str, Sample]:
    """A column of the user's takes the place of a reference agent of that name."""
    like = next(iter(on_shared_deals(own).values())).spec if own else None
    taken = {*groups, *_pooled(own, groups)}
    shipped = (sample for sample in reference_samples(game, like) if sample.agent not in taken)
    return {f"the reference {sample.agent}": sample for sample in shipped} | own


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
    return sample.spec.played, repr(sample.settings), sample.won.tobytes()


def _pooled(row: dict[str, Sample], groups: Mapping[str, list[str]]) -> dict[str, Seeds]:
    column = {name: group for group, names in groups.items() for name in names}
    pooled = defaultdict(list)
    for name, sample in row.items():
        pooled[column.get(name, sample.agent)].append(sample)
    return dict(pooled)


def _deals(row: dict[str, Seeds]) -> str:
    return replace(next(iter(row.values()))[0].spec, view=MEMORY).played


def _about(seeds: Seeds) -> str:
    """What sets an agent's games apart from the others', if anything."""
    views = [f"{view} view" for view in sorted({each.spec.view for each in seeds} - {MEMORY})]
    pooled = [f"over {members([each.settings for each in seeds])}"] * (len(seeds) > 1)
    stopped = filter(None, dict.fromkeys(unfinished(each.settings) for each in seeds))
    return ", ".join([*views, *pooled, *stopped])


def _commonest(words: list[str]) -> str:
    return Counter(words).most_common(1)[0][0]
