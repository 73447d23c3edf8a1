"""The learning-curve picture, for one run or for several seeds."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from kabal.core.files import write_atomically


def draw_curves(path: Path, title: str, logs: Mapping[str, list[dict[str, Any]]]) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for index, (name, log) in enumerate(logs.items()):
        for column, style in (
            ("training_win_rate", {"alpha": 0.35, "linewidth": 1}),
            ("validation_win_rate", {"marker": "o", "markersize": 4, "label": name}),
        ):
            rows = [row for row in log if row[column] is not None]
            steps, rates = ([row[key] for row in rows] for key in ("steps", column))
            axes.plot(steps, rates, color=f"C{index}", **style)
    axes.set(title=title, xlabel="card moves", ylabel="games won")
    axes.set_xlim(left=0)
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(title="validation deals (faint: training games)", loc="lower right")
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    write_atomically(path, picture.getvalue())
