"""Playing many deals: statistics, reports and tournaments."""

from kabal.evaluate.evaluation import evaluate
from kabal.evaluate.result import Result, Standing
from kabal.evaluate.saved.reading import load_result

__all__ = ["Result", "Standing", "evaluate", "load_result"]
