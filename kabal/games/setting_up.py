"""Setting up a position that did not come from playing a deal."""

from collections import Counter
from typing import Any

import numpy as np

from kabal.core.errors import InputError
from kabal.core.keys import keys_from
from kabal.games.cards import HIDDEN, KING, RANK, RANKS, Cards, new_pack
from kabal.games.catalogue import title
from kabal.games.engine.batch import decode_observations
from kabal.games.engine.checks import checked_observations
from kabal.games.engine.position import Positions
from kabal.games.engine.unseen import determinize
from kabal.games.layouts import Family
from kabal.games.rules import Rules


def position_from(rules: Rules, observation: Any, seed: int) -> Positions:
    """With suits handed out in order, and the unseen cards dealt at random."""
    position = decode_observations(rules, checked_observations(rules, [observation]))
    determinize(rules.packed[0], position[0], keys_from(seed)[0])
    pack = new_pack(rules.layout.decks)
    unused = {rank: iter(pack[pack & RANK == rank]) for rank in range(1, KING + 1)}
    for pile in piles_of(rules, position):
        for index in np.flatnonzero(pile):
            pile[index] = next(unused[pile[index] & RANK]) | pile[index] & HIDDEN
    return position


def piles_of(rules: Rules, position: Positions) -> list[Cards]:
    """Views of the tableau, each waste and the stock."""
    record = position[0]
    wastes = [
        record["waste"][pile, : record["waste_size"][pile]] for pile in range(rules.layout.wastes)
    ]
    return [
        record["tableau"][: len(rules.layout.slots)],
        *wastes,
        record["stock"][: record["stock_size"]],
    ]


def account_for_the_pack(rules: Rules, position: Positions) -> Cards:
    """Credit the position with the cards that have been removed, and give the whole pack."""
    on_table = np.concatenate(piles_of(rules, position)) & ~np.uint8(HIDDEN)
    on_table = on_table[on_table != 0]
    gone = np.setdiff1d(new_pack(rules.layout.decks), on_table)
    counts, pairs_up = Counter((gone & RANK).tolist()), rules.layout.family == Family.PYRAMID
    for rank, count in counts.items():
        if not pairs_up or (rank != KING and count > counts[KING - rank]):
            where = "without a partner" if pairs_up else "from the table"
            raise InputError(
                f"impossible in {title(rules)}: a card of rank {RANKS[rank - 1]} has gone {where}"
            )
    record, peaks = position[0], rules.packed["peak_slots"][0]
    record["kings"], record["pairs"] = counts[KING], (len(gone) - counts[KING]) // 2
    if pairs_up and not record["present"] & peaks:
        record["cleared_in"] = record["passes_done"] + 1
    return np.concatenate([on_table, gone])
