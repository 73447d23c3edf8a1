"""The search's moves. Each is some draws and then a removal, so a draw is never a node."""

from kabal.core.bits import count_bits, highest_bit, lowest_bit
from kabal.core.jit import kernel
from kabal.games.actions import NO_SOURCE
from kabal.games.cards import KING
from kabal.games.rules import UNLIMITED
from kabal.solvers.pyramid.board import (
    Board,
    Node,
    free_cards,
    mates,
    nibble,
    one_at,
    talon_rank,
    without_free_kings,
)
from kabal.solvers.pyramid.buffers import SearchBuffers, SearchState, admit

_NO_CARD = -1


@kernel
def expand(
    board: Board, node: Node, parent: int, buffers: SearchBuffers, state: SearchState
) -> None:
    """Admit every child of a node, whose own step is number `parent` of the trail."""
    walker = state.walker
    state.walker = node
    walker.step.parent = parent
    walker.step.draws = 0
    free = free_cards(board, node.tableau)
    if _pair_in_tableau(board, walker, free, buffers, state):
        return
    kings = free & board.of_rank[KING]
    while kings:
        _take_slot(board, _child(board, walker, buffers, state), lowest_bit(kings))
        admit(board, buffers.children, buffers.table, state)
        kings &= kings - 1
    if node.talon:
        _draw_through(board, walker, free, buffers, state)


@kernel
def _draw_through(
    board: Board, walker: Node, free: int, buffers: SearchBuffers, state: SearchState
) -> None:
    """Draw for as long as anything new can show, admitting the removals on the way."""
    rules, start = board.rules, walker.stock
    offered = 0  # a card met again in the same order gives the same position, only later
    turned = False
    while True:
        live = _live_cards(board, walker)
        if not _use_talon(board, walker, free, live, live & ~offered, buffers, state):
            return
        offered |= live
        if walker.stock:
            for _ in range(rules.draw):
                walker.stock &= walker.stock - 1
        elif walker.turns == 0 or (turned and rules.wastes == 1):
            return
        else:
            _turn_over(board, walker)
            turned = True
            offered *= rules.draw == 1
        if turned and rules.draw == 1 and walker.stock == start:
            return
        walker.draws += 1
        walker.step.draws += 1


@kernel
def _live_cards(board: Board, node: Node) -> int:
    live = node.stock & -node.stock if board.rules.stock_live else 0
    for pile in range(board.rules.wastes):
        cards = (node.talon ^ node.stock) & board.piles[pile]
        if cards:
            live |= 1 << highest_bit(cards)
    return live


@kernel
def _turn_over(board: Board, node: Node) -> None:
    if board.rules.wastes > 1:
        first = second = count = 0
        for pile in range(board.rules.wastes - 1, -1, -1):
            cards = node.talon & board.piles[pile]
            while cards:
                placed = talon_rank(board, node, lowest_bit(cards)) * one_at(count & 15)
                first += placed * (count < 16)
                second += placed * (count >= 16)
                cards &= cards - 1
                count += 1
        node.order[0], node.order[1] = first, second
        node.talon = (1 << count) - 1
    node.stock = node.talon
    node.turns -= 1


@kernel
def _pair_in_tableau(
    board: Board, node: Node, free: int, buffers: SearchBuffers, state: SearchState
) -> bool:
    """Admit the pairs of tableau cards, which need no draw. True if one of them is forced."""
    for forced in (True, False):
        cards = free
        while cards:
            slot = lowest_bit(cards)
            cards &= cards - 1
            others = mates(board, node.tableau, free, slot)
            while others:
                other = lowest_bit(others)
                others &= others - 1
                if forced and not (_is_bound(board, node, slot) or _is_bound(board, node, other)):
                    continue
                child = _child(board, node, buffers, state)
                _take_slot(board, child, slot)
                _take_slot(board, child, other)
                admit(board, buffers.children, buffers.table, state)
                if forced:
                    return True
    return False


@kernel
def _is_bound(board: Board, node: Node, slot: int) -> bool:
    """A card with one partner left pairs with it in every win, and sooner spoils nothing."""
    goal = node.tableau & board.rules.goal_slots
    spares = nibble(node.spares, KING - board.ranks[slot])
    return goal >> slot & 1 != 0 and spares + count_bits(board.partners[slot] & goal) == 1


@kernel
def _use_talon(
    board: Board,
    node: Node,
    free: int,
    live: int,
    fresh: int,
    buffers: SearchBuffers,
    state: SearchState,
) -> bool:
    """Admit the removals of live talon cards. False if there is no point in drawing on."""
    draw_on = True
    while live:
        card = lowest_bit(live)
        live &= live - 1
        rank = talon_rank(board, node, card)
        if rank == KING:
            _remove(board, node, card, _NO_CARD, _NO_CARD, buffers, state)
            draw_on &= not _must_take_king(board, node, card)
            continue
        slots = free & board.of_rank[KING - rank] if fresh >> card & 1 else 0
        while slots:
            _remove(board, node, card, _NO_CARD, lowest_bit(slots), buffers, state)
            slots &= slots - 1
        others = live
        while others:
            if rank + talon_rank(board, node, lowest_bit(others)) == KING:
                _remove(board, node, card, lowest_bit(others), _NO_CARD, buffers, state)
            others &= others - 1
    return draw_on


@kernel
def _must_take_king(board: Board, node: Node, card: int) -> bool:
    """Whether taking a live talon king is at least as good as drawing past it."""
    if node.stock >> card & 1:
        return True  # one action, like the draw, and it buries nothing
    # Taking a waste king regroups only later passes. It does cost an action.
    last_pass = node.turns == 0 and board.rules.passes != UNLIMITED
    regroups = board.rules.draw > 1 and not last_pass
    return not regroups and (board.rules.goal_all or not board.shortest)


@kernel
def _remove(
    board: Board,
    node: Node,
    card: int,
    other: int,
    slot: int,
    buffers: SearchBuffers,
    state: SearchState,
) -> None:
    """Admit the removal of a talon card: alone, with another, or with a tableau slot."""
    child = _child(board, node, buffers, state)
    _take_from_talon(board, child, card)
    if other != _NO_CARD:
        _take_from_talon(board, child, other)
    if slot != _NO_CARD:
        _take_slot(board, child, slot)
    admit(board, buffers.children, buffers.table, state)


@kernel
def _child(board: Board, node: Node, buffers: SearchBuffers, state: SearchState) -> Node:
    buffers.children[state.children] = node
    child = buffers.children[state.children]
    child.step.first = child.step.second = NO_SOURCE
    if board.rules.passes == UNLIMITED:
        child.turns = 1  # a removal earns the next pass, and the one after would be the same
    return child


@kernel
def _take_slot(board: Board, child: Node, slot: int) -> None:
    child.tableau = without_free_kings(board, child.tableau ^ 1 << slot)
    if board.ranks[slot] != KING and not board.rules.goal_slots >> slot & 1:
        child.spares -= one_at(board.ranks[slot])
    child.step.second = child.step.first
    child.step.first = board.rules.lane_of[slot]


@kernel
def _take_from_talon(board: Board, child: Node, card: int) -> None:
    rules, rank = board.rules, talon_rank(board, child, card)
    pile = rules.wastes if child.stock >> card & 1 else 0  # the stock is the source after them
    if rules.wastes > 1:
        pile = card % 3
        child.order[card >> 4] -= rank * one_at(card & 15)
    child.talon ^= 1 << card
    child.stock &= child.talon
    child.spares -= one_at(rank)
    child.step.second = child.step.first
    child.step.first = rules.lanes + pile
