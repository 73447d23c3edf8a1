"""`kabal demo`."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from kabal.agents.calling import play_game
from kabal.agents.loading import SOLVER, agent_for
from kabal.cli import flags
from kabal.cli.commands.train import train_with_progress, unused_folder
from kabal.cli.console import out as console
from kabal.cli.stopping import stoppable
from kabal.cli.tables import print_result
from kabal.games.catalogue import GAMES
from kabal.games.game import Game


def demo(
    minutes: Annotated[float, typer.Option(help="How long to train.")] = 2,
    seed: flags.Seed = 0,
    games: Annotated[int, typer.Option(min=1, help="How many test deals to play.")] = 2000,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run folder.", show_default="runs/demo")
    ] = None,
) -> None:
    """Train a Golf agent from nothing, measure it, and save a replay of one of its wins."""
    from kabal.evaluate import evaluate
    from kabal.replay.saving import open_page, save_replay

    rules, folder = GAMES["golf"], out or unused_folder("demo")
    console.print(f"1. Training a Golf agent from nothing for {minutes:g} minutes.", style="bold")
    run = train_with_progress(rules, folder, minutes=minutes, seed=seed)
    console.print(f"It made {run.steps:,} moves, in {run.cpu_seconds:.0f} seconds of CPU time.")

    console.print(f"2. Playing {games:,} deals that it has never seen.", style="bold")
    agent = agent_for(str(folder), rules)
    players = {"random": "random", "greedy": "greedy", "trained": agent, SOLVER: SOLVER}
    with stoppable():
        result = evaluate(rules, players, f"1-{games}", seed=seed, jobs=None)
    print_result(result)

    won = np.flatnonzero(result.won("trained"))
    deal, page = int(won[0]) + 1 if len(won) else 1, folder / "replay.html"
    game = play_game(agent, Game(rules, deal), seed=seed, deal=deal)
    save_replay(page, {"trained": (game, agent)}, deal=deal)
    story = f"Watch it win deal {deal}" if game.won else f"It won none. Watch it play deal {deal}"
    console.print(f"3. {story}: {page}", style="bold", soft_wrap=True)
    open_page(page)
