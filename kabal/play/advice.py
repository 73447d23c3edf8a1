"""Advice for a person in the middle of a real game."""

from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any

from kabal.agents.calling import Agent, AgentError, choose
from kabal.core.errors import InputError
from kabal.deals.files.positions import read_position
from kabal.deals.files.reading import faults_of, read_text_file
from kabal.games.catalogue import game_name
from kabal.games.engine.views import MEMORY
from kabal.games.game import Game
from kabal.games.rules import Rules
from kabal.play.positions import Possible, possible_games
from kabal.replay.frames import explanations
from kabal.replay.sources import Players
from kabal.solvers.fair.optimum import Oracle, has_fair_optimum
from kabal.solvers.solution import Budget
from kabal.solvers.solve import solve

FORMAT = 1

Report = dict[str, Any]


def advice(
    rules: Rules, path: Path, players: Players, budget: Budget, memory: int, seed: int
) -> tuple[Game, Report]:
    """The game as far as the file tells, and what `kabal advise --json` prints."""
    with faults_of(path):
        typed = read_position(rules.layout, read_text_file(path))
        possible = possible_games(rules, typed, seed)
        game, estimated = possible.games[0], len(possible.games) > 1
        if game.over:
            raise InputError(
                f"shows a game that is over: {'it is won' if game.won else 'no move is left'}"
            )
    notes = []
    if estimated:
        notes.append(
            "The file does not say which cards have gone, so the odds are estimates, over "
            f"{len(possible.games)} random guesses. List those cards after `Gone:`."
        )
    if typed.in_pass is None and rules.passes not in (None, 1):
        notes.append(
            "This is taken to be the first pass. If it is not, add a line such as `Pass: 2`."
        )
    odds = None
    if has_fair_optimum(rules):
        try:
            odds = _odds(possible.games, Oracle(memory))
        except InputError as error:  # the agents' advice is still worth having
            notes.append(f"There are no exact odds: {error}.")
    agents = {
        name: _solver(possible, budget)
        if agent is None
        else _agent(name, agent, possible.games, seed)
        for name, agent in players.items()
    }
    about = {"format": FORMAT, "game": game_name(rules), "rules": rules.to_json()}
    return game, about | {"estimated": estimated, "odds": odds, "agents": agents, "notes": notes}


def _move(game: Game, action: int | None, win_probability: float | None) -> Report:
    move = None if action is None else game.describe(action)
    return {"action": action, "move": move, "win_probability": win_probability}


def _odds(games: list[Game], oracle: Oracle) -> Report:
    sample = [oracle.odds([game])[0].moves for game in games]
    moves = [
        _move(games[0], action, fmean(odds[action] for odds in sample)) for action in sample[0]
    ]
    moves.sort(key=lambda move: -move["win_probability"])
    return {"win_probability": moves[0]["win_probability"], "moves": moves}


def _agent(name: str, agent: Agent, games: list[Game], seed: int) -> Report:
    """Its most frequent move, and its mean estimate."""
    try:
        ((action, _),) = Counter(choose(agent, game, seed=seed) for game in games).most_common(1)
    except AgentError as error:
        raise AgentError(f"the agent {name} {error}") from error
    if action not in games[0].legal_actions():
        raise AgentError(f"the agent {name} chose the illegal action {action}")
    _, estimates = explanations(name, agent, games, MEMORY)
    return _move(games[0], action, fmean(estimates) if estimates else None)


def _solver(possible: Possible, budget: Budget) -> Report:
    game = possible.games[0].copy()
    if not possible.all_known:
        return _move(game, None, None) | {"verdict": None, "moves": []}
    solution, moves = solve(game, budget=budget), []
    report = _move(game, solution.actions[0], {"win": 1.0, "loss": 0.0}.get(solution.verdict))
    for action in solution.actions:
        moves.append(game.describe(action))
        game.step(action)
    return report | {"verdict": solution.verdict, "moves": moves}
