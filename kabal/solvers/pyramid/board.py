"""A Pyramid position as the search sees it: a fixed board, and small nodes made of bitmasks.

The *talon* is the waste and the stock together, numbered in the order of drawing. A node says
which of those cards are left, and which of them are still in the stock:

    card     0 1 2 3 4 5 6
    talon    1 0 1 1 0 1 1      the waste is 0 2 3, with 3 on top
    stock    0 0 0 0 0 1 1      5 is drawn next

With three wastes, card i belongs to pile i % 3, and each turning over numbers the cards anew.
"""

from typing import Any

import numpy as np

from kabal.core.bits import count_bits, highest_bit, lowest_bit
from kabal.core.jit import kernel
from kabal.games.cards import KING, RANK
from kabal.games.engine.position import Position, is_free, lowest_slot, waste_top
from kabal.games.rules import MAX_SLOTS, PACKED, UNLIMITED, Packed

LOW_RANKS = 6
"""A pair is one of the ranks 1 to 6 with 13 less that rank."""

BOARD = np.dtype(
    [
        ("rules", PACKED),
        ("of_rank", np.int64, KING + 1),
        ("sure_kings", np.int64),  # the tableau kings that are taken as soon as they are free
        # For each tableau slot:
        ("ranks", np.int64, MAX_SLOTS),
        ("buries", np.int64, MAX_SLOTS),  # the slots that cannot be free before it has gone
        ("partners", np.int64, MAX_SLOTS),  # the slots that it could ever pair with
        ("overlapped", np.int64, MAX_SLOTS),  # those of its partners that it covers
        ("talon_ranks", np.uint8, 48),  # with one waste; else see the node's `order`
        ("piles", np.int64, 3),  # the talon cards that belong to each waste
        ("shortest", np.bool_),
        ("skips_kings", np.bool_),  # talon kings are left out, to be taken whenever they show
    ],
    align=True,
)

# Some draws, then a removal from one or two sources.
STEP = np.dtype(
    [("parent", np.int32), ("draws", np.int16), ("first", np.int8), ("second", np.int8)],
    align=True,
)

NODE = np.dtype(
    [
        ("tableau", np.int64),
        ("talon", np.int64),
        ("stock", np.int64),
        ("spares", np.int64),  # a nibble for each rank: how many in the talon or outside the goal
        ("order", np.int64, 2),  # with three wastes, a nibble for each talon card: its rank
        ("step", STEP),
        ("track", np.int32),  # nodes with the same cards compete only on the same track
        ("draws", np.int16),  # since the root
        ("turns", np.int16),  # how often the waste may still be turned over
    ],
    align=True,
)

Board = Any
Node = Any

_EVERY_THIRD = int("001" * 16, 2)


@kernel
def nibble(word: int, index: int) -> int:
    return (word >> 4 * index) & 15


@kernel
def one_at(index: int) -> int:
    """The word whose nibble `index` is one."""
    return 1 << 4 * index


@kernel
def mixed(first: int, second: int) -> int:
    """A hash of two words whose low bits depend on all of theirs."""
    word = first * 0x2545F4914F6CDD1D + second
    word = (word ^ word >> 32) * 0x5851F42D4C957F2D
    return word ^ word >> 32


@kernel
def free_cards(board: Board, tableau: int) -> int:
    free = 0
    for lane in range(board.rules.lanes):
        slot = lowest_slot(board.rules, tableau, lane)
        if slot >= 0:
            free |= is_free(board.rules, tableau, slot) << slot
    return free


@kernel
def mates(board: Board, tableau: int, free: int, slot: int) -> int:
    """The earlier slots with which a free card can pair now."""
    found = board.partners[slot] & free & ((1 << slot) - 1)
    under = board.overlapped[slot] & tableau
    while under:
        if is_free(board.rules, tableau ^ 1 << slot, lowest_bit(under)):
            found |= under & -under
        under &= under - 1
    return found


@kernel
def without_free_kings(board: Board, tableau: int) -> int:
    """Taking a tableau king early spoils nothing."""
    kings = tableau & board.sure_kings
    while kings:
        slot = highest_bit(kings)  # covering cards first
        kings ^= 1 << slot
        tableau ^= is_free(board.rules, tableau, slot) << slot
    return tableau


