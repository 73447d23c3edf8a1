"""`kabal watch`."""

from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from kabal.cli import flags
from kabal.cli.console import err
from kabal.cli.parsing import (
    agent_names,
    chosen_rules,
    size_in_bytes,
)
from kabal.cli.progress import progress
from kabal.core.errors import InputError
from kabal.games.catalogue import GAMES
from kabal.games.engine.views import MEMORY
from kabal.replay import saving
from kabal.replay.choosing import LOSS, WIN, games_to_watch, is_saved
from kabal.replay.frames import Replay, with_odds
from kabal.replay.hindsight import BUDGET
from kabal.replay.views import terminal


class Result(StrEnum):
    WON = WIN
    LOST = LOSS


def watch(
    source: Annotated[
        str,
        typer.Argument(
            metavar="GAME",
            help="A name from `kabal games`, a .json record, or a folder from `evaluate --out`.",
        ),
    ],
    agents: Annotated[
        str | None,
        typer.Option(metavar="A,B", help=f"Side by side: {flags.AGENTS_HELP}", show_default="ppo"),
    ] = None,
    deals: Annotated[
        str | None, flags.deals("617, 1-10, a comma list, fresh:N, a file, or cards.", "1")
    ] = None,
    first: Annotated[
        Result | None, typer.Option(help="Only the first of the deals that ends so.")
    ] = None,
    odds: Annotated[
        bool, typer.Option("--odds", help="Add each move's exact odds, where they are known.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save as .html, .gif or .json instead.")
    ] = None,
    browse: Annotated[
        bool, typer.Option("--open/--no-open", help="Open a saved page in the browser.")
    ] = True,
    repeat: Annotated[
        int, typer.Option(min=0, help="Which reshuffle of a saved evaluation, from 0.")
    ] = 0,
    nodes: Annotated[
        int, typer.Option(min=1, help="Positions that each of the solver's searches may visit.")
    ] = BUDGET.nodes,
    memory: flags.ExactMemory = "8GB",
    network: flags.Network = None,
    view: flags.View = MEMORY,
    rule: flags.Rule = None,
    seed: flags.Seed = 0,
) -> None:
    """Watch agents play a deal, or replay a saved game, and see its mistakes and its luck."""
    names = agent_names(agents) if agents is not None else []
    odds_memory = size_in_bytes(memory)
    if out:
        saving.check_destination(out, len(names) + saving.is_record(source), Path(source))
        if odds and out.suffix.lower() == saving.GIF:
            raise InputError(
                "--odds is shown in the terminal or in an .html page, or saved as .json"
            )

    rules = None
    if source in GAMES:
        rules = chosen_rules(source, rule)
    elif rule and is_saved(source):
        raise InputError("--rule does not apply to a record or a saved evaluation")
    showings = games_to_watch(
        rules or source,
        names,
        deals or None,
        first=first,
        repeat=repeat,
        seed=seed,
        nodes=nodes,
        network=network,
        view=view,
    )

    def analysed(replays: list[Replay]) -> list[Replay]:
        with progress() as show:
            if odds:
                replays = with_odds(replays, odds_memory, lambda share: show("exact odds", share))
            if out is None or out.suffix.lower() == saving.PAGE:
                for done, replay in enumerate(replays):
                    show("the losing move", done / len(replays))
                    _ = replay.hindsight  # it is kept, and in Double Pyramid it is slow
        return replays

    if out is None:
        for replays in showings:
            if not terminal.show(analysed(replays)):
                break
        return
    replays, *more = islice(showings, 2)
    if more:
        raise InputError("--out holds one deal; name one, or pick one with --first win or loss")
    saving.write_replays(out, analysed(replays))
    for replay in replays:
        err.print(f"{replay.label}: {replay.outcome}")
    err.print(f"Saved {replays[0].heading} as {out}")
    if browse and out.suffix.lower() == saving.PAGE:
        saving.open_page(out)
