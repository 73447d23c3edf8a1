"""Which agents are training seeds of one method."""

import re
from collections import defaultdict
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any


def trained_alike(settings: Mapping[str, dict[str, Any]]) -> dict[str, list[str]]:
    """Of agents given with their settings, each set of runs that differ only by their seed."""
    recipes: dict[str, dict[int, str]] = defaultdict(dict)
    for name, own in settings.items():
        if "recipe" in own:
            recipes[own["recipe"]].setdefault(own["seed"], name)
    groups = {}
    for runs in recipes.values():
        if len(names := list(runs.values())) > 1:
            label = re.sub("[0-9]+(?=[^0-9]*$)", "*", names[0])  # such as sweep/seed-*
            fits = [name for name in settings if fnmatchcase(name, label)] == names
            groups[label if fits else f"{names[0]} and {len(names) - 1} more"] = names
    return groups
