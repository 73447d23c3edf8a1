"""What a move is worth, in any game.

Where the fair-play optimum is known, as in Golf, that is the move's win probability. Elsewhere it
is the solver's verdict with every card known: 1 if a win is left, and 0 if none is. A lost position
stays lost, so a lost game has at most one move at which that falls, and bisection finds it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from math import nan

import numpy as np
from numpy.typing import NDArray

from kabal.games.engine.batch import move_all, observe_all
from kabal.games.engine.position import Positions
from kabal.games.game import Game
from kabal.games.layouts import Family
from kabal.games.rules import Rules
from kabal.solvers.fair.optimum import LONGEST_STOCK, Oracle, Progress, has_fair_optimum
from kabal.solvers.solution import Budget, Solution

UNDECIDED = -1.0
"""In an array of action values, where the solver ran out of budget. An illegal action has NaN."""
_WORTH = {"win": 1.0, "loss": 0.0, "undecided": UNDECIDED}


class Certainty(StrEnum):
    """How much a fall in value says about the move."""

    EXACT = "exact"
    """The values are win probabilities under best fair play, so a fall is regret."""
    PROVEN = "proven"
    """They are the solver's, and nothing was hidden from the player, so a fall is regret too."""
    UNPROVEN = "unproven"
    """The solver saw cards that the player could not, so a fall is a mistake or bad luck."""
    UNDECIDED = "undecided"
    """The solver ran out of budget."""


@dataclass(frozen=True)
class Values:
    certainty: Certainty
    position: float
    """The best move's value; 1 or 0 once the game is over, and NaN if it is undecided."""
    moves: dict[int, float]
    """By legal action. An undecided one has NaN."""


@dataclass(frozen=True)
class Loss:
    """Where a game lost its last win."""

    certainty: Certainty
    """If it is undecided, the win may have outlived `kept`, or the deal may have had none."""
    kept: int
    """How many moves are known to have kept a win. The next one is the losing move."""
    played: int | None
    """The losing move's action, or None if play stopped in a position that could be won."""
    line: tuple[int, ...]
    """Actions that win in its place. There are none if the deal itself is undecided."""


@dataclass(frozen=True)
class Judge:
    """Values moves by the fair-play optimum where the rules have one, and else by the solver."""

    budget: Budget = field(default_factory=Budget)
    """For each of the solver's searches."""
    oracle: Oracle = field(default_factory=Oracle)

    def values(self, games: Sequence[Game], progress: Progress | None = None) -> list[Values]:
        """For games that the first of them can become, such as a `Game.history()`."""
        rules, positions = games[0].rules, np.concatenate([game.position for game in games])
        fair = has_fair_values(rules, int(positions[0]["unseen"].sum()))
        if fair:
            rows = self.oracle.action_values(rules, positions, progress)
        else:
            rows = self.solved_values(rules, positions, progress=progress)
        found = []
        for game, row in zip(games, rows.tolist(), strict=True):
            moves = {a: nan if row[a] == UNDECIDED else row[a] for a in game.legal_actions()}
            best = max((row[action] for action in moves), default=float(game.won))
            if UNDECIDED in row:
                found.append(Values(Certainty.UNDECIDED, best if best == 1 else nan, moves))
            else:
                certainty = Certainty.EXACT if fair else _certainty(game.position)
                found.append(Values(certainty, best, moves))
        return found

    def solved_values(
        self,
        rules: Rules,
        positions: Positions,
        known: Iterable[Mapping[int, float]] = (),
        progress: Progress | None = None,
    ) -> NDArray[np.float64]:
        """The solver's, by position and action. Those `known` of the first rows need no search."""
        masks = observe_all(rules, positions)[1]
        values = np.full(masks.shape, nan)
        for row, given in zip(values, known, strict=False):
            row[list(given)] = list(given.values())
        rows, actions = np.nonzero((masks != 0) & np.isnan(values))
        after = positions[rows]
        move_all(rules, after, actions)
        for done, (row, action) in enumerate(zip(rows, actions, strict=True)):
            values[row, action] = _WORTH[self._solve(rules, after[done : done + 1]).verdict]
            if progress:
                progress((done + 1) / len(rows))
        return values

    def loss(self, game: Game) -> Loss | None:
        """By the solver, in every game. None if the game was won, or never could be."""
        going = [each.position for each in game.history() if not each.over]
        if game.won or not going:
            return None
        return self.loss_along(game.rules, np.concatenate(going), game.actions)

    def loss_along(self, rules: Rules, positions: Positions, actions: Sequence[int]) -> Loss | None:
        """For a game that was not won, given every position in which it was not yet over."""
        first = self._solve(rules, positions[:1])
        if first.verdict != "win":
            return None if first.verdict == "loss" else Loss(Certainty.UNDECIDED, 0, None, ())
        kept, line, lost, decided = 0, first.actions, len(positions), True
        while True:
            while kept < len(actions) and actions[kept] == line[0]:  # it was on the winning line
                kept, line = kept + 1, line[1:]
            if lost <= kept:  # so that search only ran out of budget
                lost, decided = len(positions), True
            if lost == kept + 1:
                break
            middle = (kept + lost) // 2
            solution = self._solve(rules, positions[middle : middle + 1])
            if solution.verdict == "win":
                kept, line = middle, solution.actions
            else:
                lost, decided = middle, solution.verdict == "loss"
        certainty = _certainty(positions[kept]) if decided else Certainty.UNDECIDED
        return Loss(certainty, kept, actions[kept] if kept < len(actions) else None, line)

    def _solve(self, rules: Rules, position: Positions) -> Solution:
        # Imported here so that a command loads only its own family's compiled code.
        if rules.layout.family == Family.GOLF:
            from kabal.solvers.golf.solver import solve_position
        else:
            from kabal.solvers.pyramid.solver import solve_position
        return solve_position(rules, position, shortest=False, budget=self.budget)


def has_fair_values(rules: Rules, unseen: int | None = None) -> bool:
    """Whether the fair-play optimum can value a deal, or a position with so many unseen cards."""
    unseen = rules.layout.stock_size if unseen is None else unseen
    return has_fair_optimum(rules) and unseen <= LONGEST_STOCK


def hides_cards(positions: Positions) -> NDArray[np.bool_]:
    """Whether each has a card that its player has not seen."""
    return np.asarray(positions["unseen"].any(axis=-1))


def loses_every_order(game: Game, loss: Loss) -> bool:
    """Whether an unproven losing move is known to leave no win however the hidden cards lie.

    It is then surely a mistake, though of unknown cost. Only Pyramid's relaxed game can show it.
    """
    if game.rules.layout.family != Family.PYRAMID or loss.played is None:
        return False
    from kabal.agents.planners.pyramid.determinizations import score_moves

    moves = np.array([loss.line[0], loss.played])
    scores = score_moves(game.rules, game.after(loss.kept).position, moves, 1, must_rate=False)
    return bool(scores.value[1] == -np.inf)


def _certainty(position: Positions) -> Certainty:
    return Certainty.UNPROVEN if hides_cards(position).any() else Certainty.PROVEN
