"""Positions with exact action values, for offline RL and for testing value networks."""

from dataclasses import replace
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kabal.agents.custom import NetworkSpec
from kabal.core.files import write_json
from kabal.core.ownership import write_output
from kabal.deals.sets import DealSpec, for_training
from kabal.evaluate.evaluation import Evaluation, Progress, Work, no_progress
from kabal.evaluate.players.player import AgentOptions, Agents
from kabal.evaluate.saved.reading import DATASET, DATASET_DESCRIPTION, GAMES
from kabal.evaluate.spec import spec_for
from kabal.games.catalogue import rules_for
from kabal.games.engine.batch import observe_all
from kabal.games.engine.views import MEMORY, in_view
from kabal.games.rules import Rules
from kabal.regrets.decisions import replay, tableaux_in
from kabal.regrets.labels import Labels
from kabal.regrets.measuring import fair_players, labelled
from kabal.regrets.summary import FORMAT
from kabal.solvers.fair.optimum import DEFAULT_MEMORY
from kabal.solvers.solution import Budget

RESHUFFLES = 16
"""By default. The search is nearly all the cost, and it is the same for any number of games."""


def dataset(
    game: str | Rules,
    deals: DealSpec,
    out: str | PathLike[str],
    *,
    agents: Agents = ("greedy", "ppo"),
    reshuffles: int | None = RESHUFFLES,
    seed: int = 0,
    test_deals: bool = False,
    overwrite: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
    memory: int = DEFAULT_MEMORY,
    planner_nodes: int | None = None,
    search_nodes: int | None = None,
    network: NetworkSpec | None = None,
    view: str = MEMORY,
    progress: Progress = no_progress,
    **switches: Any,
) -> Path:
    """Save every position of the agents' games as `kabal dataset` does, and return the file.

    It is taken to be for training, unless `test_deals` lets it hold deals that are for testing.
    """
    rules = rules_for(game, **switches)
    players = fair_players(
        agents, rules, AgentOptions(Budget(), planner_nodes, search_nodes, network, view)
    )
    spec = spec_for(rules, deals, seed, reshuffles, view)
    if not test_deals:
        spec = replace(spec, deals=for_training(spec.deals))
    evaluation = Evaluation(spec, players, Work(jobs, scheduler))
    with labelled(evaluation, out, overwrite, memory, progress) as labels:
        arrays = arrays_of(labels)
        write_output(labels.folder / DATASET, as_npz(**arrays))
        about = {"format": FORMAT, "agents": labels.names, "positions": len(arrays["actions"])}
        write_json(labels.folder / DATASET_DESCRIPTION, spec.to_json() | about)
        return labels.folder / DATASET


def as_npz(**arrays: Any) -> bytes:
    np.savez_compressed(packed := BytesIO(), **arrays)
    return packed.getvalue()


def arrays_of(labels: Labels) -> dict[str, NDArray]:
    """A row per move: agent by agent, game by game, in the order of play."""
    rules, parts, seen = labels.spec.rules, [], []
    for name in labels.names:
        parts.append(labels.decisions(name))
        for batch, lines in tableaux_in(labels.folder / GAMES, labels.spec, [name]):
            seen.append(observe_all(rules, replay(rules, batch, lines[name])[0]))
    decisions = np.concatenate(parts)
    observations, masks = map(np.concatenate, zip(*seen, strict=True))
    return {
        "observations": in_view(rules, observations, labels.spec.view),
        "masks": masks,
        "action_values": decisions["values"],
        "actions": decisions["action"],
        "agent": np.repeat(np.arange(len(parts), dtype=np.int16), list(map(len, parts))),
        **{name: decisions[name] for name in ("deal", "repeat", "move")},
    }