@kernel
def talon_rank(board: Board, node: Node, card: int) -> int:
    if board.rules.wastes > 1:
        return nibble(node.order[card >> 4], card & 15)
    return board.talon_ranks[card]


@kernel
def cards_left(board: Board, node: Node) -> int:
    talon = board.rules.goal_all * count_bits(node.talon)
    return count_bits(node.tableau & board.rules.goal_slots) + talon


@kernel
def set_tableau(board: Board, rules: Packed, position: Position, shortest: bool) -> None:
    """Fill in all of the board that does not depend on the talon's order."""
    board.rules = rules
    board.shortest = shortest
    board.skips_kings = rules.draw == 1 and not shortest
    for rank in range(KING + 1):
        board.of_rank[rank] = 0
    for slot in range(rules.slots):
        board.ranks[slot] = position.tableau[slot] & RANK
        board.of_rank[board.ranks[slot]] |= position.present & 1 << slot
        board.buries[slot] = board.partners[slot] = 0
    # A king outside the goal may not be worth its action.
    board.sure_kings = board.of_rank[KING] & (rules.goal_slots if shortest else -1)
    for slot in range(rules.slots):
        beneath = 0
        for other in range(slot):
            if rules.covered_by[other] >> slot & 1:
                beneath |= 1 << other
                board.buries[slot] |= 1 << other | board.buries[other]
        _find_partners(board, slot, beneath)


@kernel
def _find_partners(board: Board, slot: int, beneath: int) -> None:
    """Link a slot with its partners among the earlier slots."""
    earlier = board.of_rank[KING - board.ranks[slot]] & ((1 << slot) - 1)
    board.overlapped[slot] = earlier & beneath & board.rules.peak_slots * board.rules.overlap
    board.partners[slot] = others = earlier & ~board.buries[slot] | board.overlapped[slot]
    while others:
        board.partners[lowest_bit(others)] |= 1 << slot
        others &= others - 1


@kernel
def set_root(board: Board, root: Node, position: Position) -> None:
    """Number the position's talon, and make its node."""
    rules = board.rules
    root.tableau = without_free_kings(board, position.present)
    root.talon = root.spares = root.order[0] = root.order[1] = 0
    root.track = root.draws = 0
    for rank in range(1, KING):
        outside = root.tableau & board.of_rank[rank] & ~rules.goal_slots
        root.spares += count_bits(outside) * one_at(rank)
    rows = 0
    for pile in range(rules.wastes):
        board.piles[pile] = _EVERY_THIRD << pile if rules.wastes > 1 else -1
        rows = max(rows, position.waste_size[pile])
        for row in range(position.waste_size[pile]):
            _add_to_talon(board, root, row * rules.wastes + pile, position.waste[pile, row] & RANK)
    waste = root.talon
    for depth in range(position.stock_size):
        card = position.stock[position.stock_size - 1 - depth]
        _add_to_talon(board, root, rows * rules.wastes + depth, card & RANK)
    root.stock = root.talon ^ waste
    if rules.passes == UNLIMITED:
        root.turns = _earns_a_turn(board, root, position)
    else:
        root.turns = rules.passes - 1 - position.passes_done


@kernel
def _add_to_talon(board: Board, root: Node, card: int, rank: int) -> None:
    if rank == KING and board.skips_kings:
        return
    root.talon |= 1 << card
    root.spares += one_at(rank)
    if board.rules.wastes > 1:
        root.order[card >> 4] += rank * one_at(card & 15)
    else:
        board.talon_ranks[card] = rank


@kernel
def _earns_a_turn(board: Board, root: Node, position: Position) -> bool:
    """With unlimited passes: whether this one may end, counting the kings taken unasked."""
    if position.passes_done == 0 or position.removed or root.tableau != position.present:
        return True
    if not board.skips_kings:
        return False
    found = waste_top(position, 0) & RANK == KING
    for index in range(position.stock_size):
        found |= position.stock[index] & RANK == KING
    return found
