"""Views: `memory` is all that a player has seen, and `table` only what lies face up now."""

import numpy as np

from kabal.core.errors import unknown
from kabal.games.cards import EMPTY
from kabal.games.engine.observation import UNSEEN, Observations, cell_sizes, observation_slices
from kabal.games.rules import Rules

MEMORY, TABLE = VIEWS = ("memory", "table")


def checked_view(view: object) -> str:
    if not isinstance(view, str) or view not in VIEWS:
        raise unknown("view", view, VIEWS)
    return view


def view_sizes(rules: Rules, view: str) -> Observations:
    """The `nvec` of the observation space. On the table, a waste has unseen cards too."""
    sizes = cell_sizes(rules.layout)
    sizes[observation_slices(rules.layout)["waste"]] += view == TABLE
    return sizes


def in_view(rules: Rules, observations: Observations, view: str) -> Observations:
    """Observations, or one, with whatever the view does not show taken out."""
    if view == MEMORY:
        return observations
    layout, shown = rules.layout, observations.copy()
    slices = observation_slices(layout)
    buried = np.zeros(shown.shape[-1], bool)
    buried[slices["waste"]] = (
        np.arange(layout.wastes * layout.waste_size) % (layout.waste_size or 1) > 0
    )
    if not rules.reveal:
        buried[slices["stock"]][bool(rules.stock_live) :] = True
    shown[buried & (shown != EMPTY)] = UNSEEN
    shown[..., slices["unseen"]] = 0
    return shown
