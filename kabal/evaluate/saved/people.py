"""A person's games, saved as those of one more agent in an evaluation."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kabal.core.errors import InputError
from kabal.core.files import locked
from kabal.evaluate.players.player import check_name
from kabal.evaluate.players.playing import episode_of
from kabal.evaluate.result import Result
from kabal.evaluate.saved.rows import rows_of
from kabal.evaluate.saved.writing import SavedGames
from kabal.evaluate.spec import EvaluationSpec
from kabal.games.game import Game

_SETTINGS = {"person": True}
_WAIT = 10.0  # seconds, while another person's games are saved in the same folder


def save_person(
    out: Path, spec: EvaluationSpec, name: str, games: Sequence[Game], seconds: Sequence[int]
) -> None:
    """Save whichever of the spec's first games the folder lacks, each ended or given up.

    No result shows the person until all are there.
    """
    rows, name = [], check_name(name)
    for place, (game, took) in enumerate(zip(games, seconds, strict=True)):
        batch = spec.batch([place]) if place < spec.games else None
        if not batch or game.rules != spec.rules or not np.array_equal(game.cards, batch.cards[0]):
            raise InputError(f"game {place + 1} of {name} is not one of {spec.heading}")
        rows.append(rows_of(name, batch, episode_of(game, took)))
    with locked(out, _WAIT):
        saved = SavedGames(out, spec)
        if name in saved.kept and saved.kept[name].settings != _SETTINGS:
            raise InputError(f"{name} is an agent in {out}; choose another name")
        if (kept := saved.count(name)) and list(saved.read(name)) != rows[:kept]:
            raise InputError(f"{out} holds other games of {name}; choose another name")
        done = {each: saved.totals(each) for each in saved.finished}
        with saved.opened():
            if rows[kept:]:
                saved.add(name, _SETTINGS, b"".join(rows[kept:]), sum(seconds[kept:]))
            if name in saved.finished:
                result = Result(spec, done | {name: saved.totals(name)})
                saved.save_summary(result)
                saved.save_chart(result)
