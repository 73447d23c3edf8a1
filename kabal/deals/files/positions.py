"""A game in progress, typed like a deal: with `??` for an unknown card and `--` for a gap.

A deal file may hold any titles and punctuation. Here a line that may mean two things is refused,
since no whole pack shows that it was read rightly.
"""

import re
from contextlib import suppress

from kabal.core.errors import InputError
from kabal.deals.files.boards import Board, TypedPosition, columns_of
from kabal.deals.files.lines import Line, is_title, lines_of
from kabal.deals.files.text import PILES, split_label
from kabal.games.cards import EMPTY, HIDDEN
from kabal.games.layouts import Family, Layout
from kabal.games.notation import (
    CARD,
    HOW_TO_WRITE,
    LONE_RANK,
    is_card,
    marked_as_ranks,
    parse_card,
    words_of,
)

UNKNOWN = HIDDEN

_LONGEST = 2**16
_PILES = PILES | dict.fromkeys(("deck", "draw"), "stock")
_PILES |= dict.fromkeys(("gone", "removed", "played"), "gone")
# In the Pyramid family the discards may as well be the pairs that have gone.
_GOLF_PILES = _PILES | dict.fromkeys(("discard", "discards"), "waste")
_PILE = re.compile(
    r"""[\s,;"']*([a-z]+)(?:\ pile)?
        (?:\s*[123]?\s*(?:\(([0-9]{1,3})(?:\ cards?|\ left)?\)\s*)?[:=] | [\s,;"](?!.*:) | $)""",
    re.IGNORECASE | re.VERBOSE,
)
_COLUMN = re.compile(r"(?:c|col|column|pile)?\W*[0-9]+")
_TABLEAU = re.compile(r"\b(?:row|column|tableau|board|pyramid|peak)s?\b|[0-9]$|^.?$")
_ORDINALS = {"first": 1, "second": 2, "third": 3}
_WHICH = r"([0-9]{1,3}|first|second|third)(?:st|nd|rd|th)?"
_PASS = re.compile(rf"\W*(?:pass\W*{_WHICH}|{_WHICH} pass)(?:\W*(?:of|/)\s*[0-9]+)?\W*")
_COUNT = re.compile(r"\W*?([0-9]{1,2})( cards?| left| cards? left)?[\s,;\"']*", re.IGNORECASE)
_GAP = re.compile(r"[-._–—]+|xx|empty|none", re.IGNORECASE)
_TOKEN = re.compile(rf"{CARD.pattern}|{LONE_RANK.pattern}|\?\??", re.IGNORECASE)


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
    board, lines = Board(), _with_empty_columns(layout, list(lines_of(text)))
    pile: list[Line] = []  # the one that a line without a label goes on with
    has_suits = sum(map(is_card, words_of("".join(lines)))) > 2  # a title may seem to hold a card
    for number, line in enumerate(lines, 1):
        try:
            if (in_pass := _pass_in(line)) is not None:
                board.in_pass = in_pass
                continue
            place, cards = _read(layout, line, at_top=not board.tableau, has_suits=has_suits)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
        if cards is None:
            pile = [] if place else pile
        elif pile and not place:
            pile[-1] = Line(number, pile[-1].faces + bytes(filter(None, cards)))
        elif place in ("", "tableau"):
            board.tableau.append(Line(number, bytes(cards)))
        else:
            (named := getattr(board, place)).append(Line(number, bytes(cards)))
            pile = named if board.tableau else []  # only a pile after the tableau runs on
    typed = board.position(layout)
    if layout.stock_size and not typed.stock and not board.stock:
        raise InputError(
            "does not give the stock; add a line such as `Stock: ?? ?? ??`, or `Stock:` alone "
            "if it is empty"
        )
    return typed


def _with_empty_columns(layout: Layout, lines: list[str]) -> list[str]:
    """PySolFC exports the piles, and then a line for each column, blank if that is empty."""
    columns = columns_of(layout)
    start = max((at for at, line in enumerate(lines, 1) if ":" in line), default=0)
    if not (columns and start and split_label(lines[start - 1])[0] == "foundations"):
        return lines
    sizes, count = [len(words_of(line)) for line in lines[start:]], len(columns)
    if len(sizes) < count or any(sizes[count:]) or not 0 < max(sizes) <= len(columns[0]):
        return lines
    listed = [line if line.strip(" \t\n,;") else ":" for line in lines[start : start + count]]
    return lines[:start] + listed + lines[start + count :]


