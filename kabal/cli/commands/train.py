"""`kabal train`. Torch takes seconds to import, so the trainer is imported only when it runs."""

import json
import re
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kabal.agents.loading import BUILT_IN, SOLVER
from kabal.cli import flags
from kabal.cli.console import out as console
from kabal.cli.console import policies_print_aside
from kabal.cli.parsing import (
    chosen_rules,
    named_values,
)
from kabal.cli.progress import progress
from kabal.cli.stopping import stoppable
from kabal.cli.tables import print_table
from kabal.core.errors import InputError
from kabal.evaluate.wording import percent
from kabal.games.catalogue import game_name
from kabal.games.engine.views import MEMORY
from kabal.games.rules import Rules
from kabal.train.settings import parsed, settings_table

if TYPE_CHECKING:
    from kabal.train.runs.folder import Status

_MAX_SEEDS = 1000

SETTINGS_HELP = "\b\nSettings, for --set:\n" + "\n".join(
    f"  {name:<18}{meaning}. [{default}]" for name, default, meaning in settings_table()
)
"""The backspace keeps the lines from being rewrapped."""


def train(
    game: flags.Game,
    minutes: Annotated[
        float | None, typer.Option(help="Train for this long.", show_default="3")
    ] = None,
    steps: Annotated[
        str | None,
        typer.Option(metavar="N", help="Or for this many card moves, which repeats exactly."),
    ] = None,
    games: Annotated[
        str | None, typer.Option(metavar="N", help="Or for this many games, which does too.")
    ] = None,
    validate_every: Annotated[
        str | None,
        typer.Option(
            metavar="MOVES",
            help="Play the validation deals this often.",
            show_default="a tenth of a long run",
        ),
    ] = None,
    init: Annotated[
        str | None,
        typer.Option(metavar="ppo|FOLDER", help="Fine-tune this agent.", show_default="nothing"),
    ] = None,
    deals: Annotated[
        str | None,
        flags.deals("Train on these: train:N, numbers over 100000, or a file.", "new shuffles"),
    ] = None,
    objective: Annotated[
        str | None, typer.Option(metavar="win|score", help="What to play for.", show_default="win")
    ] = None,
    view: Annotated[
        str | None,
        typer.Option(metavar="memory|table", help="What the agent sees.", show_default=MEMORY),
    ] = None,
    network: flags.Network = None,
    seed: Annotated[int | None, typer.Option(help="The run's seed.", show_default="0")] = None,
    seeds: Annotated[
        str | None, typer.Option(metavar="0-4", help="Or several, each into OUT/seed-N.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run folder.", show_default="runs/GAME")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Set an old run aside.")] = False,
    rule: flags.Rule = None,
    setting: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change a setting. Repeatable."),
    ] = None,
    device: Annotated[str, typer.Option(help="Torch's device: cpu, cuda, auto ...")] = "cpu",
    threads: Annotated[
        int | None,
        typer.Option(min=1, help="The cores that one run may use.", show_default="up to 4"),
    ] = None,
    tensorboard: Annotated[
        bool, typer.Option("--tensorboard", help="Log to OUT/tensorboard too.")
    ] = False,
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    as_json: flags.Json = False,
) -> None:
    """Train an agent with PPO. Its run folder can then be named as an agent."""
    rules = chosen_rules(game, rule)
    if scheduler is not None and seeds is None:
        raise InputError("--scheduler runs a sweep; add --seeds, such as --seeds 0-4")
    if resume and out is None:
        raise InputError("--resume needs --out, the run folder to go on with")
    swept = None if seeds is None else _seed_list(seeds)
    folder = out or unused_folder(game_name(rules))

    settings = parsed(named_values("--set", setting, "width=64"))
    settings |= parsed({"minutes": minutes, "steps": steps, "games": games, "seed": seed})
    settings |= parsed({"objective": objective, "view": view, "init": init})
    settings |= parsed({"validate_every": validate_every, "deals": deals})
    if swept and "seed" in settings:
        raise InputError("give --seed or --seeds, not both")
    options: dict[str, Any] = {"device": device, "threads": threads, "tensorboard": tensorboard}
    options["network"] = network
    asked: dict[str, Any] = {"resume": resume, "overwrite": overwrite}
    if swept is None:
        runs = {folder: train_with_progress(rules, folder, **asked, **options, **settings)}
    else:
        from kabal.train.runs.sweep import seed_folder, sweep

        advice = _advice(f"{folder} --seeds {seeds}", network)
        with stoppable(advice), policies_print_aside(), progress() as show:
            show("seeds", 0)
            statuses = sweep(
                rules,
                folder,
                swept,
                settings=settings,
                options=options,
                jobs=jobs,
                scheduler=scheduler,
                watch=lambda done: show("seeds", (swept.index(done) + 1) / len(swept)),
                **asked,
            )
        runs = {seed_folder(folder, each): status for each, status in statuses.items()}
    _print_runs(runs, as_json)
    if not as_json:
        names = ",".join("./" * (str(run) in (*BUILT_IN, SOLVER)) + str(run) for run in runs)
        changes = "".join(f" --rule {change}" for change in rule or [])
        changes += f" --network {network}" if network else ""
        changes += f" --view {view}" if view else ""
        console.print(
            f"Next: kabal evaluate {game}{changes} --agents greedy,{names}", soft_wrap=True
        )


def train_with_progress(rules: Rules, folder: Path, **arguments: Any) -> "Status":
    from kabal.train.runs.run import train

    advice = _advice(str(folder), arguments.get("network"))
    with stoppable(advice), policies_print_aside(), progress() as show:

        def watch(status: "Status") -> None:
            rate = status.validation_win_rate
            when = f"after {status.validated_at:,} moves"
            wins = "" if rate is None else f", {percent(rate)} won {when}"
            show(f"training {game_name(rules)}{wins}", status.progress)

        return train(rules, folder, watch=watch, **arguments)


def unused_folder(name: str) -> Path:
    """runs/NAME, or else runs/NAME-2 and so on."""
    folders = (Path("runs", f"{name}-{n}" if n > 1 else name) for n in count(1))
    return next(folder for folder in folders if not folder.exists())


def _advice(out: str, network: str | None) -> str:
    own = f" --network {network}" if network else ""
    return f"To go on, run `kabal train` on the same game with --out {out}{own} --resume."


def _seed_list(text: str) -> list[int]:
    seeds: list[int] = []
    for part in text.split(","):
        found = re.fullmatch(r"\s*([0-9]{1,18})(?:-([0-9]{1,18}))?\s*", part)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
        if not 0 < len(span) <= _MAX_SEEDS - len(seeds):
            raise InputError(f"--seeds takes up to {_MAX_SEEDS}, as 0-4 or 1,2,7, not {text!r}")
        seeds += span
    return list(dict.fromkeys(seeds))


def _print_runs(runs: dict[Path, "Status"], as_json: bool) -> None:
    """JSON has a line per run."""
    rows = []
    for folder, status in runs.items():
        if as_json:
            keys = ("steps", "games", "seconds", "cpu_seconds", "validation_win_rate")
            print(json.dumps({"out": str(folder)} | {key: getattr(status, key) for key in keys}))
        rows.append(
            {
                "run": str(folder),
                "card moves": f"{status.steps:,}",
                "games": f"{status.games:,}",
                "minutes": f"{status.seconds / 60:.1f}",
                "CPU minutes": f"{status.cpu_seconds / 60:.1f}",
                "validation wins": percent(status.validation_win_rate),
            }
        )
    if not as_json:
        print_table(rows)
