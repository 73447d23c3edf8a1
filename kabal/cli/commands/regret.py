"""`kabal regret`."""

import json
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from kabal.cli import flags
from kabal.cli.console import err, policies_print_aside
from kabal.cli.console import out as console
from kabal.cli.parsing import (
    agent_names,
    chosen_rules,
    size_in_bytes,
)
from kabal.cli.progress import agents_progress
from kabal.cli.stopping import GO_ON, stoppable
from kabal.cli.tables import note_earlier, print_note, print_table
from kabal.evaluate.players.player import refuse_failures
from kabal.evaluate.wording import percent, span
from kabal.games.engine.views import MEMORY
from kabal.regrets import measuring
from kabal.regrets.summary import AgentRegret, Regret

Points = Callable[[float], str]


def regret(
    game: flags.Game,
    agents: flags.Agents = "greedy,ppo",
    deals: Annotated[
        str | None,
        flags.deals("The agents play these, and each is searched once.", "the shipped positions"),
    ] = None,
    positions: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Ask about a sample of this many shipped positions, chosen by --seed.",
            show_default="all",
        ),
    ] = None,
    reshuffles: flags.Reshuffles = None,
    seed: flags.Seed = 0,
    rule: flags.Rule = None,
    out: flags.Results = None,
    overwrite: flags.Overwrite = False,
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    batch: flags.Batch = None,
    memory: flags.ExactMemory = "8GB",
    planner_nodes: flags.PlannerNodes = None,
    search_nodes: flags.SearchNodes = None,
    network: flags.Network = None,
    view: flags.View = MEMORY,
    as_json: flags.Json = False,
) -> None:
    """Golf: the exact win probability that agents give up, and where."""
    with stoppable(GO_ON if out else ""), policies_print_aside(), agents_progress(out) as tell:
        found = measuring.regret(
            chosen_rules(game, rule),
            agent_names(agents),
            deals,
            positions=positions,
            reshuffles=reshuffles,
            seed=seed,
            out=out,
            overwrite=overwrite,
            jobs=jobs,
            scheduler=scheduler,
            batch=batch,
            memory=size_in_bytes(memory),
            planner_nodes=planner_nodes,
            search_nodes=search_nodes,
            network=network,
            view=view,
            progress=tell,
        )
    note_earlier(found.agents, agent_names(agents))
    if as_json:
        print(json.dumps(found.to_json(), indent=2))
    elif found.agents:
        _print_regret(found)
        if out and deals:
            _print_costliest(found, out)
    if out:
        err.print(f"Saved in {out}.", style="dim")
    refuse_failures(found.failed)


def _print_regret(found: Regret) -> None:
    agents, own_games = found.agents.items(), not found.shipped_positions
    points = partial(_points, digits=2 if own_games else 3)
    console.print(found.heading, style="bold", soft_wrap=True)
    print_table([{"agent": name, **_totals(agent, own_games, points)} for name, agent in agents])
    console.print("\nRegret by cards drawn, and by kind", style="bold")
    illegal = any(agent.by_kind["illegal"] for _, agent in agents)
    print_table([{"agent": name, **_parts(agent, illegal, points)} for name, agent in agents])
    print_note(f"\nRegret is the win probability given up per {found.per}, in percentage points.")
    print_note("Mistakes are counted among the decisions in which one was possible.")
    if own_games:
        print_note(f"Best play without seeing the stock wins {percent(found.optimum)} here.")
    else:
        print_note(
            "Other agents reached these positions. "
            "For the regret per game, in an agent's own games, add --deals."
        )


def _totals(agent: AgentRegret, own_games: bool, points: Points) -> dict[str, str]:
    row = {"regret": points(agent.regret), "95%\ninterval": "–".join(map(points, agent.interval))}
    if own_games:
        row["share of the\noptimum"] = percent(agent.share_of_optimum)
        row["its 95%\ninterval"] = span(agent.share_of_optimum_interval)
    return row | {"mistakes": percent(agent.mistake_rate)}


def _parts(agent: AgentRegret, illegal: bool, points: Points) -> dict[str, str]:
    kinds = {
        kind.replace("_too_", "\ntoo ").replace("_", " "): regret
        for kind, regret in agent.by_kind.items()
        if illegal or kind != "illegal"
    }
    return {part: points(regret) for part, regret in (agent.by_stage | kinds).items()}


def _points(probability: float, digits: int = 2) -> str:
    return f"{100 * probability:.{digits}f}"


def _print_costliest(found: Regret, out: Path) -> None:
    console.print("\nThe costliest games", style="bold")
    for name, agent in found.agents.items():
        for game in agent.costliest[:2]:
            command = ["kabal", "watch", out, "--agents", name, "--deals", game["deal"], "--odds"]
            command += ["--repeat", game["repeat"]] * (game["repeat"] > 0)
            words = shlex.join(map(str, command))
            console.print(f"{_points(game['regret']):>7}  {words}", soft_wrap=True)
