"""What an agent's decisions add up to. Games on a tableau are correlated, so it is the unit."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kabal.evaluate.players.playing import Flags
from kabal.evaluate.reports.fair_play import solver_is_fair
from kabal.evaluate.spec import EvaluationSpec, about
from kabal.evaluate.statistics import Interval, independent, rate_interval, ratio_interval, within
from kabal.games.rules import Rules
from kabal.regrets.decisions import LEAST_MISTAKE, Decisions, games_of, matters, optima_in, regrets
from kabal.regrets.kinds import UNDECIDED, kinds, kinds_of
from kabal.regrets.sampling import Sample
from kabal.regrets.stages import stages_of
from kabal.regrets.values import Certainty

FORMAT = 1
_COSTLIEST = 5


@dataclass(frozen=True, kw_only=True)
class AgentRegret:
    """Probabilities and shares run from 0 to 1, and intervals are 95%, clustered by tableau."""

    regret: float | None
    """The wins lost per game, or per decision on shipped positions. None unless it is exact."""
    interval: Interval | None
    proven: float
    unproven: float = 0.0
    """The wins lost by a move made while cards were hidden, or that the solver could not decide."""
    bounds: Interval
    """The regret lies between these."""
    bounds_interval: Interval
    undecided: int = 0
    """Games."""
    win_rate: float | None = None
    share_of_optimum: float | None = None
    share_of_optimum_interval: Interval | None = None
    mistake_rate: float | None = None
    """Of the `decisions` in which a mistake was possible. Bisection does not count those."""
    decisions: int | None = None
    by_stage: dict[str, float]
    """This and `by_kind` split the lower bound, which is all of a regret that is exact."""
    by_kind: dict[str, float]
    unproven_by_stage: dict[str, float] = field(default_factory=dict)
    unproven_by_kind: dict[str, float] = field(default_factory=dict)
    costliest: list[dict[str, Any]] = field(default_factory=list)
    """Of its own games: `deal`, `repeat` and `regret`, and the worst `move` with its `kind`."""


@dataclass(frozen=True)
class Shortfall:
    """How much less than the solver the planner wins. Bad luck can cost no more than that."""

    win_rate: float
    shortfall: float
    interval: Interval
    deal_set: str


@dataclass(frozen=True, kw_only=True)
class Regret:
    rules: Rules
    heading: str
    spec: EvaluationSpec | None = field(default=None, compare=False)
    """Of the agents' own games."""
    deals: int
    games: int
    """Per agent; on the shipped positions, the games that those came from."""
    exact: bool = True
    optimum: float | None
    """The win rate of best fair play on the deals, if it is known."""
    optimum_bounds: Interval | None = None
    planner: Shortfall | None = None
    shipped_positions: int | None = None
    agents: dict[str, AgentRegret]
    baselines: dict[str, AgentRegret] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)

    @property
    def per(self) -> str:
        """What a regret is the mean of."""
        return "decision" if self.shipped_positions else "game"

    @property
    def shown_per(self) -> int:
        """Tables and charts give the wins lost in so many games or decisions."""
        return 1000 if self.shipped_positions else 100

    @property
    def unit(self) -> str:
        return f"wins lost per {self.shown_per:,} {self.per}s"

    @property
    def has_luck(self) -> bool:
        """Whether its unproven losses may be bad luck, and so are shown apart from the regret."""
        return not (self.exact or solver_is_fair(self.rules))

    def to_json(self) -> dict[str, Any]:
        figures = {k: v for k, v in vars(self).items() if k not in ("rules", "heading", "spec")}
        for key in ("agents", "baselines"):
            figures[key] = {name: asdict(agent) for name, agent in figures[key].items()}
        figures["planner"] = self.planner and asdict(self.planner)
        return about(self.rules, FORMAT) | {"per": self.per} | figures


