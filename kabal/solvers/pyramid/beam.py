"""One round of search: level by level, one removal per level, keeping the most promising nodes.

Nodes with the same cards are always on the same level, so each is expanded once, at the earliest
point of the passes at which it can be reached. A round that had room for them all is a proof.
"""

import numpy as np
from numpy.typing import NDArray

from kabal.core.jit import kernel
from kabal.solvers.pyramid.board import Board, Node, cards_left
from kabal.solvers.pyramid.bounds import fewest_removals, heuristic_cost, usable_spares
from kabal.solvers.pyramid.buffers import SearchBuffers, SearchState
from kabal.solvers.pyramid.moves import expand
from kabal.solvers.pyramid.relaxed import may_be_won

_ROOT = -1
_MANY_CHILDREN = 32
_INDEX = 2**32 - 1  # a heap entry is a child's heuristic_cost above its index


@kernel
def forget_line(board: Board, state: SearchState) -> None:
    """Start from the root as the best end known."""
    state.cards_left = cards_left(board, state.root)
    state.end = state.root
    state.steps = state.cost = 0


@kernel
def sweep(
    board: Board, buffers: SearchBuffers, state: SearchState, width: int, prune: bool
) -> None:
    """Search from `state.root`, and leave any better line in the state.

    Without `prune` lost positions are kept too, which is how a lost deal gets a good line.
    """
    state.complete = True
    if state.cards_left == 0 and not board.shortest:
        return
    if prune and not _may_improve(board, state.root, 0, buffers, state):
        return
    buffers.beam[0] = state.root
    size, level, trailed = 1, 0, 0
    while size:
        state.serial += state.children
        state.children = 0
        for index in range(size):
            if state.nodes >= state.limit or state.children + 1 == len(buffers.children):
                state.complete = False
                break
            parent = trailed - size + index if level else _ROOT
            expand(board, buffers.beam[index], parent, buffers, state)
        level += 1
        _note_best(board, buffers, state, level)
        if state.cards_left == 0 and not board.shortest:
            return
        size = _select(board, buffers, state, level, width, prune)
        for index in range(size):
            buffers.trail[trailed + index] = buffers.beam[index].step
        trailed += size


@kernel
def _note_best(board: Board, buffers: SearchBuffers, state: SearchState, level: int) -> None:
    for index in range(state.children):
        child = buffers.children[index]
        left, cost = cards_left(board, child), level + child.draws
        if left < state.cards_left or (left == state.cards_left and cost < state.cost):
            state.cards_left, state.cost, state.steps = left, cost, level
            state.end = child
            state.line[0] = child.step
            for back in range(1, level):
                state.line[back] = buffers.trail[state.line[back - 1].parent]


@kernel
def _select(
    board: Board, buffers: SearchBuffers, state: SearchState, level: int, width: int, prune: bool
) -> int:
    """Fill the beam with the cheapest children that may lead to a win; say how many."""
    heap, waiting = buffers.heap, state.children
    # Order matters if some must be dropped, or if their own children might not all find room.
    crowded = waiting > min(width, len(buffers.children) // _MANY_CHILDREN)
    for index in range(waiting):
        heap[index] = (
            heuristic_cost(board, buffers.children[index]) << 32 if crowded else 0
        ) | index
    if crowded:
        for index in range(waiting // 2 - 1, -1, -1):
            _sift_down(heap, index, waiting)
    size = 0
    while waiting and size < width:
        waiting -= 1
        if crowded:
            heap[0], heap[waiting] = heap[waiting], heap[0]
            _sift_down(heap, 0, waiting)
        child = buffers.children[heap[waiting] & _INDEX]
        if not prune or _may_improve(board, child, level, buffers, state):
            buffers.beam[size] = child
            size += 1
    state.complete &= waiting == 0
    return size


@kernel
def _sift_down(heap: NDArray[np.int64], index: int, size: int) -> None:
    sinking = heap[index]
    while 2 * index + 1 < size:
        below = 2 * index + 1
        below += below + 1 < size and heap[below + 1] < heap[below]
        if heap[below] >= sinking:
            break
        heap[index], index = heap[below], below
    heap[index] = sinking


@kernel
def _may_improve(
    board: Board, node: Node, level: int, buffers: SearchBuffers, state: SearchState
) -> bool:
    """False if the node cannot win, or cannot win sooner than the line that is known."""
    if state.cards_left == 0 and level + node.draws + fewest_removals(board, node) >= state.cost:
        return False
    spares = usable_spares(board, node)
    if board.rules.goal_all and spares != node.spares:
        return False
    return may_be_won(board, node.tableau, spares, buffers.memo, buffers.stack, state)
