"""`kabal regret`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from kabal.cli import flags
from kabal.cli.console import err, policies_print_aside
from kabal.cli.parsing import agent_names, chosen_rules
from kabal.cli.progress import agents_progress
from kabal.cli.regrets import print_costliest, print_regret
from kabal.cli.stopping import GO_ON, stoppable
from kabal.cli.tables import note_earlier
from kabal.core.errors import InputError
from kabal.deals.sets import NumberedDeals
from kabal.evaluate.options import Options
from kabal.evaluate.players.player import refuse_failures
from kabal.games.catalogue import GAMES
from kabal.games.engine.views import MEMORY
from kabal.regrets import measuring
from kabal.regrets.summary import Regret

Memory = Annotated[
    str | None,
    typer.Option(
        metavar="SIZE",
        help="The most that a search may take.",
        show_default="8GB for Golf's exact values, else 1GB per worker",
    ),
]


@flags.with_options()
def regret(
    game: Annotated[
        str,
        typer.Argument(
            metavar="GAME", help="A name from `kabal games`, or a folder of saved games."
        ),
    ],
    agents: Annotated[
        str | None,
        typer.Option(
            metavar="A,B", help=flags.AGENTS_HELP, show_default="greedy,ppo, or all of a folder's"
        ),
    ] = None,
    deals: Annotated[
        str | None, flags.deals("The agents play these games.", "the shipped positions")
    ] = None,
    positions: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Ask about a sample of this many shipped positions, chosen by --seed.",
            show_default="all",
        ),
    ] = None,
    bounds: Annotated[
        bool, typer.Option("--bounds", help="Golf: quick bounds, in place of the exact search.")
    ] = False,
    rule: flags.Rule = None,
    memory: Memory = None,
    as_json: flags.Json = False,
    *,
    options: Options,
) -> None:
    """The wins that agents lose against perfect play, and the moves that lose them."""
    if rule and game not in GAMES and Path(game).is_dir():
        raise InputError("--rule does not apply to a saved folder")
    named = None if agents is None else agent_names(agents)
    out = options.out if game in GAMES else game
    folder = None if out is None else Path(out)
    with stoppable(GO_ON if out else ""), policies_print_aside(), agents_progress(folder) as tell:
        found = measuring.regret(
            chosen_rules(game, rule) if game in GAMES else game,
            named,
            deals,
            positions=positions,
            bounds=bounds,
            progress=tell,
            **vars(options),
        )
    if game in GAMES:
        note_earlier(found.agents, named or measuring.AGENTS)
    if as_json:
        print(json.dumps(found.to_json(), indent=2))
    elif found.agents:
        print_regret(found)
        print_costliest(found, _to_watch(found, game, rule, options))
    if out:
        err.print(f"Saved in {out}.", style="dim")
    refuse_failures(found.failed)


def _to_watch(found: Regret, game: str, rule: list[str] | None, options: Options) -> list[Any]:
    """The saved folder, or else the flags with which `kabal watch` plays the same games again."""
    spec, network = found.spec, ["--network", options.network] * bool(options.network)
    if folder := options.out if game in GAMES else game:
        return [f"./{folder}" if str(folder) in GAMES else folder, *network]
    budgets = options.planner_nodes or options.search_nodes
    if not spec or spec.reshuffles or budgets or not isinstance(spec.deals, NumberedDeals):
        return []
    words: list[Any] = [game, *(word for change in rule or () for word in ("--rule", change))]
    words += ["--seed", spec.seed] * (spec.seed != 0) + ["--view", spec.view] * (
        spec.view != MEMORY
    )
    return words + network
