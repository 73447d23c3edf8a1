"""Solving a game with no stock, which is one long run: depth first, never twice from a position.

Two rules prune it. Of two free cards of a rank, one that covers nothing waits for the other: any
line that plays it first works as well with the two swapped. And a win must make the crossings
that `crossings` works out from the ranks alone.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.core.bits import highest_bit, lowest_bit
from kabal.core.jit import kernel
from kabal.games.rules import MAX_SLOTS, Rules
from kabal.solvers.golf.board import Board, Boards, free_after
from kabal.solvers.golf.crossings import Crossings, cross, plan_crossings
from kabal.solvers.solution import Budget, Solution

_STEP = np.dtype(
    [
        ("present", np.int64),
        ("free", np.int64),
        ("untried", np.int64),  # the slots still to be played from here
        ("top", np.int64),
        ("lane", np.int64),  # of the play that led here
        ("ends", np.int64),  # the ranks on which a win may yet end, as bits
        ("crossed", np.int64),
    ]
)
_PROGRESS = np.dtype(
    [
        ("depth", np.int64),
        ("nodes", np.int64),
        ("kept", np.int64),
        ("longest", np.int64),
        ("lanes", np.int8, MAX_SLOTS),  # the plays of the longest run
    ]
)
_FIRST_TABLE = 2**13


class _Search(NamedTuple):
    steps: NDArray[np.void]
    progress: NDArray[np.void]
    crossings: Crossings
    pruned: bool
    """Whether to drop positions that can't be won, though they may lead to a longer run."""
    enough: int
    """Stop at a run of this length."""


def find_run(rules: Rules, boards: Boards, shortest: bool, budget: Budget) -> Solution:
    cards = int(boards["present"][0]).bit_count()
    crossings = plan_crossings(rules, boards)
    progress = np.zeros(1, _PROGRESS)
    search = _Search(np.zeros(cards + 1, _STEP), progress, crossings, pruned=True, enough=cards)
    finished = _search(boards, search, budget)
    if finished and shortest and progress["longest"][0] < cards:
        finished = _search(boards, search._replace(pruned=False, enough=cards - 1), budget)
    longest, nodes = int(progress["longest"][0]), int(progress["nodes"][0])
    actions = tuple((1 + progress["lanes"][0, :longest]).tolist())
    return Solution(
        "win" if longest == cards else "loss" if finished else "undecided", actions, nodes
    )


def _search(boards: Boards, search: _Search, budget: Budget) -> bool:
    """Whether the search ended within the budget. Its table starts small, as most searches are."""
    search.progress["depth"] = search.progress["kept"] = 0
    _begin(boards, search)
    table = np.zeros(_FIRST_TABLE, np.int64)
    while not _descend(boards, search, table, budget.nodes):
        # The old table and the new are both held for a moment.
        growth = 4 if 5 * table.nbytes <= budget.memory // 8 else 2
        if search.progress["nodes"][0] >= budget.nodes or (
            (1 + growth) * table.nbytes > budget.memory
        ):
            return False
        old, table = table, np.zeros(growth * len(table), np.int64)
        _refill(old, table)
        del old
    return True


@kernel
def _begin(boards: Boards, search: _Search) -> None:
    board, step = boards[0], search.steps[0]
    step.present, step.free, step.top = board.present, board.free, board.top
    step.ends, step.crossed = search.crossings.ends, 0
    step.untried = _choices(board, board.free, board.top)


@kernel
def _descend(boards: Boards, search: _Search, table: NDArray[np.int64], nodes: int) -> bool:
    """Search on to the end (True), or until the nodes are spent or the table is full."""
    board, progress, steps = boards[0], search.progress[0], search.steps
    depth = progress.depth
    while depth >= 0 and progress.longest < search.enough:
        step = steps[depth]
        if not step.untried:
            depth -= 1
            continue
        if progress.nodes >= nodes or 4 * progress.kept >= 3 * len(table):
            progress.depth = depth
            return False
        slot = _most_promising(board, step)
        step.untried ^= 1 << slot
        after = steps[depth + 1]
        after.present, after.top = step.present ^ 1 << slot, board.rank[slot]
        after.lane = board.lane[slot]
        if search.pruned and not cross(search.crossings, board, step, after):
            continue
        after.free = free_after(board, after.present, step.free, slot)
        after.untried = _choices(board, after.free, after.top)
        progress.nodes += 1
        if depth == progress.longest:
            progress.longest += 1
            for index in range(progress.longest):
                progress.lanes[index] = steps[index + 1].lane
        # A position with one play or none is quicker to search again than to look up.
        if after.untried & after.untried - 1:
            if not _remember(table, after.present | after.top << MAX_SLOTS):
                continue
            progress.kept += 1
        depth += 1
    return True


@kernel(forceinline=True)
def _choices(board: Board, free: int, top: int) -> int:
    """The plays worth trying: a card that covers nothing is tried only if its rank has no other."""
    playable, choices = free & board.takes[top], 0
    while playable:
        alike = playable & board.of_rank[board.rank[lowest_bit(playable)]]
        playable ^= alike
        choices |= alike & ~board.bottom or alike & -alike
    return choices


@kernel(forceinline=True)
def _most_promising(board: Board, step: Board) -> int:
    """The card with most cards under it, which is the one dealt last."""
    return highest_bit(step.untried)


@kernel(forceinline=True)
def _remember(table: NDArray[np.int64], key: int) -> bool:
    """Add a key, which is not zero, and say whether it is new."""
    mixed = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)
    place = np.int64(mixed >> np.uint64(64 - lowest_bit(len(table))))
    while table[place]:
        if table[place] == key:
            return False
        place = (place + 1) & (len(table) - 1)
    table[place] = key
    return True


@kernel
def _refill(old: NDArray[np.int64], table: NDArray[np.int64]) -> None:
    for key in old:
        if key:
            _remember(table, key)
