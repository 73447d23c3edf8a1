"""Run folders as agents: those that a pattern names, and the network that each needs."""

import glob
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from kabal.agents.custom import Networks, NetworkSpec, network_name
from kabal.core.errors import InputError
from kabal.core.folders import is_set_aside

SEARCH = "search:"


def runs_matching(agent: str) -> list[str]:
    """The runs of a pattern such as `sweep/*/seed-*`, by their numbers. Any other agent alone."""
    pattern = agent.removeprefix(SEARCH)
    if not glob.has_magic(pattern) or os.path.isdir(pattern):
        return [agent]
    runs = [
        agent.removesuffix(pattern) + path.rstrip("/")
        for path in glob.glob(os.path.expanduser(pattern), recursive=True)
        if any(os.path.isfile(Path(path, name)) for name in ("weights.json", "run.json"))
        and not any(map(is_set_aside, Path(path).parts))
    ]
    if not runs:
        raise InputError(f"the pattern {agent!r} matches no run folder")
    return sorted(runs, key=lambda run: re.sub("[0-9]+", lambda n: n[0].zfill(20), run))


def networks_for(agents: Iterable[Any], network: Networks | None) -> Networks | None:
    """One network serves under any name, unless these agents are runs of several."""
    folders = (str(agent).removeprefix(SEARCH) for agent in agents if not callable(agent))
    several = len(set(map(_own_network, map(Path, folders))) - {None}) > 1
    return _listed(network) if several and network is not None else network


def network_of(folder: Path, named: Networks | None) -> NetworkSpec | None:
    """Which of the networks that the user named a run was trained with.

    The name in its folder is only compared with theirs, and never imported.
    """
    if named is None or (saved := _own_network(folder)) is None:
        return None
    listed = _listed(named)
    if len(listed) == 1 and not isinstance(named, list | tuple):
        return listed[0]
    names = list(map(network_name, listed))
    if saved not in names and saved.startswith("__main__:"):  # a script has no other name
        names = [f"__main__:{name.partition(':')[2]}" for name in names]
    if names.count(saved) != 1:
        raise InputError(
            f"{folder} was trained with the network {saved!r}, which must be just one of "
            f"{', '.join(map(network_name, listed))}; name it too, or play that run by itself"
        )
    return listed[names.index(saved)]


def _listed(named: Networks) -> list[NetworkSpec]:
    if isinstance(named, str):
        return list(dict.fromkeys(name.strip() for name in named.split(",")))
    return [named] if callable(named) else list(named)


def _own_network(folder: Path) -> str | None:
    with suppress(OSError, ValueError, KeyError, TypeError):  # loading it will say what is wrong
        return str(json.loads((folder / "weights.json").read_bytes())["network"]["name"])
    return None
