"""Playing many deals: statistics, exact regret, reports and tournaments."""

from importlib import import_module
from typing import Any

from kabal.evaluate.evaluation import evaluate
from kabal.evaluate.result import Result
from kabal.evaluate.saved.reading import load_result
from kabal.evaluate.several import evaluate_games
from kabal.evaluate.solving import winnable
from kabal.evaluate.standings import Standing

__all__ = [
    "Result",
    "Standing",
    "dataset",
    "evaluate",
    "evaluate_games",
    "load_result",
    "regret",
    "winnable",
]

_IN_REGRETS = {"dataset": "kabal.regrets.dataset", "regret": "kabal.regrets.measuring"}


def __getattr__(name: str) -> Any:
    """`regret` and `dataset` are built on this package, so they are loaded when first named."""
    if name not in _IN_REGRETS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_IN_REGRETS[name]), name)
