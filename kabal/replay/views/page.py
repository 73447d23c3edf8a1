"""A replay as one HTML file. The page knows no rules: it is handed every frame."""

import html
import json
from collections.abc import Sequence
from dataclasses import asdict
from string import Template
from typing import NamedTuple

from kabal.games.game import Game
from kabal.replay.frames import Frame, Replay
from kabal.replay.views.table import Json, frame_json, known, suit_sprites, table_json, web_file

_STYLES = ("base.css", "table.css", "page.css")
_SCRIPTS = ("cards.js", "table.js", "chart.js", "seat.js", "controls.js")


class Links(NamedTuple):
    """The addresses that a page offers when it comes from a server."""

    home: str
    play_on: str
    """It is posted a form with `actions`, such as `2,4,0`: the moves up to the position shown."""
    download: str


def page_of(replays: Sequence[Replay], links: Links | None = None) -> str:
    """Several replays of one deal are shown side by side."""
    data = {
        "table": table_json(replays[0].record.game.rules.layout),
        "players": [_player(replay) for replay in replays],
        "links": links and links._asdict(),
    }
    return Template(web_file("page.html")).substitute(
        heading=html.escape(replays[0].heading),
        suits=suit_sprites(),
        style="".join(map(web_file, _STYLES)),
        script="".join(map(web_file, _SCRIPTS)),
        # With no "<" in it, nothing that a user has named can end the script element.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _player(replay: Replay) -> Json:
    game, hindsight, account = replay.record.game, replay.hindsight, replay.account
    return {
        "name": replay.label,
        "outcome": replay.outcome,
        "won": game.won,
        "frames": _frames(replay.frames, game),
        "account": account and account.words,
        "remarks": [known(**asdict(remark)) for remark in replay.remarks.values()],
        "mistakes": [mistake.at for mistake in replay.mistakes],
        "hindsight": hindsight
        and {
            "words": hindsight.words,
            "lost": hindsight.turn is not None,
            "parted": hindsight.parted,
            "frames": _frames(replay.winning_frames, game),
        },
    }


def _frames(frames: Sequence[Frame], game: Game) -> list[Json]:
    """Each frame lists only the cards that changed, which keeps the page small."""
    listed: list[Json] = []
    before: Json = {}
    for frame in frames:
        whole = frame_json(frame, game)
        changed = {key: spot for key, spot in whole["spots"].items() if before.get(key) != spot}
        listed.append(whole | {"spots": changed})
        before = whole["spots"]
    return listed
