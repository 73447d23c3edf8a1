"""An episode, compiled: a deal, a move and its reward, and what the player is shown."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import typeof
from numpy.typing import NDArray

from kabal.core.jit import compiled, kernel
from kabal.core.keys import Keys, derive
from kabal.envs.threads import PART, Turn, claim, finish, rest
from kabal.games import engine
from kabal.games.actions import DRAW
from kabal.games.cards import Cards
from kabal.games.dealing import shuffle_into
from kabal.games.engine.batch import Actions
from kabal.games.engine.observation import Observations, observe
from kabal.games.engine.position import Mask, Position, Positions
from kabal.games.engine.scoring import score, signed_score
from kabal.games.points import TICKS_PER_MOVE
from kabal.games.rules import Packed, PackedArray

REWARDS = ("cards", "win", "score")
_CARDS, _WIN, _SCORE = range(3)
CARD_REWARD = 0.02

# A deal with no opening move is STUCK: an episode needs a step, so its one action ends it.
PLAYING, STUCK, ENDED, FORFEITED = range(4)

Flags = NDArray[np.bool_]
States = NDArray[np.int8]
Rewards = NDArray[np.float64]


class Games(NamedTuple):
    """What the envs share, and then a row for each."""

    packed: PackedArray
    reward: int
    pack: Cards
    anchor: int
    fresh: bool
    """Whether to shuffle each deal. If not, the caller puts it in `cards` beforehand."""
    positions: Positions
    masks: Mask
    states: States
    streams: Keys
    cards: Cards


class Results(NamedTuple):
    """The info of a game's last step, for the rows that are `told`. The others hold zeros."""

    told: Flags
    is_success: Flags
    cards_left: NDArray[np.int64]
    score: NDArray[np.int64]
    illegal_action: Flags


class Step(NamedTuple):
    observations: Observations
    rewards: Rewards
    masks: Mask


RESULT_NAMES = Results._fields[1:]


def entry(function: Any) -> Callable[..., Any]:
    """A kernel whose arguments have the same types at every call: nothing checks them again.

    Numba takes longer to work out the types of `Games` than a single env takes to step.
    """
    machine_code: Any = None

    def call(*arguments: Any) -> Any:
        nonlocal machine_code
        if machine_code is None:
            machine_code = function.compile(tuple(map(typeof, arguments)))
        return machine_code(*arguments)

    return call


@entry
@kernel
def step_all(
    turn: Turn, games: Games, actions: Actions, anew: Flags, step: Step, results: Results
) -> bool:
    """One thread's share of a step."""
    for part in turn.order:
        if claim(turn, part):
            end = min((part + 1) * PART, len(actions))
            step_rows(part * PART, end, games, actions, anew, step, results)
            finish(turn, part)
    return rest(turn)


@kernel(forceinline=True)
def step_rows(
    first: int, end: int, games: Games, actions: Actions, anew: Flags, step: Step, results: Results
) -> None:
    """The rows in `anew` get a deal, and those that end are told."""
    for row in range(np.uint64(first), np.uint64(end)):
        if anew[row]:
            _deal(games, row)
        step.rewards[row] = 0.0 if anew[row] else _move(games, row, actions[row])
        _show(games, row, step.observations[row], STUCK if anew[row] else ENDED)
        results.told[row] = games.states[row] >= ENDED
        _tell(games, row, results)
    _copy(games.masks[first:end], step.masks[first:end])


@entry
@kernel
def step_one(games: Games, action: int, cells: Observations) -> float:
    reward = _move(games, np.uint64(0), action)
    _show(games, np.uint64(0), cells, ENDED)
    return reward


@entry
@kernel
def result_of_one(games: Games) -> tuple[bool, int, int, bool]:
    return _result(games, np.uint64(0))


@entry
@kernel
def deal(games: Games, anew: Flags, cells: Observations) -> None:
    for row in range(len(anew)):
        if anew[row]:
            _deal(games, np.uint64(row))
            _show(games, np.uint64(row), cells[row], STUCK)


@kernel
def look(games: Games, cells: Observations) -> None:
    for row in range(len(cells)):
        _show(games, np.uint64(row), cells[row], STUCK)


@entry
@kernel
def tell(games: Games, results: Results) -> None:
    for row in range(len(results.told)):
        _tell(games, np.uint64(row), results)


@compiled
def next_keys(streams: Keys) -> Keys:
    """The key of each stream's next deal."""
    return np.array([_split(stream)[0] for stream in streams], np.uint64)


@kernel
def _split(stream: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The key of a deal, and the stream after it."""
    return derive(stream, 0), derive(stream, 1)


@kernel(forceinline=True)
def _deal(games: Games, row: np.uint64) -> None:
    key, games.streams[row] = _split(games.streams[row])
    if games.fresh:
        shuffle_into(games.cards[row], games.pack, games.anchor, key)
    engine.start(games.packed[0], games.positions[row], games.cards[row])
    games.states[row] = PLAYING


@kernel(forceinline=True)
def _move(games: Games, row: np.uint64, action: int) -> float:
    """Make the move, unless the game has ended, and give its reward."""
    rules, position, reward = games.packed[0], games.positions[row], games.reward
    if games.states[row] >= ENDED:
        return 0.0
    left = engine.cards_left(rules, position)
    # The first step pays the opening score too, so that the rewards add up to the score.
    paid = signed_score(rules, position) if reward == _SCORE and position.moves else 0
    if games.states[row] == STUCK:
        games.states[row] = ENDED
    elif 0 <= action < rules.actions and games.masks[row, action]:
        engine.move(rules, position, action)
    else:
        games.states[row] = FORFEITED
    return _reward(rules, position, reward, left, paid) if left else 0.0


@kernel(forceinline=True)
def _reward(rules: Packed, position: Position, reward: int, left_before: int, paid: int) -> float:
    if reward == _SCORE:
        return float(signed_score(rules, position) - paid)
    left = engine.cards_left(rules, position)
    return (left == 0) + (CARD_REWARD * (left_before - left) if reward == _CARDS else 0.0)


@kernel(forceinline=True)
def _show(games: Games, row: np.uint64, cells: Observations, without_a_move: int) -> None:
    """Write the observation and the mask. A game that has no move goes into the state given."""
    rules, position, mask = games.packed[0], games.positions[row], games.masks[row]
    observe(rules, position, cells)
    if games.states[row] == PLAYING:
        if engine.legal(rules, position, mask):
            return
        games.states[row] = without_a_move
    # Samplers misread a mask of all zeros, so a finished game offers the draw, which does nothing.
    for action in range(rules.actions):
        mask[action] = action == DRAW


@kernel(forceinline=True)
def _result(games: Games, row: np.uint64) -> tuple[bool, int, int, bool]:
    rules, position = games.packed[0], games.positions[row]
    left = engine.cards_left(rules, position)
    points = score(rules, position, position.moves * TICKS_PER_MOVE)
    return left == 0, left, points, games.states[row] == FORFEITED


@kernel(forceinline=True)
def _tell(games: Games, row: np.uint64, results: Results) -> None:
    told, won, left, points, illegal = results
    result = _result(games, row) if told[row] else (False, 0, 0, False)
    won[row], left[row], points[row], illegal[row] = result


@kernel
def _copy(source: Mask, target: Mask) -> None:
    for index in range(source.size):
        target.flat[index] = source.flat[index]
