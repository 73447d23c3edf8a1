"""The solvers' win rates beside every published figure, as a Markdown table.

    python -m benchmarks.published_rates [--share 0.1]

`z` is the difference in standard errors, counting the sampling error of both sides. Exits with 1
if any is beyond what chance would give once in twenty runs of the whole table.
"""

import argparse
from collections import Counter
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

from kabal import Game, rules_for, solve
from kabal.evaluate.statistics import wilson
from kabal.games.catalogue import title
from kabal.games.rules import Rules


class Figure(NamedTuple):
    rules: Rules
    rate: float
    sample: int | None
    """The number of deals behind it, or None for a rate that is only given to a whole percent."""
    source: str
    deals: int = 10_000
    """How many we solve."""


_MASTEN = (100_000_000, "Masten")
FIGURES = [
    Figure(rules_for("golf"), 0.45, None, "Wikipedia"),
    Figure(rules_for("golf-strict"), 0.26, None, "Wikipedia"),
    Figure(rules_for("putt-putt"), 0.93, None, "Wikipedia"),
    Figure(rules_for("tripeaks"), 1457 / 1500, 1500, "Chung"),
    Figure(rules_for("black-hole"), 0.869413, 1_000_000, "Fish", deals=5000),
    Figure(rules_for("pyramid"), 998 / 1500, 1500, "Chung"),
    Figure(rules_for("pyramid-one-pass"), 0.0902, *_MASTEN),
    Figure(rules_for("pyramid-one-pass", overlap=True), 0.2277, *_MASTEN),
    Figure(rules_for("pyramid-strict"), 0.0680, *_MASTEN),
    Figure(rules_for("pyramid-strict", overlap=True), 0.1592, *_MASTEN),
    Figure(rules_for("pyramid-unlimited"), 0.6687, *_MASTEN),
    Figure(rules_for("pyramid-unlimited", overlap=True), 0.8315, *_MASTEN),
]
Z_LIMIT = NormalDist().inv_cdf(1 - 0.025 / len(FIGURES))
_ROUNDING_VARIANCE = 0.01**2 / 12


def measure(rules: Rules, deals: int) -> Counter[str]:
    """The verdicts of the first deals."""
    return Counter(solve(Game(rules, number)).verdict for number in range(1, deals + 1))


def z_score(figure: Figure, rate: float, deals: int) -> float:
    spread = figure.rate * (1 - figure.rate)
    theirs = spread / figure.sample if figure.sample else _ROUNDING_VARIANCE
    return (rate - figure.rate) / sqrt(spread / deals + theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1.0, help="solve only part of each range")
    share = parser.parse_args().share
    print("| game | published | source | measured | 95% interval | deals | undecided | z |")
    print("|---" * 8 + "|")
    agree = True
    for figure in FIGURES:
        deals = max(1, round(figure.deals * share))
        verdicts = measure(figure.rules, deals)
        rate = verdicts["win"] / deals
        low, _ = wilson(rate, deals)
        _, high = wilson(1 - verdicts["loss"] / deals, deals)
        z = z_score(figure, rate, deals)
        agree &= abs(z) < Z_LIMIT
        published = f"{figure.rate:.2%}" if figure.sample else f"about {figure.rate:.0%}"
        print(
            f"| `{title(figure.rules)}` | {published} | {figure.source} | {rate:.2%} "
            f"| {low:.2%} to {high:.2%} | 1-{deals} | {verdicts['undecided']} | {z:+.1f} |",
            flush=True,
        )
    raise SystemExit(0 if agree else 1)


if __name__ == "__main__":
    main()
