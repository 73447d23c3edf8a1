"""A hint for a person, from any agent or from the solver."""

from kabal.agents.calling import Agent, AgentError, choose
from kabal.games.game import Game
from kabal.replay.hindsight import BUDGET
from kabal.solvers.solve import solve

_SOLVER_SAYS = {
    "win": "It wins",
    "loss": "No win is left; this is the best line that it met",
    "undecided": "It found no win within its budget; this is the best line that it met",
}


def hint_from(name: str, agent: Agent | None, game: Game, *, seed: int, deal: int) -> str:
    """The move that the agent would make, in words. With no agent, the solver's."""
    if agent is None:
        solution = solve(game, budget=BUDGET)
        move = game.describe(solution.actions[0])
        return f"{name}, who sees every card: {move}. {_SOLVER_SAYS[solution.verdict]}."
    try:
        action = choose(agent, game, seed=seed, deal=deal)
    except AgentError as error:
        return f"{name} has no hint: it {error}"
    if action not in game.legal_actions():
        return f"{name} has no hint: it chose the illegal action {action}."
    return f"{name} would {game.describe(action)}."
