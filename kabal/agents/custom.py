"""A user's own policy or network, named as `module:callable`."""

import importlib
import os
import sys
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from kabal.agents.calling import Agent, described
from kabal.core.errors import InputError

NetworkSpec = str | Callable[..., Any]
"""`network(rank_features, table_features) -> torch.nn.Module`, or its name."""
Networks = NetworkSpec | Sequence[NetworkSpec]
"""For runs of several networks: a list, or names with commas between them."""

_SHAPE = "an agent is called as agent(observations, masks) and returns an action for each row"


def load_callable(spec: str) -> Agent:
    agent = _imported("agent", spec)
    if isinstance(agent, type):
        raise InputError(f"the agent {spec} is a class; name an instance of it, since {_SHAPE}")
    if not callable(agent):
        raise InputError(f"the agent {spec} is not callable; {_SHAPE}")
    return agent


def network_factory(network: NetworkSpec) -> tuple[str, Callable[..., Any]]:
    """What the network is called, and what makes it."""
    factory = _imported("network", network) if isinstance(network, str) else network
    return network_name(network), factory


def network_name(network: NetworkSpec) -> str:
    if isinstance(network, str):
        return network
    named = network if hasattr(network, "__qualname__") else type(network)
    return f"{named.__module__}:{named.__qualname__}"


def _imported(kind: str, spec: str) -> Any:
    """As under `python -m`, the current folder is searched first."""
    module_name, _, attribute = spec.partition(":")
    if not module_name or not attribute or "/" in module_name or module_name.startswith("."):
        raise InputError(
            f"unknown {kind} {spec!r}; name your own as module:callable, such as my_policy:act "
            "for `act` in my_policy.py, or policies.mine:act for policies/mine.py"
        )
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load the {kind} {spec}: {_cause(module_name, error)}") from error
    try:
        return reduce(getattr, attribute.split("."), module)
    except AttributeError as error:
        defined = [
            name
            for name, value in vars(module).items()
            if callable(value) and getattr(value, "__module__", None) == module_name
        ]
        raise InputError(
            f"cannot load the {kind} {spec}: {module_name} has no {attribute!r}"
            + f"; it defines {', '.join(defined)}" * bool(defined)
        ) from error


def _cause(module_name: str, error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
        hint = "; leave out the .py" * module_name.endswith(".py")
        return f"no module {module_name!r} is installed or in the current folder{hint}"
    return f"importing {module_name} {described(error)}"
