"""From the cards that a person clicked to a move, or to the reason why they are none."""

from kabal.core.errors import InputError
from kabal.games.cards import FACE, card_name
from kabal.games.game import Game
from kabal.games.moves import why_illegal, why_no_draw
from kabal.render.scene import scene_of


def action_for(game: Game, cards: list[int]) -> int | None:
    """No card is the draw. None means that the one card needs a partner, and has one."""
    taken = {action: sorted(game.cards_of(action)) for action in game.legal_actions()}
    for action, its_cards in taken.items():
        if its_cards == sorted(cards):
            return action
    if len(cards) == 1 and any(cards[0] in its_cards for its_cards in taken.values()):
        return None
    raise InputError(_why_not(game, cards))


def _why_not(game: Game, cards: list[int]) -> str:
    if not cards:
        return f"You cannot draw: {why_no_draw(game)}."
    # By where it lies, and not by its face: that may be hidden, or be that of a free twin.
    lying = {each.card: each for each in scene_of(game).cards}
    for card in cards:
        if lying[card].place == "removed":
            return "That card has been removed."
        if not lying[card].face_up:
            return "That card is face down."
        if lying[card].covered and not lying[card].playable:
            return f"{card_name(card)} is covered."
    return f"{why_illegal(game, [card & FACE for card in cards])}."
