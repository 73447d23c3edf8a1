"""Agents by name: built in, trained, or a user's own."""

import os
import re
from dataclasses import dataclass
from enum import Enum, auto
from os import PathLike
from pathlib import Path
from typing import Any

from kabal.agents.baselines import Greedy, random_agent
from kabal.agents.calling import Agent
from kabal.agents.custom import Networks, NetworkSpec, load_callable
from kabal.agents.search import Search
from kabal.agents.trained_runs import SEARCH, network_of
from kabal.core.errors import InputError, unknown, whole_number
from kabal.games.catalogue import game_name, rules_for
from kabal.games.engine.views import MEMORY
from kabal.games.layouts import Family
from kabal.games.rules import Rules

AgentSpec = str | PathLike[str] | Agent

SHIPPED = Path(__file__).with_name("networks") / "shipped"
SOLVER = "solver"
"""Not an agent, since it is given the deal: commands that offer it handle it themselves."""
FOR_THE_SCORE = "ppo-score"
_MOST_NODES = 10**12


class Kind(Enum):
    RANDOM = auto()
    GREEDY = auto()
    NETWORK = auto()
    SEARCH = auto()
    PLANNER = auto()
    SOLVER = auto()
    IMPORTED = auto()
    CALLABLE = auto()


BUILT_IN = {
    "random": Kind.RANDOM,
    "greedy": Kind.GREEDY,
    "ppo": Kind.NETWORK,
    FOR_THE_SCORE: Kind.NETWORK,
    "search": Kind.SEARCH,
    "planner": Kind.PLANNER,
}


@dataclass(frozen=True)
class Source:
    """What an agent's name stands for, in a form that can be sent to any worker."""

    kind: Kind
    name: str
    folder: Path | None = None
    """Of a network's weights. None for those shipped, which each worker has in its own place."""
    function: Agent | None = None
    network: NetworkSpec | None = None
    """For weights that are not of a built-in architecture."""

    @property
    def module(self) -> str | None:
        """The user's module that it may import."""
        named = self.name if self.kind == Kind.IMPORTED else self.network
        return named.partition(":")[0] if isinstance(named, str) else None

    def weights_folder(self, rules: Rules) -> Path:
        if self.folder is None and self.name == FOR_THE_SCORE:
            if not (folder := SHIPPED / f"{rules.layout.name}-score").is_dir():
                raise InputError(
                    f"{self.name} plays only golf; "
                    f"train one with `kabal train {game_name(rules)} --objective score`"
                )
            return folder
        return self.folder or SHIPPED / game_name(rules)

    def load(self, rules: Rules, nodes: int | None = None, view: str = MEMORY) -> Agent:
        """`nodes` is a search's budget. Each kind is imported only when it is asked for."""
        if nodes is not None and self.kind in (Kind.PLANNER, Kind.SEARCH):
            nodes = whole_number(f"the nodes of {self.name}", nodes, 1, _MOST_NODES)
        match self.kind:
            case Kind.RANDOM:
                return random_agent
            case Kind.GREEDY:
                return Greedy(rules)
            case Kind.NETWORK | Kind.SEARCH:
                from kabal.agents.networks.agent import trained_agent

                agent = trained_agent(self.name, self.weights_folder(rules), rules, self.network)
                if agent.view == MEMORY:
                    self._require_memory(view)
                elif self.kind == Kind.SEARCH:
                    raise InputError(
                        f"{self.name} needs a run that was trained with memory in view"
                    )
                return agent if self.kind == Kind.NETWORK else Search(rules, agent.values, nodes)
            case Kind.PLANNER:
                self._require_memory(view)
                return _planner(rules, nodes)
            case Kind.IMPORTED:
                return load_callable(self.name)
            case Kind.CALLABLE if self.function is not None:
                return self.function
        raise InputError("solver is given the whole deal, so it is no agent; use kabal.solve")

    def _require_memory(self, view: str) -> None:
        if view != MEMORY:
            raise InputError(
                f"{self.name} needs to know which cards have gone, so it cannot play with "
                f"view={view}; random, greedy and runs trained with --view {view} can"
            )


def name_of(agent: AgentSpec) -> str:
    return getattr(agent, "__name__", type(agent).__name__) if callable(agent) else str(agent)


def source_of(agent: AgentSpec, network: Networks | None = None) -> Source:
    name = name_of(agent)
    if callable(agent):
        return Source(Kind.CALLABLE, name, function=agent)
    # A Path is always a folder, since it drops the ./ that tells ./search from the agent.
    if isinstance(agent, str) and (kind := {**BUILT_IN, SOLVER: Kind.SOLVER}.get(name)):
        return Source(kind, name)
    for kind, folder in ((Kind.NETWORK, name), (Kind.SEARCH, name.removeprefix(SEARCH))):
        if folder and os.path.isdir(folder):
            return Source(
                kind, name, Path(folder).resolve(), network=network_of(Path(folder), network)
            )
    if name.startswith(SEARCH) and not re.fullmatch(r"search:[\w.]+", name):
        raise InputError(f"{name} searches over a run, and {folder!r} is no folder")
    if ":" in name:
        return Source(Kind.IMPORTED, name)
    others = ["a run folder", "search:FOLDER", "or module:callable"]
    raise unknown("agent", name, [*BUILT_IN, SOLVER, *others])


def load_agent(
    name: str | PathLike[str],
    game: str | Rules,
    *,
    network: Networks | None = None,
    nodes: int | None = None,
    **switches: Any,
) -> Agent:
    """A built-in agent, a run folder's, `search:FOLDER` or `module:callable`, ready to play `game`.

    A run with a `network` of its own needs it named again. `nodes` is the budget per move of
    `search` or `planner`.
    """
    return agent_for(name, rules_for(game, **switches), nodes=nodes, network=network)


def agent_for(
    name: AgentSpec,
    rules: Rules,
    *,
    nodes: int | None = None,
    network: Networks | None = None,
    view: str = MEMORY,
) -> Agent:
    return source_of(name, network).load(rules, nodes, view)


def _planner(rules: Rules, nodes: int | None) -> Agent:
    if rules.layout.family == Family.GOLF:
        from kabal.agents.planners.golf.planner import GolfPlanner

        return GolfPlanner(rules, nodes)
    from kabal.agents.planners.pyramid.planner import PyramidPlanner

    return PyramidPlanner(rules, nodes)
