"""A user's own policy, named as `module:callable`."""

import importlib
import os
import sys
from functools import reduce

from kabal.agents.calling import Agent
from kabal.core.errors import InputError

_SHAPE = "an agent is called as agent(observations, masks) and returns an action for each row"


def load_callable(spec: str) -> Agent:
    """Import the agent. As under `python -m`, the current folder is searched first."""
    module_name, _, attribute = spec.partition(":")
    if not module_name or not attribute or "/" in module_name or module_name.startswith("."):
        raise InputError(
            f"unknown agent {spec!r}; name your own as module:callable, such as my_policy:act "
            "for `act` in my_policy.py, or policies.mine:act for policies/mine.py"
        )
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load the agent {spec}: {_cause(module_name, error)}") from error
    try:
        agent: object = reduce(getattr, attribute.split("."), module)
    except AttributeError as error:
        defined = [
            name
            for name, value in vars(module).items()
            if callable(value) and getattr(value, "__module__", None) == module_name
        ]
        raise InputError(
            f"cannot load the agent {spec}: {module_name} has no {attribute!r}"
            + f"; it defines {', '.join(defined)}" * bool(defined)
        ) from error
    if isinstance(agent, type):
        raise InputError(f"the agent {spec} is a class; name an instance of it, since {_SHAPE}")
    if not callable(agent):
        raise InputError(f"the agent {spec} is not callable; {_SHAPE}")
    return agent


def _cause(module_name: str, error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
        hint = "; leave out the .py" * module_name.endswith(".py")
        return f"no module {module_name!r} is installed or in the current folder{hint}"
    return f"importing {module_name} raised {type(error).__name__}: {error}"
