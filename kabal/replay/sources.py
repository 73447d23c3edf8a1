"""Where games to watch come from: agents that play now, or an evaluation saved earlier."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from kabal.agents.calling import Agent, AgentError, play_game
from kabal.agents.custom import Networks
from kabal.agents.loading import SOLVER, AgentSpec, Kind, agent_for, source_of
from kabal.agents.trained_runs import networks_for
from kabal.core.errors import InputError
from kabal.deals.sets import DealSet
from kabal.evaluate.players.player import Agents, named_agents
from kabal.evaluate.saved.reading import saved_game
from kabal.games.engine.views import MEMORY, checked_view
from kabal.games.game import Game
from kabal.games.record import Record
from kabal.games.rules import Rules
from kabal.replay.frames import Replay
from kabal.solvers.solve import solve

Players = Mapping[str, Agent | None]
"""Agents by name, with None for the solver."""


@dataclass(frozen=True)
class PlayOptions:
    """How agents are loaded and called, as in an evaluation."""

    seed: int = 0
    network: Networks | None = None
    view: str = MEMORY
    reshuffled: bool = False
    """Whether each repeat of a deal has its hidden cards shuffled anew."""

    def load(self, agent: AgentSpec, rules: Rules) -> Agent | None:
        """None for the solver."""
        view = checked_view(self.view)
        return None if agent == SOLVER else agent_for(agent, rules, network=self.network, view=view)

    def play(self, agent: Agent, game: Game, deal: int, repeat: int = 0) -> Game:
        return play_game(agent, game, seed=self.seed, deal=deal, repeat=repeat, view=self.view)


def players_for(agents: Agents, rules: Rules, options: PlayOptions) -> Players:
    named = named_agents(agents)
    options = replace(options, network=networks_for(named.values(), options.network))
    return {name: options.load(agent, rules) for name, agent in named.items()}


def openings(rules: Rules, deals: DealSet) -> Iterator[Record]:
    """Each deal, with no move made."""
    for index in range(len(deals)):
        yield Record(Game(rules, deals.cards([index])[0]), deal=int(deals.numbers([index])[0]))


def played(name: str, agent: Agent | None, like: Record, options: PlayOptions) -> Replay:
    """The game that an evaluation would play on the deal of `like`."""
    game = like.game.after(0)
    if agent is None:
        game = Game(game.rules, game.cards, solve(game).actions)
    else:
        try:
            options.play(agent, game, like.deal or 0, like.reshuffle or 0)
        except AgentError as error:
            raise AgentError(f"at move {len(game.actions) + 1}, {name} {error}") from error
        if not game.over:
            move = len(game.actions) + 1
            warnings.warn(f"{name} chose an illegal action at move {move}", stacklevel=1)
    record = Record(game, name, like.deal, reshuffle=like.reshuffle)
    return Replay(record, agent, view=options.view)


def beside(record: Record, players: Players, options: PlayOptions) -> list[Replay]:
    """A recorded game, and then each player's game on its deal."""
    first = Replay(record, aside="recorded" * (record.player in players))
    return [first, *(played(name, agent, record, options) for name, agent in players.items())]


def evaluated(
    folder: Path, name: str, agent: AgentSpec | None, deal: int, repeat: int, options: PlayOptions
) -> Replay:
    """A game of a saved evaluation.

    `agent` is loaded to explain it, which may run its code: give only one that the user has named.
    Without it the saved name is loaded only if that imports nothing: a built-in agent, or a run.
    """
    game = saved_game(folder, name, deal, repeat)
    record = Record(game, name, deal, reshuffle=repeat if options.reshuffled else None)
    return Replay(record, _commentator(agent, record, options), view=options.view)


def _commentator(named: AgentSpec | None, record: Record, options: PlayOptions) -> Agent | None:
    """The agent, if it explains itself and still plays this game move for move."""
    try:
        if named is None and source_of(record.player).kind == Kind.IMPORTED:
            return None
        agent = options.load(record.player if named is None else named, record.game.rules)
        if agent is None or not hasattr(agent, "explain"):
            return None
        again = options.play(agent, record.game.after(0), record.deal or 0, record.reshuffle or 0)
    except InputError:
        return None
    return agent if again.actions == record.game.actions else None
