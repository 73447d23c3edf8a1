"""Printing results as tables."""

import textwrap
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from kabal.cli.console import out
from kabal.evaluate.result import Result, Standing
from kabal.evaluate.statistics import Interval

_NONE = "–"
_UNLIMITED_WIDTH = 10_000


def print_table(rows: Sequence[dict[str, str]], labels: int = 1, rule_before: int = 0) -> None:
    """Rows of cells by heading. The first `labels` columns are text, and the rest figures."""
    table = Table(box=box.HORIZONTALS, pad_edge=False, show_edge=False, padding=(0, 0, 0, 1))
    for place, heading in enumerate(rows[0]):
        table.add_column(heading, justify="left" if place < labels else "right", no_wrap=True)
    for place, row in enumerate(rows, start=1):
        table.add_row(*row.values(), end_section=place == rule_before)
    # A table too wide for the terminal runs over its edge, since cropping would change figures.
    table.width = Console(width=_UNLIMITED_WIDTH).measure(table).maximum
    out.print(table, crop=False)


def print_note(text: str) -> None:
    out.print(text, style="dim", soft_wrap=True)


def wrapped_moves(moves: Sequence[str]) -> list[str]:
    """Indented lines, none of which breaks a move."""
    unbroken = ", ".join(move.replace(" ", "_") for move in moves)
    return [
        "  " + line.replace("_", " ") for line in textwrap.wrap(unbroken, min(out.width, 100) - 2)
    ]


def percent(rate: float | None) -> str:
    return _NONE if rate is None else f"{rate:.{2 if 0 < rate < 0.001 else 1}%}"


def span(interval: Interval | None) -> str:
    return _NONE if interval is None else f"{percent(interval[0])[:-1]}–{percent(interval[1])}"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.{1 if seconds * scale < 10 else 0}f} {unit}"


def print_result(result: Result) -> None:
    """The table of an evaluation."""
    standings = result.agents
    if not standings:
        return
    out.print(result.spec.heading, style="bold", soft_wrap=True)
    print_table([_row(name, standing, result) for name, standing in standings.items()])
    for name, standing in standings.items():
        if standing.ceiling:
            counted = ", which its interval's top counts as wins" * (standing.undecided > 0)
            print_note(f"{name} sees every card. Undecided: {standing.undecided:,}{counted}.")
        if standing.illegal:
            print_note(f"{name} lost {standing.illegal:,} games by an illegal move.")
    if result.spec.reshuffles:
        _print_shares(result)


def _print_shares(result: Result) -> None:
    if not (optimum := result.optimum):
        print_note("No fair optimum is known for these deals.")
        return
    rows = [
        {
            "agent": name,
            "share of the fair optimum": percent(standing.share_of_optimum),
            "95% interval": span(standing.share_of_optimum_interval),
        }
        for name, standing in result.agents.items()
        if not standing.ceiling
    ]
    if rows:
        out.print()
        print_table(rows)
    print_note(
        f"Best play without seeing the stock wins {percent(optimum['win_rate'])} on the "
        f"{optimum['deals']:,} tableaux with a known optimum."
    )


def _row(name: str, standing: Standing, result: Result) -> dict[str, str]:
    others = result.agents.values()
    row = {
        "agent": f"{name} (ceiling)" if standing.ceiling else name,
        "win\nrate": percent(standing.win_rate),
        "95%\ninterval": span(standing.interval),
        "cards\nleft": _NONE if standing.cards_left is None else f"{standing.cards_left:.2f}",
        f"{result.spec.rules.scoring}\nscore": _points(standing.score),
    }
    if standing.share_of_winnable is not None:
        row["of\nwinnable"] = percent(standing.share_of_winnable)
    if any(other.illegal for other in others):
        row["illegal"] = f"{standing.illegal:,}"
    row["time\nper deal"] = duration(standing.seconds / result.spec.games)
    return row


def _points(score: float | None) -> str:
    return _NONE if score is None else f"{score:,.{2 if abs(score) < 100 else 0}f}"
