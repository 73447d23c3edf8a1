"""The move that a language model's reply gives as its answer. Prose is never searched for one.

1. Thinking is skipped. If it is never closed, the reply is unreadable.
2. The answer is the last labelled one, or with no label the whole reply.
3. Without its markup and a full stop, the answer must be exactly one move.
4. If text after the answer names another legal move, the reply is unreadable.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from kabal.core.errors import InputError
from kabal.games.cards import RANKS, card_name
from kabal.games.game import Game
from kabal.games.moves import DRAW_WORDS, PLACES, VERB, NoMoveError, parse_listed_move
from kabal.games.notation import CARD, parse_card

# <think>, [THINK] and their like, then gpt-oss's channels with and without its special tokens.
_TAG = r"(?i:(?:\w+:)?(?:think|thinking|thought|reasoning))[>\]▷]"
_THINKING = re.compile(rf"[<\[◁]{_TAG}|<\|channel\|>analysis|\A\s*analysis[^\s:]")
_THOUGHT_OVER = re.compile(rf"[<\[◁]/{_TAG}|<\|channel\|>final|assistantfinal")

_SPECIAL_TOKEN = r"<[|｜][^<>]*>|</?(?:s|eos|pad|end_of_turn)>"
_MARKUP = re.compile(rf"""{_SPECIAL_TOKEN}|\\[][(), ;]|[][*_`$"'“”]""")
_LATEX_STYLE = re.compile(r"\\(?:text|math)[a-z]* *\{([^{}]*)\}")
_LABEL = re.compile(r"\\boxed\{|<answer>|\b(?:move|answer) *:", re.IGNORECASE)
_ENDS = {r"\boxed{": r"\}", "<answer>": r"</answer>|\Z"}  # a stop sequence may have taken the tag
_END_OF_LINE = r"\n|\}|</answer>|\Z"

_RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king"
_SPELT_RANKS = dict(zip(_RANK_WORDS.split(), RANKS, strict=True))
_SPELT_CARD = re.compile(r"\b(\w+) of (?=clubs|spades|hearts|diamonds)(\w)\w+", re.IGNORECASE)
_CARD_IN_PROSE = re.compile(rf"\b(?!(?-i:[Aa][sh])\b){CARD.pattern}(?!\w)", re.IGNORECASE)
_BY_PLACE = re.compile(rf"\({PLACES}\)|\b(?:{VERB}|king from|overlap in) {PLACES}")
_SEVERAL = "it names more than one move"


def move_in_reply(game: Game, reply: str) -> int:
    """The action that a reply chooses. An InputError says why it is unreadable."""
    names = game.rules.action_names
    moves = {action: f"{game.describe(action)}, {names[action]}" for action in game.legal_actions()}
    return _chosen(reply, game.parse_move, moves)


def listed_move_in_reply(moves: Sequence[str], reply: str) -> int:
    """The same where only the legal moves' text is known. Gives an index into them."""
    return _chosen(reply, partial(parse_listed_move, moves), dict(enumerate(moves)))


def _chosen(reply: str, parse: Callable[[str], int], moves: Mapping[int, str]) -> int:
    answer, after = _answer_in(reply)
    try:
        chosen = parse(answer.strip(" \t\r\n.!#>-"))
    except NoMoveError:
        several = len(re.findall(rf"\b(?:{VERB}|{DRAW_WORDS})\b", answer.lower())) > 1
        raise InputError(_SEVERAL if several else "its answer must be one move alone") from None
    if (_mentions(after) - _mentions(moves[chosen])) & _mentions(", ".join(moves.values())):
        raise InputError(_SEVERAL)
    return chosen


def _answer_in(reply: str) -> tuple[str, str]:
    """The answer and the text after it, without their markup."""
    text = _THOUGHT_OVER.split(reply)[-1]
    if _THINKING.search(text):
        raise InputError("its thinking never ends")
    text = _MARKUP.sub(" ", _LATEX_STYLE.sub(r"\1", _LATEX_STYLE.sub(r"\1", text)))
    if not (labels := list(_LABEL.finditer(text))):
        return text, ""
    rest = text[labels[-1].end() :].lstrip()
    if not (end := re.search(_ENDS.get(labels[-1][0].lower(), _END_OF_LINE), rest, re.IGNORECASE)):
        raise InputError("its answer is cut off")
    return rest[: end.start()], rest[end.end() :]


def _mentions(text: str) -> set[str]:
    """Whatever may point to a move: a card, the draw, or places. It only ever refuses a reply."""
    text = _SPELT_CARD.sub(lambda c: (_SPELT_RANKS.get(c[1].lower(), c[1]) + c[2]).upper(), text)
    cards = {card_name(parse_card(card)) for card in _CARD_IN_PROSE.findall(text)}
    draw = {"draw"} if re.search(rf"\b{DRAW_WORDS}\b", text.lower()) else set()
    return cards | draw | set(_BY_PLACE.findall(text.lower()))
