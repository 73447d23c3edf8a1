"""The Golf family's solvers against black-hole-solve, in CPU time on one core.

    python -m benchmarks.golf_solver_speed PATH_OF_BLACK_HOLE_SOLVE

The peer is started once per deal, as its users run it, and must reach the same verdicts.
"""

import argparse
import os
import resource
import subprocess
import time
from pathlib import Path
from statistics import median

from benchmarks.rows import Row, print_speeds
from kabal.games.cards import card_name, card_names
from kabal.games.catalogue import rules_for
from kabal.games.game import Game
from kabal.solvers.solve import solve

DEALS, ROUNDS = 150, 3
PEER_FLAGS = {
    "golf": ["--game", "golf", "--queens-on-kings"],
    "black-hole": ["--game", "black_hole", "--rank-reach-prune"],
}


def _solver_row(name: str, peer: Path, game: str, deals: int = DEALS) -> Row:
    rounds = [_round(peer, game, deals) for _ in range(ROUNDS)]
    ours, theirs = map(median, zip(*rounds, strict=True))
    return Row(f"{name}, deals 1-{deals}", 1000 * ours, 1000 * theirs, "ms per deal", theirs / ours)


def _round(peer: Path, game: str, deals: int) -> tuple[float, float]:
    theirs, their_wins = _run_peer(peer, game, deals)
    games = _games(game, deals)
    for warm_up in games[:2]:
        solve(warm_up)
    start = time.process_time()
    wins = [solve(deal).verdict == "win" for deal in games]
    ours = (time.process_time() - start) / deals
    if wins != their_wins:
        raise SystemExit(f"the two solvers disagree on {game}")
    return ours, theirs


def _games(game: str, deals: int) -> list[Game]:
    return [Game(rules_for(game), number) for number in range(1, deals + 1)]


def _run_peer(peer: Path, game: str, deals: int) -> tuple[float, list[bool]]:
    """Its mean seconds per deal, and which deals it won."""
    command, wins = [peer.resolve(), *PEER_FLAGS[game], "-"], []
    start = _children_seconds()
    for deal in _games(game, deals):
        done = subprocess.run(command, input=_board(deal), capture_output=True, text=True)
        if not done.stdout.startswith(("Solved!", "Unsolved!")):
            raise SystemExit(f"{peer} gave no verdict: {done.stdout[:200]}{done.stderr[:200]}")
        wins.append(done.stdout.startswith("Solved!"))
    return (_children_seconds() - start) / deals, wins


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _board(game: Game) -> str:
    layout, cards = game.rules.layout, game.cards
    slots, lanes = len(layout.slots), layout.lanes
    lines = [f"Talon: {card_names(cards[slots + 1 :])}"] if layout.stock_size else []
    lines.append(f"Foundations: {card_name(cards[slots])}")
    lines += [card_names(cards[lane:slots:lanes]) for lane in range(lanes)]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help="the path of black-hole-solve")
    path = parser.parse_args().peer
    if not os.access(path, os.X_OK):
        parser.error(f"{path} is not a program")
    solvers = {"Golf solver": "golf", "Black Hole solver": "black-hole"}
    print_speeds(_solver_row(name, path, game) for name, game in solvers.items())
