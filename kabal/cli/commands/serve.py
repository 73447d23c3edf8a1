"""`kabal serve`."""

from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Annotated

import typer

from kabal.cli import flags
from kabal.cli.console import err
from kabal.cli.parsing import size_in_bytes
from kabal.core.signals import interrupted_by


def serve(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[FOLDER]", help="Saved results to browse, at any depth in it."),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 is any free one.")] = 0,
    browse: Annotated[
        bool, typer.Option("--open/--no-open", help="Open the table in the browser.")
    ] = True,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where your games and rounds are saved.")
    ] = Path("kabal-games"),
    memory: flags.ExactMemory = "8GB",
) -> None:
    """Play in the browser, review your games, and browse saved results."""
    from kabal.serve.server import listen, opened_in_browser
    from kabal.serve.site import Site

    server, address = listen(Site(folder, out, size_in_bytes(memory)), port)
    with suppress(KeyboardInterrupt), interrupted_by("SIGTERM", "SIGHUP"):
        print(f"Kabal's table is at {address}", flush=True)
        err.print(f"Every move is saved in {out}. Ctrl-C stops the server.", style="dim")
        with opened_in_browser(address, out) if browse else nullcontext():
            server.run()
