"""The choices in a position: each is a short line of legal moves.

In the Pyramid family a choice is one move, or one of `long_choices`. In the Golf family it is a
whole turn: a run through the cards in view, then the draw. A run that turns up a card, reaches the
look-ahead limit or has no stock to draw from ends without one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.agents.afterstates.long_choices import list_long
from kabal.agents.runs import run_limit
from kabal.core.bits import count_bits, lowest_bit
from kabal.core.jit import Record, kernel
from kabal.games import engine
from kabal.games.actions import DRAW
from kabal.games.cards import HIDDEN
from kabal.games.engine.golf import playable_lanes
from kabal.games.engine.position import (
    POSITION,
    Mask,
    Position,
    Positions,
    is_free,
    known_rank,
    lowest_slot,
    waste_top,
)
from kabal.games.layouts import Family
from kabal.games.rules import MAX_SLOTS, Packed, PackedArray, Rules

MAX_CHOICES = 2048
"""By default. It is for wide tableaux, in which a position can have tens of thousands."""
_FIRST_RUNS = 256

LINE = np.dtype([("length", np.int16), ("actions", np.uint8, MAX_SLOTS)], align=True)
_RUN = np.dtype(
    [
        ("present", np.int64),
        ("top", np.int64),
        ("length", np.int64),
        ("before", np.int64),  # the run that this one lengthens
        ("lane", np.int64),  # and the lane by which it does
        ("first", np.int64),  # its first action, as a bit
        ("halted", np.bool_),  # it may go no further, and no draw follows
    ],
    align=True,
)


class Choices(NamedTuple):
    """The choices of a batch of positions, end to end."""

    offsets: NDArray[np.int64]
    """Position i has the choices from offsets[i] up to offsets[i + 1]."""
    lines: NDArray[np.void]
    capped: NDArray[np.bool_]
    """By position: whether it has more choices than were listed."""


def list_choices(rules: Rules, positions: Positions, most: int, long: bool = False) -> Choices:
    """Past `most` for one position, the shortest runs and the latest long choices are left out.

    Each move of the Golf family still keeps its longest run, as far as there is room.
    """
    offsets, capped = np.zeros(len(positions) + 1, np.int64), np.zeros(len(positions), bool)
    lines, runs = np.empty(8 * len(positions), LINE), np.empty(_FIRST_RUNS, _RUN)
    done, limit = 0, run_limit(rules)
    mask = np.empty(len(rules.action_names), np.int8)
    while True:
        listed, out_of_runs = (mask, offsets, lines, capped), False
        if long and rules.layout.family == Family.PYRAMID:
            done = list_long(rules.packed, positions, done, most, np.empty(2, POSITION), *listed)
        else:
            room = runs, np.empty(max(len(runs), len(mask)), np.int64)
            done, out_of_runs = _list(rules.packed, positions, done, limit, most, *room, *listed)
        if done == len(positions):
            return Choices(offsets, lines[: offsets[-1]], capped)
        if out_of_runs:
            runs = np.empty(4 * len(runs), _RUN)
        else:
            lines = np.concatenate([lines.view(np.uint8)] * 2).view(LINE)


@kernel
def follow(rules: Packed, position: Position, line: Record) -> None:
    for index in range(line.length):
        engine.move(rules, position, np.int64(line.actions[index]))


@kernel
def _list(
    packed: PackedArray,
    positions: Positions,
    first: int,
    limit: int,
    most: int,
    runs: NDArray,
    ends: NDArray,
    mask: Mask,
    offsets: NDArray,
    lines: NDArray,
    capped: NDArray,
) -> tuple[int, bool]:
    """Go on until `runs` or `lines` is full. Gives the row reached, and whether it was `runs`."""
    rules = packed[0]
    for row in range(first, len(positions)):
        position, count, found = positions[row], offsets[row], 0
        whole_turns = engine.legal(rules, position, mask) and rules.family == engine.GOLF
        if whole_turns:
            grown = _grow_runs(rules, position, limit, runs)
            if grown == len(runs):
                return row, True
            found = _pick_ends(position, runs, grown, ends[: most + 1], 0)
            capped[row], moves = found > most, 0
            if capped[row]:
                for action in range(rules.actions):
                    moves |= int(mask[action] != 0) << action
                found = _pick_ends(position, runs, grown, ends[:most], moves)
        else:
            for action in range(rules.actions):
                if mask[action]:
                    ends[found] = action
                    found += 1
            capped[row], found = found > most, min(found, most)
        if count + found > len(lines):
            return row, False
        for end in range(found):
            line = lines[count + end]
            if whole_turns:
                _write_line(runs, ends[end], line)
            else:
                line.length, line.actions[0] = 1, ends[end]
        offsets[row + 1] = count + found
    return len(positions), False


@kernel
def _grow_runs(rules: Packed, position: Position, limit: int, runs: NDArray) -> int:
    """Every distinct run, shortest first. Returns how many there are."""
    root = runs[0]
    root.present, root.top = position.present, known_rank(waste_top(position, 0))
    root.length, root.first, root.halted = 0, 1 << DRAW, False
    index, count = 0, 1
    while index < count:
        run = runs[index]
        lanes = 0 if run.halted else playable_lanes(rules, position, run.present, run.top)
        run.halted |= lanes == 0 and position.stock_size == 0
        while lanes and count < len(runs):
            new = runs[count]
            new.before, new.lane, new.length = index, lowest_bit(lanes), run.length + 1
            new.first = run.first if index else 2 << new.lane
            lanes &= lanes - 1
            slot = lowest_slot(rules, run.present, new.lane)
            new.present, new.top = run.present ^ 1 << slot, known_rank(position.tableau[slot])
            new.halted = (
                new.length == limit or new.present == 0 or _turns_up(rules, position, new.present)
            )
            count += not _met_before(runs, count)
        index += 1
    return count


@kernel
def _turns_up(rules: Packed, position: Position, present: int) -> bool:
    if rules.face_down:
        for lane in range(rules.lanes):
            slot = lowest_slot(rules, present, lane)
            if slot >= 0 and position.tableau[slot] & HIDDEN and is_free(rules, present, slot):
                return True
    return False


@kernel
def _met_before(runs: NDArray, index: int) -> bool:
    run = runs[index]
    for earlier in range(index - 1, 0, -1):
        if runs[earlier].length < run.length:
            break
        if runs[earlier].present == run.present and runs[earlier].top == run.top:
            return True
    return False


@kernel
def _pick_ends(position: Position, runs: NDArray, count: int, ends: NDArray, moves: int) -> int:
    """The runs at which a turn may end, longest first. Returns how many were kept.

    Room is left for one run that begins with each of the `moves`, which are bits.
    """
    found = 0
    for index in range(count - 1, -1, -1):
        run = runs[index]
        if not run.first & moves and found + count_bits(moves) >= len(ends):
            continue
        if not run.halted:
            # The draw buries the last card, so only the cards left tell such ends apart.
            twin = False
            for end in range(found - 1, -1, -1):
                if runs[ends[end]].length > run.length:
                    break
                twin |= runs[ends[end]].present == run.present
            if twin or position.stock_size == 0:
                continue
        ends[found] = index
        found, moves = found + 1, moves & ~run.first
        if found == len(ends):
            break
    return found


@kernel
def _write_line(runs: NDArray, index: int, line: Record) -> None:
    length = runs[index].length
    line.length = length + (not runs[index].halted)
    line.actions[length] = DRAW
    for place in range(length - 1, -1, -1):
        line.actions[place] = 1 + runs[index].lane
        index = runs[index].before
