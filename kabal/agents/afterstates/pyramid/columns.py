"""The features by name, in the order that saved weights read them, and the scratch behind them."""

import numpy as np
from numpy.typing import NDArray

from kabal.games.cards import QUEEN
from kabal.games.rules import MAX_SLOTS, MAX_STOCK, Rules

RANKS = QUEEN

RELATIONS = ("partner", "over", "under", "right_over", "right_under")
PARTNER, OVER, UNDER, RIGHT_OVER, RIGHT_UNDER = range(len(RELATIONS))

_OF_A_RANK = {
    "in_tableau": 4,  # at least one, two, three, four; the last goes on counting
    "in_stock": 3,
    "in_waste": 3,
    "by_cards_over": 7,  # how many lie under 0, 1, 2, 3-4, 5-8, 9-14, more cards
    "by_cards_under": 5,  # how many cover 0, 1-2, 3-6, 7-11, more cards
    "by_partners": 3,  # how many have 0, 1, 2 partners
    "by_tableau_partners": 3,  # the same, in the tableau alone
    "free_covering": (),  # the cards under the free ones
    "frees": (),  # the cards that one of these alone holds down
    "over_own_rank": (),
    "over_partner": (),
    "needs_pile": 3,  # at least 1, 2, 3 must pair with a stock or waste card
    "spare_partners": 3,  # the piles have fewer than that many, as many, one more
    "wait": (),  # how buried the nearest tableau partners are
    "risk_over": (),  # how short of partners the cards over this rank are
    "risk_under": (),
    "waste_depth": 3,  # on top of a waste, second, third
    "waste_nearness": (),
    "stock_depth": 3,
    "stock_nearness": (),
    "stock_lateness": (),  # how far off the last one is
    "shows_this_pass": (),  # how many would come to the top if the player only drew
    "shows_next_pass": (),
    "next_pass_place": 2,  # how early the first one comes, and the last
    "beside_partner": (),  # in the piles
    "unseen": (),
    "passes_left": 2,
    "stock": (),
    "tableau": (),
    # Version 2 begins here.
    "never_goes": (),  # how many would be free, and still have no partner
    "waits": (),  # how long they lie free
    "holds_up": (),  # the same, times the cards under them
    "last_time": (),
    "in_this_pass": (),
    "too_late": (),
    "sooner_in_tableau": 2,  # how many go sooner without the piles, and by how much
    "by_place": 3,  # in the next pass: on top of a packet, first in it, second
    "playable": 2,  # in the piles with a free partner; and on top of a packet too
    "under_playable": (),
    "playable_before": (),
    "shifted_to_top": 2,  # by the playable cards before it, and by the kings
    "last_in_pass": (),
}
_OF_THE_TABLE = {
    "passes_left": 3,  # at least one, two, three
    "stock": (),
    "stock_low": 3,  # empty, at most 3, at most 9
    "stock_in_last_pass": (),
    "stock_by_threes": 2,
    "waste": (),
    "waste_by_threes": 2,
    "tableau": (),
    "lanes_by_height": 4,  # 0, 1-2, 3-4, more
    "free": (),
    "kings_in_tableau": (),
    "kings_free": (),
    "kings_in_piles": (),
    "king_on_top": (),
    "unseen": (),
    "stranded": (),  # some rank is short of partners for good
    "must_remove": (),  # or there will be no further pass
    # Version 2 begins here.
    "never_go": 2,  # any, and how many
    "too_late": 2,
    "last_time": (),
    "time_to_spare": (),
    "done_by": 2,  # the end of this pass, and of the next
    "kings_by_place": 3,
    "playable": 3,  # at least one, two, and how many
}
RANK_ROW, TABLE_ROW = (
    np.dtype([(name, np.float32, shape) for name, shape in columns.items()])
    for columns in (_OF_A_RANK, _OF_THE_TABLE)
)
FIRST_OF_VERSION_2 = "never_goes", "never_go"

SCRATCH = np.dtype(
    [
        ("slots", np.int64, 16),  # by rank
        ("in_stock", np.int64, 16),
        ("in_waste", np.int64, 16),
        ("risk", np.float32, 16),
        ("this_pass", np.int64, 16),  # a bit for each time at which one is live
        ("later_passes", np.int64, 16),  # the same, from the start of the pass
        ("next_pass", np.int64, MAX_STOCK),
        ("free_at", np.int64, MAX_SLOTS),
        ("paired_in_piles_at", np.int64, MAX_SLOTS),
        ("gone_at", np.int64, MAX_SLOTS),
    ],
    align=True,
)


def new_scratch(_rules: Rules) -> NDArray[np.void]:
    return np.zeros(1, SCRATCH)
