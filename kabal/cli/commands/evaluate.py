"""`kabal evaluate`."""

import json

from kabal.cli.console import err
from kabal.cli.options import (
    AgentsOption,
    BatchOption,
    DealsOption,
    GameArgument,
    JobsOption,
    JsonOption,
    NetworkOption,
    OverwriteOption,
    ReshufflesOption,
    ResultsOption,
    RuleOption,
    SchedulerOption,
    SeedOption,
    ViewOption,
    agent_names,
    chosen_rules,
)
from kabal.cli.searching import (
    MemoryOption,
    NodesOption,
    PlannerNodesOption,
    SearchNodesOption,
    agents_progress,
    chosen_budget,
    policies_print_aside,
    refuse_failures,
    stoppable,
)
from kabal.cli.tables import print_result
from kabal.evaluate.evaluation import Work, players_for, run_evaluation
from kabal.evaluate.players import AgentOptions
from kabal.evaluate.spec import spec_for
from kabal.games.engine.views import MEMORY
from kabal.solvers.solution import Budget


def evaluate(
    game: GameArgument,
    agents: AgentsOption = "random,greedy,ppo,solver",
    deals: DealsOption = "1-10000",
    reshuffles: ReshufflesOption = None,
    seed: SeedOption = 0,
    rule: RuleOption = None,
    out: ResultsOption = None,
    overwrite: OverwriteOption = False,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    batch: BatchOption = None,
    nodes: NodesOption = Budget.nodes,
    memory: MemoryOption = None,
    planner_nodes: PlannerNodesOption = None,
    search_nodes: SearchNodesOption = None,
    network: NetworkOption = None,
    view: ViewOption = MEMORY,
    as_json: JsonOption = False,
) -> None:
    """Play agents on the same deals, and compare their win rates."""
    rules, budget = chosen_rules(game, rule), chosen_budget(nodes, memory)
    spec = spec_for(rules, deals, seed, reshuffles, view)
    with stoppable("Run the same command to go on." if out else ""), policies_print_aside():
        players = players_for(
            agent_names(agents),
            rules,
            AgentOptions(budget, planner_nodes, search_nodes, network, view),
        )
        with agents_progress(out) as tell:
            result = run_evaluation(
                spec, players, Work(jobs, scheduler, batch), out, overwrite, tell
            )
    if as_json:
        print(json.dumps(result.to_json(), indent=2))
    else:
        print_result(result)
    if out and result.agents:
        err.print(f"Saved in {out}.", style="dim")
    refuse_failures(result.failed)