def _pass_in(line: str) -> int | None:
    if found := _PASS.fullmatch(line.partition("#")[0].lower()):
        return int(_ORDINALS.get(which := found[1] or found[2], which))
    if re.search(r"\b(pass|passes|redeals?)\b", split_label(line)[0]):
        raise InputError(f"{line.strip()[:30]!r} is not understood; write the pass as `Pass: 2`")
    return None


def _read(
    layout: Layout, line: str, *, at_top: bool, has_suits: bool
) -> tuple[str, list[int] | None]:
    """The pile that a line names, or `tableau`, or nothing; and its cards, or None for a title.

    Only a line that is `at_top`, above the tableau, may be a title.
    """
    line = _without_comment(line)
    piles = _GOLF_PILES if layout.family == Family.GOLF else _PILES
    if (found := _PILE.match(line)) and (pile := piles.get(found[1].lower())):
        rest = line[found.end() :]
        if at_top and not found[0].endswith((":", "=")) and rest.strip() and _is_title(rest):
            return "", None
        return pile, _pile(layout, pile, rest, found[2], has_suits)
    label, rest = split_label(line)
    if at_top and _is_title(rest):
        return "", None
    if has_suits and not label and re.fullmatch(r"\s*[1-9][0-9]?\s*", line):
        raise InputError(_count_or_card(line.strip()))
    cards = _cards(rest)
    names_a_pile = not piles.keys().isdisjoint(words_of(label))
    if (names_a_pile or not _TABLEAU.search(label)) and (
        0 < len(cards) < len(layout.slots) or not at_top
    ):
        raise InputError(
            f"unknown label {label!r}; write `Stock:`, `Waste:`, `Gone:` or `Pass:`, "
            "or put # before a note"
        )
    empty_column = ":" in line and (not label or _COLUMN.fullmatch(label))
    return "tableau" * (":" in line), cards if cards or empty_column else None


def _without_comment(line: str) -> str:
    """But `## ## ##` is three cards, face down."""
    before, mark, after = line.partition("#")
    if (
        mark
        and "#" in after
        and all(w in ("#", "##") or is_card(w) for w in (mark + after).split())
    ):
        return re.sub("##?", "??", line)
    return before


def _pile(layout: Layout, pile: str, text: str, size: str | None, has_suits: bool) -> list[int]:
    """A size may stand for cards that are not listed: the stock's last, or the waste's first."""
    if count := _COUNT.fullmatch(text):
        if count[2] or (pile == "stock" and has_suits and int(count[1])):
            text, size = "", count[1]
        elif size is None and (
            pile == "stock" or (has_suits and (pile, layout.family) != ("waste", Family.GOLF))
        ):
            raise InputError(_count_or_card(count[1], pile))
    cards = _cards(re.sub(r"(?i)(?<![^\s,;])(xx?|\*\*?|\[\])(?![^\s,;])", "??", text))
    if (EMPTY in cards and len(cards) > 1) or re.search(r"\?{3}|\.{3}", text):
        raise InputError(f"write ?? for each unknown card of the {pile}, with spaces between")
    cards = [card for card in cards if card != EMPTY]
    if size is not None and len(cards) > int(size):
        raise InputError(f"the {pile} is marked ({size}), and lists {len(cards)} cards")
    unlisted = [UNKNOWN] * (int(size or 0) - len(cards))
    return cards + unlisted if pile == "stock" else unlisted + cards


def _count_or_card(number: str, pile: str = "stock") -> str:
    return (
        f"{number} may be a card or the size of the {pile}; write `{pile.title()} ({number}):` "
        "for a size, and a card with its suit or as ??"
    )


def _chunks(text: str) -> list[str]:
    return re.findall(r"[^\s,;|\"']+", text)


def _is_cards(chunk: str) -> bool:
    return bool(_GAP.fullmatch(chunk)) or not _TOKEN.sub("", chunk).strip("-")


def _is_title(text: str) -> bool:
    return not all(map(_is_cards, _chunks(text))) and is_title(words_of(text))


def _cards(text: str) -> list[int]:
    cards = []
    for chunk in _chunks(text):
        if _GAP.fullmatch(chunk):
            cards.append(EMPTY)
            continue
        if not _is_cards(chunk):
            raise InputError(f"unknown card {chunk[:20]!r}; {HOW_TO_WRITE}, or ?? or --")
        for token in (found[0] for found in _TOKEN.finditer(chunk)):
            unknown = token in ("?", "??", "0")
            cards.append(UNKNOWN if unknown else parse_card(marked_as_ranks(token)))
    return cards
