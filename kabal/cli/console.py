"""Where commands print: results to standard output, and everything else to standard error."""

import codecs
import io
import sys
from typing import Any

from rich.console import Console

from kabal.games.cards import SUIT_SYMBOLS, SUITS

# Markup is off because agents and files are named by users, brackets and all.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)

_ASCII = str.maketrans(SUIT_SYMBOLS + "·←→↑↓–µ×", SUITS + "|<>^v-ux")


def _as_ascii(error: Any) -> tuple[bytes, int]:
    lacking = error.object[error.start : error.end]
    return lacking.translate(_ASCII).encode("ascii", "replace"), error.end


def make_output_safe() -> None:
    """What the output's encoding lacks becomes ASCII, such as a letter for a suit."""
    codecs.register_error("kabal.ascii", _as_ascii)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="kabal.ascii")
