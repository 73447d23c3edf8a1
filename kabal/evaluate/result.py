"""What an evaluation found: each agent's running totals, and the standings made from them."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kabal.deals.sets import NumberedDeals
from kabal.evaluate.players.playing import Episodes, Flags
from kabal.evaluate.spec import EvaluationSpec
from kabal.evaluate.standings import Section, Standing, as_html, shares, win_rates
from kabal.evaluate.statistics import Interval, independent, open_interval, ratio_interval, within
from kabal.solvers.fair.optimum import has_fair_optimum, known_optimum

_COLUMNS = ("cards_left", "score", "moves", "illegal")


class Totals:
    """One agent's games so far, in a few bytes each."""

    def __init__(self, games: int, settings: dict[str, Any], ceiling: bool) -> None:
        self.settings, self.ceiling = settings, ceiling
        self.won: Flags = np.zeros(games, bool)
        self.undecided: Flags = np.zeros(games, bool)
        self.games, self.seconds = 0, 0.0
        self._parts: dict[str, list[np.ndarray]] = {name: [] for name in _COLUMNS}

    def add(self, played: Episodes) -> None:
        rows = slice(self.games, self.games + len(played.won))
        self.won[rows] = played.won
        if played.undecided.any():
            self.undecided[rows] = played.undecided
        self.seconds += played.seconds
        self.games = rows.stop
        for name, parts in self._parts.items():
            part = getattr(played, name)
            narrowest = bool if part.dtype == bool else np.min_scalar_type(-1 - abs(part).max())
            parts.append(part.astype(narrowest))

    def column(self, name: str) -> np.ndarray:
        """One of `_COLUMNS`, for each game."""
        column = np.concatenate(self._parts[name])
        return column if column.dtype == bool else column.astype(np.int64)

    def sum(self, name: str) -> int:
        return sum(int(part.sum()) for part in self._parts[name])


@dataclass(frozen=True)
class Result:
    spec: EvaluationSpec
    by_agent: dict[str, Totals] = field(repr=False)
    failed: dict[str, str] = field(default_factory=dict)
    """What went wrong with each agent that could not finish."""

    @cached_property
    def agents(self) -> dict[str, Standing]:
        return {name: self._standing(totals) for name, totals in self.by_agent.items()}

    def won(self, name: str) -> Flags:
        """Whether the agent won each game: a row per deal, and a column per reshuffle."""
        return self.spec.by_deal(self.by_agent[name].won)

    def rows(self) -> dict[str, np.ndarray]:
        """The columns of games.csv but for the actions, as `pandas.DataFrame` takes them."""
        deals, repeats = np.divmod(np.arange(self.spec.games), self.spec.repeats)
        tables = [
            {
                "agent": np.full(len(deals), name, object),
                "deal": self.spec.deals.numbers(deals),
                "repeat": repeats,
                "won": totals.won,
                **{column: totals.column(column) for column in _COLUMNS},
                "undecided": totals.undecided,
            }
            for name, totals in self.by_agent.items()
        ]
        names = tables[0] if tables else ()
        return {name: np.concatenate([table[name] for table in tables]) for name in names}

    def tables(self) -> list[Section]:
        """What `kabal evaluate` prints."""
        of_the_optimum = [shares(self.agents, self.optimum)] if self.spec.reshuffles else []
        return [win_rates(self.agents, self.spec), *of_the_optimum]

    def _repr_html_(self) -> str:
        failures = [f"{name} failed: {cause}" for name, cause in self.failed.items()]
        return as_html(self.spec.heading, [*self.tables(), ([], failures)])

    @property
    def optimum(self) -> dict[str, Any] | None:
        """The fair-play win rate, over the tableaux for which it is known."""
        _, optima = self._optima
        return {"win_rate": float(optima.mean()), "deals": len(optima)} if len(optima) else None

    def to_json(self) -> dict[str, Any]:
        agents = {name: asdict(standing) for name, standing in self.agents.items()}
        for standing in agents.values():
            standing.update({k: list(v) for k, v in standing.items() if isinstance(v, tuple)})
        spec = self.spec.to_json()
        return {**spec, "optimum": self.optimum, "agents": agents, "failed": self.failed}

    def _standing(self, totals: Totals) -> Standing:
        games, won = self.spec.games, self.spec.by_deal(totals.won)
        wins, undecided = int(np.count_nonzero(won)), int(np.count_nonzero(totals.undecided))
        not_lost = won | self.spec.by_deal(totals.undecided) if undecided else won
        share, share_interval = self._share_of_optimum(won, totals.ceiling)
        return Standing(
            wins=wins,
            win_rate=wins / games,
            interval=open_interval([independent(won)], [independent(not_lost)]),
            cards_left=None if totals.ceiling else totals.sum("cards_left") / games,
            score=None if totals.ceiling else totals.sum("score") / games,
            illegal=totals.sum("illegal"),
            undecided=undecided,
            seconds=totals.seconds,
            share_of_winnable=self._share_of_winnable(totals),
            share_of_optimum=share,
            share_of_optimum_interval=share_interval,
            ceiling=totals.ceiling,
            settings=totals.settings,
        )

    def _share_of_winnable(self, totals: Totals) -> float | None:
        winnable = next((other.won for other in self.by_agent.values() if other.ceiling), None)
        if winnable is None or not winnable.any():
            return None
        return int(np.count_nonzero(totals.won & winnable)) / int(np.count_nonzero(winnable))

    def _share_of_optimum(self, won: Flags, ceiling: bool) -> tuple[float | None, Interval | None]:
        known, optima = self._optima
        if not optima.any():
            return None, None
        rates = independent(won[known])
        most = np.inf if ceiling else 1.0  # what a fair player wins beyond the optimum is luck
        interval = ratio_interval(rates, np.resize(optima, len(rates)))
        return min(float(rates.mean() / optima.mean()), most), within(interval, (0, most))

    @cached_property
    def _optima(self) -> tuple[list[int], NDArray[np.float64]]:
        """The deals whose fair-play optimum is known, by index, and those optima."""
        rules, deals, known = self.spec.rules, self.spec.deals, {}
        if self.spec.reshuffles and isinstance(deals, NumberedDeals) and has_fair_optimum(rules):
            for index, number in enumerate(chain(*deals.ranges)):
                if (optimum := known_optimum(rules, number)) is not None:
                    known[index] = optimum
        return list(known), np.array(list(known.values()), float)
