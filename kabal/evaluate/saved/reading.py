"""Reading an evaluation's folder: its result, and any one of its games."""

import os
import warnings
from collections.abc import Iterator
from itertools import islice
from os import PathLike
from pathlib import Path

import numpy as np

from kabal.core.errors import InputError, unknown
from kabal.core.files import reading
from kabal.core.folders import EVALUATION, MANIFEST, is_as_written, is_set_aside, manifest_of
from kabal.deals.sets import deal_set
from kabal.evaluate.result import Result, Totals
from kabal.evaluate.saved.agents import Kept, kept_in
from kabal.evaluate.saved.rows import actions_in, first_cell, read_episodes, read_rows
from kabal.evaluate.saved.spreadsheets import restored_rows
from kabal.evaluate.spec import EvaluationSpec
from kabal.games.catalogue import rules_from_json
from kabal.games.game import Game

SUMMARY, GAMES, CHART, DEALS = "summary.json", "games.csv", "chart.png", "deals.txt"


def load_result(folder: str | PathLike[str]) -> Result:
    """The result that `evaluate` saved in a folder."""
    spec, agents = saved_spec(folder := Path(folder))
    by_agent = {
        name: saved_totals(folder / GAMES, saved_rows(folder, spec, name), name, spec, kept)
        for name, kept in agents.items()
    }
    return Result(spec, by_agent)


def saved_rows(folder: Path, spec: EvaluationSpec, name: str) -> Iterator[bytes]:
    """A finished agent's rows of games.csv, as Kabal wrote them."""
    path, entry = folder / GAMES, manifest_of(folder)[EVALUATION]["files"].get(GAMES, {})
    if path.is_file() and not is_as_written(path, entry):
        return restored_rows(path, spec, name)
    return read_rows(path, name)


def saved_actions(folder: Path, spec: EvaluationSpec, name: str) -> Iterator[list[int]]:
    """The actions of each of a finished agent's games."""
    return (actions_in(folder / GAMES, row) for row in saved_rows(folder, spec, name))


def saved_game(folder: Path, agent: str, deal: int, repeat: int = 0) -> Game:
    """A game as it was played."""
    spec, agents = saved_spec(folder)
    if agent not in agents:
        raise unknown(f"agent in {folder}", agent, agents)
    if not 0 <= repeat < spec.repeats:
        raise InputError(f"{folder} has no repeat {repeat}; they run from 0 to {spec.repeats - 1}")
    path, start = folder / GAMES, first_cell(agent) + b"%d,%d," % (deal, repeat)
    for game, row in enumerate(saved_rows(folder, spec, agent)):
        if row.startswith(start):
            return Game(spec.rules, spec.batch([game]).cards[0], actions_in(path, row))
    names = f"1-{len(spec.deals)}" if spec.deals.listed else spec.deals.name
    raise InputError(f"{folder} has no deal {deal}; its deals are {names}")


def saved_spec(folder: Path) -> tuple[EvaluationSpec, dict[str, Kept]]:
    """What was played, and by which agents to the end. It reads no rows."""
    if not (saved := manifest_of(folder).get(EVALUATION)):
        raise InputError(f"{folder} is not a folder saved by `kabal evaluate --out`")
    with reading(folder / MANIFEST):
        about = saved["about"]
        rules, seed, names = rules_from_json(about["rules"]), int(about["seed"]), about["deal_set"]
        if not (agents := kept_in(saved["files"].get(GAMES, {}).get("progress", {}))):
            raise InputError(f"{folder} is unfinished; run its command again to go on")
        deals = deal_set(rules.layout, folder / DEALS if "sha256" in names else names, seed)
        if deals.name != names:
            raise InputError(f"{folder / DEALS} no longer holds the deals that were played")
        return EvaluationSpec(rules, deals, seed, about["reshuffles"], about["view"]), agents


def saved_totals(
    path: Path, rows: Iterator[bytes], name: str, spec: EvaluationSpec, kept: Kept
) -> Totals:
    totals = Totals(spec.games, kept.settings, kept.ceiling)
    for numbers, played in read_episodes(path, islice(rows, spec.games)):
        places = np.arange(totals.games, totals.games + len(numbers)) // spec.repeats
        if not np.array_equal(numbers, spec.deals.numbers(places).astype(numbers.dtype)):
            raise InputError(f"{path} is damaged: the rows of {name} are not its deals, in order")
        totals.add(played)
    if totals.games != kept.rows:
        raise InputError(f"{path} is cut short: {name} has {totals.games:,} of {kept.rows:,} rows")
    totals.seconds = kept.seconds
    return totals


def evaluations_in(folder: Path) -> list[Path]:
    """The folder if it is an evaluation, or else those at any depth in it."""
    found, visited = set(), set()
    for top, folders, _ in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if not is_set_aside(name))
        if (real := os.path.realpath(top)) in visited:
            folders.clear()
        elif EVALUATION in manifest_of(Path(top)):
            found.add(Path(top))
        visited.add(real)
    inner = {path for path in found if found & set(path.parents)}
    for path in sorted(inner):
        message = f"{path} is left out, since it lies in another evaluation; name it to add it"
        warnings.warn(message, stacklevel=1)
    return sorted(found - inner) or [folder]
