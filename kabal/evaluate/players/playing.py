"""Playing a batch of deals to the end: an agent's all in step, the solver's one by one."""

from time import perf_counter
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kabal.agents.calling import Agent, Caller
from kabal.core.keys import keys_from
from kabal.core.signals import work_time
from kabal.evaluate.players.clock import Clock, Stopwatch
from kabal.games.cards import Cards
from kabal.games.engine import batch
from kabal.games.engine.position import POSITION, Mask, Positions
from kabal.games.engine.views import MEMORY, in_view
from kabal.games.game import Game
from kabal.games.rules import Rules
from kabal.solvers.solution import Budget
from kabal.solvers.solve import solve
from kabal.solvers.verify import follow

Flags = NDArray[np.bool_]
Counts = NDArray[np.int64]

_WHOLE_POSITION = np.dtype((np.void, POSITION.itemsize))  # copies far faster than field by field


class Episodes(NamedTuple):
    """A row for each game."""

    won: Flags
    cards_left: Counts
    score: Counts
    moves: Counts
    illegal: Flags
    """The agent chose a masked action, which ends the game as a loss."""
    undecided: Flags
    actions: NDArray[np.uint8]
    """A game's actions are the first `moves` of its row."""
    seconds: float
    """The player's own time, for all the games."""


def play_deals(
    rules: Rules,
    agent: Agent,
    cards: Cards,
    numbers: ArrayLike,
    seed: int = 0,
    repeats: ArrayLike = 0,
    clock: Clock = perf_counter,
    view: str = MEMORY,
) -> Episodes:
    """Play each row of `cards`. `numbers`, `seed` and `repeats` decide the agent's keys."""
    numbers, repeats = np.broadcast_to(numbers, len(cards)), np.broadcast_to(repeats, len(cards))
    positions = batch.start_all(rules, cards)
    ends = np.empty(len(cards), POSITION)
    illegal = np.zeros(len(cards), bool)
    columns: list[NDArray[np.uint8]] = []
    games = np.arange(len(cards))
    watch, caller = Stopwatch(clock), Caller(agent)

    def keep(going: Flags) -> tuple[Counts, Positions]:
        caller.keep(going)
        whole = positions.view(_WHOLE_POSITION)
        ends.view(_WHOLE_POSITION)[games[~going]] = whole[~going]
        return games[going], whole[going].view(POSITION)

    while len(games):
        observations, masks = batch.observe_all(rules, positions)
        if not (going := np.asarray(masks.any(axis=1))).all():
            games, positions = keep(going)
            observations, masks = observations[going], masks[going]
            if not len(games):
                break
        keys = keys_from(seed, numbers[games], repeats[games], len(columns))
        observations = in_view(rules, observations, view)
        with watch:
            actions = caller.ask(observations, masks, keys)
        if not (allowed := allowed_by(masks, actions)).all():
            illegal[games[~allowed]] = True
            games, positions = keep(allowed)
            actions = actions[allowed]
        batch.move_all(rules, positions, actions)
        columns.append(np.zeros(len(cards), np.uint8))
        columns[-1][games] = actions
    lines = np.array(columns, np.uint8).reshape(len(columns), len(cards)).T
    return _episodes(rules, ends, illegal, np.zeros_like(illegal), lines, watch.seconds)


def solve_deals(rules: Rules, cards: Cards, budget: Budget, shortest: bool = False) -> Episodes:
    """The solver's line for each row of `cards`, replayed through the ordinary rules."""
    games = [Game(rules, deal) for deal in cards]
    watch = Stopwatch(work_time)
    with watch:
        solutions = [solve(game, shortest=shortest, budget=budget) for game in games]
    lines, _, ends = follow(rules, cards, solutions)
    undecided = np.array([solution.verdict == "undecided" for solution in solutions])
    played = _episodes(rules, ends, np.zeros_like(undecided), undecided, lines, watch.seconds)
    # A search for the shortest win may run out with a longer win already in hand.
    return played._replace(undecided=undecided & ~played.won)


def episode_of(game: Game, seconds: int) -> Episodes:
    """A person's game as it stands, so one that was given up is lost."""
    no, line = np.zeros(1, bool), np.array([game.actions], np.uint8)
    played = _episodes(game.rules, game.position, no, no, line, seconds)
    return played._replace(score=np.array([game.score(seconds)]))


def allowed_by(masks: Mask, actions: batch.Actions) -> Flags:
    inside = actions.clip(0, masks.shape[1] - 1)
    return (inside == actions) & (masks[np.arange(len(masks)), inside] != 0)


def _episodes(
    rules: Rules, ends: Positions, illegal: Flags, undecided: Flags, lines: NDArray, seconds: float
) -> Episodes:
    cards_left, score = batch.outcomes(rules, ends)
    moves = ends["moves"].astype(np.int64)
    return Episodes(cards_left == 0, cards_left, score, moves, illegal, undecided, lines, seconds)
