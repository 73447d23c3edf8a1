"""Playing many deals: statistics, exact regret, reports and tournaments."""

from kabal.evaluate.evaluation import evaluate
from kabal.evaluate.regrets.dataset import dataset
from kabal.evaluate.regrets.measuring import regret
from kabal.evaluate.result import Result, Standing
from kabal.evaluate.saved.reading import load_result

__all__ = ["Result", "Standing", "dataset", "evaluate", "load_result", "regret"]
