"""A position as it lies on the table. Text, pictures and replay pages are all drawn from this.

Distances are those of the layout: x in card widths (gap included), y in card heights.
"""

from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from kabal.games.actions import DRAW
from kabal.games.cards import HIDDEN, RANKS, SUIT_SYMBOLS, rank_of, suit_of
from kabal.games.catalogue import title
from kabal.games.game import Game
from kabal.games.layouts import Family, Layout
from kabal.games.rules import Rules

Place = Literal["tableau", "stock", "waste", "removed"]

_FANNED, _FAN = 3, 0.45  # how many cards of a lone waste are spread out, and how far apart
_AISLE = 0.2  # between the tableau and the piles under it
_LABEL = 0.3  # under a pile, for its name and size
_PROPER_NAMES = {"putt-putt": "Putt-Putt", "tripeaks": "TriPeaks", "tuts-tomb": "Tut's Tomb"}


class Pile(NamedTuple):
    place: Place
    x: float
    y: float


class Table(NamedTuple):
    width: float
    height: float
    rows: tuple[float, ...]
    """The y of each row of the tableau, from the top."""
    piles: tuple[Pile, ...]
    diagonals: tuple[tuple[tuple[float, float], ...], ...]
    """The x and y of each diagonal's slots, from its top, where moves name diagonals."""


class Lying(NamedTuple):
    card: int
    place: Place
    x: float
    y: float
    face_up: bool
    covered: bool
    playable: bool


@dataclass(frozen=True)
class Scene:
    table: Table
    cards: tuple[Lying, ...]
    """Every card of the deal, each after those that it lies on."""
    sizes: tuple[int, ...]
    """The number of cards in each of the table's piles."""
    can_draw: bool
    revealed: tuple[int, ...]
    """The stock from its top, where the rules show it to the player."""
    won: bool
    status: str


@cache
def table_for(layout: Layout) -> Table:
    """The stock and wastes go in a row under the tableau, and removed cards in its corner."""
    width = max(slot.x for slot in layout.slots) + 1
    rows = tuple(sorted({slot.y for slot in layout.slots}))
    diagonals = tuple(
        tuple((slot.x, slot.y) for slot in layout.slots if slot.lane == lane)
        for lane in range(layout.lanes if layout.decks > 1 else 0)
    )
    height = rows[-1] + 1 + _LABEL * bool(diagonals)
    row: list[Place] = ["stock"] if layout.stock_size else []
    row += ["waste"] * layout.wastes
    spacing = 1.25
    span = spacing * (len(row) - 1) + 1 + _FAN * (_fanned(layout) - 1)
    # A small tableau leaves room for the piles, and in a pyramid's corner for the removed cards.
    width = max(width, span, (layout.slots[0].x + 3) * (layout.family == Family.PYRAMID))
    piles = [
        Pile(place, (width - span) / 2 + spacing * index, height + _AISLE)
        for index, place in enumerate(row)
    ]
    if row:
        height += _AISLE + 1 + _LABEL
    if layout.family == Family.PYRAMID:
        piles.append(Pile("removed", width - 1, 0))
    return Table(width, height, rows, tuple(piles), diagonals)


def scene_of(game: Game, seconds: int | None = None, *, fanned: bool = True) -> Scene:
    """`seconds` is a person's time, which the score counts in place of moves.

    Unless it is `fanned`, a waste shows only its top card.
    """
    rules, position = game.rules, game.position[0]
    table, legal = table_for(rules.layout), game.legal_actions()
    playable = {card for action in legal for card in game.cards_of(action)}
    cards: list[Lying] = []

    def lay(card: int, place: Place, x: float, y: float, face_up: bool, covered: bool) -> None:
        cards.append(Lying(card & ~HIDDEN, place, x, y, face_up, covered, card in playable))

    present = int(position["present"])
    for index, slot in enumerate(rules.layout.slots):
        if present >> index & 1:
            card = int(position["tableau"][index])
            covered = any(present >> cover & 1 for cover in slot.covered_by)
            lay(card, "tableau", slot.x, slot.y, not card & HIDDEN, covered)
    stock = position["stock"][: position["stock_size"]].tolist()
    wastes = zip(position["waste"].tolist(), position["waste_size"].tolist(), strict=True)
    sizes = []
    for place, x, y in table.piles:
        before = len(cards)
        if place == "stock":
            for height, card in enumerate(stock, start=1):
                on_top = height == len(stock)
                lay(card, place, x, y, on_top and bool(rules.stock_live), not on_top)
        elif place == "waste":
            waste, size = next(wastes)
            buried = max(0, size - (_fanned(rules.layout) if fanned else 1))
            for height, card in enumerate(waste[:size]):
                lay(card, place, x + _FAN * max(0, height - buried), y, True, height + 1 < size)
        else:
            for card in sorted(set(game.cards.tolist()) - {lying.card for lying in cards}):
                lay(card, place, x, y, False, False)
        sizes.append(len(cards) - before)
    revealed = tuple(reversed(stock)) if rules.reveal else ()
    status = f"move {position['moves']} · {standing(game, seconds)}"
    return Scene(table, tuple(cards), tuple(sizes), DRAW in legal, revealed, game.won, status)


def standing(game: Game, seconds: int | None = None) -> str:
    """Such as `pass 1 of 3 · 20 cards left · score 350`."""
    left = f"{game.cards_left} card{'s' * (game.cards_left != 1)} left"
    parts = [
        pass_of(game),
        "won" if game.won else f"lost, {left}" if game.over else left,
        f"score {game.score(seconds)}",
    ]
    return " · ".join(filter(None, parts))


def pass_of(game: Game) -> str:
    """Which pass this is, or nothing where there is only one."""
    passes, now = game.rules.passes, game.position["passes_done"][0] + 1
    if passes in (None, 1):
        return ""
    return f"pass {now}" if passes == "unlimited" else f"pass {now} of {passes}"


def rank_label(card: int) -> str:
    return RANKS[rank_of(card) - 1].replace("T", "10")


def card_label(card: int) -> str:
    """The card as it is printed: `10♥`."""
    return rank_label(card) + SUIT_SYMBOLS[suit_of(card)]


def move_label(game: Game, action: int) -> str:
    """A legal move with its cards as they are printed: `play 10♥`."""
    (verb, *rest), cards = game.describe(action).split(), game.cards_of(action)
    return " ".join([verb, *map(card_label, cards), *rest[len(cards) :]])


def game_label(rules: Rules) -> str:
    """The game as a heading spells it: `Tut's Tomb (passes=2)`."""
    name, space, switches = title(rules).partition(" ")
    return _PROPER_NAMES.get(name, name.replace("-", " ").title()) + space + switches


def is_red(card: int) -> bool:
    return SUIT_SYMBOLS[suit_of(card)] in "♥♦"


def _fanned(layout: Layout) -> int:
    return _FANNED if layout.wastes == 1 else 1
