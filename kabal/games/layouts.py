"""Layouts: where the cards lie, and which covers which.

Slots are numbered in the order in which they are dealt, so a card is only ever covered by
higher slots. A lane is a chain of slots, each covered by the next: only its lowest card can be
free, which is why an action can name a lane instead of a slot. Lanes are columns or diagonals:

           slots              lanes
             0                  0
           1   2              0   1
         3   4   5          0   1   2
"""

from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from kabal.games.notation import parse_card

_FAN, _ROW = 0.3, 0.5  # how far a card lies below the one that it covers, in card heights


class Family(IntEnum):
    GOLF = 0
    PYRAMID = 1


@dataclass(frozen=True)
class Slot:
    x: float
    """The card's left edge, in card widths (gap included)."""
    y: float
    """The card's top edge, in card heights."""
    lane: int
    covered_by: tuple[int, ...]
    in_peak: bool
    """Part of a pyramid or peak, not of a column."""


@dataclass(frozen=True)
class Layout:
    name: str
    family: Family
    slots: tuple[Slot, ...] = field(repr=False, hash=False)
    cards: int = 52
    wastes: int = 1
    anchor: tuple[int, int] | None = None
    """A card that is always dealt to the same place: (card, index in the deal)."""
    size: tuple[tuple[str, int], ...] = ()
    """The switches that resize it, with their values."""

    @property
    def decks(self) -> int:
        return -(-self.cards // 52)

    @property
    def lanes(self) -> int:
        return max(slot.lane for slot in self.slots) + 1

    @property
    def covered_by(self) -> NDArray[np.bool_]:
        """The tableau as a graph: `[i, j]` says whether slot j lies right on slot i."""
        every = range(len(self.slots))
        return np.array([[other in slot.covered_by for other in every] for slot in self.slots])

    @property
    def stock_size(self) -> int:
        """The Golf family starts with a card on the waste."""
        return self.cards - len(self.slots) - (self.family == Family.GOLF)

    @property
    def waste_size(self) -> int:
        """The most cards that one waste can hold."""
        if self.family == Family.GOLF:
            return self.cards
        return -(-self.stock_size // self.wastes) if self.wastes else 0


def columns(count: int, depth: int, *, per_row: int | None = None) -> tuple[Slot, ...]:
    """Columns dealt row by row, wrapped on the table after `per_row` of them."""
    slots = []
    for row in range(depth):
        for lane in range(count):
            band, x = divmod(lane, per_row or count)
            y = band * (1.15 + _FAN * (depth - 1)) + _FAN * row
            cover = ((row + 1) * count + lane,) if row + 1 < depth else ()
            slots.append(Slot(x, y, lane, cover, in_peak=False))
    return tuple(slots)


def peaks(rows: list[list[float]]) -> tuple[Slot, ...]:
    """Rows of x positions from the top. A card is covered by those half a card to each side."""
    places = [(x, row) for row, xs in enumerate(rows) for x in xs]
    return tuple(
        Slot(
            x,
            row * _ROW,
            lane=round(x - (len(rows) - 1 - row) / 2),
            covered_by=tuple(
                places.index(place)
                for place in ((x - 0.5, row + 1), (x + 0.5, row + 1))
                if place in places
            ),
            in_peak=True,
        )
        for x, row in places
    )


def pyramid(height: int) -> tuple[Slot, ...]:
    return peaks([[(height - 1 - row) / 2 + i for i in range(row + 1)] for row in range(height)])


def joined(*parts: tuple[tuple[Slot, ...], float, float]) -> tuple[Slot, ...]:
    """Several tableaux as one, dealt in the order given, each moved by its (x, y)."""
    slots: list[Slot] = []
    for part, x, y in parts:
        first, lanes = len(slots), len({slot.lane for slot in slots})
        slots += [
            replace(
                slot,
                x=slot.x + x,
                y=slot.y + y,
                lane=slot.lane + lanes,
                covered_by=tuple(first + cover for cover in slot.covered_by),
            )
            for slot in part
        ]
    return tuple(slots)


def resized(layout: Layout, **changes: int) -> Layout:
    """With the same pack, so the stock takes whatever the tableau does not."""
    size = dict(layout.size) | changes
    slots = columns(size["columns"], size["rows"]) if "columns" in size else pyramid(size["rows"])
    return replace(layout, slots=slots, size=tuple(size.items()))


_SEVEN_ROWS = (("rows", 7),)
_THREE_PEAKS = peaks(
    [[1.5, 4.5, 7.5], [1, 2, 4, 5, 7, 8], [x + 0.5 for x in range(9)], list(range(10))]
)

LAYOUTS = {
    layout.name: layout
    for layout in (
        Layout("golf", Family.GOLF, columns(7, 5), size=(("columns", 7), ("rows", 5))),
        Layout("tripeaks", Family.GOLF, _THREE_PEAKS),
        Layout("black-hole", Family.GOLF, columns(17, 3, per_row=9), anchor=(parse_card("AS"), 51)),
        Layout("pyramid", Family.PYRAMID, pyramid(7), size=_SEVEN_ROWS),
        Layout(
            "tuts-tomb", Family.PYRAMID, pyramid(7), anchor=(parse_card("KS"), 0), size=_SEVEN_ROWS
        ),
        Layout("apophis", Family.PYRAMID, pyramid(7), wastes=3, size=_SEVEN_ROWS),
        Layout(
            "giza",
            Family.PYRAMID,
            joined((columns(8, 3), 0, 4.15), (pyramid(7), 0.5, 0)),
            wastes=0,
        ),
        Layout(
            "double-pyramid",
            Family.PYRAMID,
            joined((pyramid(7), 0, 0), (pyramid(7), 7, 0)),
            cards=104,
        ),
    )
}
