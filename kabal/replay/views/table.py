"""What a page needs to draw a table: its scripts and styles, and each position as JSON.

A card goes by its place in the order of dealing, and its face is given only while it lies face
up. So a position tells a player nothing that the rules hide.
"""

from importlib.resources import files
from typing import Any

from kabal.games.cards import SUITS, suit_of
from kabal.games.game import Game
from kabal.games.layouts import Layout
from kabal.render.scene import rank_label, table_for
from kabal.render.suits import suit_outline
from kabal.replay.frames import Frame, frame_of

Json = dict[str, Any]


def web_file(name: str) -> str:
    return (files("kabal.replay.views") / "web" / name).read_text(encoding="utf-8")


def suit_sprites() -> str:
    """The shapes that cards.js prints with. They stand once in a page's body."""
    shapes = ""
    for suit, letter in enumerate(SUITS):
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in suit_outline(suit))
        shapes += f'<polygon id="suit-{letter}" points="{points}"/>'
    return f'<svg class="sprites" aria-hidden="true"><defs>{shapes}</defs></svg>'


def table_json(layout: Layout) -> Json:
    table = table_for(layout)
    return {
        "width": table.width,
        "height": table.height,
        "piles": [pile._asdict() for pile in table.piles],
        "diagonals": table.diagonals,
    }


def position_json(game: Game, seconds: int | None = None) -> Json:
    """A game in play, as table.js shows it."""
    return frame_json(frame_of(game, seconds), game)


def frame_json(frame: Frame, game: Game) -> Json:
    """`game` is any position of the frame's deal."""
    scene, keys = frame.scene, {card: key for key, card in enumerate(game.cards.tolist())}
    spots, heights = {}, {"stock": 0, "waste": 0}
    for card, place, x, y, face_up, covered, _ in scene.cards:
        if place in heights:
            heights[place] += 1
        layer = heights.get(place, scene.table.rows.index(y) if place == "tableau" else 0)
        face = _face(card) if face_up else None
        spots[keys[card]] = (place, round(x, 3), round(y, 3), layer, int(covered), face)
    choices = [
        known(
            action=choice.action,
            words=choice.words,
            cards=[keys[card] for card in choice.cards],
            chosen=choice.chosen or None,
            probability=choice.probability,
            odds=choice.odds,
        )
        for choice in frame.choices
    ]
    return known(
        spots=spots,
        sizes=scene.sizes,
        revealed=list(map(_face, scene.revealed)) or None,
        score=frame.score,
        left=frame.cards_left,
        passes=frame.passes or None,
        choices=choices,
        estimate=frame.estimate,
        odds=frame.odds,
    )


def known(**values: Any) -> Json:
    """Without what is None, and with few digits, which keeps a page small."""
    return {
        name: round(value, 4) if isinstance(value, float) else value
        for name, value in values.items()
        if value is not None
    }


def _face(card: int) -> str:
    return rank_label(card) + SUITS[suit_of(card)]
