"""A player in an evaluation: an agent or the solver, in a form that can be sent to any worker."""

import hashlib
import json
import os
import sys
import threading
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import perf_counter
from typing import Any
from uuid import uuid4

import numpy as np

from kabal.agents.calling import Agent, AgentError, Caller, ask
from kabal.agents.loading import AgentSpec, Kind, Source, name_of, source_of
from kabal.agents.trained_runs import networks_for, runs_matching
from kabal.core.errors import InputError
from kabal.core.keys import Keys, keys_from
from kabal.core.signals import work_time
from kabal.evaluate.options import Options
from kabal.evaluate.players.imports import forget_for_player, forget_if_edited, module_checksum
from kabal.evaluate.players.playing import Episodes, play_deals, solve_deals
from kabal.evaluate.solving import solver_batch
from kabal.evaluate.spec import Batch
from kabal.games.engine.batch import Actions, observe_all, start_all
from kabal.games.engine.observation import Observations
from kabal.games.engine.position import Mask
from kabal.games.engine.views import MEMORY, checked_view, in_view
from kabal.games.rules import Rules
from kabal.solvers.solution import MIN_MEMORY, Budget

Agents = AgentSpec | Iterable[AgentSpec] | Mapping[str, AgentSpec]

_one_at_a_time = threading.RLock()  # a user's policy need not be safe for threads


class _Ready(threading.local):
    """Each thread keeps the agent that it last loaded."""

    token: str | None = None
    agent: Agent


_ready = _Ready()


