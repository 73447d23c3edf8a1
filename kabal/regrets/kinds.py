"""The kinds of mistake, in each family's own terms."""

import numpy as np
from numpy.typing import NDArray

from kabal.games.actions import DRAW, NO_SOURCE, action_sources
from kabal.games.layouts import Family
from kabal.games.rules import Rules
from kabal.regrets.decisions import NO_MOVE, Decisions, best_values

ILLEGAL, GAVE_UP, UNDECIDED = "illegal", "gave_up", "undecided"
MEANINGS = {
    "drew_too_soon": "drawing where another move was better",
    "played_on_too_long": "playing a card where the draw was better",
    "wrong_card": "playing one card where another was better",
    "wrong_partner": "pairing a card that had to go with another partner",
    "tableau_pair": "pairing two tableau cards that were still needed",
    "mixed_pair": "pairing a tableau card with a stock or waste card, when one was still needed",
    "talon_pair": "pairing two stock or waste cards that were still needed",
    "king": "removing a king from the waste, which regroups the later draws",
    ILLEGAL: "choosing an illegal action",
    GAVE_UP: "giving up a game that could be won",
    UNDECIDED: "moves that the solver could not judge within its budget",
}
_KINDS = {
    Family.GOLF: ("played_on_too_long", "wrong_card"),
    Family.PYRAMID: ("wrong_partner", "tableau_pair", "mixed_pair", "talon_pair", "king"),
}


def kinds_of(rules: Rules, person: bool = False) -> list[str]:
    """A person can make no illegal move, but can give up."""
    return ["drew_too_soon", *_KINDS[rules.layout.family], GAVE_UP if person else ILLEGAL]


def kinds(rules: Rules, decisions: Decisions, person: bool = False) -> NDArray[np.str_]:
    """The kind of mistake that each would be."""
    actions = decisions["action"]
    best = decisions["values"] == best_values(decisions)[:, None]
    cases = {GAVE_UP if person else ILLEGAL: actions == NO_MOVE, "drew_too_soon": actions == DRAW}
    if rules.layout.family == Family.GOLF:
        cases["played_on_too_long"] = best[:, DRAW]
        return np.select(list(cases.values()), list(cases), "wrong_card")
    sources = np.array(action_sources(rules.layout))
    pairs, in_tableau = sources[:, 1] != NO_SOURCE, (sources < rules.layout.lanes).sum(axis=1)
    share_a_card = (sources[:, None, :, None] == sources[None, :, None, :]).any(axis=(2, 3))
    cases |= {
        "king": ~pairs[actions],
        "wrong_partner": (share_a_card[actions] & pairs & best).any(axis=1),
        "tableau_pair": in_tableau[actions] == 2,
        "mixed_pair": in_tableau[actions] == 1,
    }
    return np.select(list(cases.values()), list(cases), "talon_pair")
