"""Saved evaluations, and a page of their games."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kabal.core.files import contents
from kabal.evaluate.result import Result
from kabal.evaluate.saved.reading import SUMMARY, evaluations_in, load_result
from kabal.regrets.labels import GameRegrets, game_regrets
from kabal.serve.shelf import key_of, stamp_of

PAGE = 50
ENDINGS = ("any", "won", "lost")
ORDERS = ("deal", "regret")


class Folders:
    """The evaluations at any depth in some folders, by key."""

    def __init__(self, roots: list[Path]) -> None:
        self._roots = roots
        self._known: dict[str, Path] = {}

    def listed(self) -> dict[str, Path]:
        """Without those in which nobody has finished."""
        found = (path for root in self._roots for path in evaluations_in(root))
        self._known = {key_of(path): path for path in found if (path / SUMMARY).exists()}
        return self._known

    def get(self, key: str) -> Path | None:
        path = self._known.get(key)
        return path if path and path.is_dir() else self.listed().get(key)


class Saved(NamedTuple):
    result: Result
    regrets: dict[str, GameRegrets]
    stamp: tuple[Any, ...]


@dataclass(frozen=True)
class Filter:
    """Agents go by their place in the evaluation, and None is any."""

    agent: int | None = None
    ending: str = "any"
    other: int | None = None
    other_ending: str = "any"
    order: str = "deal"


def saved_in(folder: Path) -> Saved:
    """Read once, and again when a file in it has changed."""
    return _read(folder, tuple(map(stamp_of, sorted(contents(folder)))))


@lru_cache(maxsize=4)
def _read(folder: Path, stamp: tuple[Any, ...]) -> Saved:
    return Saved(load_result(folder), game_regrets(folder) or {}, stamp)


def matching(saved: Saved, wanted: Filter) -> np.ndarray:
    """A row of (game, agent) for each game that passes the filter, in its order."""
    result, names = saved.result, list(saved.result.by_agent)

    def ends(agent: int, ending: str) -> np.ndarray:
        totals = result.by_agent[names[agent]]
        lost = ~totals.won & ~totals.undecided
        return {"won": totals.won, "lost": lost, "any": np.ones_like(lost)}[ending]

    passes = np.zeros((result.spec.games, len(names)), bool)
    for agent in range(len(names)):
        if wanted.agent in (None, agent) and (agent != wanted.other or agent == wanted.agent):
            passes[:, agent] = ends(agent, wanted.ending)
    if wanted.other is not None:
        passes &= ends(wanted.other, wanted.other_ending)[:, None]
    found = np.argwhere(passes)
    if wanted.order == "regret":
        regret, unproven = np.full((2, *passes.shape), -1.0)  # an agent without any comes last
        for agent, name in enumerate(names):
            if each := saved.regrets.get(name):
                regret[:, agent], unproven[:, agent] = each.regret, each.unproven
        found = found[np.lexsort((-unproven[passes], -regret[passes]))]
    return found


def described(saved: Saved, found: np.ndarray) -> list[dict[str, Any]]:
    """The cells of some rows of `matching`."""
    spec, by_agent = saved.result.spec, list(saved.result.by_agent.items())
    left = {agent: by_agent[agent][1].column("cards_left") for agent in set(found[:, 1].tolist())}
    rows = []
    for game, agent in found.tolist():
        (name, totals), (place, repeat) = by_agent[agent], divmod(game, spec.repeats)
        ending = "won" if totals.won[game] else f"lost, {left[agent][game]} left"
        regrets = saved.regrets.get(name)
        rows.append(
            {
                "game": game,
                "agent": agent,
                "deal": spec.deals.numbers([place]).tolist()[0],
                "reshuffle": repeat if spec.reshuffles else None,
                "name": name,
                "won": totals.won[game],
                "ending": "undecided" if totals.undecided[game] else ending,
                "regret": _regret(regrets, game) if regrets else "",
            }
        )
    return rows


def _regret(regrets: GameRegrets, game: int) -> str:
    if regrets.unproven[game]:
        return f"unproven, move {regrets.move[game]}"
    regret = f"{round(float(regrets.regret[game]), 3):g}"
    return f"{regret}, move {regrets.move[game]}" if regrets.move[game] else regret
