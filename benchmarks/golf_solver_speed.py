"""The Golf family's searches against black-hole-solve, in CPU time on one core.

    python -m benchmarks.golf_solver_speed PATH_OF_BLACK_HOLE_SOLVE [--share 0.1]

The peer is started once per deal, as its users run it, and must reach the same verdicts.
"""

import argparse
import resource
import subprocess
import time
from functools import cache
from pathlib import Path

from benchmarks.rows import Row
from kabal.games.cards import card_name, card_names
from kabal.games.catalogue import rules_for
from kabal.games.game import Game
from kabal.solvers.fair.optimum import fair_optimum
from kabal.solvers.solve import solve

GOLF_DEALS, BLACK_HOLE_DEALS, FAIR_DEALS = 1000, 300, 12
PEER_FLAGS = {
    "golf": ["--game", "golf", "--queens-on-kings"],
    "black-hole": ["--game", "black_hole", "--rank-reach-prune"],
}


def rows(peer: Path | None, share: float = 1.0) -> list[Row]:
    """No rows without the peer. A `share` below 1 takes only the first deals of each range."""
    if peer is None:
        return []
    golf, holes, fair = (_part(n, share) for n in (GOLF_DEALS, BLACK_HOLE_DEALS, FAIR_DEALS))
    yardstick = peer_golf_seconds(peer, share)
    return [
        _solver_row("Golf solver", peer, "golf", golf, target=20),
        _solver_row("Black Hole solver", peer, "black-hole", holes, target=10),
        _row(f"Golf fair optimum, deals 1-{fair}", _fair_seconds(fair), yardstick, target=1 / 50),
    ]


def peer_golf_seconds(peer: Path, share: float = 1.0) -> float:
    """The peer's mean time on a Golf deal, which is the yardstick of other rows too."""
    return _run_peer(peer, "golf", _part(GOLF_DEALS, share))[0]


def _part(deals: int, share: float) -> int:
    return max(1, round(deals * share))


def _row(name: str, ours: float, theirs: float, target: float) -> Row:
    return Row(name, 1000 * ours, 1000 * theirs, "ms per deal", theirs / ours, target)


def _solver_row(name: str, peer: Path, game: str, deals: int, target: float) -> Row:
    theirs, their_wins = _run_peer(peer, game, deals)
    games = _games(game, deals)
    for warm_up in games[:2]:
        solve(warm_up)
    start = time.process_time()
    wins = [solve(deal).verdict == "win" for deal in games]
    ours = (time.process_time() - start) / deals
    if wins != their_wins:
        raise SystemExit(f"the two solvers disagree on {game}")
    return _row(f"{name}, deals 1-{deals}", ours, theirs, target)


def _fair_seconds(deals: int) -> float:
    games = _games("golf", deals)
    fair_optimum(games[0], threads=1)
    start = time.process_time()
    for game in games:
        fair_optimum(game, threads=1)
    return (time.process_time() - start) / deals


def _games(game: str, deals: int) -> list[Game]:
    return [Game(rules_for(game), number) for number in range(1, deals + 1)]


@cache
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
    parser.add_argument("peer", type=Path)
    parser.add_argument("--share", type=float, default=1.0)
    arguments = parser.parse_args()
    for row in rows(arguments.peer, arguments.share):
        print(
            f"{row.name}: {row.ours:.2f} against {row.theirs:.2f} {row.unit}, "
            f"ratio {row.ratio:.3g} (target {row.target:.3g})"
        )
