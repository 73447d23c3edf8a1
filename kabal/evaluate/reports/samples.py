"""The games that a report is made of: those of saved evaluations, and the shipped reference."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from kabal.agents.loading import SOLVER
from kabal.core.errors import InputError
from kabal.deals.sets import NumberedDeals
from kabal.evaluate.playing import Flags
from kabal.evaluate.result import Result
from kabal.evaluate.saved.arrays import write_arrays
from kabal.evaluate.saved.reading import SUMMARY, UNFINISHED, load_result
from kabal.evaluate.spec import EvaluationSpec
from kabal.games.catalogue import GAMES, title

REFERENCE = Path(__file__).with_name("reference.npz")
"""Under `GAME/AGENT`, the outcomes of deals 1, 2, 3 and so on."""
_WON, _UNDECIDED = 1, 2


@dataclass(frozen=True)
class Sample:
    """One agent's games under one set of rules, a row per deal."""

    game: str
    agent: str
    played: str
    """Its deals, in words."""
    numbers: np.ndarray
    won: Flags
    undecided: Flags
    ceiling: bool
    settings: dict[str, Any] = field(default_factory=dict)


def results_in(folder: Path) -> list[Result]:
    """An evaluation, or those of several games that are saved side by side."""

    def is_evaluation(path: Path) -> bool:
        return (path / SUMMARY).exists() or (path / UNFINISHED).exists()

    inner = [] if is_evaluation(folder) else sorted(filter(is_evaluation, folder.glob("*/")))
    return [load_result(path) for path in inner or [folder]]


def samples_of(result: Result) -> list[Sample]:
    spec = result.spec
    numbers = spec.deals.numbers(np.arange(len(spec.deals)))
    return [
        Sample(
            game=title(spec.rules),
            agent=name,
            played=spec.played,
            numbers=numbers,
            won=result.won(name),
            undecided=spec.by_deal(totals.undecided),
            ceiling=totals.ceiling,
            settings=totals.settings,
        )
        for name, totals in result.by_agent.items()
    ]


def reference_samples(game: str, like: EvaluationSpec | None = None) -> list[Sample]:
    """The reference agents on all their deals, or on those that `like` has too."""
    if game not in GAMES:
        raise InputError(f"the reference results are for each game's own rules, not for {game}")
    with np.load(REFERENCE) as shipped:
        agents = {key.split("/")[1]: shipped[key] for key in shipped if key.startswith(f"{game}/")}
    most = max(map(len, agents.values()))
    wanted = np.arange(1, most + 1) if like is None else _standard_deals(like, most)
    samples = []
    for agent, outcomes in agents.items():
        if len(numbers := wanted[wanted <= len(outcomes)]):
            own = outcomes[numbers - 1, None]
            deals = NumberedDeals(GAMES[game].layout, _ranges(numbers))
            played = EvaluationSpec(GAMES[game], deals).played
            won, undecided = own == _WON, own == _UNDECIDED
            samples.append(Sample(game, agent, played, numbers, won, undecided, agent == SOLVER))
    return samples


def write_reference(samples: Iterable[Sample]) -> None:
    outcomes = {
        f"{each.game}/{each.agent}": np.uint8(_WON * each.won + _UNDECIDED * each.undecided).ravel()
        for each in samples
    }
    write_arrays(REFERENCE, **outcomes)


def _standard_deals(spec: EvaluationSpec, most: int) -> np.ndarray:
    deals = spec.deals
    standard = isinstance(deals, NumberedDeals) and max(s.stop for s in deals.ranges) <= most + 1
    if standard and not spec.reshuffles:
        return deals.numbers(np.arange(len(deals)))
    raise InputError(
        f"the reference results are for deals 1-{most} or some of them, without reshuffles, "
        f"and not for {spec.heading}"
    )


def _ranges(numbers: np.ndarray) -> tuple[range, ...]:
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
    return tuple(range(run[0], run[-1] + 1) for run in runs)
