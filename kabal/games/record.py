"""The record of one game: its rules, cards and actions as JSON, checked by replaying it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kabal.core.errors import InputError
from kabal.core.files import read_json, write_json
from kabal.games.cards import card_names
from kabal.games.catalogue import game_name, rules_from_json
from kabal.games.dealing import LAST_DEAL
from kabal.games.game import Game

FORMAT = 1
_MAX_BYTES = 2**20  # the longest game that the rules allow takes a fiftieth of this


@dataclass(frozen=True)
class Record:
    game: Game
    player: str = "player"
    deal: int | None = None
    """What the deal is called. The cards, not this number, say what it is."""
    seconds: int | None = None
    """The time that a person took."""
    undos: int = 0
    """How many moves a person took back. They are not among the game's actions."""
    action_values: list[dict[int, float | None]] | None = None
    """Before each move and after the last: each legal action's exact win probability, if known."""
    reshuffle: int | None = None
    """Which of an evaluation's reshuffles of `deal` the cards are, from 0."""


def write_record(path: Path, record: Record, **more: Any) -> None:
    """`more` are keys of the writer's own, which `read_record` passes over."""
    game = record.game
    if game.origin is not None:
        raise InputError("a record holds a game from its deal on, and this one began in the middle")
    content: dict[str, Any] = {
        "format": FORMAT,
        "game": game_name(game.rules),
        "rules": game.rules.to_json(),
        "deal": record.deal,
        "player": record.player,
        "seconds": record.seconds,
        "undos": record.undos,
        "cards": card_names(game.cards),
        "moves": len(game.actions),
        "actions": game.actions,
    }
    if record.reshuffle is not None:
        content["reshuffle"] = record.reshuffle
    if record.action_values is not None:
        content["action_values"] = record.action_values
    write_json(path, content | more)


def read_record(path: Path) -> Record:
    if path.is_file() and path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path} is not a Kabal record: it is larger than 1 MB")
    try:
        content = read_json(path, "record", FORMAT)
    except InputError as error:
        if isinstance(error.__cause__, json.JSONDecodeError):
            _refuse_if_broken_off(path, error.__cause__)
        raise
    try:
        return _replayed(content)
    except InputError as error:
        raise InputError(f"the record {path} is refused: {error}") from error


def _refuse_if_broken_off(path: Path, fault: json.JSONDecodeError) -> None:
    """Say how far a file got, if it is the sound beginning of a record."""
    text = fault.doc.strip()
    if text.startswith("{") and text.count("{") > text.count("}"):
        listed = re.search(r'"actions"\s*:\s*\[([^\]]*\]?)', text)
        moves = len(re.findall(r"\d\s*[,\]]", listed[1])) if listed else 0
        where = f"after move {moves}" if moves else "before move 1"
        raise InputError(f"the record {path} is cut short {where}") from fault


def _replayed(content: dict[str, Any]) -> Record:
    rules = rules_from_json(content.get("rules"))
    cards, actions = content.get("cards"), content.get("actions")
    player = content.get("player", Record.player)
    if not isinstance(cards, str):
        raise InputError('"cards" must be the deal as text, such as "JD 2D 9H ..."')
    if not isinstance(actions, list):
        raise InputError('"actions" must be a list of whole numbers')
    if not isinstance(player, str) or not player.isprintable():
        raise InputError('"player" must be printable text')
    game = Game(rules, cards)
    for move, action in enumerate(actions, start=1):
        if type(action) is not int:
            raise InputError(f"move {move}: {json.dumps(action)[:20]} is not an action's number")
        game.step(action)
    moves = _count(content, "moves")
    if moves is not None and moves > len(actions):
        raise InputError(f"it is cut short after move {len(actions)} of {moves}")
    deal, seconds, undos = (_count(content, key) for key in ("deal", "seconds", "undos"))
    values, reshuffle = _action_values(game, content), _count(content, "reshuffle")
    return Record(game, player, deal, seconds, undos or 0, values, reshuffle)


def _action_values(game: Game, content: dict[str, Any]) -> list[dict[int, float | None]] | None:
    if (saved := content.get("action_values")) is None:
        return None
    legal = [set(map(str, position.legal_actions())) for position in game.history()]
    with suppress(TypeError, AttributeError):
        in_range = all(v is None or 0 <= v <= 1 for values in saved for v in values.values())
        if in_range and list(map(set, saved)) == legal:
            return [{int(action): value for action, value in values.items()} for values in saved]
    raise InputError('"action_values" must give each legal action a probability, or null')


def _count(content: dict[str, Any], key: str) -> int | None:
    most = LAST_DEAL if key == "deal" else 2**62 - 1
    value = content.get(key)
    if value is not None and not (type(value) is int and 0 <= value <= most):
        raise InputError(f'"{key}" must be a whole number from 0 up')
    return value
