"""The tables of docs/speed.md. They need two idle cores.

python -m benchmarks.speed [TABLE ...]
"""

import argparse
from functools import partial
from time import process_time

import numpy as np

import kabal
from benchmarks.command_speed import deals, jobs, startup
from benchmarks.env_speed import envs
from benchmarks.rows import Table, print_tables
from benchmarks.thread_speed import threads
from benchmarks.timing import figure, in_turns, seconds
from kabal import Game, fair_optimum, load_agent
from kabal.agents.calling import play_game
from kabal.evaluate import evaluate, regret
from kabal.replay.odds import odds_along

SEARCHED_DEALS, LABELLED_GAMES = range(2, 6), 64
PLAYED_DEALS = {"ppo": 1000, "search": 100, "planner": 30}


def afterstates(_: argparse.Namespace) -> Table:
    yield ["what", "per second", "times as many"]
    greedy = load_agent("greedy", "golf")
    histories = [play_game(greedy, Game("golf", deal)).history()[:-1] for deal in range(1, 101)]
    games = [game for history in histories for game in history]
    listed = partial(kabal.afterstates, "golf", np.array([game.observation() for game in games]))
    moves = [(game, action) for game in games for action in game.legal_actions()]
    times = in_turns(lambda: [game.copy().step(action) for game, action in moves], listed, rounds=9)
    rates = np.divide([len(moves), len(listed())], times)
    for name, rate in zip(("`Game.copy().step()`", "`kabal.afterstates`"), rates, strict=True):
        yield [name, figure(rate), figure(rate / rates[0])]


def optimum(_: argparse.Namespace) -> Table:
    yield ["what", "CPU s per deal", "times one optimum"]
    ppo = load_agent("ppo", "golf")
    tasks = {
        "the fair optimum": lambda deal: fair_optimum(Game("golf", deal)),
        "the odds along a game": lambda deal: odds_along([play_game(ppo, Game("golf", deal))]),
        f"the regret of {LABELLED_GAMES} games": lambda deal: regret(
            "golf", "ppo", [deal], reshuffles=LABELLED_GAMES
        ),
    }
    _, *times = (  # the first compiles
        [seconds(partial(task, deal), process_time) for task in tasks.values()]
        for deal in (3, *SEARCHED_DEALS)
    )
    means = np.mean(times, axis=0)
    for name, mean in zip(tasks, means, strict=True):
        yield [name, f"{mean:.2f}", f"{mean / means[0]:.2f}"]


def agents(_: argparse.Namespace) -> Table:
    def milliseconds(game: str, agent: str) -> float:
        play, count = partial(evaluate, game, agent, jobs=1), PLAYED_DEALS[agent]
        play("1-3")  # compiles
        return 1000 * seconds(partial(play, f"1-{count}")) / count

    yield ["game", "agent", "ms per deal", "times as fast as the planner"]
    for game in ("golf", "pyramid"):
        times = {agent: milliseconds(game, agent) for agent in PLAYED_DEALS}
        for agent, took in times.items():
            yield [f"`{game}`", f"`{agent}`", figure(took), figure(times["planner"] / took)]


if __name__ == "__main__":
    tables = [startup, envs, afterstates, optimum, agents, deals, jobs, threads]
    print_tables(argparse.ArgumentParser(description=__doc__), tables, lambda given: given)
