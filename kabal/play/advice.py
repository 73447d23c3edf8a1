"""Advice for a person in the middle of a real game."""

from collections import Counter
from math import isnan
from pathlib import Path
from typing import Any

import numpy as np

from kabal.agents.calling import Agent, AgentError, choose
from kabal.agents.planners.pyramid.planner import PyramidPlanner
from kabal.core.errors import InputError
from kabal.deals.files.positions import read_position
from kabal.deals.files.reading import faults_of, read_text_file
from kabal.evaluate.spec import about
from kabal.evaluate.statistics import rate_interval
from kabal.games.engine.views import MEMORY
from kabal.games.game import Game
from kabal.games.rules import Rules
from kabal.play.possibilities import Possible, possible_games
from kabal.regrets.values import Judge, hides_cards
from kabal.replay.frames import explanations
from kabal.replay.sources import Players
from kabal.solvers.fair.optimum import Oracle, has_fair_optimum
from kabal.solvers.golf.tableaux import lane_strides
from kabal.solvers.solution import Budget
from kabal.solvers.solve import solve

FORMAT = 1
_GUESSES, _FEWEST_GUESSES, _VOTES = 1000, 24, 8
_WORK = 5 * 10**9
"""Tableaux times stocks, for all the exact searches together. It is some seconds' worth."""

Report = dict[str, Any]


def advice(
    rules: Rules, path: Path, players: Players, budget: Budget, memory: int, seed: int
) -> tuple[Game, Report]:
    """The game as far as the file tells, and what `kabal advise --json` prints."""
    with faults_of(path):
        typed = read_position(rules.layout, read_text_file(path))
        possible = possible_games(rules, typed, seed, _GUESSES)
        game, estimated = possible.games[0], len(possible.games) > 1
        if game.over:
            raise InputError(
                f"shows a game that is over: {'it is won' if game.won else 'no move is left'}"
            )
    notes = []
    if estimated:
        notes.append(
            "The file does not say which cards have gone, so the odds are estimates: means over "
            "random guesses at those cards. List them after `Gone:`."
        )
    if typed.in_pass is None and rules.passes not in (None, 1):
        notes.append(
            "This is taken to be the first pass. If it is not, add a line such as `Pass: 2`."
        )
    odds, judge = None, Judge(budget, Oracle(memory))
    if has_fair_optimum(rules):
        try:
            odds = _odds(game, _guessed_values(possible.games, judge))
        except InputError as error:  # the agents' advice is still worth having
            notes.append(f"There are no exact odds: {error}.")
    elif possible.all_known and not hides_cards(game.position).any():
        odds = _odds(game, [judge.values([game])[0].moves])
        if any(move["win_probability"] is None for move in odds["moves"]):
            notes.append("A move has no odds where the solver ran out of budget (--nodes).")
    agents = {
        name: _solver(possible, budget)
        if agent is None
        else _agent(name, agent, possible.games, seed)
        for name, agent in players.items()
    }
    said = {"estimated": estimated, "odds": odds, "agents": agents, "notes": notes}
    return game, about(rules, FORMAT) | said


def _move(game: Game, action: int | None, by_guess: list[float]) -> Report:
    """The win probability is a mean over the guesses. With only one, nothing was guessed."""
    return {
        "action": action,
        "move": None if action is None else game.describe(action),
        "win_probability": float(np.mean(by_guess)) if by_guess else None,
        "interval": rate_interval(np.array(by_guess)) if len(by_guess) > 1 else None,
    }


def _odds(game: Game, sample: list[dict[int, float]]) -> Report:
    """The best move first. A move that is undecided comes before those that surely lose."""
    by_action = {a: [values[a] for values in sample if not isnan(values[a])] for a in sample[0]}
    order = sorted(by_action, key=lambda action: -np.mean(by_action[action] or 0.5))
    moves = [_move(game, action, by_action[action]) for action in order]
    best = {key: moves[0][key] for key in ("win_probability", "interval")}
    return best | {"guesses": len(sample), "moves": moves}


def _guessed_values(games: list[Game], judge: Judge) -> list[dict[int, float]]:
    """From as many guesses as there is time for. Counting work, not seconds, makes it repeat."""
    tableaux = lane_strides(games[0].rules, int(games[0].position["present"][0]))[1]
    stocks = [tuple(game.position["unseen"][0].tolist()) for game in games]
    searches = max(_FEWEST_GUESSES, _WORK / tableaux / np.prod(np.add(stocks, 1.0), axis=1).mean())
    searched: dict[tuple[int, ...], dict[int, float]] = {}
    sample = []
    for game, stock in zip(games, stocks, strict=True):
        if stock not in searched:
            if len(searched) >= searches:
                break
            searched[stock] = judge.values([game])[0].moves
        sample.append(searched[stock])
    return sample


def _agent(name: str, agent: Agent, games: list[Game], seed: int) -> Report:
    """Its most frequent move, and its mean estimate."""
    try:
        votes = Counter(choose(agent, game, seed=seed) for game in games[:_VOTES])
    except AgentError as error:
        raise AgentError(f"the agent {name} {error}") from error
    ((action, _),) = votes.most_common(1)
    if action not in games[0].legal_actions():
        raise AgentError(f"the agent {name} chose the illegal action {action}")
    searches = isinstance(agent, PyramidPlanner)  # for each estimate, where a network only looks
    _, estimates = explanations(name, agent, games[:_FEWEST_GUESSES] if searches else games, MEMORY)
    return _move(games[0], action, estimates)


def _solver(possible: Possible, budget: Budget) -> Report:
    game = possible.games[0].copy()
    if not possible.all_known:
        return _move(game, None, []) | {"verdict": None, "moves": []}
    solution, moves = solve(game, budget=budget), []
    report = _move(
        game, solution.actions[0], {"win": [1.0], "loss": [0.0]}.get(solution.verdict, [])
    )
    for action in solution.actions:
        moves.append(game.describe(action))
        game.step(action)
    return report | {"verdict": solution.verdict, "moves": moves}
