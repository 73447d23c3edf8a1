"""The Golf family: play a free card on the waste when it is one rank from the waste's top."""

import numpy as np

from kabal.core.bits import highest_bit
from kabal.core.jit import compiled
from kabal.games.actions import DRAW
from kabal.games.engine.position import (
    Mask,
    Position,
    is_free,
    known_rank,
    lowest_slot,
    put_on_waste,
    take_from_lane,
    take_from_stock,
    turned_up,
    waste_top,
)
from kabal.games.rules import Packed


@compiled(forceinline=True)
def playable_lanes(rules: Packed, position: Position, present: int, top: int) -> int:
    """As bits, the lanes whose free card goes on rank `top` when the slots `present` are left."""
    ranks = rules.plays_on[top]
    lanes = 0
    for lane in range(rules.lanes):
        # Random games defeat branch prediction, so an empty lane reads slot 0 and discards it.
        cards = present & rules.lane_slots[lane]
        slot = np.uint64(highest_bit(cards | 1))
        fits = ranks >> known_rank(position.tableau[slot]) & 1
        lanes |= (fits & (cards != 0) & is_free(rules, present, slot)) << lane
    return lanes


@compiled(forceinline=True)
def legal(rules: Packed, position: Position, mask: Mask) -> bool:
    """Fill in the mask, and say whether there is any move."""
    lanes = playable_lanes(rules, position, position.present, known_rank(waste_top(position, 0)))
    mask[DRAW] = position.stock_size > 0
    for lane in range(rules.lanes):
        mask[1 + lane] = lanes >> lane & 1
    return lanes != 0 or position.stock_size > 0


@compiled(forceinline=True)
def move(rules: Packed, position: Position, action: int) -> None:
    if action == DRAW:
        put_on_waste(position, 0, take_from_stock(position))
        return
    put_on_waste(position, 0, take_from_lane(rules, position, rules.first_source[action]))
    position.removed = True
    if rules.face_down:
        _turn_up_free_cards(rules, position)


@compiled(forceinline=True)
def _turn_up_free_cards(rules: Packed, position: Position) -> None:
    for lane in range(rules.lanes):
        slot = lowest_slot(rules, position.present, lane)
        if slot >= 0 and is_free(rules, position.present, slot):
            position.tableau[slot] = turned_up(position, position.tableau[slot])
