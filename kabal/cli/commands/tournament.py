"""`kabal tournament`."""

import json
from typing import Annotated

import typer

from kabal.cli import flags
from kabal.cli.console import out, policies_print_aside
from kabal.cli.parsing import (
    agent_names,
    chosen_budget,
    chosen_rules,
)
from kabal.cli.progress import progress
from kabal.cli.stopping import stoppable
from kabal.cli.tables import print_note, print_table
from kabal.core.errors import InputError
from kabal.evaluate.players.player import AgentOptions, players_for, refuse_failures
from kabal.evaluate.tournament import Tournament
from kabal.games.catalogue import title
from kabal.games.engine.views import MEMORY
from kabal.play.occasions import play_round
from kabal.solvers.solution import Budget

PERSON = "you"


def tournament(
    game: flags.Game,
    agents: Annotated[
        str, typer.Option(metavar="A,B", help=f"Any agents, and `{PERSON}` to play yourself.")
    ] = "greedy,ppo,solver",
    holes: Annotated[
        int | None,
        typer.Option(min=1, max=72, help="Games per player.", show_default="9; 6 in Par Pyramid"),
    ] = None,
    deals: Annotated[str | None, flags.deals("The holes, in order.", "from deal 1")] = None,
    par: Annotated[
        int | None, typer.Option(help="Par for one hole.", show_default="4; 0 in Par Pyramid")
    ] = None,
    rule: flags.Rule = None,
    seed: flags.Seed = 0,
    nodes: flags.Nodes = Budget.nodes,
    memory: flags.Memory = None,
    planner_nodes: flags.PlannerNodes = None,
    search_nodes: flags.SearchNodes = None,
    network: flags.Network = None,
    view: flags.View = MEMORY,
    as_json: flags.Json = False,
) -> None:
    """Play a round on the same deals, and print the scorecard."""
    rules, names = chosen_rules(game, rule), agent_names(agents)
    if as_json and PERSON in names:
        raise InputError(f"--json prints nothing but JSON, so `{PERSON}` could not see the cards")
    event = Tournament(rules, deals, seed, holes, par)
    options = AgentOptions(chosen_budget(nodes, memory), planner_nodes, search_nodes, network, view)
    rivals = [name for name in names if name != PERSON]
    with stoppable():
        with policies_print_aside(), progress() as show:
            players = players_for(rivals, rules, options) if rivals else []
            for done, player in enumerate(players):
                show(player.name, done / len(players))
                event.enter(player)
        if PERSON in names:
            play_round(event, PERSON)
    event.cards = {name: event.cards[name] for name in names if name in event.cards}
    if as_json:
        print(json.dumps(event.to_json(), indent=2))
    elif event.cards:
        _print_scorecard(event)
    refuse_failures(event.failed)


def _print_scorecard(event: Tournament) -> None:
    cards, deals = event.cards, event.holes.numbers.tolist()
    columns = {"hole": [*map(str, range(1, len(deals) + 1)), "total", "to par"]}
    columns["deal"] = [*map(str, deals), "", ""]
    if event.par is not None:
        columns["par"] = [*[str(event.par)] * len(deals), str(event.par * len(deals)), ""]
    for name, card in cards.items():
        marks = [f"{'* ' * won}{s:,}" for s, won in zip(card.scores, card.won, strict=True)]
        over = event.against_par(card)
        # The space keeps an agent named `par` or `deal` from taking that column.
        heading = f"{name} (ceiling)" if card.ceiling and event.scores_best else f" {name}"
        columns[heading] = [*marks, f"{card.total:,}", f"{over:+,}" if over else "level"]
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    out.print(f"{title(event.rules)}, {len(deals)} hole{'s' * (len(deals) > 1)}", style="bold")
    print_table(rows[:-1] if event.par is None else rows, rule_before=len(deals))
    print_note("* a win")
    for name, card in cards.items():
        if card.ceiling:
            aim = "" if event.scores_best else " plays only to win,"
            print_note(
                f"{name} sees every card,{aim} and does not compete. Undecided: {card.undecided}."
            )
        if card.illegal:
            print_note(f"{name} ended {card.illegal} of its holes by an illegal move.")
    if winners := event.winners():
        out.print(f"{'Winner' if len(winners) == 1 else 'Tied'}: {', '.join(winners)}")
