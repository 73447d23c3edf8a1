"""A grid as Markdown, LaTeX or CSV. In each, a user's names stay text."""

import csv
import re
import textwrap
from collections.abc import Callable
from io import StringIO

from kabal.evaluate.reports.grid import MEAN, Grid
from kabal.evaluate.saved.rows import no_formula
from kabal.evaluate.statistics import WinRate
from kabal.evaluate.wording import NONE

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r'\texttt{"}',
    }
)


def markdown(grid: Grid) -> str:
    def text(words: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", words)

    lines = [f"| game | {' | '.join(map(text, grid.agents.values()))} |"]
    lines += ["|---" + "|--:" * len(grid.agents) + "|"]
    for game, row in grid.cells.items():
        cells = (_figures(row.get(name), "{} ({}–{})", NONE) for name in grid.agents)
        lines += [f"| {f'**{game}**' if game == MEAN else f'`{game}`'} | {' | '.join(cells)} |"]
    return "\n".join([*lines, "", *map(text, grid.notes)]) + "\n"


def latex(grid: Grid) -> str:
    """A float, for a document that uses booktabs."""

    def text(words: str) -> str:
        return re.sub("-(?=-)", "-{}", words.translate(_LATEX))

    rows = [" & ".join(["game", *map(text, grid.agents.values())]) + r" \\", r"\midrule"]
    for game, row in grid.cells.items():
        cells = (_figures(row.get(name), r"{} {{\tiny({}--{})}}", "--") for name in grid.agents)
        rows += [r"\midrule"] * (game == MEAN) + [" & ".join([text(game), *cells]) + r" \\"]
    tabular = [r"\toprule", *rows, r"\bottomrule"]
    table = [
        r"\centering\scriptsize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{text(' '.join(grid.notes))}}}\smallskip",
        _environment("tabular", tabular, "{@{}l" + "r" * len(grid.agents) + "@{}}"),
    ]
    return f"% Needs \\usepackage{{booktabs}}\n{_environment('table', table)}\n"


def comma_separated(grid: Grid) -> str:
    """A row for each game and agent, with rates from 0 to 1."""
    file = StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(
        ["game", "agent", "win_rate", "low", "high", "deals", "seeds", "ceiling", "unfinished"]
    )
    for game, row in grid.cells.items():
        for name in filter(row.__contains__, grid.agents):
            seeds = grid.samples.get(game, {}).get(name)
            sizes = (len(seeds[0].won), len(seeds)) if seeds else ("", "")
            rates = (f"{rate:.6f}" for rate in (row[name].win_rate, *row[name].interval))
            marks = name in grid.ceilings, grid.agents[name] == f"{name} (unfinished)"
            writer.writerow([game, no_formula(name), *rates, *sizes, *map(int, marks)])
    return file.getvalue()


FORMATS: dict[str, Callable[[Grid], str]] = {
    "markdown": markdown,
    "latex": latex,
    "csv": comma_separated,
}


def _figures(cell: WinRate | None, form: str, missing: str) -> str:
    if cell is None:
        return missing
    return form.format(*(f"{100 * rate:.1f}" for rate in (cell.win_rate, *cell.interval)))


def _environment(name: str, lines: list[str], arguments: str = "") -> str:
    body = textwrap.indent("\n".join(lines), "  ")
    return f"\\begin{{{name}}}{arguments}\n{body}\n\\end{{{name}}}"
