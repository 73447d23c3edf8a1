"""Make the optima and the positions that ship with the package, from one search per tableau.

    python -m benchmarks.fair_optima [--out results] [--jobs N]

Each game is one `kabal regret`, saved under --out, so the command may be stopped and run again.
It prints the mean optima for docs/results.md, and rewrites the shipped files.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.positions import labels_in, ship_positions
from benchmarks.rows import spread
from kabal import GAMES
from kabal.core.files import write_atomically
from kabal.evaluate import regret
from kabal.evaluate.statistics import rate_interval
from kabal.regrets.decisions import optima_in
from kabal.solvers.fair.optimum import KNOWN_OPTIMA

# Some tableaux can't be won and give no position, so 1,000 that do take a few more.
DEALS = {"golf": 1100, "golf-strict": 500, "putt-putt": 100}
BEHAVIOUR = Path(__file__).with_name("behaviour")
"""Small networks that reach a third of the positions. They stay, so that scores compare."""


def main(out: Path, jobs: int | None) -> None:
    lines = ["game,deal,win_probability\n"]
    for game, deals in DEALS.items():
        folder = out / f"{game}-regret"
        agents = {"greedy": "greedy", "ppo": BEHAVIOUR / game, "planner": "planner"}
        regret(GAMES[game], agents, f"1-{deals}", out=folder, jobs=jobs)
        labels = labels_in(folder)
        optima = optima_in(labels.decisions("greedy"))
        lines += [f"{game},{deal},{best:.6g}\n" for deal, best in enumerate(optima, 1)]
        mean = spread(float(optima.mean()), rate_interval(optima))
        print(f"{game}: optimum {mean}, {np.count_nonzero(optima == 0)} never won")
        print(ship_positions(game, labels, optima=optima), flush=True)
    write_atomically(KNOWN_OPTIMA, "".join(lines))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("results"))
    parser.add_argument("--jobs", type=int)
    main(**vars(parser.parse_args()))
