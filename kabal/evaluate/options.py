"""The arguments that `evaluate`, `evaluate_games`, `regret`, `dataset` and their commands share."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from os import PathLike
from typing import Any

from kabal.agents.custom import Networks
from kabal.core.errors import InputError, whole_number
from kabal.games.engine.views import MEMORY
from kabal.solvers.solution import Budget


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each is the flag of the same name. An agent takes what applies to it."""

    reshuffles: int | None = None
    seed: int = 0
    view: str = MEMORY

    out: str | PathLike[str] | None = None
    overwrite: bool = False
    resume: bool = False
    """Vouches that the user's own policies are those whose rows `out` holds."""

    jobs: int | None = 1
    """None is every core. Neither this nor the next two changes a result."""
    scheduler: str | None = None
    batch: int | None = None

    nodes: int = Budget.nodes
    memory: int | None = None
    """In bytes. None leaves the solver and the search for exact values their own defaults."""
    planner_nodes: int | None = None
    search_nodes: int | None = None
    network: Networks | None = None

    def __post_init__(self) -> None:
        for name in ("jobs", "batch"):
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, whole_number(name, given, 1))
        if self.resume and self.overwrite:
            raise InputError("--resume keeps saved work and --overwrite replaces it; give one")
        if self.resume and self.out is None:
            raise InputError("--resume goes on with a saved folder; name it with --out")

    @property
    def budget(self) -> Budget:
        """The solver's."""
        return Budget(self.nodes) if self.memory is None else Budget(self.nodes, self.memory)


def split_options(keywords: Mapping[str, Any]) -> tuple[Options, dict[str, Any]]:
    """The options among a function's keywords, and the rest, which are the game's switches."""
    names = {field.name for field in fields(Options)}
    switches = {name: value for name, value in keywords.items() if name not in names}
    return Options(**{name: keywords[name] for name in names & set(keywords)}), switches
