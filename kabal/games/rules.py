"""A game's rules: a layout and its switches, and the same packed for compiled code."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kabal.games.actions import action_names, action_sources, source_names
from kabal.games.cards import ACE, KING, QUEEN
from kabal.games.layouts import LAYOUTS, Family, Layout
from kabal.games.wording import rules_in_words

MAX_SLOTS, MAX_LANES, MAX_SOURCES, MAX_ACTIONS = 56, 17, 16, 151
MAX_STOCK = 48
UNLIMITED = 0
"""`passes` in packed rules, when there is no limit."""
SCORINGS = ("golf", "par", "arcade")
GOLF_SCORING, PAR_SCORING, ARCADE_SCORING = range(3)

PACKED = np.dtype(
    [
        # The layout. Sets of slots are bitmasks.
        ("family", np.int64),
        ("slots", np.int64),
        ("lanes", np.int64),
        ("wastes", np.int64),
        ("waste_size", np.int64),
        ("stock_size", np.int64),
        ("covered_by", np.int64, MAX_SLOTS),
        ("lane_of", np.int8, MAX_SLOTS),
        ("lane_slots", np.int64, MAX_LANES),
        ("peak_slots", np.int64),
        # The actions.
        ("sources", np.int64),
        ("actions", np.int64),
        ("first_source", np.int8, MAX_ACTIONS),
        ("second_source", np.int8, MAX_ACTIONS),
        ("pair_action", np.uint8, (MAX_SOURCES, MAX_SOURCES)),
        # The switches.
        ("plays_on", np.int64, 16),  # for the waste's rank, the ranks that go on it, as bits
        ("passes", np.int64),
        ("draw", np.int64),  # cards per draw: one to each waste in turn
        ("goal_all", np.bool_),
        ("goal_slots", np.int64),
        ("stock_live", np.bool_),
        ("overlap", np.bool_),
        ("reveal", np.bool_),
        ("face_down", np.bool_),
        ("scoring", np.int64),
        ("pair_points", np.int64),
        ("king_points", np.int64),
        ("clear_points", np.int64),
        ("time_bonus", np.int64),
    ],
    align=True,
)

Packed = Any
"""One PACKED record, as compiled functions get it."""
PackedArray = NDArray[np.void]
"""A PACKED array of length one: the cheapest way to hand rules from Python to compiled code."""


@dataclass(frozen=True)
class Rules:
    """Made by `rules_for`. A switch that does not apply to the layout is None."""

    layout: Layout
    passes: int | str | None = None
    goal: str | None = None
    draw: int | None = None
    stock_live: bool | None = None
    overlap: bool | None = None
    kings: str | None = None
    reveal: bool = False
    face_down: bool | None = None
    scoring: str = "golf"
    pair_points: int | None = None
    king_points: int | None = None
    clear_points: int | None = None
    time_bonus: int | None = None
    round_bonus: int | None = None

    @property
    def switches(self) -> dict[str, Any]:
        """Every switch that applies, with its value. A size is listed only if it was changed."""
        values = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        usual = LAYOUTS.get(self.layout.name, self.layout).size
        values |= dict(size for size in self.layout.size if size not in usual)
        return {name: value for name, value in values.items() if value is not None}

    def to_json(self) -> dict[str, Any]:
        return {"layout": self.layout.name, **self.switches}

    def describe(self) -> str:
        """The rules as a paragraph."""
        return rules_in_words(self.layout, self.switches)

    @cached_property
    def action_names(self) -> list[str]:
        return action_names(self.layout)

    @cached_property
    def packed(self) -> PackedArray:
        array = np.zeros(1, PACKED)
        _pack_layout(array[0], self.layout)
        _pack_actions(array[0], self.layout)
        _pack_switches(array[0], self)
        return array


def _pack_layout(packed: Packed, layout: Layout) -> None:
    packed["slots"] = len(layout.slots)
    for name in ("family", "lanes", "wastes", "waste_size", "stock_size"):
        packed[name] = getattr(layout, name)
    for index, slot in enumerate(layout.slots):
        packed["covered_by"][index] = sum(1 << cover for cover in slot.covered_by)
        packed["lane_of"][index] = slot.lane
        packed["lane_slots"][slot.lane] |= 1 << index
        packed["peak_slots"] |= slot.in_peak << index


def _pack_actions(packed: Packed, layout: Layout) -> None:
    actions = action_sources(layout)
    packed["sources"], packed["actions"] = len(source_names(layout)), len(actions)
    for action, (first, second) in enumerate(actions):
        packed["first_source"][action], packed["second_source"][action] = first, second
        if second >= 0:
            packed["pair_action"][first, second] = packed["pair_action"][second, first] = action


def _pack_switches(packed: Packed, rules: Rules) -> None:
    layout = rules.layout
    if layout.family == Family.GOLF:
        for rank in range(ACE + 1, KING):
            packed["plays_on"][rank] = 1 << rank - 1 | 1 << rank + 1
        wrap = rules.kings == "wrap"
        packed["plays_on"][ACE] = 1 << ACE + 1 | wrap << KING
        packed["plays_on"][KING] = (rules.kings != "dead") << QUEEN | wrap << ACE
    packed["passes"] = UNLIMITED if rules.passes == "unlimited" else rules.passes or 1
    packed["draw"] = rules.draw or layout.wastes
    packed["goal_all"] = rules.goal == "all"
    every_slot = (1 << len(layout.slots)) - 1
    packed["goal_slots"] = packed["peak_slots"] if rules.goal == "pyramid" else every_slot
    packed["scoring"] = SCORINGS.index(rules.scoring)
    for name in ("stock_live", "overlap", "reveal", "face_down"):
        packed[name] = bool(getattr(rules, name))
    for name in ("pair_points", "king_points", "clear_points", "time_bonus"):
        packed[name] = getattr(rules, name) or 0
