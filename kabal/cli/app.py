"""The entry point: the list of commands, and what they do alike.

Nearly all of a short run is imports, so a command is imported only once it has been named.
"""

import atexit
import gc
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from kabal.core.errors import InputError

COMMANDS = {
    "games": "List the games, with their Gymnasium ids and switches.",
    "demo": "Train a Golf agent, measure it, and replay one of its wins.",
    "train": "Train an agent with PPO.",
    "evaluate": "Play agents on the same deals, and compare their win rates.",
    "compare": "Compare saved results, paired by deal.",
    "report": "Make a table and a figure of saved results.",
    "regret": "Measure the wins that agents give up, and where.",
    "dataset": "Save positions with the exact value of each move.",
    "solve": "Find a win with every card known, or prove there is none.",
    "tournament": "Play a round on the same deals, and print the scorecard.",
    "watch": "Watch agents play a deal, or replay a saved game.",
    "play": "Play a game yourself.",
    "serve": "Play in the browser, review games, and browse saved results.",
    "advise": "Say what to play in a game that you are in the middle of.",
}
"""Each is the function of its name, in the file of its name in `commands/`."""
_PLAIN: dict[str, Any] = {"add_completion": False, "rich_markup_mode": None}


class _Commands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        # These stand-ins let Typer suggest a command for a misspelt one.
        settings["commands"] = [TyperCommand(name) for name in COMMANDS]
        super().__init__(**settings)

    def get_command(self, context: Any, name: str) -> Any:
        if name not in COMMANDS:
            return None
        module, alone = import_module(f"kabal.cli.commands.{name}"), typer.Typer(**_PLAIN)
        alone.command(epilog=getattr(module, "SETTINGS_HELP", None))(getattr(module, name))
        return typer.main.get_command(alone)

    def format_commands(self, context: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


app = typer.Typer(cls=_Commands, no_args_is_help=True, pretty_exceptions_enable=False, **_PLAIN)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"kabal {version('kabal')}")
        raise typer.Exit


@app.callback()
def _kabal(
    context: typer.Context,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Pyramid and Golf solitaire: train agents, benchmark policies, watch replays."""
    from kabal.cli.console import make_output_safe
    from kabal.cli.notices import notices

    make_output_safe()
    context.with_resource(notices())
    if context.obj["own_process"]:
        gc.freeze()  # searching Numba's objects for garbage takes a quarter of a short run


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Always ends in SystemExit: 2 for bad input."""
    if arguments is None:
        atexit.register(gc.freeze)
    try:
        app(arguments, prog_name="kabal", obj={"own_process": arguments is None})
    except InputError as error:
        from kabal.cli.console import err

        err.print(f"error: {error}")
        raise SystemExit(2) from None
