"""The order of the stock and the waste, in this pass and in the next."""

from numpy.typing import NDArray

from kabal.core.jit import Record, kernel
from kabal.games.cards import ACE, KING, RANK
from kabal.games.engine.position import (
    Position,
    is_free,
    known_rank,
)
from kabal.games.rules import Packed


@kernel(forceinline=True)
def encode_piles(
    rules: Packed, position: Position, count: int, ranks: NDArray, table: Record, scratch: Record
) -> None:
    """`scratch.next_pass` has been listed, and holds `count` cards."""
    _encode_this_pass(rules, position, ranks)
    if table.passes_left[0]:
        _encode_next_pass(rules, count, ranks, scratch)
    free_ranks = 0
    for slot in range(rules.slots):
        free_ranks |= is_free(rules, position.present, slot) << (position.tableau[slot] & RANK)
    _encode_packets(rules, free_ranks, count, ranks, table, scratch)


@kernel(forceinline=True)
def shows(rules: Packed, depth: int, size: int) -> bool:
    """Whether the card at this depth of the stock comes to the top of a waste when drawn."""
    return rules.wastes > 1 or (depth + 1) % rules.draw == 0 or depth + 1 == size


@kernel(forceinline=True)
def list_next_pass(rules: Packed, position: Position, order: NDArray) -> int:
    """The ranks in order, if the player only drew. Returns how many there are."""
    count = 0
    for pile in range(rules.wastes - 1, -1, -1):
        for index in range(position.waste_size[pile]):
            order[count] = known_rank(position.waste[pile, index])
            count += 1
        for index in range(position.stock_size - 1 - pile, -1, -rules.wastes):
            order[count] = known_rank(position.stock[index])
            count += 1
    return count


@kernel(forceinline=True)
def _encode_this_pass(rules: Packed, position: Position, ranks: NDArray) -> None:
    for pile in range(rules.wastes):
        size = position.waste_size[pile]
        for depth in range(size):
            rank = known_rank(position.waste[pile, size - 1 - depth])
            if ACE <= rank < KING:
                row = ranks[rank - 1]
                row.waste_nearness += 2 / (2 + depth)
                if depth < 3:
                    row.waste_depth[depth] += 1
    size = position.stock_size
    for depth in range(size):
        rank = known_rank(position.stock[size - 1 - depth])
        if ACE <= rank < KING:
            row = ranks[rank - 1]
            row.stock_nearness += 4 / (4 + depth)
            row.stock_lateness = (depth + 1) / 12
            row.shows_this_pass += shows(rules, depth, size)
            if depth < 3:
                row.stock_depth[depth] = 1


@kernel(forceinline=True)
def _encode_next_pass(rules: Packed, count: int, ranks: NDArray, scratch: Record) -> None:
    for place in range(count):
        rank = scratch.next_pass[place]
        if ACE <= rank < KING:
            row = ranks[rank - 1]
            row.shows_next_pass += shows(rules, place, count)
            row.next_pass_place[0] = max(row.next_pass_place[0], 1 - place / count)
            row.next_pass_place[1] = (place + 1) / count
            row.beside_partner += place > 0 and scratch.next_pass[place - 1] == KING - rank


@kernel(forceinline=True)
def _encode_packets(
    rules: Packed, free_ranks: int, count: int, ranks: NDArray, table: Record, scratch: Record
) -> None:
    """Each card taken from the piles moves those after it up a place in their packets."""
    kings = playable = under = 0
    for place in range(count):
        rank, in_packet = scratch.next_pass[place], (place + 1) % rules.draw
        plays = rank == KING or (rank > 0 and free_ranks >> KING - rank & 1 == 1)
        on_top = shows(rules, place, count)
        if plays and on_top and ACE <= under < KING:
            ranks[under - 1].under_playable += 1
        if rank == KING:
            table.kings_by_place[in_packet] += 1 - place / count / 2
        elif rank:
            row = ranks[rank - 1]
            row.by_place[in_packet] += 1
            row.playable[0] += plays / 2
            row.playable[1] += plays and on_top
            row.playable_before += min(playable, 3) / 3
            row.shifted_to_top[0] += 0 < in_packet <= playable
            row.shifted_to_top[1] += 0 < in_packet <= kings
            row.last_in_pass += place + 1 == count
        kings, playable, under = kings + (rank == KING), playable + (plays and on_top), rank
    table.playable[0], table.playable[1] = playable > 0, playable > 1
    table.playable[2] = playable / 4
