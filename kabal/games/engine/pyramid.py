"""The Pyramid family: remove two live cards that add up to 13, or one live king."""

from kabal.core.bits import count_bits, highest_bit
from kabal.core.jit import compiled
from kabal.games.actions import DRAW, NO_SOURCE
from kabal.games.cards import EMPTY, KING, RANK
from kabal.games.engine.position import (
    Mask,
    Position,
    is_free,
    known_rank,
    lowest_slot,
    put_on_waste,
    stock_top,
    take_from_lane,
    take_from_stock,
    take_from_waste,
    turned_up,
    waste_count,
    waste_top,
)
from kabal.games.rules import UNLIMITED, Packed

# The live rank of each source is kept in four bits of one integer.
_EACH_SOURCE = 0x1111111111111111


@compiled
def live_card(rules: Packed, position: Position, source: int) -> int:
    """The card that a source offers, or EMPTY."""
    if source < rules.lanes:
        slot = lowest_slot(rules, position.present, source)
        return position.tableau[slot] * is_free(rules, position.present, slot) if slot >= 0 else 0
    if source < rules.lanes + rules.wastes:
        return waste_top(position, source - rules.lanes)
    return stock_top(position) if rules.stock_live else EMPTY


@compiled
def can_draw(rules: Packed, position: Position) -> bool:
    if position.stock_size > 0:
        return True
    if waste_count(position) == 0:
        return False
    if rules.passes == UNLIMITED:
        return position.passes_done == 0 or position.removed
    return position.passes_done + 1 < rules.passes


@compiled
def legal(rules: Packed, position: Position, mask: Mask) -> bool:
    """Fill in the mask, and say whether there is any move."""
    for action in range(rules.actions):
        mask[action] = False
    mask[DRAW] = found = can_draw(rules, position)
    ranks = 0
    for source in range(rules.sources):
        rank = known_rank(live_card(rules, position, source))
        mask[1 + source] = rank == KING
        found |= rank == KING
        partners = _sources_with(ranks, KING - rank) if 0 < rank < KING else 0
        while partners:
            bit = highest_bit(partners)
            partners ^= 1 << bit
            mask[rules.pair_action[source, bit // 4]] = found = True
        ranks |= rank << 4 * source
    if rules.overlap:
        found |= _mark_overlaps(rules, position, mask)
    return found


@compiled
def _sources_with(ranks: int, rank: int) -> int:
    """Bit 4s is set if source s has this rank."""
    differs = ranks ^ rank * _EACH_SOURCE
    return ~(differs | differs >> 1 | differs >> 2 | differs >> 3) & _EACH_SOURCE


@compiled
def _mark_overlaps(rules: Packed, position: Position, mask: Mask) -> bool:
    """A pyramid card pairs with the free card that covers it, if no other card does."""
    found, present = False, position.present
    for lane in range(rules.lanes):
        slot = lowest_slot(rules, present & rules.peak_slots, lane)
        if slot >= 0 and is_free(rules, present, slot):
            slot = lowest_slot(rules, present ^ 1 << slot, lane)
        if slot < 0 or count_bits(present & rules.covered_by[slot]) != 1:
            continue
        cover = highest_bit(present & rules.covered_by[slot])
        total = (position.tableau[slot] & RANK) + (position.tableau[cover] & RANK)
        if total == KING and is_free(rules, present, cover):
            mask[rules.pair_action[lane, rules.lane_of[cover]]] = found = True
    return found


@compiled
def move(rules: Packed, position: Position, action: int) -> None:
    if action != DRAW:
        _remove(rules, position, rules.first_source[action], rules.second_source[action])
    elif position.stock_size > 0:
        for drawn in range(min(rules.draw, position.stock_size)):
            put_on_waste(position, drawn if rules.wastes > 1 else 0, take_from_stock(position))
    else:
        _turn_over(rules, position)
    show_live_stock(rules, position)


@compiled
def show_live_stock(rules: Packed, position: Position) -> None:
    if rules.stock_live and position.stock_size > 0:
        position.stock[position.stock_size - 1] = turned_up(position, stock_top(position))


@compiled
def _remove(rules: Packed, position: Position, first: int, second: int) -> None:
    _take(rules, position, first)
    if second == NO_SOURCE:
        position.kings += 1
    else:
        _take(rules, position, second)
        position.pairs += 1
    position.removed = True
    if position.cleared_in == 0 and position.present & rules.peak_slots == 0:
        position.cleared_in = position.passes_done + 1


@compiled
def _take(rules: Packed, position: Position, source: int) -> None:
    if source < rules.lanes:
        take_from_lane(rules, position, source)
    elif source < rules.lanes + rules.wastes:
        take_from_waste(position, source - rules.lanes)
    else:
        take_from_stock(position)


@compiled
def _turn_over(rules: Packed, position: Position) -> None:
    """The next pass runs through the last waste from its bottom, then the one before it."""
    for pile in range(rules.wastes):
        while position.waste_size[pile] > 0:
            position.stock[position.stock_size] = take_from_waste(position, pile)
            position.stock_size += 1
    position.passes_done += 1
    position.removed = False
