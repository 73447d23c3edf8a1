"""`kabal dataset`."""

from pathlib import Path
from typing import Annotated

import typer

from kabal.cli import flags
from kabal.cli.console import out as console
from kabal.cli.console import policies_print_aside
from kabal.cli.parsing import (
    agent_names,
    chosen_rules,
    size_in_bytes,
)
from kabal.cli.progress import agents_progress
from kabal.cli.stopping import GO_ON, stoppable
from kabal.games.engine.views import MEMORY
from kabal.regrets.dataset import RESHUFFLES
from kabal.regrets.dataset import dataset as save_dataset


def dataset(
    game: flags.Game,
    deals: Annotated[str, flags.deals("train:N, numbers over 100000, a file, or cards.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Save here. Run again to go on.")],
    agents: flags.Agents = "greedy,ppo",
    reshuffles: flags.Reshuffles = RESHUFFLES,
    seed: flags.Seed = 0,
    test_deals: Annotated[
        bool,
        typer.Option("--test-deals", help="Allow deals 1-100000 and fresh:N. Never train on it."),
    ] = False,
    rule: flags.Rule = None,
    overwrite: flags.Overwrite = False,
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    memory: flags.ExactMemory = "8GB",
    planner_nodes: flags.PlannerNodes = None,
    search_nodes: flags.SearchNodes = None,
    network: flags.Network = None,
    view: flags.View = MEMORY,
) -> None:
    """Golf: save the positions of agents' games with exact action values."""
    with stoppable(GO_ON), policies_print_aside(), agents_progress(out) as tell:
        path = save_dataset(
            chosen_rules(game, rule),
            deals,
            out,
            agents=agent_names(agents),
            reshuffles=reshuffles,
            seed=seed,
            test_deals=test_deals,
            overwrite=overwrite,
            jobs=jobs,
            scheduler=scheduler,
            memory=size_in_bytes(memory),
            planner_nodes=planner_nodes,
            search_nodes=search_nodes,
            network=network,
            view=view,
            progress=tell,
        )
    console.print(f"Saved {path}. Read it with numpy.load.", soft_wrap=True)
