"""The features by name, in the order that saved weights read them, and the scratch behind them."""

import numpy as np
from numpy.typing import NDArray

from kabal.agents.runs import STEP
from kabal.games.cards import ACE, KING
from kabal.games.rules import Rules

RANKS = KING
DOWN, UP = 0, 1
LONGEST_NOTED = 8

RELATIONS = ("below", "above", "over", "under", "run")
"""For a rank: its two neighbours, the cards over and under its own, and the longest run on it."""
BELOW, ABOVE, OVER, UNDER, RUN = range(len(RELATIONS))

_OF_A_RANK = {
    "in_tableau": 4,  # at least one, two, three, four
    "to_come": 4,  # likewise, in the stock or face down
    "nearby_in_tableau": 4,  # of the ranks two below, one below, one above, two above
    "nearby_to_come": 4,
    "by_cards_over": 5,  # how many of this rank lie under 0, 1, ... cards
    "by_cards_under": 5,
    "by_leads": 4,  # how many have 0, 1, 2, 3 leads
    "right_over": 4,  # covering cards of the rank below, above, the same, two away
    "anywhere_over": 4,
    "right_under": 4,
    "anywhere_under": 4,
    "spare_leads": 2,  # once the lower ranks have had theirs; once the higher have
    "risk_over": (),  # how short of leads the cards over this rank are
    "risk_under": (),
    "run": (),  # the longest run that could be played on this rank
    "likely_run": (),  # the same, weighted by the chance of drawing it
    "starts_run": (),  # the longest run that a free card of this rank starts
    "on_waste": (),
    "next_in_stock": (),
    "end_rank": 2,  # nothing below leads to it; nothing above does
    "stock": (),
    "tableau": (),
    # Version 2 begins here.
    "chance": (),  # of drawing it
    "reaches": (),  # the cards in any run that could be played on it
    "plays": (),  # whether there is one
    "clears": (),  # whether the longest clears the tableau
    "uncovers": (),  # the cards under the longest
    "reached": (),  # how many of this rank the next draw is likely to reach
    "may_end": (),  # the rest are for the last run; see last_run.py
    "mean_steps": 2,  # between this rank and the one below, and the one above
    "most_steps": 2,
    "ends": (),
}
_OF_THE_TABLE = {
    "stock": 12,  # at least 1, 2, 3, 4, 6, 8, ... cards
    "tableau": (),
    "tableau_per_draw": (),
    "face_down": (),
    "lanes_by_height": 6,
    "mean_run": (),
    "must_draw": (),
    "stranded": (),  # some card has no lead left
    "free": (),
    # Version 2 begins here.
    "no_end": (),
    "one_end": (),
    "ends": (),
    "fewest_steps": (),
}
RANK_ROW, TABLE_ROW = (
    np.dtype([(name, np.float32, shape) for name, shape in columns.items()])
    for columns in (_OF_A_RANK, _OF_THE_TABLE)
)
FIRST_OF_VERSION_2 = "chance", "no_end"

SCRATCH = np.dtype(
    [
        ("next_rank", np.uint8, (16, 2)),
        ("lead_rank", np.uint8, (16, 2)),  # the same, but 0 unless it may be played on
        ("slots", np.int64, 16),  # by rank, the slots in view
        ("face_down", np.int64),
        ("to_come", np.int64, 16),
        ("supply", np.int64, 16),  # every card of the rank that can still be the waste's top
        ("spare", np.int64, 16),
        ("risk", np.float32, 64),  # by slot
        ("longest", np.int64, 16),  # the slots of the longest run that starts with the rank
        ("reach", np.int64, 16),  # and of every such run
        ("count", np.int64, 16),  # the cards in view
        ("steps", np.int64, 16),
        ("stack", STEP, LONGEST_NOTED + 1),
    ],
    align=True,
)


def new_scratch(rules: Rules) -> NDArray[np.void]:
    scratch, others = np.zeros(1, SCRATCH), _next_ranks(rules)
    leads = rules.packed["plays_on"][0][others] >> np.arange(16)[:, None] & 1
    scratch["next_rank"], scratch["lead_rank"] = others, others * leads
    return scratch


def _next_ranks(rules: Rules) -> NDArray[np.uint8]:
    """By rank, the one below and the one above; 0 if none."""
    found = np.zeros((16, 2), np.uint8)
    for rank in range(ACE, KING + 1):
        for way, other in ((DOWN, rank - 1), (UP, rank + 1)):
            found[rank, way] = (
                (other - 1) % KING + 1 if rules.kings == "wrap" else other % (KING + 1)
            )
    return found
