"""Rows of the benchmarks' tables, and printing them as Markdown."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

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


def spread(middle: float | None, interval: tuple[float, float] | None, sign: str = "") -> str:
    """In percent."""
    assert middle is not None and interval is not None
    low, high = (f"{100 * end:{sign}.1f}" for end in interval)
    return f"{100 * middle:{sign}.1f} ({low}{' to ' if sign else '–'}{high})"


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
