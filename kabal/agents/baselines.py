"""`random`, and `greedy`: the usual advice to players. Both pick evenly among their best moves."""

from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kabal.agents.runs import longest_run, new_stack, run_limit
from kabal.core.bits import count_bits
from kabal.core.errors import InputError
from kabal.core.jit import compiled
from kabal.core.keys import Keys, below
from kabal.games.actions import DRAW, NO_SOURCE
from kabal.games.engine.batch import Actions, decode_observations
from kabal.games.engine.checks import checked_batch, whole_numbers
from kabal.games.engine.observation import Observations
from kabal.games.engine.position import Mask, Position, Positions, lowest_slot
from kabal.games.engine.step import GOLF
from kabal.games.engine.views import TABLE
from kabal.games.rules import MAX_SLOTS, Packed, PackedArray, Rules

Priorities = NDArray[np.int64]

# The Pyramid family's advice, worst first. The one move ranked under the draw is made only
# when there is no other.
_NEEDLESS_PAIR, _DRAW, _PILE_PAIR, _MIXED_PAIR, _TABLEAU_PAIR, _KING = range(1, 7)


def random_agent(observations: Observations, masks: Mask, keys: Keys | None = None) -> Actions:
    """Any legal move."""
    return _pick((whole_numbers("masks", masks, None) != 0).astype(np.int64, order="C"), keys)


class Greedy:
    """Golf family: start the longest run, then take from the tallest pile; draw only if stuck.

    Pyramid family: a king, two tableau cards, one tableau card, a pair from stock and waste if
    the goal needs it, and otherwise the draw.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def __call__(
        self, observations: Observations, masks: Mask, keys: Keys | None = None
    ) -> Actions:
        observations, masks = checked_batch(self.rules, observations, masks, TABLE)
        priorities = masks.astype(np.int64)
        positions = decode_observations(self.rules, observations)
        _advise(self.rules.packed, positions, priorities, run_limit(self.rules))
        return _pick(priorities, keys)


def _pick(priorities: Priorities, keys: Keys | None) -> Actions:
    if keys is None:
        keys = np.random.default_rng().integers(2**64, size=len(priorities), dtype=np.uint64)
    if not priorities.shape[1]:
        raise InputError("masks must have a column for each action")
    return _pick_best(priorities, _checked_keys(keys, len(priorities)))


def _checked_keys(given: ArrayLike, rows: int) -> Keys:
    """A cast makes some key of NaN, 0.5 or -1, so it must leave each number as it was."""
    with suppress(ValueError, TypeError, OverflowError), np.errstate(invalid="ignore"):
        keys = np.array(given, np.uint64).reshape(rows)
        if (keys == np.reshape(given, rows)).all():
            return keys
    raise InputError(f"keys must be a uint64 for each of {rows:,} rows")


@compiled
def _pick_best(priorities: Priorities, keys: Keys) -> Actions:
    actions = np.empty(len(priorities), np.int64)
    tied = np.empty(priorities.shape[1], np.int64)
    for row in range(len(priorities)):
        best, count = -1, 0
        for action in range(len(tied)):
            if priorities[row, action] > best:
                best, count = priorities[row, action], 0
            if priorities[row, action] == best:
                tied[count] = action
                count += 1
        actions[row] = tied[below(keys[row], count)]
    return actions


@compiled
def _advise(packed: PackedArray, positions: Positions, priorities: Priorities, limit: int) -> None:
    """Raise each legal move's priority from 1 to what the advice gives it."""
    rules = packed[0]
    stack = new_stack()
    for row in range(len(positions)):
        for action in range(rules.actions):
            if not priorities[row, action]:
                continue
            if rules.family != GOLF:
                priorities[row, action] = _pyramid_priority(rules, action)
            elif action != DRAW:
                position, lane = positions[row], rules.first_source[action]
                run = longest_run(rules, position, lane, limit, stack)
                priorities[row, action] = run * MAX_SLOTS + _cards_under(rules, position, lane)


@compiled
def _pyramid_priority(rules: Packed, action: int) -> int:
    first, second = rules.first_source[action], rules.second_source[action]
    if action == DRAW:
        return _DRAW
    if second == NO_SOURCE:
        return _KING
    if first < rules.lanes:
        return _TABLEAU_PAIR if second < rules.lanes else _MIXED_PAIR
    return _PILE_PAIR if rules.goal_all else _NEEDLESS_PAIR


@compiled
def _cards_under(rules: Packed, position: Position, lane: int) -> int:
    """The cards that the lane's free card covers, directly or through others."""
    top = lowest_slot(rules, position.present, lane)
    pile = 1 << top
    for slot in range(top - 1, -1, -1):
        pile |= (rules.covered_by[slot] & pile != 0) << slot
    return count_bits(pile) - 1
