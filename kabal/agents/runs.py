"""Runs: the cards that can be played one after another in the Golf family, without a draw."""

import numpy as np
from numpy.typing import NDArray

from kabal.core.bits import lowest_bit
from kabal.core.jit import compiled, kernel
from kabal.games.engine.golf import playable_lanes
from kabal.games.engine.position import Position, known_rank, lowest_slot
from kabal.games.rules import MAX_SLOTS, Packed, Rules

STEP = np.dtype([("present", np.int64), ("untried", np.int64)])
"""One depth of a search through runs: the slots left, and the lanes still to try."""


def run_limit(rules: Rules) -> int:
    """How many cards an agent may look ahead. With no stock, a full run is the whole game."""
    return MAX_SLOTS if rules.layout.stock_size else 3


@compiled
def new_stack() -> NDArray[np.void]:
    return np.empty(MAX_SLOTS + 1, STEP)


@kernel(forceinline=True)
def longest_run(rules: Packed, position: Position, lane: int, limit: int, stack: NDArray) -> int:
    """The length, up to `limit`, of the longest run that starts with the lane's free card."""
    depth, longest = 0, 0
    stack[0].present, stack[0].untried = position.present, 1 << lane
    while depth >= 0:
        step = stack[depth]
        if step.untried == 0:
            depth -= 1
            continue
        slot = lowest_slot(rules, step.present, lowest_bit(step.untried))
        step.untried &= step.untried - 1
        present = step.present ^ 1 << slot
        depth += 1
        longest = max(longest, depth)
        if longest == limit or present == 0:
            break
        top = known_rank(position.tableau[slot])
        stack[depth].present = present
        stack[depth].untried = playable_lanes(rules, position, present, top)
    return longest
