"""The learning curves, for one run or for several seeds."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kabal.core.figures import EngFormatter, PercentFormatter, drawing

_PANELS = {
    "value_loss": "value loss",
    "policy_loss": "policy loss",
    "entropy": "entropy",
    "approx_kl": "KL divergence",
}

Log = list[dict[str, Any]]


def draw_curves(path: Path, title: str, logs: Mapping[str, Log]) -> None:
    with drawing(path, (9, 6), dpi=110) as figure:
        layout: Any = [["wins"] * len(_PANELS), list(_PANELS)]
        panels = figure.subplot_mosaic(layout, height_ratios=[2, 1], sharex=True)
        wins = panels["wins"]
        for index, (name, log) in enumerate(logs.items()):
            color = f"C{index}"
            wins.plot(*_points(log, "training_win_rate"), color=color, alpha=0.35, linewidth=1)
            wins.plot(*_points(log, "validation_win_rate"), "o-", color=color, ms=4, label=name)
            for column in _PANELS:
                panels[column].plot(*_points(log, column), color=color, linewidth=1)
        for column, axes in panels.items():
            axes.set(title=_PANELS.get(column, title), xlabel="card moves")
            axes.tick_params(labelbottom=True)
            axes.grid(alpha=0.3)
        wins.set(ylabel="games won", xlim=(0, None), ylim=(0, None))
        wins.locator_params("x", nbins=3)
        wins.xaxis.set_major_formatter(EngFormatter())
        wins.yaxis.set_major_formatter(PercentFormatter(1))
        wins.legend(title="validation deals (faint: training games)", loc="lower right")


def _points(log: Log, column: str) -> tuple[list[int], list[float]]:
    rows = [row for row in log if row.get(column) is not None]
    return [row["steps"] for row in rows], [row[column] for row in rows]
