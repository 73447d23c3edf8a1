"""The one error that means "your input is wrong", as opposed to "Kabal is wrong"."""

from collections.abc import Iterable
from math import inf
from numbers import Real
from typing import Any


class InputError(ValueError):
    """Bad input. The message names the cause, and is fit to show as it is."""


def unknown(kind: str, given: object, choices: Iterable[object]) -> InputError:
    return InputError(f"unknown {kind} {given!r}; choose from {', '.join(map(str, choices))}")


def whole_number(name: str, given: object, low: int = 0, high: float = inf) -> int:
    """`given` as an int. It may be a float such as 1e6."""
    if isinstance(given, Real) and not isinstance(given, bool):
        number: Any = given
        if low <= number <= high and number != inf and number == int(number):
            return int(number)
    upto = "" if high == inf else f" to {high:,}"
    raise InputError(f"{name} must be a whole number from {low:,}{upto}, not {given!r}")
