"""Each agent's figures in an evaluation, and their tables for the terminal and for a notebook."""

import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kabal.evaluate.spec import EvaluationSpec
from kabal.evaluate.statistics import Interval
from kabal.evaluate.wording import NONE, duration, percent, points, span, unfinished

Section = tuple[list[dict[str, str]], list[str]]
"""A table's rows of cells by heading, which may be none, and the notes under it."""


@dataclass(frozen=True)
class Standing:
    """One row of the table. Rates and shares run from 0 to 1, and intervals are 95%."""

    wins: int
    win_rate: float
    interval: Interval
    cards_left: float | None
    """The mean, as is the score. The solver has neither, since it plays only to win."""
    score: float | None
    illegal: int
    undecided: int
    seconds: float
    """For all the games."""
    share_of_winnable: float | None
    """Of the games in which the solver proved a win."""
    share_of_optimum: float | None
    share_of_optimum_interval: Interval | None
    ceiling: bool
    """True of the solver, which sees every card."""
    settings: dict[str, Any]


def win_rates(standings: Mapping[str, Standing], spec: EvaluationSpec) -> Section:
    rows, notes = [], []
    for name, standing in standings.items():
        row = {
            "agent": f"{name} (ceiling)" if standing.ceiling else name,
            "win\nrate": percent(standing.win_rate),
            "95%\ninterval": span(standing.interval),
            "cards\nleft": NONE if standing.cards_left is None else f"{standing.cards_left:.2f}",
            f"{spec.rules.scoring}\nscore": points(standing.score),
        }
        if standing.share_of_winnable is not None:
            row["of\nwinnable"] = percent(standing.share_of_winnable)
        if any(other.illegal for other in standings.values()):
            row["illegal"] = f"{standing.illegal:,}"
        untimed = "person" in standing.settings and not standing.seconds
        row["time\nper deal"] = NONE if untimed else duration(standing.seconds / spec.games)
        rows.append(row)
        if standing.ceiling:
            counted = ", which its interval's top counts as wins" * (standing.undecided > 0)
            notes.append(f"{name} sees every card. Undecided: {standing.undecided:,}{counted}.")
        if stopped := unfinished(standing.settings):
            notes.append(f"{name} is {stopped}.")
        if standing.illegal:
            notes.append(f"{name} lost {standing.illegal:,} games by an illegal move.")
    return rows, notes


def shares(standings: Mapping[str, Standing], optimum: dict[str, Any] | None) -> Section:
    if not optimum:
        return [], ["No fair optimum is known for these deals."]
    rows = [
        {
            "agent": name,
            "share of the fair optimum": percent(standing.share_of_optimum),
            "95% interval": span(standing.share_of_optimum_interval),
        }
        for name, standing in standings.items()
        if not standing.ceiling
    ]
    return rows, [
        f"Best play without seeing the stock wins {percent(optimum['win_rate'])} on the "
        f"{optimum['deals']:,} tableaux with a known optimum."
    ]


def as_html(heading: str, sections: list[Section]) -> str:
    def tagged(tag: str, *texts: str) -> str:
        return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

    parts = [tagged("b", heading)]
    for rows, notes in sections:
        if rows:
            body = "".join(f"<tr>{tagged('td', *row.values())}</tr>" for row in rows)
            head = tagged("th", *rows[0])
            parts.append(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>")
        parts.append(tagged("p", *notes))
    # Without these classes, Jupyter would typeset what lies between two dollar signs in a name.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
