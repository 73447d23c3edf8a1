"""The trained agents' time per deal against the planner's, in CPU time, on one core.

python -m benchmarks.agent_speed
"""

from collections.abc import Iterator

from benchmarks.rows import Row, print_speeds
from kabal.evaluate import evaluate

DEALS = {"planner": 200, "ppo": 2000, "search": 1000}


def rows() -> Iterator[Row]:
    for game in ("golf", "pyramid"):
        times = {
            agent: 1000 * evaluate(game, agent, f"1-{deals}").agents[agent].seconds / deals
            for agent, deals in DEALS.items()
        }
        theirs = times.pop("planner")
        for agent, ours in times.items():
            yield Row(
                f"{game}, {agent} against planner", ours, theirs, "ms per deal", theirs / ours
            )


if __name__ == "__main__":
    print_speeds(rows())