@dataclass(frozen=True)
class Player:
    name: str
    source: Source
    rules: Rules
    budget: Budget = field(default_factory=Budget)
    nodes: int | None = None
    """The budget per move of the planner or of `search`."""
    origin: dict[str, Any] = field(default_factory=dict)
    """The checksum of its weights or its module, and for a run, how it was trained."""
    own: bool = False
    """Whether it runs a user's code, of which we know nothing."""
    view: str = MEMORY
    loaded: list[Agent] | None = field(default_factory=list, repr=False, compare=False)
    """An agent that no thread has taken yet. None in any other process than the player's own."""
    cwd: str = field(default_factory=os.getcwd)
    token: str = field(default_factory=lambda: uuid4().hex)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"loaded": None}

    @property
    def ceiling(self) -> bool:
        return self.source.kind == Kind.SOLVER

    @property
    def searches(self) -> bool:
        return self.source.kind in (Kind.SOLVER, Kind.PLANNER)

    @property
    def policy(self) -> bool:
        """Whether it is a user's callable, which may draw random numbers of its own."""
        return self.source.kind in (Kind.IMPORTED, Kind.CALLABLE)

    @property
    def recognisable(self) -> bool:
        """Whether its `settings` say which agent it is. Those of a Python callable do not."""
        code = "sha256" if self.source.kind == Kind.IMPORTED else "network_sha256"
        return not self.own or code in self.origin

    @property
    def settings(self) -> dict[str, Any]:
        """Whatever decides its results, apart from the spec."""
        if self.ceiling:
            return {"nodes": self.budget.nodes, "memory": self.budget.memory}
        budgeted = self.source.kind in (Kind.PLANNER, Kind.SEARCH)
        return {**self.origin, "nodes": self.nodes} if budgeted else self.origin

    def batch_size(self, games: int) -> int:
        """Never a matter of the workers, so even rounding in a network comes out the same."""
        if self.searches:
            return solver_batch(games) if self.ceiling else min(solver_batch(games), 8)
        batches = 4 if self.source.kind == Kind.SEARCH else 16  # it makes many calls for each move
        return min(max(games // batches, 32), 1024)

    def play(self, batch: Batch, seed: int) -> Episodes:
        cards, numbers, repeats = batch
        if self.ceiling:
            if _ready.token != self.token:  # the first call imports the family's solver
                solve_deals(self.rules, cards[:1], Budget(nodes=1, memory=MIN_MEMORY))
                _ready.token = self.token
            return solve_deals(self.rules, cards, self.budget)
        with self._alone():
            if _ready.token != self.token:
                self._warm_up(batch)
            # A user's code is timed by the wall, since it may work on other threads or on a GPU.
            clock = perf_counter if self.own else work_time
            agent = _ready.agent
            return play_deals(self.rules, agent, cards, numbers, seed, repeats, clock, self.view)

    def act(self, observations: Observations, masks: Mask, keys: Keys) -> Actions:
        """Its action in each of some positions, outside any game."""
        with self._alone():
            if _ready.token != self.token:
                _ready.agent, _ready.token = self._load(), self.token
            caller = Caller(_ready.agent)
            actions = caller.ask(in_view(self.rules, observations, self.view), masks, keys)
        if caller.remembers:
            raise AgentError("keeps a state, so it needs whole games of its own; give --deals")
        return actions

    def _alone(self) -> AbstractContextManager[Any]:
        return _one_at_a_time if self.own else nullcontext()

    def _warm_up(self, batch: Batch) -> None:
        """A first call may load a model or trace a graph, so it is made off the clock."""
        agent = self._load()
        observations, masks = observe_all(self.rules, start_all(self.rules, batch.cards))
        if not self.searches and (going := masks.any(axis=1)).any():
            seen = in_view(self.rules, observations[going], self.view)
            ask(agent, seen, masks[going], keys_from(batch.numbers[going]))
        _ready.agent, _ready.token = agent, self.token

    def _load(self) -> Agent:
        """An agent for this thread alone, since a planner or a network has scratch space."""
        if self.loaded is not None:
            with suppress(IndexError):
                return self.loaded.pop()
        elif self.own and (module := self.source.module):
            if self.cwd not in sys.path:
                sys.path.append(self.cwd)
            forget_for_player(self.token, module, self.cwd)
        try:
            return self.source.load(self.rules, self.nodes, self.view)
        except InputError as error:
            raise AgentError(f"could not be loaded by a worker: {error}") from error


def check_name(name: str) -> str:
    if not name.isprintable() or not name.strip():
        raise InputError(f"a player's name must be printable text on one line, not {name!r}")
    return name


def named_agents(agents: Any, game: str = "{game}") -> dict[str, AgentSpec]:
    """From one agent, a list of them, or a mapping that gives them names.

    A pattern stands for the runs that it matches, and `{game}` for `game`.
    """
    if isinstance(agents, Mapping):
        given = [(str(name), agent) for name, agent in agents.items()]
    else:
        single = isinstance(agents, str) or not np.iterable(agents) or callable(agents)
        given = [(name_of(agent), agent) for agent in ([agents] if single else agents)]
    pairs = [pair for name, agent in given for pair in _expanded(name, agent, game)]
    named: dict[str, AgentSpec] = {}
    for name, agent in pairs:
        if name in named:
            raise InputError(f"two agents are called {name}; pass a dict to name them yourself")
        check_name(name)
        if not isinstance(agent, str | os.PathLike) and not callable(agent):
            raise InputError(f"the agent {name} is neither a name nor a callable")
        named[name] = agent
    return named


def _expanded(name: str, agent: AgentSpec, game: str) -> list[tuple[str, AgentSpec]]:
    if isinstance(agent, os.PathLike):
        return [(name, Path(os.fspath(agent).replace("{game}", game)))]
    if not isinstance(agent, str):
        return [(name, agent)]
    if (runs := runs_matching(in_game := agent.replace("{game}", game))) == [in_game]:
        return [(name, in_game)]
    # A run keeps `{game}` in its name, so that a report gives it one column for all the games.
    prefix, holes = f"{name}:" * (name != agent), agent.count("{game}")
    return [(prefix + "{game}".join(run.rsplit(game, holes)), run) for run in runs]


def players_for(agents: Agents, rules: Rules, options: Options) -> list[Player]:
    """Loads each agent, so that a bad one is refused before any work."""
    if not (named := named_agents(agents)):
        raise InputError("there is no agent to evaluate; give at least one, such as greedy")
    options = replace(options, network=networks_for(named.values(), options.network))
    return [_player(name, agent, rules, options) for name, agent in named.items()]


def refuse_failures(failed: Mapping[str, str]) -> None:
    """`failed` says what went wrong with each agent."""
    if failed:
        raise InputError("\n".join(f"the agent {n} failed: {why}" for n, why in failed.items()))


def _player(name: str, agent: AgentSpec, rules: Rules, options: Options) -> Player:
    source, view = source_of(agent, options.network), checked_view(options.view)
    nodes = options.search_nodes if source.kind == Kind.SEARCH else options.planner_nodes
    if source.module:
        forget_if_edited(source.module)
    loaded = [] if source.kind == Kind.SOLVER else [source.load(rules, nodes, view)]
    own, origin = source.kind in (Kind.IMPORTED, Kind.CALLABLE), dict[str, Any]()
    if source.kind in (Kind.NETWORK, Kind.SEARCH):
        own, origin = _about_weights(source.weights_folder(rules))
    if source.kind == Kind.SEARCH and "recipe" in origin:  # not one more seed of the network alone
        origin["recipe"] += f" searched {nodes}"
    if own and source.module and (checksum := module_checksum(source.module)):
        origin["network_sha256" if origin else "sha256"] = checksum
    return Player(name, source, rules, options.budget, nodes, origin, own, view, loaded)


def _about_weights(folder: Path) -> tuple[bool, dict[str, Any]]:
    """Whether they are of a user's own network, and their `origin`.

    Runs with one `recipe` were trained alike, and differ only by their `seed`. One that was stopped
    has its `progress`.
    """
    from kabal.agents.networks.weights import CUSTOM, DESCRIPTION, TENSORS, read_tensors

    described = json.loads((folder / DESCRIPTION).read_bytes())
    origin: dict[str, Any] = {"sha256": _checksum((folder / TENSORS).read_bytes())}
    with suppress(OSError, ValueError, KeyError, TypeError):  # weights need no run to play
        run = json.loads((folder / "run.json").read_bytes())
        seed, recipe = int(run["settings"]["seed"]), [run["rules"], {**run["settings"], "seed": 0}]
        recipe += [run["network"]] if run.get("network") else []
        origin |= {"seed": seed, "recipe": _checksum(json.dumps(recipe, sort_keys=True).encode())}
    with suppress(ValueError, KeyError, TypeError):
        training = described["training"]
        checkpoint = folder / "checkpoint.safetensors"
        if "progress" not in training and checkpoint.exists():  # in 0.1.0 only that had it
            training = read_tensors(checkpoint)[1]["status"]
        if training["progress"] < 1:
            origin["progress"] = training["progress"]
    return described["network"].get("architecture") == CUSTOM, origin


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
