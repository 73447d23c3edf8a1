"""Make the optima and the positions that ship with the package, from one search per tableau.

    python -m benchmarks.fair_optima [--out results] [--jobs N]

Each game is one `kabal regret`, saved under --out, so the command may be stopped and run again.
It prints the mean optima for docs/results.md, and rewrites the shipped files.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.rows import spread
from kabal import GAMES
from kabal.core.files import write_atomically
from kabal.evaluate import load_result, regret
from kabal.evaluate.statistics import rate_interval
from kabal.regrets.dataset import arrays_of
from kabal.regrets.decisions import matters
from kabal.regrets.labels import Labels
from kabal.regrets.sampling import SHIPPED
from kabal.solvers.fair.optimum import KNOWN_OPTIMA

# Some tableaux can't be won and give no position, so 1,000 that do take a few more.
DEALS = {"golf": 1100, "golf-strict": 500, "putt-putt": 100}
BEHAVIOUR = Path(__file__).with_name("behaviour")
"""Small networks that reach a third of the positions. They stay, so that scores compare."""


def ship_positions(game: str, labels: Labels) -> str:
    """Those in which the choice matters, in the order of the deals, which compresses best."""
    decisions = np.concatenate([labels.decisions(name) for name in labels.names])
    kept = np.flatnonzero(matters(decisions))
    kept = kept[decisions["deal"][kept].argsort(kind="stable")]
    observations = arrays_of(labels)["observations"][kept].astype(np.int8)
    np.savez_compressed(
        SHIPPED / f"{game}.npz",
        observations=observations,
        optima=np.array(labels.optima),
        games_per_deal=len(labels.names) * labels.spec.repeats,
        **{name: decisions[name][kept] for name in ("deal", "move", "drawn", "values")},
    )
    distinct, tableaux = len(np.unique(observations, axis=0)), len(set(decisions["deal"][kept]))
    return f"{len(kept):,} positions, {distinct:,} distinct, from {tableaux:,} tableaux"


def main(out: Path, jobs: int | None) -> None:
    lines = ["game,deal,win_probability\n"]
    for game, deals in DEALS.items():
        folder = out / f"{game}-regret"
        agents = {"greedy": "greedy", "ppo": BEHAVIOUR / game, "planner": "planner"}
        regret(GAMES[game], agents, f"1-{deals}", out=folder, jobs=jobs)
        labels = Labels(folder, load_result(folder))
        lines += [f"{game},{deal},{best:.6g}\n" for deal, best in enumerate(labels.optima, 1)]
        mean = spread(float(np.mean(labels.optima)), rate_interval(np.array(labels.optima)))
        print(f"{game}: optimum {mean}, {labels.optima.count(0)} never won;", end=" ")
        print(ship_positions(game, labels), flush=True)
    write_atomically(KNOWN_OPTIMA, "".join(lines))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("results"))
    parser.add_argument("--jobs", type=int)
    main(**vars(parser.parse_args()))
