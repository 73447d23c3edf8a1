"""Make the shipped positions of the games that have no fair-play optimum.

    python -m benchmarks.positions [--out results] [--jobs N] [GAME ...]

Each game is one `kabal dataset`, saved under --out, so the command may be stopped and run again.
It prints the rows of the table in docs/regret.md. benchmarks.fair_optima makes those of Golf.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from kabal.evaluate import dataset
from kabal.evaluate.saved.reading import saved_spec
from kabal.games.engine.batch import observe_all
from kabal.regrets.dataset import labelled_positions
from kabal.regrets.decisions import matters
from kabal.regrets.labels import DECISIONS, Labels
from kabal.regrets.sampling import SHIPPED
from kabal.regrets.stages import stages_of

DEALS = {
    "pyramid": 2000,
    "par-pyramid": 800,
    "tuts-tomb": 500,
    "giza": 500,
    "black-hole": 300,
}
PLAYERS = ("random", "greedy", "planner")
"""Weak and strong, and none of them is trained, so no network is judged on its own games."""


def labels_in(folder: Path) -> Labels:
    return Labels(folder, DECISIONS, *saved_spec(folder))


def ship_positions(game: str, labels: Labels, **more: Any) -> str:
    """Those in which the choice matters, in the order of the deals, which compresses best."""
    rules, (positions, decisions, agent) = labels.spec.rules, labelled_positions(labels)
    kept = np.flatnonzero(matters(decisions))
    kept = kept[decisions["deal"][kept].argsort(kind="stable")]
    observations = observe_all(rules, positions[kept])[0].astype(np.int8)
    np.savez_compressed(
        SHIPPED / f"{game}.npz",
        observations=observations,
        games_per_deal=len(labels.names) * labels.spec.repeats,
        **{name: decisions[name][kept] for name in ("deal", "move", "values")},
        **{stages_of(rules).column: decisions["stage"][kept]},
        **more,
    )
    counts = len(kept), len(np.unique(observations, axis=0)), len(set(decisions["deal"][kept]))
    planners = np.mean(agent[kept] == labels.names.index("planner"))
    return f"| `{game}` | {' | '.join(f'{count:,}' for count in counts)} | {planners:.0%} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help=", ".join(DEALS))
    parser.add_argument("--out", type=Path, default=Path("results"))
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    print("| game | positions | distinct | deals | from the planner's games |")
    for game in given.games or DEALS:
        folder, deals = given.out / f"{game}-positions", f"1-{DEALS[game]}"
        dataset(game, deals, folder, agents=PLAYERS, test_deals=True, jobs=given.jobs)
        print(ship_positions(game, labels_in(folder)), flush=True)
