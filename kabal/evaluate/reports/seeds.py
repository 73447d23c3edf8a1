"""Which agents are training seeds of one method."""

import re
from collections import defaultdict
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

from kabal.core.errors import InputError


def seed_groups(
    settings: Mapping[str, dict[str, Any]], patterns: Mapping[str, str]
) -> dict[str, list[str]]:
    """Of agents given with their settings: each pattern's matches, and then the runs trained alike.

    An agent goes to the first pattern that it matches. A run that was stopped is not one more seed
    of those that finished.
    """
    groups, free = {}, dict(settings)
    for group, pattern in patterns.items():
        matches = [name for name in free if fnmatchcase(name, pattern)]
        groups[group] = [name for name in matches if "progress" not in free[name]] or matches
        free = {name: own for name, own in free.items() if name not in groups[group]}
    if taken := set(patterns) & set(free):
        raise InputError(f"the group {taken.pop()} has the name of an agent; give it another")
    return groups | _trained_alike(free)


def _trained_alike(settings: Mapping[str, dict[str, Any]]) -> dict[str, list[str]]:
    """Each set of runs that differ only by their seed."""
    recipes: dict[str, dict[int, str]] = defaultdict(dict)
    for name, own in settings.items():
        if "recipe" in own and "progress" not in own:
            recipes[own["recipe"]].setdefault(own["seed"], name)
    groups = {}
    for runs in recipes.values():
        if len(names := list(runs.values())) > 1:
            label = re.sub("[0-9]+(?=[^0-9]*$)", "*", names[0])  # such as sweep/seed-*
            fits = [name for name in settings if fnmatchcase(name, label)] == names
            groups[label if fits else f"{names[0]} and {len(names) - 1} more"] = names
    return groups
