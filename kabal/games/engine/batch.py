"""Many positions at once, from Python."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.core.jit import compiled, kernel
from kabal.core.keys import Keys
from kabal.games import engine
from kabal.games.cards import HIDDEN, Cards
from kabal.games.engine.observation import (
    Observations,
    decode_observation,
    observation_size,
    observe,
)
from kabal.games.engine.position import POSITION, Mask, Positions
from kabal.games.engine.scoring import score
from kabal.games.engine.unseen import resample
from kabal.games.points import TICKS_PER_MOVE
from kabal.games.rules import PackedArray, Rules

Actions = NDArray[np.int64]


class Outcomes(NamedTuple):
    cards_left: NDArray[np.int64]
    score: NDArray[np.int64]


def start_all(rules: Rules, deals: Cards) -> Positions:
    """The opening position of each row of cards."""
    positions = np.zeros(len(deals), POSITION)
    _start(rules.packed, positions, np.array(deals, np.uint8, order="C"))
    return positions


def observe_all(rules: Rules, positions: Positions) -> tuple[Observations, Mask]:
    """Observations and masks. The mask of a finished game is all zeros."""
    observations = np.empty((len(positions), observation_size(rules.layout)), np.int16)
    masks = np.empty((len(positions), len(rules.action_names)), np.int8)
    _look(rules.packed, positions, observations, masks)
    return observations, masks


def move_all(rules: Rules, positions: Positions, actions: Actions) -> None:
    """Make a move in each position. The caller has checked that they are legal."""
    _move(rules.packed, positions, np.array(actions, np.int64))


def outcomes(rules: Rules, positions: Positions, ticks: int | None = None) -> Outcomes:
    """The time bonus is charged `ticks` if they are given, else by the move."""
    found = Outcomes(np.empty(len(positions), np.int64), np.empty(len(positions), np.int64))
    spent = positions["moves"] * TICKS_PER_MOVE if ticks is None else [ticks] * len(positions)
    _outcomes(rules.packed, positions, np.array(spent, np.int64), *found)
    return found


def decode_observations(rules: Rules, observations: Observations) -> Positions:
    """The positions as far as the observations tell, with the unseen cards blank.

    Observations from a user go through `checked_observations` first.
    """
    cells = np.require(observations, np.int16, ["C", "W"])
    positions = np.zeros(len(cells), POSITION)
    _decode(rules.packed, positions, cells)
    return positions


def resample_all(rules: Rules, positions: Positions, keys: Keys) -> None:
    _resample(rules.packed, positions, keys)


def resampled_deals(rules: Rules, deals: Cards, keys: Keys) -> Cards:
    """The deals with the cards that are hidden at the start in a new order."""
    positions = start_all(rules, deals)
    resample_all(rules, positions, keys)
    slots, stock = len(rules.layout.slots), rules.layout.stock_size
    cards = np.array(deals, np.uint8)
    cards[:, :slots] = positions["tableau"][:, :slots]
    cards[:, cards.shape[1] - stock :] = positions["stock"][:, :stock][:, ::-1]
    return cards & ~np.uint8(HIDDEN)


@kernel
def _start(rules: PackedArray, positions: Positions, deals: Cards) -> None:
    for row in range(len(positions)):
        engine.start(rules[0], positions[row], deals[row])


@kernel
def _look(rules: PackedArray, positions: Positions, cells: Observations, masks: Mask) -> None:
    for row in range(len(positions)):
        observe(rules[0], positions[row], cells[row])
        engine.legal(rules[0], positions[row], masks[row])


@kernel
def _move(rules: PackedArray, positions: Positions, actions: Actions) -> None:
    for row in range(len(positions)):
        engine.move(rules[0], positions[row], actions[row])


@kernel
def _outcomes(
    rules: PackedArray, positions: Positions, ticks: NDArray, left: NDArray, scores: NDArray
) -> None:
    for row in range(len(positions)):
        left[row] = engine.cards_left(rules[0], positions[row])
        scores[row] = score(rules[0], positions[row], ticks[row])


@kernel
def _decode(rules: PackedArray, positions: Positions, cells: Observations) -> None:
    for row in range(len(positions)):
        decode_observation(rules[0], positions[row], cells[row])


@compiled
def _resample(rules: PackedArray, positions: Positions, keys: Keys) -> None:
    for row in range(len(positions)):
        resample(rules[0], positions[row], keys[row])
