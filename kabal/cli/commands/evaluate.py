"""`kabal evaluate`."""

import json
from contextlib import ExitStack
from typing import Annotated

import typer

from kabal.cli import flags
from kabal.cli.console import err, policies_print_aside
from kabal.cli.parsing import (
    agent_names,
    chosen_budget,
    switches_in,
)
from kabal.cli.progress import agents_progress
from kabal.cli.stopping import GO_ON, stoppable
from kabal.cli.tables import note_earlier, print_result
from kabal.evaluate.evaluation import Work
from kabal.evaluate.players.player import AgentOptions, refuse_failures
from kabal.evaluate.several import ALL, all_saved_in, evaluations_for, folders_for
from kabal.games.engine.views import MEMORY
from kabal.solvers.solution import Budget


def evaluate(
    game: Annotated[
        str, typer.Argument(metavar="GAME", help="A name from `kabal games`, a comma list, or all.")
    ],
    agents: flags.Agents = "random,greedy,ppo,solver",
    deals: flags.Deals = "1-10000",
    reshuffles: flags.Reshuffles = None,
    seed: flags.Seed = 0,
    rule: flags.Rule = None,
    out: flags.Results = None,
    overwrite: flags.Overwrite = False,
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    batch: flags.Batch = None,
    nodes: flags.Nodes = Budget.nodes,
    memory: flags.Memory = None,
    planner_nodes: flags.PlannerNodes = None,
    search_nodes: flags.SearchNodes = None,
    network: flags.Network = None,
    view: flags.View = MEMORY,
    as_json: flags.Json = False,
) -> None:
    """Play agents on the same deals, and compare their win rates."""
    several, names, switches = game == ALL or "," in game, agent_names(agents), switches_in(rule)
    options = AgentOptions(chosen_budget(nodes, memory), planner_nodes, search_nodes, network, view)
    work, folders = Work(jobs, scheduler, batch), folders_for(game, out) if several else {game: out}
    results: list[dict] = []
    failed: dict[str, str] = {}
    with stoppable(GO_ON if out else ""), ExitStack() as held:
        with policies_print_aside(), agents_progress(None) as tell:
            plans = evaluations_for(
                folders, switches, names, deals, seed, reshuffles, options, work
            )
            held.enter_context(all_saved_in(plans, folders, overwrite, tell))
        for name, evaluation in plans.items():
            with policies_print_aside(), agents_progress(folders[name]) as tell:
                result = evaluation.run(tell)
            note_earlier(result.agents, names)
            if not as_json:
                print(end="\n" * bool(results))
                print_result(result)
            results.append(result.to_json())
            failed |= {f"{a} in {name}" if several else a: why for a, why in result.failed.items()}
    if as_json:
        print(json.dumps(results if several else results[0], indent=2))
    if out and any(result["agents"] for result in results):
        err.print(f"Saved in {out}.", style="dim")
    refuse_failures(failed)
