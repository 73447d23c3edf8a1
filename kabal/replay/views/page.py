"""A replay as one HTML file. The page knows no rules: it is handed every frame."""

import html
import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

from kabal.games.cards import SUITS, rank_of, suit_of
from kabal.render.scene import Scene, is_red, rank_label
from kabal.render.suits import suit_outline
from kabal.replay.frames import Frame, Replay

_STYLES = ("page.css", "table.css")
_SCRIPTS = ("cards.js", "table.js", "chart.js", "seat.js", "controls.js")


def page_of(replays: Sequence[Replay]) -> str:
    """Several replays of one deal are shown side by side."""
    first = replays[0]
    table = first.frames[0].scene.table
    data = {
        "table": {**table._asdict(), "piles": [pile._asdict() for pile in table.piles]},
        "cards": {card: _printed(card) for card in first.record.game.cards.tolist()},
        "players": [_player(replay) for replay in replays],
    }
    return Template(_source("page.html")).substitute(
        heading=html.escape(first.heading),
        suits="".join(_suit_path(suit) for suit in range(len(SUITS))),
        style="".join(map(_source, _STYLES)),
        script="".join(map(_source, _SCRIPTS)),
        # With no "<" in it, nothing that a user has named can end the script element.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _source(name: str) -> str:
    return (files("kabal.replay.views") / "web" / name).read_text(encoding="utf-8")


def _suit_path(suit: int) -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in suit_outline(suit))
    return f'<polygon id="suit-{SUITS[suit]}" points="{points}"/>'


def _printed(card: int) -> dict[str, Any]:
    suit = SUITS[suit_of(card)]
    return {"rank": rank_of(card), "index": rank_label(card), "suit": suit, "red": is_red(card)}


def _player(replay: Replay) -> dict[str, Any]:
    hindsight, account = replay.hindsight, replay.account
    return {
        "name": replay.label,
        "outcome": replay.outcome,
        "won": replay.record.game.won,
        "frames": _frames(replay.frames),
        "account": account
        and {
            "words": account.words,
            "mistakes": [
                _known(move=each.move, cost=each.cost, words=each.words)
                for each in account.mistakes
            ],
        },
        "hindsight": hindsight
        and {
            "words": hindsight.words,
            "lostAt": hindsight.lost_at,
            "proved": hindsight.proved,
            "parted": hindsight.parted,
            "frames": _frames(replay.winning_frames),
        },
    }


def _frames(frames: Sequence[Frame]) -> list[dict[str, Any]]:
    """Each frame lists only the cards that changed, which keeps the page small."""
    listed: list[dict[str, Any]] = []
    before: dict[int, tuple[Any, ...]] = {}
    for frame in frames:
        spots = _spots(frame.scene)
        choices = [
            _known(
                words=choice.words,
                cards=choice.cards,
                chosen=choice.chosen or None,
                probability=choice.probability,
                odds=choice.odds,
            )
            for choice in frame.choices
        ]
        listed.append(
            _known(
                changed={card: spot for card, spot in spots.items() if before.get(card) != spot},
                sizes=frame.scene.sizes,
                revealed=frame.scene.revealed or None,
                score=frame.score,
                left=frame.cards_left,
                passes=frame.passes or None,
                choices=choices,
                estimate=frame.estimate,
                odds=frame.odds,
            )
        )
        before = spots
    return listed


def _spots(scene: Scene) -> dict[int, tuple[Any, ...]]:
    """For each card: place, x, y, layer, face up, covered, as table.js unpacks them."""
    spots, heights = {}, {"stock": 0, "waste": 0}
    for card, place, x, y, face_up, covered, _ in scene.cards:
        if place in heights:
            heights[place] += 1
        layer = heights.get(place, scene.table.rows.index(y) if place == "tableau" else 0)
        spots[card] = (place, round(x, 3), round(y, 3), layer, int(face_up), int(covered))
    return spots


def _known(**values: Any) -> dict[str, Any]:
    return {
        name: round(value, 4) if isinstance(value, float) else value
        for name, value in values.items()
        if value is not None
    }
