"""`kabal evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from kabal.cli.console import err
from kabal.cli.options import (
    AgentsOption,
    DealsOption,
    GameArgument,
    JobsOption,
    JsonOption,
    RuleOption,
    SchedulerOption,
    SeedOption,
    agent_names,
    chosen_rules,
)
from kabal.cli.searching import (
    MemoryOption,
    NodesOption,
    PlannerNodesOption,
    chosen_budget,
    policies_print_aside,
    progress,
    stoppable,
)
from kabal.cli.tables import print_result
from kabal.core.errors import InputError
from kabal.evaluate.evaluation import Work, run_evaluation
from kabal.evaluate.players import Player, player_for
from kabal.evaluate.result import Result
from kabal.evaluate.spec import EvaluationSpec, spec_for
from kabal.solvers.solution import Budget


def evaluate(
    game: GameArgument,
    agents: AgentsOption = "random,greedy,ppo,solver",
    deals: DealsOption = "1-10000",
    reshuffles: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Play each tableau under N orders of its stock."),
    ] = None,
    seed: SeedOption = 0,
    rule: RuleOption = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Save here. Run again to go on, or to add agents."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace what --out holds for these agents.")
    ] = False,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    batch: Annotated[
        int | None, typer.Option(min=1, max=2**20, help="Games that an agent is given at once.")
    ] = None,
    nodes: NodesOption = Budget.nodes,
    memory: MemoryOption = None,
    planner_nodes: PlannerNodesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Play agents on the same deals, and compare their win rates."""
    rules, budget = chosen_rules(game, rule), chosen_budget(nodes, memory)
    spec = spec_for(rules, deals, seed, reshuffles)
    with stoppable("Run the same command to go on." if out else ""), policies_print_aside():
        players = [player_for(n, n, rules, budget, planner_nodes) for n in agent_names(agents)]
        result = run_with_progress(spec, players, Work(jobs, scheduler, batch), out, overwrite)
    if as_json:
        print(json.dumps(result.to_json(), indent=2))
    else:
        print_result(result)
    if out and result.agents:
        err.print(f"Saved in {out}.", style="dim")
    refuse_failures(result.failed)


def run_with_progress(
    spec: EvaluationSpec,
    players: list[Player],
    work: Work,
    out: Path | None = None,
    overwrite: bool = False,
) -> Result:
    begun = set()
    with progress() as show:

        def tell(name: str, done: int, games: int) -> None:
            if done and name not in begun:
                err.print(f"{name}: {done:,} of {games:,} games kept from {out}.", style="dim")
            begun.add(name)
            show(name, done / games)

        return run_evaluation(spec, players, work, out, overwrite, tell)


def refuse_failures(failed: dict[str, str]) -> None:
    if failed:
        raise InputError("\n".join(f"the agent {n} failed: {why}" for n, why in failed.items()))
