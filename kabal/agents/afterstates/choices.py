"""The choices that the policy weighs in a position: each is a short line of legal moves.

In the Pyramid family a choice is one move. In the Golf family it is a whole turn: a run through
the cards in view, then the draw. A run that turns up a card, reaches the look-ahead limit or has
no stock to draw from ends without one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.agents.runs import run_limit
from kabal.core.bits import lowest_bit
from kabal.core.jit import Record, compiled
from kabal.games import engine
from kabal.games.actions import DRAW
from kabal.games.cards import HIDDEN
from kabal.games.engine.golf import playable_lanes
from kabal.games.engine.position import (
    Position,
    Positions,
    is_free,
    known_rank,
    lowest_slot,
    waste_top,
)
from kabal.games.rules import MAX_SLOTS, Packed, PackedArray, Rules

MAX_CHOICES = 32
"""Past this many, the shortest runs are left out."""
_MAX_RUNS = 4096

LINE = np.dtype([("length", np.int16), ("actions", np.uint8, MAX_SLOTS)], align=True)
_RUN = np.dtype(
    [
        ("present", np.int64),
        ("top", np.int64),
        ("length", np.int64),
        ("before", np.int64),  # the run that this one lengthens
        ("lane", np.int64),  # and the lane by which it does
        ("halted", np.bool_),  # it may go no further, and no draw follows
    ],
    align=True,
)


class Choices(NamedTuple):
    """The choices of a batch of positions, end to end."""

    starts: NDArray[np.int64]
    """Position i has the choices from starts[i] up to starts[i + 1]."""
    lines: NDArray[np.void]

    @property
    def mask(self) -> NDArray[np.bool_]:
        """A row of MAX_CHOICES flags per position, one set for each choice that it has."""
        return np.arange(MAX_CHOICES) < np.diff(self.starts)[:, None]

    def best(self, logits: NDArray[np.floating]) -> NDArray[np.int64]:
        """Each position's first choice of the highest logit. Every position must have one."""
        return _best(self.starts, logits)


def list_choices(rules: Rules, positions: Positions) -> Choices:
    starts = np.zeros(len(positions) + 1, np.int64)
    lines = np.empty(len(positions) * MAX_CHOICES, LINE)
    _list_all(rules.packed, positions, run_limit(rules), starts, lines)
    return Choices(starts, lines[: starts[-1]])


@compiled
def follow(rules: Packed, position: Position, line: Record) -> None:
    for index in range(line.length):
        engine.move(rules, position, np.int64(line.actions[index]))


@compiled
def _best(starts: NDArray, logits: NDArray) -> NDArray[np.int64]:
    best = starts[:-1].copy()
    for row in range(len(best)):
        for choice in range(starts[row], starts[row + 1]):
            if logits[choice] > logits[best[row]]:
                best[row] = choice
    return best


@compiled
def _list_all(
    packed: PackedArray, positions: Positions, limit: int, starts: NDArray, lines: NDArray
) -> None:
    rules = packed[0]
    runs, mask = np.empty(_MAX_RUNS, _RUN), np.empty(rules.actions, np.int8)
    ends = np.empty(MAX_CHOICES, np.int64)
    for row in range(len(positions)):
        position, count = positions[row], starts[row]
        goes_on = engine.legal(rules, position, mask)
        if goes_on and rules.family == engine.GOLF:
            found = _pick_ends(position, runs, _grow_runs(rules, position, limit, runs), ends)
            for end in range(found):
                _write_line(runs, ends[end], lines[count])
                count += 1
        else:
            for action in range(rules.actions):
                if mask[action] and count - starts[row] < MAX_CHOICES:
                    lines[count].length, lines[count].actions[0] = 1, action
                    count += 1
        starts[row + 1] = count


@compiled
def _grow_runs(rules: Packed, position: Position, limit: int, runs: NDArray) -> int:
    """Every distinct run, shortest first. Returns how many there are."""
    root = runs[0]
    root.present, root.top = position.present, known_rank(waste_top(position, 0))
    root.length, root.halted = 0, False
    index, count = 0, 1
    while index < count:
        run = runs[index]
        lanes = 0 if run.halted else playable_lanes(rules, position, run.present, run.top)
        run.halted |= lanes == 0 and position.stock_size == 0
        while lanes and count < len(runs):
            new = runs[count]
            new.before, new.lane, new.length = index, lowest_bit(lanes), run.length + 1
            lanes &= lanes - 1
            slot = lowest_slot(rules, run.present, new.lane)
            new.present, new.top = run.present ^ 1 << slot, known_rank(position.tableau[slot])
            new.halted = (
                new.length == limit or new.present == 0 or _turns_up(rules, position, new.present)
            )
            count += not _met_before(runs, count)
        index += 1
    return count


@compiled
def _turns_up(rules: Packed, position: Position, present: int) -> bool:
    if rules.face_down:
        for lane in range(rules.lanes):
            slot = lowest_slot(rules, present, lane)
            if slot >= 0 and position.tableau[slot] & HIDDEN and is_free(rules, present, slot):
                return True
    return False


@compiled
def _met_before(runs: NDArray, index: int) -> bool:
    run = runs[index]
    for earlier in range(index - 1, 0, -1):
        if runs[earlier].length < run.length:
            break
        if runs[earlier].present == run.present and runs[earlier].top == run.top:
            return True
    return False


@compiled
def _pick_ends(position: Position, runs: NDArray, count: int, ends: NDArray) -> int:
    """The runs at which a turn may end, longest first. Returns how many were kept."""
    found = 0
    for index in range(count - 1, -1, -1):
        run = runs[index]
        if not run.halted:
            # The draw buries the last card, so only the cards left tell such ends apart.
            twin = False
            for end in range(found):
                twin |= runs[ends[end]].present == run.present
            if twin or position.stock_size == 0:
                continue
        ends[found] = index
        found += 1
        if found == len(ends):
            break
    return found


@compiled
def _write_line(runs: NDArray, index: int, line: Record) -> None:
    length = runs[index].length
    line.length = length + (not runs[index].halted)
    line.actions[length] = DRAW
    for place in range(length - 1, -1, -1):
        line.actions[place] = 1 + runs[index].lane
        index = runs[index].before
