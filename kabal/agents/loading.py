"""Agents by name: built in, trained, or a user's own."""

from dataclasses import dataclass
from enum import Enum, auto
from os import PathLike
from pathlib import Path
from typing import Any

from kabal.agents.baselines import Greedy, random_agent
from kabal.agents.calling import Agent
from kabal.core.errors import InputError, unknown
from kabal.games.catalogue import game_name, rules_for
from kabal.games.layouts import Family
from kabal.games.rules import Rules

AgentSpec = str | PathLike[str] | Agent

SHIPPED = Path(__file__).with_name("ppo") / "shipped"
SOLVER = "solver"
"""Not an agent, since it is given the deal: commands that offer it handle it themselves."""


class Kind(Enum):
    RANDOM = auto()
    GREEDY = auto()
    NETWORK = auto()
    PLANNER = auto()
    SOLVER = auto()
    IMPORTED = auto()
    CALLABLE = auto()


BUILT_IN = {
    "random": Kind.RANDOM,
    "greedy": Kind.GREEDY,
    "ppo": Kind.NETWORK,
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

    def weights_folder(self, rules: Rules) -> Path:
        return self.folder or SHIPPED / game_name(rules)

    def load(self, rules: Rules, nodes: int | None = None) -> Agent:
        """`nodes` is the planner's budget. Each kind is imported only when it is asked for."""
        match self.kind:
            case Kind.RANDOM:
                return random_agent
            case Kind.GREEDY:
                return Greedy(rules)
            case Kind.NETWORK:
                from kabal.agents.ppo.agent import trained_agent

                return trained_agent(self.name, self.weights_folder(rules), rules)
            case Kind.PLANNER:
                return _planner(rules, nodes)
            case Kind.IMPORTED:
                from kabal.agents.custom import load_callable

                return load_callable(self.name)
            case Kind.CALLABLE if self.function is not None:
                return self.function
        raise InputError("solver is given the whole deal, so it is no agent; use kabal.solve")


def name_of(agent: AgentSpec) -> str:
    return getattr(agent, "__name__", type(agent).__name__) if callable(agent) else str(agent)


def source_of(agent: AgentSpec) -> Source:
    name = name_of(agent)
    if callable(agent):
        return Source(Kind.CALLABLE, name, function=agent)
    if kind := {**BUILT_IN, SOLVER: Kind.SOLVER}.get(name):
        return Source(kind, name)
    if name and Path(name).is_dir():
        return Source(Kind.NETWORK, name, Path(name).resolve())
    if ":" in name:
        return Source(Kind.IMPORTED, name)
    raise unknown("agent", name, [*BUILT_IN, SOLVER, "a run folder", "or module:callable"])


def load_agent(name: str | PathLike[str], game: str | Rules, **switches: Any) -> Agent:
    """A built-in agent, a run folder's, or `module:callable`, ready to play `game`."""
    return agent_for(name, rules_for(game, **switches))


def agent_for(name: AgentSpec, rules: Rules, *, nodes: int | None = None) -> Agent:
    return source_of(name).load(rules, nodes)


def _planner(rules: Rules, nodes: int | None) -> Agent:
    if rules.layout.family == Family.GOLF:
        from kabal.agents.planners.golf.planner import GolfPlanner

        return GolfPlanner(rules, nodes)
    from kabal.agents.planners.pyramid.planner import PyramidPlanner

    return PyramidPlanner(rules, nodes)
