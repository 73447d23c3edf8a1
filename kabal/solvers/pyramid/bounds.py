"""What counting a node's cards tells: two bounds that prune, and a heuristic that only orders."""

from kabal.core.bits import count_bits, highest_bit, lowest_bit
from kabal.core.jit import kernel
from kabal.games.cards import KING
from kabal.games.rules import UNLIMITED
from kabal.solvers.pyramid.board import (
    LOW_RANKS,
    Board,
    Node,
    free_cards,
    nibble,
    one_at,
    talon_rank,
)

# The weights of `heuristic_cost`, fitted to the wins of narrow beams on validation deals.
_NEED, _NEED_SQUARED, _SURPLUS_SQUARED = 16, 6, 8
_FREE_CARD, _TABLEAU_PARTNER = 8, 22
_CARD_TO_DRAW, _CARD_TO_DRAW_ONCE, _TURN_IN_CARDS = 6, 20, 5
_ACTION, _TABLEAU_CARD = 16, 8
_ABOVE_ZERO = 2**20


@kernel
def usable_spares(board: Board, node: Node) -> int:
    """The node's `spares`, less talon cards that can never be removed."""
    rules = board.rules
    if rules.wastes != 1:
        return node.spares
    if node.turns == 0 and rules.passes != UNLIMITED:
        return _diggable(board, node)
    spares = node.spares
    if not rules.stock_live:  # two talon cards are never live together
        for rank in range(1, KING):
            surplus = nibble(spares, rank) - _in_goal(board, node, KING - rank)
            spares -= max(surplus, 0) * one_at(rank)
    return spares


@kernel
def _diggable(board: Board, node: Node) -> int:
    """In the last pass two waste cards can't pair, and one without a partner buries the rest."""
    stock, cards = 0, node.stock
    while cards:
        stock += one_at(talon_rank(board, node, lowest_bit(cards)))
        cards &= cards - 1
    dug, cards = 0, node.talon ^ node.stock
    while cards:
        top = highest_bit(cards)
        rank = talon_rank(board, node, top)
        partners = _in_goal(board, node, KING - rank)
        partners += nibble(stock, KING - rank) * board.rules.stock_live
        if rank != KING and nibble(dug, rank) == partners:
            break
        dug += one_at(rank)
        cards ^= 1 << top
    return stock + dug


@kernel
def fewest_removals(board: Board, node: Node) -> int:
    """Each removal takes at most one card of a rank. Tableau kings cost every win the same."""
    spares = node.spares * board.rules.goal_all
    removals = nibble(spares, KING)
    for rank in range(1, LOW_RANKS + 1):
        low = _in_goal(board, node, rank) + nibble(spares, rank)
        high = _in_goal(board, node, KING - rank) + nibble(spares, KING - rank)
        removals += max(low, high)
    return removals


@kernel
def heuristic_cost(board: Board, node: Node) -> int:
    """How hard a node looks to win, beside others on its level."""
    tableau = count_bits(node.tableau & board.rules.goal_slots)
    if board.shortest:
        return _ACTION * (node.draws + fewest_removals(board, node)) + _TABLEAU_CARD * tableau
    total = _ABOVE_ZERO - _FREE_CARD * count_bits(free_cards(board, node.tableau))
    for rank in range(1, LOW_RANKS + 1):
        # Pairs that must be made within the tableau or, if negative, within the talon.
        need = _in_goal(board, node, rank) - nibble(node.spares, KING - rank)
        if need > 0:
            total += need * (_NEED + _NEED_SQUARED * need)
        elif board.rules.goal_all:
            total += _SURPLUS_SQUARED * need * need
    if board.rules.goal_all:
        total -= _TABLEAU_PARTNER * tableau  # a talon left to itself seldom clears
    if board.rules.passes == UNLIMITED:
        return total + node.draws
    to_draw = count_bits(node.stock) + node.turns * (count_bits(node.talon) + _TURN_IN_CARDS)
    return total - to_draw * (_CARD_TO_DRAW_ONCE if board.rules.passes == 1 else _CARD_TO_DRAW)


@kernel
def _in_goal(board: Board, node: Node, rank: int) -> int:
    return count_bits(node.tableau & board.rules.goal_slots & board.of_rank[rank])
