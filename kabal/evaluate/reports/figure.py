"""A grid as a figure for a paper: in each game's band, a point and an interval for each agent."""

from itertools import cycle
from pathlib import Path
from typing import Any

from kabal.core.errors import InputError
from kabal.core.figures import Figure, PercentFormatter, drawing, shortened
from kabal.core.ownership import check_output
from kabal.evaluate.reports.grid import MEAN, Grid
from kabal.evaluate.statistics import Interval

_KINDS = (".pdf", ".svg", ".png")
# Okabe and Ito's colours. With the markers, agents can be told apart in grey too.
_COLOURS = ("#999999", "#e69f00", "#0072b2", "#009e73", "#d55e00", "#cc79a7", "#56b4e9")
_FAIR = "#6a3d9a"
_MARKERS = "os^DvP*X"
_FEW_ROWS = 4  # up to this many, there is room to print each rate beside its point


def check_figure(path: Path) -> None:
    """Refuse now whatever would stop `save_figure`."""
    if path.suffix.lower() not in _KINDS:
        raise InputError(f"cannot save a figure as {path}; end its name in .pdf, .svg or .png")
    check_output(path)


def save_figure(grid: Grid, path: Path, fair_play: bool = False) -> None:
    """`fair_play` adds the best that a player can do who sees no hidden card."""
    lines, few = len(grid.agents) + fair_play, len(grid.cells) <= _FEW_ROWS
    height = 1 + len(grid.cells) * max(0.3, (0.13 if few else 0.085) * lines) + 0.06 * lines
    with drawing(path, (6.5, height), dpi=200, font_size=9) as figure:
        _draw(grid, figure, fair_play)


def _draw(grid: Grid, figure: Figure, fair_play: bool = False) -> None:
    rows, agents, fair_play = grid.cells, grid.agents, fair_play and bool(grid.fair_play)
    axes, handles = figure.subplots(), []
    # From the top of a game's band: the fair agents, the best fair play, and the ceilings.
    lines = len(agents) + fair_play
    shifts = [0.8 * ((index + 0.5) / lines - 0.5) for index in range(lines)]
    fair_shift = shifts.pop(len(agents) - len(grid.ceilings)) if fair_play else 0
    for name, shift, colour, marker in zip(agents, shifts, cycle(_COLOURS), cycle(_MARKERS)):
        cells = {y + shift: row[name] for y, row in enumerate(rows.values()) if name in row}
        ink, face = ("black", "white") if name in grid.ceilings else (colour, colour)
        lows, highs = zip(*(cell.interval for cell in cells.values()), strict=True)
        axes.hlines(list(cells), lows, highs, ink, linewidth=1.2)
        rates = [cell.win_rate for cell in cells.values()]
        handles += axes.plot(rates, list(cells), marker, c=ink, mfc=face, ms=4, clip_on=False)
        if len(rows) <= _FEW_ROWS:
            for y, rate, low, high in zip(cells, rates, lows, highs, strict=True):
                # To the left, a figure keeps clear of the line of the best fair play.
                left = fair_play and name not in grid.ceilings and low > 0.1
                _label(axes, f"{100 * rate:.1f}", (low, high), y, left, "black")
    labels = list(map(shortened, agents.values()))
    if fair_play:
        for label, handle in _draw_fair_play(grid, axes, fair_shift).items():
            labels.append(label)
            handles.append(handle)
    for y in range(0, len(rows), 2):
        axes.axhspan(y - 0.5, y + 0.5, color="#f2f3f4", linewidth=0, zorder=0)
    axes.set_yticks(range(len(rows)), list(rows))
    if MEAN in rows:
        axes.axhline(len(rows) - 1.5, color="black", linewidth=0.6)
        axes.get_yticklabels()[-1].set_fontweight("bold")
    axes.set(xlim=(0, min(1, axes.get_xlim()[1])), ylim=(len(rows) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel("win rate, with its 95% interval")
    axes.grid(axis="x", color="#d9dcdf", linewidth=0.5)
    axes.set_axisbelow(True)
    axes.tick_params(axis="y", length=0)
    widths = [6 + len(label) for label in labels]
    legend = figure.legend(
        handles,
        ["-"] * len(labels),
        loc="outside upper center",
        ncols=len(labels) if sum(widths) <= 90 else max(1, 110 // max(widths)),
        frameon=False,
        handlelength=1,
        handletextpad=0.4,
        columnspacing=1.2,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)  # given as a label, `_mine` would be left out


def _draw_fair_play(grid: Grid, axes: Any, shift: float) -> dict[str, Any]:
    """A line across the game's band where it is known, and a strip where it is only bounded."""
    legend = {}
    for y, game in enumerate(grid.cells):
        if not (play := grid.fair_play.get(game)):
            continue
        (low, high), band = play.bounds, (y - 0.5, y + 0.5)
        if play.exact:
            (legend["best fair play"],) = axes.plot((low, low), band, c=_FAIR, lw=1.2, zorder=1)
        else:
            strip = axes.fill_betweenx(band, low, high, color=_FAIR, alpha=0.25, linewidth=1)
            legend["bounds of best fair play"] = strip
        axes.hlines(y + shift, *play.interval, _FAIR, linewidth=1.2)
        if len(grid.cells) <= _FEW_ROWS:
            text = f"{100 * low:.1f}" + f"–{100 * high:.1f}" * (not play.exact)
            played = [len(seeds[0].won) for seeds in grid.samples.get(game, {}).values()]
            text += f" on {play.deals:,} of the deals" * (play.deals < max(played, default=0))
            _label(axes, text, play.interval, y + shift, high > 0.7, _FAIR)
    return legend


def _label(axes: Any, text: str, interval: Interval, y: float, left: bool, colour: str) -> None:
    x, side = (interval[0], "right") if left else (interval[1], "left")
    axes.text(x, y, f"  {text}  ", size=7, c=colour, ha=side, va="center_baseline")
