"""Solving a game with every card known."""

from kabal.core.errors import InputError
from kabal.games.game import Game, checked_game
from kabal.games.layouts import Family
from kabal.solvers.solution import Budget, Solution


def solve(game: Game, *, shortest: bool = False, budget: Budget | None = None) -> Solution:
    """Find a win from the game's present position, or prove that there is none."""
    # Imported here so that a command loads only its own family's compiled code.
    if budget is not None and not isinstance(budget, Budget):
        raise InputError(f"budget must be a kabal.Budget, not {budget!r}")
    if checked_game(game).rules.layout.family == Family.GOLF:
        from kabal.solvers.golf.solver import solve_position
    else:
        from kabal.solvers.pyramid.solver import solve_position
    return solve_position(game.rules, game.position, shortest=shortest, budget=budget or Budget())
