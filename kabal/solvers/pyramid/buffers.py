"""The memory of a search: every array that it uses, sized beforehand by the beam's width."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.core.bits import count_bits
from kabal.core.jit import kernel
from kabal.games.rules import Rules
from kabal.solvers.pyramid.board import NODE, STEP, Board, Node, mixed
from kabal.solvers.pyramid.relaxed import RELAXED, STACK_SIZE, UNKNOWN

MAX_STEPS = 56 + 48
_BESIDES = 2**15  # bytes for the board, the state and the line

SEARCH_STATE = np.dtype(
    [
        ("nodes", np.int64),  # positions made, over all rounds
        ("limit", np.int64),
        ("remembered", np.int64),  # entries in the memo
        ("children", np.int64),  # how many the next level has so far
        ("serial", np.int64),  # how many all earlier levels had
        ("complete", np.bool_),  # nothing was dropped for want of room
        # The best line met: fewest cards left, and among wins the fewest actions.
        ("cards_left", np.int64),
        ("cost", np.int64),
        ("end", NODE),
        ("steps", np.int64),
        ("line", STEP, MAX_STEPS),  # last step first
        # Scratch nodes.
        ("root", NODE),
        ("walker", NODE),
    ],
    align=True,
)
SearchState = Any


class SearchBuffers(NamedTuple):
    beam: NDArray[np.void]
    """The nodes of one level."""
    children: NDArray[np.void]
    """The candidates for the next."""
    table: NDArray[np.int64]
    """A hash table of the children's serial numbers, so earlier levels' entries read as empty."""
    heap: NDArray[np.int64]
    trail: NDArray[np.void]
    """The step to every node that has been in the beam."""
    memo: NDArray[np.void]
    stack: NDArray[np.void]
    """These two serve the relaxed game."""


def _shapes(rules: Rules, width: int) -> list[tuple[int, np.dtype]]:
    children = 6 * width + 64
    levels = rules.layout.cards // 2 + 4 * rules.layout.decks  # pairs, and kings
    return [
        (width, NODE),
        (children + 1, NODE),  # a child is built in place before it is admitted
        (_power_of_two(2 * children), np.dtype(np.int64)),
        (children, np.dtype(np.int64)),
        (width * levels, STEP),
        (_power_of_two(min(64 * width, 4 * width + 2**17) + 512), RELAXED),
        (STACK_SIZE, RELAXED),
    ]


def _power_of_two(at_least: int) -> int:
    return 1 << (at_least - 1).bit_length()


def buffer_bytes(rules: Rules, width: int) -> int:
    return _BESIDES + sum(length * dtype.itemsize for length, dtype in _shapes(rules, width))


def new_buffers(rules: Rules, width: int) -> SearchBuffers:
    return SearchBuffers(*(np.empty(length, dtype) for length, dtype in _shapes(rules, width)))


@kernel
def clear(buffers: SearchBuffers, state: SearchState) -> None:
    """Make new buffers ready, or used ones ready for another tableau."""
    for index in range(len(buffers.table)):
        buffers.table[index] = -1
    for index in range(len(buffers.memo)):
        buffers.memo[index].mark = UNKNOWN
    state.remembered = state.serial = state.children = 0


@kernel
def admit(board: Board, children: NDArray, table: NDArray, state: SearchState) -> None:
    """Keep the child just built after the others, unless one with the same cards is as good."""
    if state.nodes >= state.limit:
        state.complete = False
        return
    child = children[state.children]
    child.track = _track(board, child)
    state.nodes += 1
    last = len(table) - 1
    cards = child.tableau + (child.order[0] ^ child.order[1] << 20) * 0x1F3D5B79
    index = mixed(cards, child.talon + (np.int64(child.track) << 48)) & last
    while table[index] >= state.serial:
        rival = table[index] - state.serial
        if _same_cards(child, children[rival]):
            if _is_ahead(child, children[rival]):
                children[rival] = child
            return
        index = (index + 1) & last
    if state.children + 1 == len(children):
        state.complete = False
        return
    table[index] = state.serial + state.children
    state.children += 1


@kernel
def _track(board: Board, node: Node) -> int:
    """Of two nodes with the same cards and track, the earlier can draw its way to the later."""
    if board.shortest:
        return node.turns << 8 | count_bits(node.stock)
    if board.rules.wastes > 1:
        return node.turns
    # Drawing in threes, a waste that is not a multiple of three shifts the rest of this pass.
    shift = count_bits(node.talon ^ node.stock) % 3 if board.rules.draw == 3 else 0
    return node.turns << 2 | shift if shift else 0


@kernel
def _same_cards(node: Node, other: Node) -> bool:
    return (
        node.tableau == other.tableau
        and node.talon == other.talon
        and node.track == other.track
        and node.order[0] == other.order[0]
        and node.order[1] == other.order[1]
    )


@kernel
def _is_ahead(node: Node, other: Node) -> bool:
    if node.turns != other.turns:
        return node.turns > other.turns
    if node.stock != other.stock:
        return node.stock > other.stock
    return node.draws < other.draws
