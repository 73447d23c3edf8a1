"""Positions set out in cards."""

from kabal.games.cards import HIDDEN, mark_twins, rank_of
from kabal.games.catalogue import rules_for
from kabal.games.game import Game
from kabal.games.notation import parse_card


def cards_in(text):
    """A deal for a small layout, which need not be a whole pack."""
    return mark_twins(list(map(parse_card, text.split())))


def laid_out(game, tableau, *, waste="", stock="", passes_done=0, **switches):
    """`tableau` maps slots to cards; a `?` before a card hides it. Piles are listed top first."""
    game = Game(rules_for(game, **switches), 1)
    position = game.position[0]
    position["unseen"] = position["tableau"] = position["waste_size"] = 0

    def card(word):
        value = parse_card(word.lstrip("?"))
        position["unseen"][rank_of(value)] += word.startswith("?")
        return value | HIDDEN * word.startswith("?")

    position["present"] = sum(1 << slot for slot in tableau)
    for slot, word in tableau.items():
        position["tableau"][slot] = card(word)
    cards = [card(word) for word in reversed(stock.split())]
    position["stock"][: len(cards)], position["stock_size"] = cards, len(cards)
    for pile, words in enumerate(waste.split("|")):
        cards = [card(word) for word in reversed(words.split())]
        position["waste"][pile, : len(cards)], position["waste_size"][pile] = cards, len(cards)
    position["passes_done"] = passes_done
    return game


def moves(game):
    return {game.describe(action): action for action in game.legal_actions()}


def play(game, *words):
    for move in words:
        game.step(moves(game)[move])
    return game
