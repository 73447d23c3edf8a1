"""The one error that means "your input is wrong", as opposed to "Kabal is wrong"."""

from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names the cause, and is fit to show as it is."""


def unknown(kind: str, given: object, choices: Iterable[object]) -> InputError:
    return InputError(f"unknown {kind} {given!r}; choose from {', '.join(map(str, choices))}")
