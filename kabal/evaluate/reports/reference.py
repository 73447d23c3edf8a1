"""The shipped results of the built-in agents, to set beside a user's."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from kabal.agents.loading import SOLVER
from kabal.core.errors import InputError
from kabal.deals.sets import NumberedDeals, deal_set
from kabal.evaluate.reports.samples import Sample
from kabal.evaluate.spec import EvaluationSpec
from kabal.games.catalogue import GAMES

REFERENCE = Path(__file__).with_name("reference.npz")
"""Under `GAME/AGENT`, the outcomes of deals 1, 2, 3 and so on."""
_WON, _UNDECIDED = 1, 2


def reference_samples(game: str, like: EvaluationSpec | None = None) -> list[Sample]:
    """The reference agents on all their deals. Those that have none of `like`'s are left out."""
    if game not in GAMES:
        raise InputError(f"the reference results are for each game's own rules, not for {game}")
    with np.load(REFERENCE) as shipped:
        agents = {key.split("/")[1]: shipped[key] for key in shipped if key.startswith(f"{game}/")}
    first = 1 if like is None else _first_standard_deal(like, max(map(len, agents.values())))
    samples = []
    for agent, outcomes in agents.items():
        if first <= len(outcomes):
            spec = EvaluationSpec(GAMES[game], deal_set(GAMES[game].layout, f"1-{len(outcomes)}"))
            won, undecided = (spec.by_deal(outcomes == code) for code in (_WON, _UNDECIDED))
            samples.append(Sample(agent, spec, won, undecided, agent == SOLVER))
    return samples


def write_reference(samples: Iterable[Sample]) -> None:
    outcomes: dict[str, Any] = {
        f"{each.game}/{each.agent}": np.uint8(_WON * each.won + _UNDECIDED * each.undecided).ravel()
        for each in samples
    }
    np.savez_compressed(REFERENCE, **outcomes)


def _first_standard_deal(spec: EvaluationSpec, most: int) -> int:
    deals = spec.deals
    ranges = deals.ranges if isinstance(deals, NumberedDeals) and not spec.reshuffles else ()
    if ranges and max(span[-1] for span in ranges) <= most:
        return min(span[0] for span in ranges)
    raise InputError(
        f"the reference results are for deals 1-{most} or some of them, without reshuffles, "
        f"and not for {spec.heading}"
    )
