"""The rules as a paragraph, made from their data, for a player who has never seen the game."""

from typing import Any

from kabal.games.layouts import Family, Layout
from kabal.games.points import PAR_BONUS, TICKS_PER_MOVE

Switches = dict[str, Any]
"""As `Rules.switches` gives them: those that do not apply are left out."""

_KINGS = {
    "dead": "King and ace are not neighbours, and nothing may be played on a king.",
    "queens": "King and ace are not neighbours.",
    "wrap": "King and ace are neighbours too.",
}
_CARDS = (
    "A card is written as its rank (A 2 3 4 5 6 7 8 9 T J Q K, worth 1 to 13) and its suit "
    "(C S H D), and suits never matter."
)
_TWINS = (
    "Where two moves take cards of the same names, their places follow in brackets. "
    "Diagonals run down to the left, and are counted from the left."
)


def rules_in_words(layout: Layout, switches: Switches) -> str:
    opening = f"This is a solitaire with {layout.cards} cards, {len(layout.slots)} in the tableau."
    sentences = [opening, _CARDS, *_tableau(layout, switches)]
    sentences += (_golf if layout.family == Family.GOLF else _pyramid)(layout, switches)
    sentences += [_TWINS] * (layout.decks > 1)
    sentences.append("You may make any legal move, and you lose when none is left.")
    return " ".join([*sentences, _scoring(switches)])


def _tableau(layout: Layout, switches: Switches) -> list[str]:
    in_peak, sentences = {slot.in_peak for slot in layout.slots}, []
    if True in in_peak:
        sentences.append("A card in the rows is free when no card lies diagonally just below it.")
    if False in in_peak:
        sentences.append("The last card of each column is free.")
    if switches["reveal"]:
        sentences.append("You can see every card.")
    elif switches.get("face_down"):
        sentences.append("A card is face down until it is free.")
    return sentences


def _golf(layout: Layout, switches: Switches) -> list[str]:
    return [
        "You may play a free card onto the waste if it is one rank above or below the waste's top.",
        _KINGS[switches["kings"]],
        *_stock(layout, switches),
        "You win by playing every card of the tableau.",
    ]


def _pyramid(layout: Layout, switches: Switches) -> list[str]:
    live = "the free cards"
    if layout.stock_size:
        live += f" and the top of {'each' if layout.wastes > 1 else 'the'} waste"
        live += " and of the stock" * switches.get("stock_live", False)
    sentences = [
        f"The live cards are {live}.",
        "You may remove a live king, or a pair of live cards that add up to 13.",
    ]
    if switches["overlap"]:
        sentences.append(
            "A card in the rows may also pair with a free card that covers it, if no other does."
        )
    goal = "card, wherever it lies" if switches["goal"] == "all" else "card in the rows"
    return [*sentences, *_stock(layout, switches), f"You win by removing every {goal}."]


def _stock(layout: Layout, switches: Switches) -> list[str]:
    if not layout.stock_size:
        return ["There is no stock."]
    if layout.wastes > 1:
        draw = "a card from the stock onto each waste in turn"
        turn = "makes the wastes a new stock: the last waste first, and each from its bottom"
    else:
        count = switches.get("draw", 1)
        cards = f"{count} cards, one by one," if count > 1 else "the top card"
        draw = f"{cards} from the stock onto the waste"
        turn = "makes the waste a new stock, in the order in which it was drawn"
    if (passes := switches.get("passes", 1)) == 1:
        return [f"A draw moves {draw}.", "There is one pass through the stock."]
    limit = (
        "You may do so after the first pass, and after any other that has removed a card."
        if passes == "unlimited"
        else f"There are {passes} passes through the stock."
    )
    return [f"A draw moves {draw}.", f'When the stock is empty, "turn over" {turn}.', limit]


def _scoring(switches: Switches) -> str:
    if switches["scoring"] == "golf":
        return (
            "The score, which should be low, is the number of tableau cards left, "
            "or for a win, minus the number of stock cards left."
        )
    if switches["scoring"] == "par":
        return (
            "The score is {}, {} or {} for clearing the rows in pass 1, 2 or 3, "
            "less the number of cards left.".format(*PAR_BONUS[1:])
        )
    return (
        "The score is {pair_points} for a pair, {king_points} for a king, "
        "{clear_points} for clearing the rows, and for a win {time_bonus} "
        "less {ticks} a move.".format(**switches, ticks=TICKS_PER_MOVE)
    )
