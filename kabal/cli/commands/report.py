"""`kabal report`."""

from pathlib import Path
from typing import Annotated

import typer

from kabal.cli import flags
from kabal.cli.console import err
from kabal.cli.parsing import (
    group_patterns,
)
from kabal.core.errors import InputError, unknown
from kabal.evaluate.reports.formats import FORMATS
from kabal.evaluate.reports.grid import grid_of
from kabal.evaluate.saved.reading import evaluations_in, load_result


def report(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(metavar="DIR...", help="Saved by `kabal evaluate --out`."),
    ] = None,
    form: Annotated[str, typer.Option("--format", metavar="|".join(FORMATS))] = "markdown",
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also save a .pdf, .svg or .png.")
    ] = None,
    reference: Annotated[
        bool, typer.Option("--reference", help="Add the shipped results of Kabal's own agents.")
    ] = False,
    group: flags.Group = None,
) -> None:
    """Make a table and a figure of games by agents, from saved results."""
    from kabal.evaluate.reports.figure import check_figure, save_figure

    if form not in FORMATS:
        raise unknown("format", form, FORMATS)
    if not folders and not reference:
        raise InputError("give the folders that `kabal evaluate --out` saved, or --reference")
    results = {str(top): list(map(load_result, evaluations_in(top))) for top in folders or []}
    grid = grid_of(results, group_patterns(group), reference)
    if figure:
        check_figure(figure)
        save_figure(grid, figure, reference)
        err.print(f"Saved {figure}.", style="dim")
    print(FORMATS[form](grid), end="")
