"""`kabal tournament`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from kabal.cli import flags
from kabal.cli.console import err, out, policies_print_aside
from kabal.cli.parsing import agent_names, chosen_rules
from kabal.cli.progress import agents_progress, progress
from kabal.cli.stopping import GO_ON, stoppable
from kabal.cli.tables import print_note, print_table
from kabal.core.errors import InputError
from kabal.evaluate.evaluation import Evaluation
from kabal.evaluate.options import Options
from kabal.evaluate.players.player import players_for, refuse_failures
from kabal.evaluate.spec import spec_for
from kabal.evaluate.tournament import MOST_HOLES, Tournament
from kabal.games.catalogue import title
from kabal.play.rounds import Round
from kabal.play.terminal import play_round

YOU = "you"


@flags.with_options(without=["reshuffles", "overwrite", "jobs", "scheduler", "batch"])
def tournament(
    game: flags.Game,
    agents: Annotated[
        str, typer.Option(metavar="A,B", help=f"Any agents, and `{YOU}` to play yourself.")
    ] = "greedy,ppo,solver",
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Play yourself, under this name.")
    ] = None,
    holes: Annotated[
        int | None,
        typer.Option(
            min=1, max=MOST_HOLES, help="Games per player.", show_default="9; 6 in Par Pyramid"
        ),
    ] = None,
    deals: Annotated[str | None, flags.deals("The holes, in order.", "from deal 1")] = None,
    par: Annotated[
        int | None, typer.Option(help="Par for one hole.", show_default="4; 0 in Par Pyramid")
    ] = None,
    rule: flags.Rule = None,
    as_json: flags.Json = False,
    *,
    options: Options,
) -> None:
    """Play a round on the same deals, and print the scorecard."""
    event = Tournament(chosen_rules(game, rule), deals, options.seed, holes, par)
    names, folder = agent_names(agents), Path(options.out) if options.out else None
    rivals, round_ = [each for each in names if each != YOU], None
    if folder:
        event.spec = spec_for(event.rules, event.spec.deals, options.seed, None, options.view)
    if name is not None or YOU in names:
        if as_json:
            raise InputError("--json prints nothing but JSON, so you could not see the cards")
        if folder and name is None:
            raise InputError("--out saves your round under your name; give it with --name")
        round_ = Round(event.spec, YOU if name is None else name, folder)
        if round_.name in rivals:
            raise InputError(f"{round_.name} is the name of an agent; choose another")
        names = [round_.name if each == YOU else each for each in dict.fromkeys([*names, YOU])]
    with stoppable(GO_ON if folder else ""):
        if rivals:
            with policies_print_aside():
                _enter(event, rivals, replace(options, jobs=1))
        if round_:
            round_.begin()
            play_round(round_, event)
    event.cards = {each: event.cards[each] for each in names if each in event.cards}
    if as_json:
        print(json.dumps(event.to_json(), indent=2))
    elif event.cards:
        _print_scorecard(event)
    if folder and event.cards:
        err.print(f"Saved in {folder}.", style="dim")
    refuse_failures(event.failed)


def _enter(event: Tournament, rivals: list[str], options: Options) -> None:
    """With a folder, the scorecard has the very games that are saved."""
    players = players_for(rivals, event.rules, options)
    if options.out:
        evaluation = Evaluation(event.spec, players, options)
        with agents_progress(None) as tell, evaluation.saved_in(options.out, tell):
            result = evaluation.run(tell)
        if result.agents:
            event.enter_saved(Path(options.out))
        event.cards = {name: card for name, card in event.cards.items() if name in rivals}
        event.failed, players = result.failed, [player for player in players if player.ceiling]
    with progress() as show:
        for done, player in enumerate(players):
            show(player.name, done / len(players))
            event.enter(player)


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
