"""What `kabal watch` shows: which games, from a game's name, a record or a saved evaluation."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from kabal.agents.custom import Networks
from kabal.agents.loading import AgentSpec
from kabal.core.errors import InputError, unknown, whole_number
from kabal.deals.sets import DealSpec, NumberedDeals, deal_set
from kabal.evaluate.players.player import Agents, named_agents
from kabal.evaluate.saved.reading import load_result
from kabal.games.catalogue import GAMES, rules_for
from kabal.games.engine.views import MEMORY
from kabal.games.record import read_record
from kabal.games.rules import Rules
from kabal.replay import sources
from kabal.replay.frames import Replay
from kabal.replay.hindsight import BUDGET
from kabal.replay.saving import is_record
from kabal.replay.sources import PlayOptions
from kabal.solvers.solution import Budget

Showings = Iterator[list[Replay]]
"""For each deal, its games, to be shown side by side."""
Named = Mapping[str, AgentSpec]

WIN, LOSS = "win", "loss"


def games_to_watch(
    source: str | Rules | os.PathLike[str],
    agents: Agents = (),
    deals: DealSpec | None = None,
    *,
    first: str | None = None,
    repeat: int = 0,
    seed: int = 0,
    nodes: int = BUDGET.nodes,
    network: Networks | None = None,
    view: str = MEMORY,
) -> Showings:
    """For each deal in turn, what `save_replay` and `show_replay` take.

    `source` is a game, a record or a saved evaluation, and the rest are `kabal watch`'s flags.
    """
    if first not in (None, WIN, LOSS):
        raise unknown("result", first, (WIN, LOSS))
    named, budget, repeat = named_agents(agents), Budget(nodes), whole_number("repeat", repeat)
    options = PlayOptions(whole_number("the seed", seed, -(2**63)), network, view)
    if isinstance(source, Rules) or (isinstance(source, str) and source in GAMES):
        _refuse_unused("a game played now", repeat=repeat)
        showings = _played(rules_for(source), named or {"ppo": "ppo"}, deals, options)
    elif not is_saved(source):
        raise unknown("game", source, [*GAMES, "a .json record", "or a folder of results"])
    elif os.path.isdir(source):
        _refuse_unused("a saved evaluation", view=view != MEMORY)
        showings = _evaluated(Path(source), named, deals, repeat, network, first)
    else:
        _refuse_unused("a record", deals=deals is not None, repeat=repeat)
        showings = _recorded(Path(source), named, options)
    if first:
        showings = _first(showings, first)
    return ([replace(replay, budget=budget) for replay in replays] for replays in showings)


def is_saved(source: str | os.PathLike[str]) -> bool:
    """Whether it names a record or an evaluation, which has rules of its own."""
    return isinstance(source, str | os.PathLike) and (is_record(source) or os.path.exists(source))


def _refuse_unused(source: str, **options: object) -> None:
    for name, value in options.items():
        if value:
            raise InputError(f"--{name} does not apply to {source}")


def _played(rules: Rules, agents: Named, deals: DealSpec | None, options: PlayOptions) -> Showings:
    chosen = deal_set(rules.layout, 1 if deals is None else deals, options.seed)
    players = sources.players_for(agents, rules, options)
    for opening in sources.openings(rules, chosen):
        yield [sources.played(name, agent, opening, options) for name, agent in players.items()]


def _recorded(path: Path, agents: Named, options: PlayOptions) -> Showings:
    """The record, with any agents playing the same deal beside it."""
    record = read_record(path)
    yield sources.beside(record, sources.players_for(agents, record.game.rules, options), options)


def _evaluated(
    folder: Path,
    agents: Named,
    deals: DealSpec | None,
    repeat: int,
    network: Networks | None,
    first: str | None,
) -> Showings:
    """Unless told which: the first agent, on the first deal or on the first that ends so."""
    result = load_result(folder)
    spec, shown = result.spec, list(agents) or list(result.by_agent)[:1]
    chosen = spec.deals if deals is None else deal_set(spec.rules.layout, deals)
    if deals is not None and not isinstance(chosen, NumberedDeals):
        raise InputError("name the deals of a saved evaluation by number, as in its games.csv")
    numbers = chosen.numbers(np.arange(len(chosen) if first or deals is not None else 1))
    if first and shown[0] in result.by_agent and repeat < spec.repeats:
        # Finding a game means reading games.csv, so those that end otherwise are not looked for.
        otherwise = np.flatnonzero(result.won(shown[0])[:, repeat] != (first == WIN))
        numbers = numbers[~np.isin(numbers, spec.deals.numbers(otherwise))]
    options = PlayOptions(spec.seed, network, spec.view, reshuffled=bool(spec.reshuffles))
    for deal in numbers.tolist():
        yield [sources.evaluated(folder, n, agents.get(n), deal, repeat, options) for n in shown]


def _first(showings: Showings, result: str) -> Showings:
    for replays in showings:
        if replays[0].record.game.won == (result == WIN):
            yield replays
            return
    raise InputError(f"none of these deals ends in a {result}; give more with --deals")
