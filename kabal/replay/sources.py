"""Where games to watch come from: agents that play now, or an evaluation saved earlier."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from kabal.agents.calling import Agent, AgentError, play_game
from kabal.agents.loading import SOLVER, agent_for
from kabal.core.errors import InputError
from kabal.deals.sets import DealSet
from kabal.evaluate.saved.reading import saved_game
from kabal.games.game import Game
from kabal.games.record import Record
from kabal.games.rules import Rules
from kabal.replay.frames import Replay
from kabal.solvers.solve import solve

Players = Mapping[str, Agent | None]
"""Agents by name, with None for the solver."""


def players_for(names: Sequence[str], rules: Rules, network: str | None) -> Players:
    return {
        name: None if name == SOLVER else agent_for(name, rules, network=network) for name in names
    }


def openings(rules: Rules, deals: DealSet) -> Iterator[Record]:
    """Each deal, with no move made."""
    for index in range(len(deals)):
        yield Record(Game(rules, deals.cards([index])[0]), deal=int(deals.numbers([index])[0]))


def played(name: str, agent: Agent | None, like: Record, seed: int) -> Replay:
    """The game that an evaluation with this seed would play on the deal of `like`."""
    game = Game(like.game.rules, like.game.cards)
    if agent is None:
        game = Game(game.rules, game.cards, solve(game).actions)
    else:
        try:
            play_game(agent, game, seed=seed, deal=like.deal or 0)
        except AgentError as error:
            raise AgentError(f"at move {len(game.actions) + 1}, {name} {error}") from error
        if not game.over:
            move = len(game.actions) + 1
            warnings.warn(f"{name} chose an illegal action at move {move}", stacklevel=1)
    return Replay(Record(game, name, like.deal), agent)


def evaluated(
    folder: Path,
    name: str,
    deal: int,
    repeat: int,
    *,
    seed: int,
    explain: bool,
    network: str | None,
) -> Replay:
    """A game of a saved evaluation.

    `explain` loads the agent, which may run its code: set it only for a name that the user typed.
    """
    game = saved_game(folder, name, deal, repeat)
    agent = (
        _commentator(name, network, game, seed=seed, deal=deal, repeat=repeat) if explain else None
    )
    return Replay(Record(game, name, deal), agent)


def _commentator(
    name: str, network: str | None, game: Game, *, seed: int, deal: int, repeat: int
) -> Agent | None:
    """The agent of that name, if it explains itself and still plays this game move for move."""
    try:
        agent = agent_for(name, game.rules, network=network)
        if not hasattr(agent, "explain"):
            return None
        again = play_game(agent, Game(game.rules, game.cards), seed=seed, deal=deal, repeat=repeat)
    except InputError:
        return None
    return agent if again.actions == game.actions else None
