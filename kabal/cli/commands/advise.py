"""`kabal advise`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from kabal.cli import flags
from kabal.cli.console import out, policies_print_aside
from kabal.cli.parsing import (
    agent_names,
    chosen_rules,
    size_in_bytes,
)
from kabal.cli.stopping import stoppable
from kabal.cli.tables import print_note, print_table, wrapped_moves
from kabal.evaluate.wording import percent, span
from kabal.games.cards import card_name
from kabal.games.game import Game
from kabal.play.advice import Report, advice
from kabal.regrets.values import hides_cards
from kabal.render.scene import scene_of
from kabal.render.text import table_text
from kabal.replay.sources import PlayOptions, players_for
from kabal.solvers.solution import Budget

_VERDICTS = {
    None: "needs every card, and the file has ?? in it.",
    "win": "sees every card, and wins by:",
    "loss": "sees every card, and finds no win. The best line that it met:",
    "undecided": "ran out of budget (--nodes). The best line that it met:",
}


def advise(
    game: flags.Game,
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="Laid out like a deal, with ?? for an unknown card and -- for a gap.",
        ),
    ],
    agents: flags.Agents = "ppo,planner,solver",
    rule: flags.Rule = None,
    seed: flags.Seed = 0,
    network: flags.Network = None,
    nodes: flags.Nodes = Budget.nodes,
    memory: flags.ExactMemory = "8GB",
    as_json: flags.Json = False,
) -> None:
    """Say what to play in a game that you are in the middle of."""
    rules = chosen_rules(game, rule)
    with stoppable(), policies_print_aside():
        players = players_for(agent_names(agents), rules, PlayOptions(seed, network))
        position, report = advice(rules, file, players, Budget(nodes), size_in_bytes(memory), seed)
    if as_json:
        print(json.dumps(report, indent=2))
    else:
        _print_advice(position, report)


def _print_advice(game: Game, report: Report) -> None:
    print(table_text(scene_of(game, fanned=False), label=card_name), end="\n\n")
    estimated = report["estimated"]
    rows = [
        {"agent": name, **_cells(said, estimated)}
        for name, said in report["agents"].items()
        if said["move"]
    ]
    if rows:
        print_table(rows, labels=2)
    if report["odds"]:
        kind = "Estimated" if estimated else "Exact"
        hidden = hides_cards(game.position).any()
        knowing = "for a player who cannot see the stock" if hidden else "with no card hidden"
        out.print(f"\n{kind} odds, {knowing}", style="bold")
        print_table([_cells(move, estimated) for move in report["odds"]["moves"]])
    for name, said in report["agents"].items():
        if "verdict" in said:
            print(f"\n{name} {_VERDICTS[said['verdict']]}", *wrapped_moves(said["moves"]), sep="\n")
    for note in report["notes"]:
        print_note(f"\n{note}")


def _cells(said: Report, estimated: bool) -> dict[str, str]:
    cells = {"move": said["move"], "win probability": percent(said["win_probability"])}
    return cells | {"95% interval": span(said["interval"])} if estimated else cells
