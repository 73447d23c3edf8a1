"""A deal set out over several lines, put back into the order of dealing."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby

from kabal.core.errors import InputError
from kabal.deals.files.lines import Line, where, whole_pack
from kabal.games.cards import card_name
from kabal.games.layouts import LAYOUTS, Family, Layout

Rows = tuple[tuple[int, ...], ...]
"""Slots, as the lines of a file would hold them."""


@dataclass
class Board:
    """Lines under no label count as the tableau's, and may run on into the waste and stock."""

    tableau: list[Line] = field(default_factory=list)
    waste: list[Line] = field(default_factory=list)
    stock: list[Line] = field(default_factory=list)
    """The card drawn first comes first."""
    labelled: bool = False
    """Whether a pile was named, even an empty one."""

    @property
    def lines(self) -> list[Line]:
        return [*self.tableau, *self.waste, *self.stock]

    def __len__(self) -> int:
        return _count(self.lines)

    def deal(self, layout: Layout) -> bytes:
        """The faces in the order of dealing."""
        self._check_piles_exist(layout)
        if not any(map(self._begins, _shapes(layout))):  # perhaps a group is a row
            self.tableau = [group for line in self.tableau for group in line.by_group()]
        if layout.anchor and len(self) == len(layout.slots) and self._begins(columns_of(layout)):
            self.waste.append(Line(self.tableau[0].number, bytes([layout.anchor[0]])))
        faces = whole_pack(layout, self.lines)
        self._check_pile_sizes(layout)
        order = [slot for row in self._rows(layout) for slot in row]
        if not order:
            return faces
        deal = bytearray(faces)
        for slot, face in zip(order, faces, strict=False):
            deal[slot] = face
        if layout.anchor and deal[layout.anchor[1]] != layout.anchor[0]:
            card, index = layout.anchor
            raise self._fault(
                f"{card_name(deal[index])} lies where {layout.name} always has {card_name(card)}"
            )
        return bytes(deal)

    def _rows(self, layout: Layout) -> Rows:
        """The slots that the first lines stand for. None, if line breaks are just decoration."""
        labelled, columns = self.labelled or bool(self.waste or self.stock), columns_of(layout)
        self._refuse_another_order(layout)
        if self._begins(columns):
            if layout.stock_size and not labelled:
                raise self._fault(
                    "these look like columns, so mark the stock with `Talon:` and the waste card "
                    "with `Foundations:`; or, if they are in the order of dealing, use one line"
                )
            return columns
        for rows in (rows_as_seen(layout), rows_as_dealt(layout)):
            if self._begins(rows):
                return rows
        self._refuse_a_near_miss(layout, columns, "column")
        self._refuse_a_near_miss(layout, rows_as_seen(layout), "row")
        if (
            labelled
            and not columns
            and layout.stock_size
            and len(self.tableau) > 1
            and len(self) == _count(self.tableau)
        ):
            raise self._fault(f"this is a board of another game, not of {layout.name}")
        if labelled and columns and len(self.tableau) > 1:
            raise self._fault(
                f"this is a board of another game: it has {len(self.tableau)} columns, and "
                f"{layout.name} needs its {len(columns)} columns, a line each"
            )
        for other in LAYOUTS.values():
            if not columns_of(other) and self._begins(rows_as_seen(other)):
                raise self._fault(f"the cards are laid out for {other.name}, not {layout.name}")
        return ()

    def _refuse_another_order(self, layout: Layout) -> None:
        """The layout's rows and piles in another order would pass for the order of dealing."""
        lengths = [len(line.faces) for line in self.tableau]
        shapes = _shapes(layout)
        waste, stock = int(layout.family == Family.GOLF), layout.stock_size
        shapes += [(tuple(range(len(layout.slots))),)] * (stock > 0)
        if any(map(self._begins, shapes)):
            astray = waste and stock > 1 and not self.stock and lengths[-2:] == [stock, waste]
        else:
            stock_first = (
                stock
                and lengths[1:2] not in ([], lengths[:1])
                and lengths[0] in (stock, stock + waste)
            )
            astray = stock_first or any(
                Counter(map(len, rows)) <= Counter(lengths) for rows in shapes
            )
        if astray:
            raise self._fault(
                f"these look like the rows of {layout.name} in another order; give its rows from "
                f"the top down, {'then the waste card, ' * waste}then the stock, or label the "
                "piles with `Waste:` and `Stock:`"
            )

    def _refuse_a_near_miss(self, layout: Layout, rows: Rows, kind: str) -> None:
        """Such lines would pass for the order of dealing, and silently make another deal."""
        order = [slot for row in rows for slot in row]
        fits = [len(line.faces) == len(row) for line, row in zip(self.tableau, rows, strict=False)]
        near = fits[:2] == [True, True] or 2 * sum(fits) > len(rows)
        if order != sorted(order) and near and not all(fits):
            line, row = self.tableau[fits.index(False)], rows[fits.index(False)]
            raise InputError(
                f"line {line.number}: {len(line.faces)} cards, where this {kind} of "
                f"{layout.name} has {len(row)}"
            )

    def _begins(self, rows: Rows) -> bool:
        lengths = [len(line.faces) for line in self.tableau[: len(rows)]]
        return bool(rows) and lengths == [len(row) for row in rows]

    def _check_piles_exist(self, layout: Layout) -> None:
        if _count(self.waste) and layout.family != Family.GOLF:
            raise self._fault(
                f"this is a board of the Golf family, with a card on the waste; {layout.name} "
                "starts with none"
            )
        if _count(self.stock) and not layout.stock_size:
            raise self._fault(f"this board has a stock, and {layout.name} has none")

    def _check_pile_sizes(self, layout: Layout) -> None:
        if self.waste and _count(self.waste) != (layout.family == Family.GOLF):
            raise InputError(f"{where(self.waste)}: the waste must start with one card")
        if (self.waste or self.stock) and _count(self.stock) != layout.stock_size:
            raise self._fault(
                f"this board has a stock of {_count(self.stock)}, "
                f"and {layout.name} has one of {layout.stock_size}"
            )

    def _fault(self, cause: str) -> InputError:
        return InputError(f"{where(self.lines)}: {cause}")


def _count(lines: list[Line]) -> int:
    return sum(len(line.faces) for line in lines)


def _shapes(layout: Layout) -> list[Rows]:
    return [
        rows for rows in (columns_of(layout), rows_as_seen(layout), rows_as_dealt(layout)) if rows
    ]


@cache
def columns_of(layout: Layout) -> Rows:
    """A line per column, its free card last. None for a layout with a peak."""
    if any(slot.in_peak for slot in layout.slots):
        return ()
    return tuple(
        tuple(index for index, slot in enumerate(layout.slots) if slot.lane == lane)
        for lane in range(layout.lanes)
    )


@cache
def rows_as_seen(layout: Layout) -> Rows:
    """The rows on the table, from the top."""
    slots = layout.slots
    return _in_rows(layout, sorted(range(len(slots)), key=lambda i: (slots[i].y, slots[i].x)))


@cache
def rows_as_dealt(layout: Layout) -> Rows:
    """The same, but one part of the tableau after another, as with two pyramids."""
    return _in_rows(layout, list(range(len(layout.slots))))


def _in_rows(layout: Layout, slots: list[int]) -> Rows:
    return tuple(tuple(row) for _, row in groupby(slots, key=lambda slot: layout.slots[slot].y))
