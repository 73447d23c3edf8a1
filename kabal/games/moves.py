"""Moves as text: printing one, and reading it back.

A move is its cards. Where twins from two decks give two moves the same cards, their places follow:
`pair 6C 7H (diagonal 2 + waste)`. No message here depends on a card that has not been seen.
"""

import re
from collections import Counter
from collections.abc import Sequence

from kabal.core.errors import InputError
from kabal.games.actions import DRAW, NO_SOURCE, action_sources, move_words, source_names
from kabal.games.cards import EMPTY, FACE, HIDDEN, KING, card_name, rank_of
from kabal.games.game_state import GameState
from kabal.games.layouts import Family
from kabal.games.notation import is_card, parse_card, words_of
from kabal.games.setting_up import piles_of

VERB, DRAW_WORDS = "(?:play|pair|remove)", "(?:draw|turn over)"
_PLACE = r"(?:(?:column|diagonal|waste) \d+|waste|stock)"
PLACES = rf"{_PLACE}(?: \+ {_PLACE})?"
_FILLERS = ("the", "and", "with")


class NoMoveError(InputError):
    """The text is no move at all, as opposed to an illegal one."""


def move_text(game: GameState, action: int) -> str:
    words = move_words(
        game.rules.layout.family, game.cards_of(action), not game.position["stock_size"][0]
    )
    if game.rules.layout.decks > 1:
        faces = _faces(game, action)
        if sum(_faces(game, other) == faces for other in game.legal_actions()) > 1:
            return f"{words} ({' + '.join(_places(game, action))})"
    return words


def parse_move(game: GameState, text: str) -> int:
    """From a move as it is printed, an action's name, or enough cards to tell it from the rest."""
    if not isinstance(text, str):
        raise InputError(f"a move is text, such as 'draw', not {type(text).__name__}")
    legal, typed = game.legal_actions(), " ".join(text.lower().split())
    if not legal:
        raise InputError("the game is over")
    if re.fullmatch(DRAW_WORDS, typed):
        if DRAW not in legal:
            raise InputError(f"you cannot draw: {why_no_draw(game)}")
        return DRAW
    refused = f"{text.strip()[:50]!a} is not a legal move"
    if typed in game.rules.action_names:
        if (action := game.rules.action_names.index(typed)) not in legal:
            raise InputError(f"{refused}: the legal moves are {_listed(game, legal)}")
        return action
    faces, places = _named(typed)
    if not faces:
        raise NoMoveError(f"{refused}: the legal moves are {_listed(game, legal)}")
    with_cards = [action for action in legal if faces <= _faces(game, action)]
    fitting = [action for action in with_cards if places <= Counter(_places(game, action))]
    if len(fitting) > 1:
        raise InputError(f"that could be {_listed(game, fitting, ' or ')}")
    if not fitting:
        cause = "its cards lie elsewhere" if with_cards else why_illegal(game, [*faces.elements()])
        raise InputError(f"{refused}: {cause}")
    return fitting[0]


def parse_listed_move(moves: Sequence[str], text: str) -> int:
    """As `parse_move`, where only the printed moves are known. Gives an index into them."""
    faces, places = _named(text)
    if not faces:
        raise NoMoveError(f"{text.strip()[:50]!a} is not a move")
    listed = enumerate(map(_named, moves))
    fitting = [index for index, (cards, lying) in listed if faces <= cards and places <= lying]
    if len(fitting) != 1:
        raise InputError(f"{text.strip()[:50]!a} fits {len(fitting)} of the moves")
    return fitting[0]


def is_move(text: object) -> bool:
    """Whether it has the form of a printed move, legal or not."""
    return isinstance(text, str) and bool(_named(text)[0])


def _named(text: str) -> tuple[Counter[int], Counter[str]]:
    """The cards and the places in a move's text. The draw takes EMPTY, and other text nothing."""
    typed = " ".join(text.lower().split())
    if re.fullmatch(DRAW_WORDS, typed):
        return Counter([EMPTY]), Counter()
    placed = re.search(rf"\(({PLACES})\)$", typed)
    cards = re.sub(f"^{VERB}", "", typed[: placed.start()] if placed else typed)
    words = [word for word in words_of(cards) if word not in _FILLERS]
    faces = map(parse_card, words) if all(map(is_card, words)) else ()
    return Counter(faces), Counter(placed[1].split(" + ") if placed else ())


def live_cards(game: GameState) -> list[int]:
    """The tableau's free cards, and in the Pyramid family the piles' tops that may be taken."""
    tableau, *wastes, stock = (pile.tolist() for pile in piles_of(game.rules, game.position))
    slots = sorted(zip(game.rules.layout.slots, tableau, strict=True), key=lambda at: at[0].lane)
    free = [card for slot, card in slots if card and not any(tableau[c] for c in slot.covered_by)]
    if game.rules.layout.family == Family.GOLF:
        return free
    return free + [pile[-1] for pile in wastes + [stock] * bool(game.rules.stock_live) if pile]


def why_no_draw(game: GameState) -> str:
    if not game.rules.layout.stock_size:
        return "there is no stock"
    if game.rules.passes in (None, 1) or not game.position["waste_size"].any():
        return "the stock is empty"
    if game.rules.passes == "unlimited":
        return "the stock is empty, and this pass has removed nothing"
    return "the stock is empty, and this is the last pass"


def why_illegal(game: GameState, faces: list[int]) -> str:
    golf, names = game.rules.layout.family == Family.GOLF, list(map(card_name, faces))
    if len(faces) > (1 if golf else 2):
        return f"a move takes {'one card' if golf else 'a king or two cards'}"
    tableau, *wastes, stock = (
        [card & FACE for card in pile.tolist() if not card & HIDDEN]
        for pile in piles_of(game.rules, game.position)
    )
    piles = [("covered", tableau), *(("in the waste", w) for w in wastes), ("in the stock", stock)]
    live = {card & FACE for card in live_cards(game)}
    for face in faces:
        if face not in live:
            where = next((place for place, pile in piles if face in pile), "not in view")
            return f"{card_name(face)} is {where}, so it cannot be taken"
    if golf:
        return f"{names[0]} does not go on {card_name(wastes[0][-1])}"
    if len(faces) == 1:
        return f"{names[0]} is no king, and has no partner that can be taken"
    return f"{' and '.join(names)} add up to {sum(map(rank_of, faces))}, not {KING}"


def _faces(game: GameState, action: int) -> Counter[int]:
    return Counter(card & FACE for card in game.cards_of(action))


def _places(game: GameState, action: int) -> list[str]:
    names = source_names(game.rules.layout)
    return [names[at] for at in action_sources(game.rules.layout)[action] if at != NO_SOURCE]


def _listed(game: GameState, actions: list[int], between: str = ", ") -> str:
    return between.join(move_text(game, action) for action in actions)
