"""Figures as text, alike in every table."""

from collections.abc import Mapping, Sequence
from typing import Any

from kabal.evaluate.statistics import Interval

NONE = "–"


def percent(rate: float | None) -> str:
    return NONE if rate is None else f"{rate:.{2 if 0 < rate < 0.001 else 1}%}"


def span(interval: Interval | None) -> str:
    return NONE if interval is None else f"{percent(interval[0])[:-1]}–{percent(interval[1])}"


def unfinished(settings: Mapping[str, Any]) -> str:
    """What to say of an agent with these settings, if it is a run that was stopped."""
    if "progress" not in settings:
        return ""
    return f"an unfinished run, stopped at {int(100 * settings['progress'])}% of its budget"


def members(settings: Sequence[Mapping[str, Any]]) -> str:
    """What a group is made of, given the settings of each."""
    people = all("person" in each for each in settings)
    return f"{len(settings)} {'people' if people else 'training seeds'}"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.{1 if seconds * scale < 10 else 0}f} {unit}"


def points(score: float | None, sign: str = "") -> str:
    return NONE if score is None else f"{score:{sign},.{2 if abs(score) < 100 else 0}f}"
