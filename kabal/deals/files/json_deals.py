"""Deals in JSON: Solvitaire's boards or lists of cards, one, several in a row, or an array."""

import json
import re
from collections.abc import Iterator
from typing import Any

from kabal.core.errors import InputError
from kabal.deals.files.boards import Board
from kabal.deals.files.lines import Line, read_line, whole_pack
from kabal.games.layouts import Layout
from kabal.games.notation import words_of

OPENING = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*([\[{"\]]|$))')
"""How a line that starts JSON begins."""

_PILES = "tableau piles"
_NOT_SPACE = re.compile(r"\S")
_LONGER_THAN_A_CARD = 8
_STRING = re.compile(r'"([^"]*)"')
_FORMS = f"a deal is a list of cards, or an object with `{_PILES}` or `cards`"


def read_json_deals(layout: Layout, text: str) -> Iterator[bytes]:
    line, counted = 1, 0
    for start, end, value in _values(text):
        line, counted = line + text.count("\n", counted, start), start
        if _is_array_of_deals(value):
            yield from _array(layout, line, value)
            continue
        try:
            yield _board(line, value).deal(layout)
        except InputError:
            _name_the_line(layout, line, text[start:end], value)
            raise


def _values(text: str) -> Iterator[tuple[int, int, Any]]:
    """The JSON values that follow one another in the text, each with its place."""
    decoder, end = json.JSONDecoder(), 0
    try:
        while found := _NOT_SPACE.search(text, end):
            value, end = decoder.raw_decode(text, found.start())
            yield found.start(), end, value
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: damaged or cut short JSON: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"holds JSON that is nested too deeply or too large; {_FORMS}") from error


def _is_array_of_deals(value: Any) -> bool:
    """As opposed to one deal's list of cards."""
    first = value[0] if isinstance(value, list) and value else ""
    return len(first) >= _LONGER_THAN_A_CARD if isinstance(first, str) else True


def _array(layout: Layout, line: int, deals: list[Any]) -> Iterator[bytes]:
    """`json` does not say on which line an item lies, so a fault is named by its place."""
    for place, deal in enumerate(deals, 1):
        try:
            yield _board(line, deal).deal(layout)
        except InputError as error:
            cause = re.sub(r"^line \d+: | on line \d+", "", str(error))
            raise InputError(f"line {line}: deal {place} of the array: {cause}") from None


def _board(line: int, value: Any) -> Board:
    if not isinstance(value, dict):
        return Board([_cards(line, value)])
    keys = {key.strip().lower().replace("_", " "): cards for key, cards in value.items()}
    if "cards" in keys:
        return Board([_cards(line, keys["cards"])])
    if not isinstance(keys.get(_PILES), list) or not keys[_PILES]:
        raise InputError(f"line {line}: {_FORMS}")
    board = Board([_cards(line, pile) for pile in keys[_PILES]])
    board.waste = [_cards(line, keys[key]) for key in ("hole", "waste") if keys.get(key)]
    if keys.get("stock"):  # Solvitaire draws from the end
        board.stock = [Line(line, _cards(line, keys["stock"]).faces[::-1])]
    return board


def _cards(line: int, cards: Any) -> Line:
    if isinstance(cards, list) and all(isinstance(card, str) for card in cards):
        cards = " ".join(cards)
    if not isinstance(cards, str):
        raise InputError(f"line {line}: expected cards, not {json.dumps(cards)[:30]}; {_FORMS}")
    return read_line(line, words_of(cards))


def _name_the_line(layout: Layout, first: int, source: str, value: Any) -> None:
    """Where a deal takes many lines, find a bad card again in the text, and raise with its line."""
    if isinstance(value, dict):
        value = [cards for key, cards in value.items() if key in (_PILES, "hole", "stock", "cards")]
    strings = set(_STRING.findall(json.dumps(value, ensure_ascii=False)))
    lines = [
        read_line(number, words_of(" ".join(s for s in _STRING.findall(text) if s in strings)))
        for number, text in enumerate(source.split("\n"), first)
    ]
    if len(lines) > 1 and sum(len(line.faces) for line in lines) > layout.cards / 2:
        whole_pack(layout, lines)