class GameRegrets(NamedTuple):
    """An entry for each of an agent's games."""

    regret: NDArray[np.float64]
    """The wins lost that are known to be regret."""
    unproven: NDArray[np.float64]
    """1 where a win was lost that may have been bad luck, or that the solver could not decide."""
    move: NDArray[np.int64]
    """The costliest, from 1, or 0 if the game has none."""


def shown_parts(splits: Sequence[dict[str, float]], every: bool) -> list[str]:
    """The stages or kinds of several splits: `every` one, or those that lost anything."""
    parts = dict.fromkeys(part for split in splits for part in split)
    return [part for part in parts if every or any(split.get(part) for split in splits)]


def by_game(spec: EvaluationSpec, decisions: Decisions) -> GameRegrets:
    """From decisions with fair values, or from losing moves."""
    games = games_of(spec, decisions)
    if "certainty" in (decisions.dtype.names or ()):
        lost = _is_regret(spec.rules, decisions).astype(float)
        doubted = 1 - lost
    else:
        lost, doubted = regrets(decisions), np.zeros(len(decisions))
    worst = np.lexsort((-lost, games))
    worst = worst[np.unique(games[worst], return_index=True)[1]]
    worst = worst[(lost + doubted)[worst] > LEAST_MISTAKE]
    moves = np.zeros(spec.games, np.int64)
    moves[games[worst]] = decisions["move"][worst]
    return GameRegrets(_sums(games, lost, spec.games), _sums(games, doubted, spec.games), moves)


def summarise(
    spec: EvaluationSpec, decisions: Decisions, won: Flags, person: bool = False
) -> AgentRegret:
    """For an agent's own games, from the fair values of every decision."""
    games, optima = by_game(spec, decisions), optima_in(decisions)
    optimum = float(optima.mean())
    lost = independent(spec.by_deal(games.regret))
    # Lucky draws can bring a game's chances back, to be given up again. So a sample can give up
    # more than the optimum, but no agent does in the long run.
    regret = min(float(lost.mean()), optimum)
    possible = (0, optimum if len(optima) == 1 else 1)  # the mean of several is itself an estimate
    low, high = within(ratio_interval(lost, np.ones(len(lost))), possible)
    places = games_of(spec, decisions)
    worst = np.flatnonzero(decisions["move"] == games.move[places])
    worst = worst[np.argsort(-games.regret[places[worst]], kind="stable")[:_COSTLIEST]]
    return AgentRegret(
        **_exact(regret, (min(low, regret), high)),
        **_share(regret, lost, np.resize(optima, len(lost))),
        **_mistakes(spec.rules, decisions, regret, person=person),
        win_rate=float(won.mean()),
        costliest=_entries(spec.rules, decisions[worst], games.regret[places[worst]], person),
    )


def summarise_losses(
    spec: EvaluationSpec, losses: Decisions, won: Flags, exact: bool, person: bool = False
) -> AgentRegret:
    """For an agent's own games, from their losing moves. Each of those lost one win."""
    rules, games = spec.rules, by_game(spec, losses)
    least, most, winnable = (
        independent(spec.by_deal(part))
        for part in (games.regret, games.regret + games.unproven, games.regret + won)
    )
    low, high = float(least.mean()), float(most.mean())
    interval = rate_interval(least)[0], rate_interval(most)[1]
    counted, proven = _is_regret(rules, losses), losses["certainty"] == Certainty.PROVEN
    undecided = losses["certainty"] == Certainty.UNDECIDED
    by_stage, by_kind = _split(rules, losses, counted / spec.games, person)
    unproven = _split(rules, losses, (~proven & ~undecided) / spec.games, person)
    for split in unproven if undecided.any() else ():
        split[UNDECIDED] = float(undecided.sum() / spec.games)
    shown = _examples(kinds(rules, losses, person), by_kind, counted, ~counted & ~undecided)
    costs = np.array([1.0 if counted[row] else None for row in shown])
    return AgentRegret(
        regret=low if exact else None,
        interval=interval if exact else None,
        proven=float(proven.sum() / spec.games),
        unproven=float((~proven).sum() / spec.games),
        bounds=(low, high),
        bounds_interval=interval,
        undecided=int(undecided.sum()),
        win_rate=float(won.mean()),
        **(_share(low, least, winnable) if exact else {}),
        by_stage=by_stage,
        by_kind=by_kind,
        unproven_by_stage=unproven[0],
        unproven_by_kind=unproven[1],
        costliest=_entries(rules, losses[shown], costs, person),
    )


