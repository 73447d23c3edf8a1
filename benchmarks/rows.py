"""Rows of the benchmarks' tables, and printing them as Markdown."""

import argparse
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from kabal.regrets.summary import Regret

Table = Iterator[list[str]]
"""Its headings, and then its rows."""


class Row(NamedTuple):
    """Of the speed table."""

    name: str
    ours: float
    theirs: float
    unit: str
    ratio: float
    """How many times faster Kabal is than the yardstick; below 1 it is slower."""


def print_speeds(rows: Iterable[Row]) -> None:
    print("| what | Kabal | yardstick | unit | times as fast |\n|---|--:|--:|---|--:|")
    for row in rows:
        ours, theirs, ratio = (
            f"{float(f'{x:.3g}'):,.10g}" for x in (row.ours, row.theirs, row.ratio)
        )
        print(f"| {row.name} | {ours} | {theirs} | {row.unit} | {ratio} |", flush=True)


def spread(middle: float | None, interval: tuple[float, float] | None, sign: str = "") -> str:
    """In percent."""
    assert middle is not None and interval is not None
    low, high = (f"{100 * end:{sign}.1f}" for end in interval)
    return f"{100 * middle:{sign}.1f} ({low}{' to ' if sign else '–'}{high})"


def regret_cells(game: str, found: Regret) -> Table:
    for name, agent in found.agents.items():
        parts = [*agent.by_stage.values(), *list(agent.by_kind.values())[:-1]]
        cells = [f"`{game}`", name, spread(agent.regret, agent.interval)]
        cells.append(spread(agent.share_of_optimum, agent.share_of_optimum_interval))
        yield cells + [f"{100 * part:.1f}" for part in (agent.mistake_rate, *parts)]


def print_tables(
    parser: argparse.ArgumentParser,
    tables: Sequence[Callable[[Any], Table]],
    argument: Callable[[argparse.Namespace], Any],
) -> None:
    """Those that the command line names, or all. Each is given `argument(the parsed line)`."""
    by_name = {table.__name__: table for table in tables}
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(by_name))
    given = parser.parse_args()
    if strange := set(given.tables) - set(by_name):
        parser.error(f"unknown table {strange.pop()}; choose from {', '.join(by_name)}")
    for name in given.tables or by_name:
        print(f"\n{name}\n")
        for index, row in enumerate(by_name[name](argument(given))):
            print(f"| {' | '.join(row)} |", flush=True)
            if index == 0:
                print("|---" + "|--:" * (len(row) - 1) + "|")
