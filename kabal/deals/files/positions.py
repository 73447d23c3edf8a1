"""A game in progress, typed like a deal: with `??` for an unknown card and `--` for a gap."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from kabal.core.errors import InputError
from kabal.deals.files.boards import columns_of, rows_as_dealt, rows_as_seen
from kabal.deals.files.lines import is_title, lines_of
from kabal.deals.files.text import PILES, split_label
from kabal.games.cards import EMPTY, HIDDEN
from kabal.games.layouts import Family, Layout
from kabal.games.notation import (
    CARD,
    HOW_TO_WRITE,
    LONE_RANK,
    marked_as_ranks,
    parse_card,
    words_of,
)

UNKNOWN = HIDDEN

_LONGEST = 2**16
_PILES = PILES | {"gone": "gone", "removed": "gone", "played": "gone"}
_GAP = re.compile(r"[-._]+|xx", re.IGNORECASE)
_TOKEN = re.compile(rf"{CARD.pattern}|{LONE_RANK.pattern}|\?\??", re.IGNORECASE)

Row = tuple[int, list[int]]
"""A line's number and its cards."""


@dataclass
class TypedPosition:
    tableau: list[int] = field(default_factory=list)
    """By slot."""
    wastes: list[list[int]] = field(default_factory=list)
    """Each with its top card last."""
    stock: list[int] = field(default_factory=list)
    """The card drawn next comes first."""
    gone: list[int] = field(default_factory=list)
    in_pass: int | None = None

    @property
    def piles(self) -> list[list[int]]:
        return [self.tableau, *self.wastes, self.stock, self.gone]


def is_position(layout: Layout, text: str) -> bool:
    """Whether text that is no deal reads as a position that is not just a card short of one."""
    with suppress(InputError):
        cards = [card for pile in read_position(layout, text).piles for card in pile]
        return (
            sum(card not in (EMPTY, UNKNOWN) for card in cards) < layout.cards - 1
            or UNKNOWN in cards
        )
    return False


def read_position(layout: Layout, text: str) -> TypedPosition:
    if len(text) > _LONGEST:
        raise InputError(f"is over {_LONGEST:,} characters, which is too long for one position")
    typed = TypedPosition()
    rows: list[Row] = []
    pile: list[int] | None = None
    for number, line in enumerate(lines_of(text), 1):
        label, rest = split_label(line)
        if found := re.fullmatch(
            r"\s*pass\W*([0-9]{1,3})(\s*(of|/)\s*[0-9]+)?\W*", line, re.IGNORECASE
        ):
            typed.in_pass = int(found[1])
            continue
        cards = _cards(number, rest, titles_allowed=not rows and label not in _PILES)
        if cards is None or not (cards or ":" in line):
            continue
        if named := _PILES.get(label.rstrip(" 123")):
            if named == "waste":
                typed.wastes.append([])
            target = typed.wastes[-1] if named == "waste" else getattr(typed, named)
            target.extend(filter(None, cards))
            pile = target if rows else None  # only a pile after the tableau runs on over lines
        elif pile is not None and not line.lstrip().startswith(":"):
            pile.extend(filter(None, cards))
        elif cards or not label:
            rows.append((number, cards))
    _lay_out(layout, typed, rows)
    return typed


def _cards(number: int, text: str, titles_allowed: bool) -> list[int] | None:
    """None for a title."""
    cards = []
    for chunk in re.findall(r"[^\s,;|\"']+", text):
        if _GAP.fullmatch(chunk):
            cards.append(EMPTY)
            continue
        if _TOKEN.sub("", chunk).strip("-"):
            if titles_allowed and is_title(words_of(text)):
                return None
            raise InputError(
                f"line {number}: unknown card {chunk[:20]!r}; {HOW_TO_WRITE}, or ?? or --"
            )
        for token in (found[0] for found in _TOKEN.finditer(chunk)):
            unknown = token in ("?", "??", "0")
            cards.append(UNKNOWN if unknown else parse_card(marked_as_ranks(token)))
    return cards


def _lay_out(layout: Layout, typed: TypedPosition, rows: list[Row]) -> None:
    """Fill in the tableau. Lines after it that have no label are the waste card and the stock."""
    columns, lengths = columns_of(layout), [len(cards) for _, cards in rows]
    labelled = bool(typed.wastes or typed.stock)
    whole = (tuple(range(len(layout.slots))),)
    shapes = [
        s
        for s in (rows_as_seen(layout), rows_as_dealt(layout))
        if lengths[: len(s)] == list(map(len, s))
    ]
    if columns and len(rows) == len(columns) and labelled:
        shape = columns
    elif shapes or (rows and lengths[0] >= len(layout.slots)):
        shape = (*shapes, whole)[0]
    elif columns:
        raise InputError(
            f"has {len(rows)} lines of tableau, and {layout.name} needs its {len(columns)} "
            "columns under `Foundations:` and `Talon:`, a line each, with `:` for an empty one"
        )
    else:
        wanted = ", ".join(str(len(row)) for row in rows_as_seen(layout))
        raise InputError(
            f"has rows of {', '.join(map(str, lengths)) or 'no'} cards, and {layout.name} needs "
            f"rows of {wanted} from the top, with -- where a card has gone"
        )
    typed.tableau = [EMPTY] * len(layout.slots)
    for slots, (number, cards) in zip(shape, rows, strict=False):
        if len(cards) > len(slots) and shape is not whole:
            raise InputError(f"line {number}: {len(cards)} cards, where a column has {len(slots)}")
        for slot, card in zip(slots, cards, strict=False):
            typed.tableau[slot] = card
    after = [cards for _, cards in rows[len(shape) :]]
    if shape is whole and lengths[0] > len(layout.slots):
        after.insert(0, rows[0][1][len(layout.slots) :])
    if layout.family == Family.GOLF and after and not typed.wastes:
        if len(after) > 1 and len(after[0]) > 1 == len(after[-1]):
            raise InputError(
                f"line {rows[-1][0]}: put the waste card before the stock, or label it `Waste:`"
            )
        typed.wastes, after[0] = [after[0][:1]], after[0][1:]
    rest = [card for cards in after for card in cards if card]
    if rest and typed.stock:
        raise InputError(f"line {rows[-1][0]}: these cards are in no pile; label them")
    typed.stock += rest
