"""A training run from start to finish: update, validate now and then, and keep saving."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import numpy as np
import torch

from kabal.agents.custom import NetworkSpec
from kabal.core.errors import InputError
from kabal.core.files import locked
from kabal.core.signals import deferred_signals
from kabal.deals.sets import deal_set
from kabal.evaluate.playing import play_deals
from kabal.games.catalogue import rules_for, title
from kabal.games.dealing import FIRST_VALIDATION_DEAL
from kabal.games.rules import Rules
from kabal.games.switches import SWITCHES
from kabal.train import folder as run_folder
from kabal.train.curves import draw_curves
from kabal.train.folder import Status
from kabal.train.ppo.learner import Learner, checked_device
from kabal.train.settings import Settings, parsed, settings_for

LOG_ROWS = 40
SAVE_SECONDS = 10.0
_VALIDATION_SHARE = 0.03  # of the time, at most; a row of the log goes without rather than pass it


# SB3 draws from the global generators, and a Dask worker may run several seeds in threads.
_ONE_RUN_AT_A_TIME = threading.RLock()


def train(
    game: str | Rules,
    out: str | PathLike[str],
    *,
    network: NetworkSpec | None = None,
    resume: bool = False,
    overwrite: bool = False,
    device: str = "cpu",
    threads: int = 1,
    tensorboard: bool = False,
    watch: Callable[[Status], None] | None = None,
    **settings: Any,
) -> Status:
    """Train an agent into the folder `out`. Further arguments are settings or switches.

    `network(rank_features, table_features)` makes a `torch.nn.Module` of your own.
    Ctrl-C and SIGTERM are held back until a checkpoint is saved. `watch` sees every update.
    """
    switches = {name: settings.pop(name) for name in SWITCHES if name in settings}
    rules, folder = rules_for(game, **switches), Path(out)
    with _ONE_RUN_AT_A_TIME:
        options = {
            "network": network,
            "device": device,
            "threads": threads,
            "tensorboard": tensorboard,
        }
        learner = checked_learner(rules, folder, settings, resume, overwrite, **options)
        with locked(folder):
            if not (resume and (folder / run_folder.RUN).exists()):
                run_folder.check_replaceable(folder, overwrite=overwrite)  # now that it is ours
                run_folder.clear_run(folder)
            run = _Run(folder, learner)
            run_folder.write_run(folder, learner)
            logs = folder / run_folder.TENSORBOARD
            with _summary_writer()(logs) if tensorboard else nullcontext() as board:
                return run.finish(watch, board)


def checked_learner(
    rules: Rules,
    folder: Path,
    changes: dict[str, Any],
    resume: bool,
    overwrite: bool,
    **options: Any,
) -> Learner:
    """Whatever would refuse the run does so here, before anything is written or removed."""
    if resume and overwrite:
        raise InputError("--resume and --overwrite contradict each other; give one")
    if not (isinstance(threads := options["threads"], int) and threads > 0):
        raise InputError(f"threads must be a whole number from 1, not {threads!r}")
    if options["tensorboard"]:
        _summary_writer()
    network, device = options["network"], checked_device(options["device"])
    if resume and (folder / run_folder.RUN).exists():
        settings = _resumed_settings(folder, rules, parsed(changes), network)
    else:
        settings = settings_for(rules, **changes)
        run_folder.check_replaceable(folder, overwrite=overwrite)
    torch.set_num_threads(threads)
    return Learner(rules, settings, device, network)


def _resumed_settings(
    folder: Path, rules: Rules, changes: dict[str, Any], network: NetworkSpec | None
) -> Settings:
    """The saved settings. Only the run's length may be changed, and only upward."""
    saved_rules, saved, own_network = run_folder.read_run(folder)
    if saved_rules != rules:
        raise InputError(f"{folder} is a run of {title(saved_rules)}, not of {title(rules)}")
    if own_network and not network:
        raise InputError(f"{folder} was begun with the network {own_network!r}; name it again")
    if network and not own_network:
        raise InputError(f"{folder} was begun without --network, so it cannot go on with one")
    for name, value in changes.items():
        before = getattr(saved, name)
        longer = name in ("minutes", "steps") and before is not None and value > before
        if value != before and not longer:
            began = f"without {name}" if before is None else f"with {name}={before}"
            raise InputError(f"{folder} was begun {began}, so it cannot go on with {name}={value}")
    return replace(saved, **changes)


