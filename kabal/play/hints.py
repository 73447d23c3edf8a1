"""A hint for a person, from any agent or from the solver."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kabal.agents.calling import Agent, AgentError, choose
from kabal.core.errors import InputError
from kabal.games.rules import Rules
from kabal.play.session import Session
from kabal.replay.hindsight import BUDGET
from kabal.replay.sources import PlayOptions
from kabal.solvers.solution import Budget
from kabal.solvers.solve import solve

_SOLVER_SAYS = {
    "win": "It wins",
    "loss": "No win is left; this is the best line that it met",
    "undecided": "It found no win within its budget; this is the best line that it met",
}


class Hint(NamedTuple):
    action: int
    words: str


@dataclass
class Adviser:
    """It loads an agent when that is first asked."""

    options: PlayOptions = field(default_factory=PlayOptions)
    usual: str = "ppo"
    budget: Budget = BUDGET
    """The solver's."""
    _agents: dict[tuple[str, Rules], Agent | None] = field(default_factory=dict, init=False)

    def load(self, name: str, rules: Rules) -> Agent | None:
        """None for the solver."""
        if (name, rules) not in self._agents:
            self._agents[name, rules] = self.options.load(name, rules)
        return self._agents[name, rules]

    def hint(self, session: Session, name: str = "") -> Hint:
        """The move that the agent would make."""
        if not session.practice:
            raise InputError("No hints in a round.")
        session.require_unfinished()
        game, name = session.game, name or self.usual
        if (agent := self.load(name, game.rules)) is None:
            solution = solve(game, budget=self.budget)
            action, verdict = solution.actions[0], _SOLVER_SAYS[solution.verdict]
            return Hint(action, f"{name}, who sees every card: {game.describe(action)}. {verdict}.")
        try:
            action = choose(agent, game, seed=self.options.seed, deal=session.deal or 0)
        except AgentError as error:
            raise InputError(f"{name} has no hint: it {error}") from error
        if action not in game.legal_actions():
            raise InputError(f"{name} has no hint: it chose the illegal action {action}.")
        return Hint(action, f"{name} would {game.describe(action)}.")
