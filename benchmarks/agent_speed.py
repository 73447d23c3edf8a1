"""The trained agents' CPU time per deal, against the last release's and the planner's.

python -m benchmarks.agent_speed
"""

from collections.abc import Callable, Iterator

from benchmarks.release import RELEASE, in_release, in_today, release_tree
from benchmarks.rows import Row, print_speeds

DEALS = {"ppo": 2000, "search": 300, "planner": 50}

_MILLISECONDS = """
import time
from kabal.evaluate import evaluate
evaluate({game!r}, {agent!r}, "1-5", jobs=1)  # compiles
began = time.process_time()
evaluate({game!r}, {agent!r}, "1-{deals}", jobs=1)
print(1000 * (time.process_time() - began) / {deals})
"""


def _timed(run: Callable[[str], str], game: str, agent: str, name: str = "") -> float:
    return float(run(_MILLISECONDS.format(game=game, agent=name or agent, deals=DEALS[agent])))


def rows() -> Iterator[Row]:
    for game in ("golf", "pyramid"):
        planner = _timed(in_today, game, "planner")
        weights = release_tree() / "kabal/agents/networks/shipped" / game
        for agent, with_their_weights in (("ppo", str(weights)), ("search", f"search:{weights}")):
            ours = _timed(in_today, game, agent)
            yield _row(f"{game}, {agent} against planner", ours, planner)
            ours = _timed(in_today, game, agent, with_their_weights)
            theirs = _timed(in_release, game, agent)
            yield _row(f"{game}, {agent} against itself at {RELEASE}", ours, theirs)


def _row(what: str, ours: float, theirs: float) -> Row:
    return Row(what, ours, theirs, "ms per deal", theirs / ours)


if __name__ == "__main__":
    print_speeds(rows())