class _Run:
    def __init__(self, folder: Path, learner: Learner) -> None:
        self.folder, self.learner = folder, learner
        self.status = run_folder.load(folder, learner)
        self.status.progress = self._progress()
        self.numbers = FIRST_VALIDATION_DEAL + np.arange(learner.settings.validation_deals)
        deals = deal_set(learner.rules.layout, self.numbers)
        self.cards = deals.cards(np.arange(len(deals)))
        self.validating = 0.0

    def finish(self, watch: Callable[[Status], None] | None, board: Any) -> Status:
        status = self.status
        self._validate(deals=2)  # compiles, too, before the clock starts
        with deferred_signals() as signals:
            began, cpu_began = perf_counter() - status.seconds, process_time() - status.cpu_seconds
            saved_at, resumed_at = status.seconds, status.seconds
            while not status.finished and not signals:
                measures = self.learner.update(status.progress)
                status.steps = self.learner.env.moves
                status.seconds = perf_counter() - began
                status.cpu_seconds = process_time() - cpu_began
                before, status.progress = status.progress, self._progress()
                if before < self.learner.settings.policy_start <= status.progress:
                    status.before_ppo = self._validate()
                if int(status.progress * LOG_ROWS) > int(before * LOG_ROWS):
                    affordable = self.validating <= _VALIDATION_SHARE * (
                        status.seconds - resumed_at
                    )
                    self._log(measures, board, validate=affordable or status.finished)
                if status.seconds - saved_at > SAVE_SECONDS:
                    run_folder.save(self.folder, self.learner, status)
                    saved_at = status.seconds
                if watch:
                    watch(status)
            run_folder.save(self.folder, self.learner, status)
            name = f"seed {self.learner.settings.seed}"
            heading = title(self.learner.rules)
            draw_curves(self.folder / run_folder.CURVE, heading, {name: status.log})
        return status

    def _progress(self) -> float:
        settings, status = self.learner.settings, self.status
        if settings.minutes is not None:
            return min(1, status.seconds / 60 / settings.minutes)
        assert settings.steps is not None
        return min(1, status.steps / settings.steps)

    def _validate(self, deals: int | None = None) -> float:
        rules = self.learner.rules
        agent = self.learner.agent()
        return float(play_deals(rules, agent, self.cards[:deals], self.numbers[:deals]).won.mean())

    def _log(self, measures: dict[str, float | None], board: Any, *, validate: bool) -> None:
        status, env, began = self.status, self.learner.env, perf_counter()
        if validate:
            status.validation_win_rate = self._validate()
            self.validating += perf_counter() - began
        last = status.log[-1] if status.log else {"games": 0, "wins": 0}
        games, wins = env.games - last["games"], env.wins - last["wins"]
        rates = {
            "training_win_rate": round(wins / games, 5) if games else None,
            "validation_win_rate": status.validation_win_rate if validate else None,
        } | {name: value and float(f"{value:.5g}") for name, value in measures.items()}
        counts = {"steps": status.steps, "games": env.games, "wins": env.wins}
        status.log.append(counts | {"seconds": round(status.seconds, 2)} | rates)
        for name, value in rates.items():
            if board and value is not None:
                board.add_scalar(name, value, status.steps)


def _summary_writer() -> Any:
    try:
        from torch.utils.tensorboard import SummaryWriter
    except ImportError as error:
        raise InputError("--tensorboard needs Kabal's `tensorboard` extra; install it") from error
    return SummaryWriter
