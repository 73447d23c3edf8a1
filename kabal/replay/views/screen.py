"""What the terminal can do, and printing to it."""

import sys

from rich.console import Console


def terminal() -> Console:
    """Markup is off because players are named by users, brackets and all."""
    return Console(markup=False, highlight=False, emoji=False)


def is_plain(console: Console) -> bool:
    """Whether to write no escape codes at all: in a pipe, under NO_COLOR, on a dumb terminal."""
    return not sys.stdout.isatty() or console.no_color or console.is_dumb_terminal
