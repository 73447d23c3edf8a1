"""Changing switches: what each may be, and which combinations are refused."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

from kabal.core.errors import InputError, unknown
from kabal.games.layouts import Family, Layout, resized
from kabal.games.rules import MAX_LANES, MAX_STOCK, SCORINGS, Rules

ARCADE_DEFAULTS = {
    "pair_points": 50,
    "king_points": 100,
    "clear_points": 5000,
    "time_bonus": 1000,
    "round_bonus": 500,
}
_LONGEST_STOCK_FOR_THREE_WASTES = 32  # the solver keeps their order in two words
_FLAG = (False, True)

# For each switch, its values. A range stands for the whole numbers in it.
SWITCHES: dict[str, tuple[Any, ...]] = {
    "passes": (range(1, 100), "unlimited"),
    "goal": ("pyramid", "all"),
    "draw": (1, 3),
    "stock_live": _FLAG,
    "overlap": _FLAG,
    "kings": ("dead", "queens", "wrap"),
    "reveal": _FLAG,
    "face_down": _FLAG,
    "scoring": SCORINGS,
    "columns": (range(1, MAX_LANES + 1),),
    "rows": (range(1, 52),),
    **dict.fromkeys(ARCADE_DEFAULTS, (range(1_000_001),)),
}


def with_switches(rules: Rules, changes: Mapping[str, Any], game: str) -> Rules:
    """`rules` with some switches changed. Values may be given as text; `game` is for messages."""
    values = {name: _parse(name, value) for name, value in changes.items()}
    if values.get("draw") == 3 and rules.stock_live:
        values.setdefault("stock_live", False)
    scoring = values.get("scoring", rules.scoring)
    if scoring != rules.scoring:
        arcade: dict[str, Any] = {
            name: points if scoring == "arcade" else None
            for name, points in ARCADE_DEFAULTS.items()
        }
        rules = replace(rules, scoring=scoring, **arcade)
    applying = {**rules.switches, **dict(rules.layout.size)}
    for name in values:
        if name not in applying:
            raise InputError(
                f"the switch {name!r} does not apply to {game}; "
                f"its switches are {', '.join(applying)}"
            )
    if sizes := {name: values.pop(name) for name, _ in rules.layout.size if name in values}:
        values["layout"] = _checked_size(rules.layout, sizes, game)
    rules = replace(rules, **values)
    if conflict := _conflict(rules):
        raise InputError(f"{game}: {conflict}")
    return rules


def spell(value: object) -> str:
    """A switch's value as it is typed on the command line."""
    return f"{value.start}-{value.stop - 1}" if isinstance(value, range) else str(value).lower()


def _parse(name: str, given: object) -> Any:
    if name not in SWITCHES:
        raise unknown("switch", name, SWITCHES)
    text = spell(given).strip()
    for choice in SWITCHES[name]:
        if isinstance(choice, range):
            whole = isinstance(given, Integral | str) and text.isdecimal() and len(text) < 10
            if whole and int(text) in choice:
                return int(text)
        elif text == spell(choice):
            return choice
    raise unknown(f"value for {name}", given, map(spell, SWITCHES[name]))


def _checked_size(layout: Layout, changes: dict[str, int], game: str) -> Layout:
    sized = resized(layout, **changes)
    longest = MAX_STOCK if layout.wastes == 1 else _LONGEST_STOCK_FOR_THREE_WASTES
    if not 0 <= sized.stock_size <= longest:
        most = len(layout.slots) + layout.stock_size
        size = " and ".join(f"{name}={value}" for name, value in sized.size)
        raise InputError(
            f"{game}: {size} makes a tableau of {len(sized.slots)} cards, and it must have "
            f"from {most - longest} to {most}, since the stock holds at most {longest}"
        )
    return sized


def _conflict(rules: Rules) -> str | None:
    if rules.layout.family == Family.GOLF:
        return None if rules.scoring == "golf" else "the Golf family takes only scoring=golf"
    if rules.scoring == "golf":
        return "the Pyramid family takes scoring=par or scoring=arcade, not scoring=golf"
    if rules.draw == 3 and rules.stock_live:
        return "stock_live=true needs draw=1"
    if rules.passes == "unlimited" and rules.layout.wastes > 1:
        return "passes=unlimited needs a single waste, since this redeal reorders the cards"
    if rules.scoring == "par" and (rules.passes, rules.goal) != (3, "all"):
        return "scoring=par needs passes=3 and goal=all"
    return None
