"""A result as a picture: each agent's win rate with its interval."""

import warnings
from io import BytesIO

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from kabal.evaluate.result import Result

_AGENT, _CEILING, _OPTIMUM, _INK = "#2f7d5b", "#c4c9cf", "#b4532a", "#22262b"
_LONGEST_NAME = 36


def chart(result: Result) -> bytes:
    """A PNG."""
    rows = result.agents
    figure = Figure(figsize=(7.5, 1.5 + 0.42 * len(rows)), dpi=150, layout="constrained")
    axes = figure.subplots()
    labels = []
    for place, (name, row) in enumerate(rows.items()):
        axes.barh(place, row.win_rate, height=0.62, color=_CEILING if row.ceiling else _AGENT)
        axes.plot(row.interval, [place] * 2, color=_INK, linewidth=1.1, marker="|")
        text = f"{row.win_rate:.1%}" + f" ({row.undecided:,} undecided)" * (row.undecided > 0)
        end = (row.interval[1], place)
        axes.annotate(text, end, xytext=(5, 0), textcoords="offset points", va="center")
        short = shortened(name)
        labels.append(f"{short} (ceiling)" if row.ceiling else short)
    widest = max(row.interval[1] for row in rows.values())
    if (optimum := result.optimum) and optimum["deals"] == len(result.spec.deals):
        rate = optimum["win_rate"]
        axes.axvline(rate, color=_OPTIMUM, linestyle="--", label=f"fair optimum, {rate:.1%}")
        figure.legend(loc="outside lower right", frameon=False)
        widest = max(widest, rate)
    axes.set_yticks(range(len(rows)), labels, parse_math=False)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.set_xlim(0, min(1, widest * 1.12))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel("win rate, with its 95% interval")
    axes.set_title(result.spec.heading, loc="left", wrap=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(axis="y", length=0)
    return saved_as(figure, "png")


def shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else "…" + name[-_LONGEST_NAME:]


def saved_as(figure: Figure, kind: str, **metadata: str) -> bytes:
    picture = BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a name in a script that the font lacks
        figure.savefig(picture, format=kind.lower(), metadata=metadata)
    return picture.getvalue()
