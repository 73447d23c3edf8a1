"""From the text of a flag to what the library takes."""

import re

from kabal.agents.trained_runs import runs_matching
from kabal.core.errors import InputError
from kabal.games.catalogue import rules_for
from kabal.games.rules import Rules


def chosen_rules(game: str, changes: list[str] | None) -> Rules:
    return rules_for(game, **switches_in(changes))


def switches_in(changes: list[str] | None) -> dict[str, str]:
    return named_values("--rule", changes, "reveal=true")


def named_values(flag: str, given: list[str] | None, example: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for pair in given or []:
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(f"{flag} takes NAME=VALUE, such as {example}, not {pair!r}")
        if values.setdefault(name, value) != value:
            raise InputError(f"{flag} gives {name} two values: {values[name]} and {value}")
    return values


def group_patterns(given: list[str] | None) -> dict[str, str]:
    patterns = {}
    for text in given or []:
        name, _, pattern = text.partition("=")
        if not name or not pattern or not name.isprintable():
            raise InputError(f"--group takes NAME=PATTERN, such as 'wide=wide:*', not {text!r}")
        patterns[name] = pattern
    return patterns


def agent_names(agents: str) -> list[str]:
    """The names in `--agents`, each once, with the runs that a pattern matches in its place."""
    given = filter(None, map(str.strip, agents.split(",")))
    found = ([name] if "{game}" in name else runs_matching(name) for name in given)
    if not (names := list(dict.fromkeys(name for runs in found for name in runs))):
        raise InputError("--agents needs at least one name, such as greedy")
    return names


def size_in_bytes(size: str) -> int:
    found = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) *([MG])(?:I?B)?", size.strip().upper())
    if not found:
        raise InputError(f"--memory takes a size with its unit, such as 500MB or 8GB, not {size!r}")
    return int(float(found[1]) * {"M": 2**20, "G": 2**30}[found[2]])