def summarise_positions(sample: Sample, actions: ArrayLike) -> AgentRegret:
    """For positions that others reached. They add up to no game, so this is per decision."""
    decisions = sample.decisions(actions)
    regret, interval = sample.estimate(regrets(decisions))
    mistakes = _mistakes(sample.shipped.rules, decisions, regret, sample.weights)
    return AgentRegret(**_exact(regret, interval), **mistakes)


def _is_regret(rules: Rules, losses: Decisions) -> Flags:
    """Where looking through the stock is free, an unproven loss was needless too."""
    certain = [Certainty.PROVEN, *[Certainty.UNPROVEN] * solver_is_fair(rules)]
    return np.isin(losses["certainty"], certain)


def _exact(regret: float, interval: Interval) -> dict[str, Any]:
    bounds = {"bounds": (regret, regret), "bounds_interval": interval}
    return {"regret": regret, "interval": interval, "proven": regret, **bounds}


def _share(regret: float, lost: NDArray, optima: NDArray) -> dict[str, Any]:
    if not optima.any():
        return {}
    least, most = ratio_interval(lost, optima)
    return {
        "share_of_optimum": max(1 - regret / float(optima.mean()), 0.0),
        "share_of_optimum_interval": within((1 - most, 1 - least)),
    }


def _mistakes(
    rules: Rules,
    decisions: Decisions,
    regret: float,
    weights: NDArray | int = 1,
    person: bool = False,
) -> dict[str, Any]:
    """How many there are, and how the regret splits."""
    mistakes = regrets(decisions) > LEAST_MISTAKE
    lost, possible = weights * regrets(decisions), matters(decisions) | mistakes
    by_stage, by_kind = _split(rules, decisions, lost * regret / (lost.sum() or 1), person)
    return {
        "mistake_rate": float((weights * mistakes).sum() / ((weights * possible).sum() or 1)),
        "decisions": int(possible.sum()),
        "by_stage": by_stage,
        "by_kind": by_kind,
    }


def _split(
    rules: Rules, decisions: Decisions, lost: NDArray, person: bool
) -> list[dict[str, float]]:
    """By stage, and by kind."""
    stages, decisions, lost = stages_of(rules), decisions[lost > 0], lost[lost > 0]
    return [
        {name: float(lost[parts == name].sum()) for name in names}
        for names, parts in (
            (stages.firsts, stages.names(decisions["stage"])),
            (kinds_of(rules, person), kinds(rules, decisions, person)),
        )
    ]


def _examples(named: NDArray[np.str_], every: Iterable[str], *groups: Flags) -> list[int]:
    """Losing moves all cost the same, so take from each kind in turn, the commonest first."""
    shown: list[int] = []
    for group in groups:
        alike = [np.flatnonzero(group & (named == kind)) for kind in every]
        alike.sort(key=len, reverse=True)
        shown += [rows[turn] for turn in range(_COSTLIEST) for rows in alike if turn < len(rows)]
    return shown[:_COSTLIEST]


def _entries(rules: Rules, moves: Decisions, lost: NDArray, person: bool) -> list[dict[str, Any]]:
    return [
        {"deal": int(move["deal"]), "repeat": int(move["repeat"]), "regret": regret}
        | {"move": int(move["move"]), "kind": str(kind)}
        for move, regret, kind in zip(
            moves, lost.tolist(), kinds(rules, moves, person), strict=True
        )
    ]


def _sums(games: NDArray, parts: NDArray, count: int) -> NDArray[np.float64]:
    return np.bincount(games, parts, count).astype(float)
