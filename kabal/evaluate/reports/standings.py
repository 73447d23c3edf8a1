"""One evaluation's figures as text, for the terminal and for a notebook."""

import html

from kabal.evaluate.result import Result, Standing
from kabal.evaluate.statistics import Interval

NONE = "–"
Rows = list[dict[str, str]]
"""Cells by heading."""


def percent(rate: float | None) -> str:
    return NONE if rate is None else f"{rate:.{2 if 0 < rate < 0.001 else 1}%}"


def span(interval: Interval | None) -> str:
    return NONE if interval is None else f"{percent(interval[0])[:-1]}–{percent(interval[1])}"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.{1 if seconds * scale < 10 else 0}f} {unit}"


def points(score: float | None, sign: str = "") -> str:
    return NONE if score is None else f"{score:{sign},.{2 if abs(score) < 100 else 0}f}"


def sections_of(result: Result) -> list[tuple[Rows, list[str]]]:
    """Each table, which may be empty, with the notes under it."""
    rows = [_row(name, standing, result) for name, standing in result.agents.items()]
    notes = []
    for name, standing in result.agents.items():
        if standing.ceiling:
            counted = ", which its interval's top counts as wins" * (standing.undecided > 0)
            notes.append(f"{name} sees every card. Undecided: {standing.undecided:,}{counted}.")
        if standing.illegal:
            notes.append(f"{name} lost {standing.illegal:,} games by an illegal move.")
    return [(rows, notes), _shares(result)] if result.spec.reshuffles else [(rows, notes)]


def html_of(result: Result) -> str:
    def tagged(tag: str, *texts: str) -> str:
        return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

    parts = [tagged("b", result.spec.heading)]
    for rows, notes in sections_of(result):
        if rows:
            body = "".join(f"<tr>{tagged('td', *row.values())}</tr>" for row in rows)
            head = tagged("th", *rows[0])
            parts.append(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>")
        parts.append(tagged("p", *notes))
    parts += [tagged("p", f"{name} failed: {cause}") for name, cause in result.failed.items()]
    # Without these classes, Jupyter would typeset what lies between two dollar signs in a name.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _shares(result: Result) -> tuple[Rows, list[str]]:
    if not (optimum := result.optimum):
        return [], ["No fair optimum is known for these deals."]
    rows = [
        {
            "agent": name,
            "share of the fair optimum": percent(standing.share_of_optimum),
            "95% interval": span(standing.share_of_optimum_interval),
        }
        for name, standing in result.agents.items()
        if not standing.ceiling
    ]
    return rows, [
        f"Best play without seeing the stock wins {percent(optimum['win_rate'])} on the "
        f"{optimum['deals']:,} tableaux with a known optimum."
    ]


def _row(name: str, standing: Standing, result: Result) -> dict[str, str]:
    row = {
        "agent": f"{name} (ceiling)" if standing.ceiling else name,
        "win\nrate": percent(standing.win_rate),
        "95%\ninterval": span(standing.interval),
        "cards\nleft": NONE if standing.cards_left is None else f"{standing.cards_left:.2f}",
        f"{result.spec.rules.scoring}\nscore": points(standing.score),
    }
    if standing.share_of_winnable is not None:
        row["of\nwinnable"] = percent(standing.share_of_winnable)
    if any(other.illegal for other in result.agents.values()):
        row["illegal"] = f"{standing.illegal:,}"
    row["time\nper deal"] = duration(standing.seconds / result.spec.games)
    return row
