"""Work out the fair-play optima of golf deals 1-200, which ship with the package.

    python -m benchmarks.fair_optima [--out FILE] [--threads N]

Deals already in the file are skipped, so an interrupted run goes on where it stopped. To check
the shipped values, give a new file and compare the two.
"""

import argparse
import csv
import resource
import statistics
import sys
import time
from pathlib import Path

from kabal.core.files import write_atomically
from kabal.games.catalogue import rules_for
from kabal.games.game import Game
from kabal.solvers.fair.optimum import KNOWN_OPTIMA, fair_optimum

DEALS = range(1, 201)


def read(path: Path) -> dict[int, float]:
    if not path.exists():
        return {}
    with path.open(encoding="utf-8", newline="") as file:
        return {int(row["deal"]): float(row["win_probability"]) for row in csv.DictReader(file)}


def write(path: Path, optima: dict[int, float]) -> None:
    lines = [f"{deal},{optimum:.6g}\n" for deal, optimum in sorted(optima.items())]
    write_atomically(path, "deal,win_probability\n" + "".join(lines))


def main(path: Path, threads: int | None) -> None:
    optima, seconds = read(path), []
    for deal in sorted(set(DEALS) - set(optima)):
        start = time.process_time()
        optima[deal] = fair_optimum(Game(rules_for("golf"), deal), threads=threads).win_probability
        seconds.append(time.process_time() - start)
        write(path, optima)
        print(f"deal {deal}: {optima[deal]:.6f} in {seconds[-1]:.1f} s", flush=True)
    values = list(optima.values())
    margin = 1.96 * statistics.stdev(values) / len(values) ** 0.5
    print(f"mean optimum of {len(values)} deals: {statistics.mean(values):.4f} ± {margin:.4f}")
    print(f"no order of the stock wins {values.count(0)}; the best is {max(values):.4f}")
    if seconds:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        gigabytes = peak / (2**30 if sys.platform == "darwin" else 2**20)
        print(
            f"CPU seconds over {len(seconds)} deals: mean {statistics.mean(seconds):.2f}, median "
            f"{statistics.median(seconds):.2f}, most {max(seconds):.1f}; peak {gigabytes:.2f} GB"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=KNOWN_OPTIMA)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    main(arguments.out, arguments.threads)
