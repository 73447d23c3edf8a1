"""A training run from start to finish: learn, validate now and then, log, and keep saving."""

from collections.abc import Callable
from contextlib import closing
from os import PathLike
from pathlib import Path
from time import process_time
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import KVWriter, Logger, TensorBoardOutputFormat
from stable_baselines3.common.type_aliases import MaybeCallback

from kabal.agents.custom import NetworkSpec
from kabal.core.errors import whole_number
from kabal.core.files import locked
from kabal.core.folders import SavedFolder
from kabal.core.signals import deferred_signals
from kabal.core.workers import cores
from kabal.games.catalogue import rules_for
from kabal.games.rules import Rules
from kabal.games.switches import SWITCHES
from kabal.train.ppo import AfterstatePPO
from kabal.train.runs import folder as run_folder
from kabal.train.runs.callbacks import checked_callbacks
from kabal.train.runs.folder import Status
from kabal.train.runs.setting_up import checked_model, own_torch_state
from kabal.train.runs.validation import Validation

LOG_ROWS, VALIDATIONS = 40, 10
"""In a run, by default. A long one is validated in more of its rows, and a short one in fewer."""
_TRAINING_PER_VALIDATION = 2  # the fewest moves of training for each card that validation deals
SAVE_SECONDS, _VALIDATE_SECONDS = 10.0, 30.0
_MOST_THREADS = 4  # by default; an update has only two halves to share
_COLUMNS = ("steps", "games", "wins", "seconds", "training_win_rate", "validation_win_rate")
_MEASURES = ["learning_rate", "loss", "policy_loss", "value_loss", "entropy", "approx_kl"]
_MEASURES += ["clip_fraction", "explained_variance"]


def train(
    game: str | Rules,
    out: str | PathLike[str],
    *,
    network: NetworkSpec | None = None,
    resume: bool = False,
    overwrite: bool = False,
    device: str = "cpu",
    threads: int | None = None,
    tensorboard: bool = False,
    watch: Callable[[Status], None] | None = None,
    callback: MaybeCallback = None,
    **settings: Any,
) -> Status:
    """Train an agent into the folder `out`. Further arguments are settings or switches.

    `network(rank_features, table_features)` makes a `torch.nn.Module` of your own. `deals=` names
    the deals to train on. `watch` sees every update, and `callback` is one of Stable-Baselines3's,
    or a list of them. Ctrl-C and SIGTERM are held back until a checkpoint is saved.
    """
    switches = {name: settings.pop(name) for name in SWITCHES if name in settings}
    rules, path, callbacks = rules_for(game, **switches), Path(out), checked_callbacks(callback)
    options = {"network": network, "device": device, "tensorboard": tensorboard}
    if threads is not None:
        threads = whole_number("threads", threads, 1, 1024)
    with own_torch_state():
        model = checked_model(rules, path, settings, resume, overwrite, **options)
        # Where torch shares out the work, the weights depend on the number of threads.
        ours = model.policy.compiled or model.device.type != "cpu"
        usual = min(cores(), _MOST_THREADS) if ours else 1
        with locked(path), model.policy.on_threads(threads or usual):
            asked = {"resume": resume, "overwrite": overwrite, "tensorboard": tensorboard}
            folder = run_folder.checked_folder(path, **asked)  # again, now that it is locked
            run = _Run(folder, model, watch)
            writers: list[KVWriter] = [_Rows(run.status)]
            if tensorboard or not overwrite:  # otherwise an old run stays until the first save
                folder.open()
                run_folder.write_run(folder, model)
            if tensorboard:
                folder.claim(run_folder.TENSORBOARD)
                writers.append(TensorBoardOutputFormat(str(path / run_folder.TENSORBOARD)))
            model.set_logger(Logger(str(path), writers))
            with closing(model.logger), deferred_signals() as run.signals:
                model.learn([run, *callbacks])
            return run.status


class _Rows(KVWriter):
    """Keeps what the logger is given as rows of the run's log."""

    def __init__(self, status: Status) -> None:
        self.log = status.log

    def write(self, key_values: dict[str, Any], key_excluded: Any, step: int = 0) -> None:
        if "run/steps" in key_values:  # a callback may dump the logger too
            row = {name: key_values.get(f"run/{name}") for name in _COLUMNS}
            for name in _MEASURES:
                value = key_values.get(f"train/{name}")
                row[name] = None if value is None else float(f"{value:.5g}")
            self.log.append(row | {"cpu_seconds": key_values["run/cpu_seconds"]})

    def close(self) -> None:
        pass


class _Run(BaseCallback):
    """All that happens between two updates."""

    model: AfterstatePPO

    def __init__(
        self, folder: SavedFolder, model: AfterstatePPO, watch: Callable[[Status], None] | None
    ) -> None:
        super().__init__()
        self.folder, self.watch, self.signals = folder, watch, list[int]()
        self.status = run_folder.load(folder.path, model) if folder.files else Status()
        self._validation = Validation(model.policy.rules, model.settings.validation_deals)
        self._deals = model.envs.deal_set
        self._validation.avoid(self._deals)
        self.status.validation_deals = self.status.validation_deals or self._validation.deals.name
        self._saved_second = self._validated_second = self.status.seconds
        self._cpu_began: float | None = None
        _compile(model)

    def _on_training_start(self) -> None:
        if self.model.settings.init and not self.status.log:
            self._log(validate=True)  # so that the curve shows where fine-tuning began

    def _on_rollout_start(self) -> None:
        self._after_update()
        self._cpu_began = process_time()

    def _on_step(self) -> bool:
        if self.model.envs.deal_set != self._deals:  # a callback has changed them
            self._deals = self.model.envs.deal_set
            self._validation.avoid(self._deals)
        return not self.signals

    def _on_training_end(self) -> None:
        self._after_update()
        self._save(last=True)

    def _after_update(self) -> None:
        if self._cpu_began is None:
            return
        model, status = self.model, self.status
        progress_before, steps_before = status.progress, status.steps
        status.progress, status.steps = model.progress, model.num_timesteps
        status.games, status.seconds = model.envs.games, model.seconds
        status.cpu_seconds += process_time() - self._cpu_began

        def passed(marks: int) -> bool:
            return int(status.progress * marks) > int(progress_before * marks)

        if every := model.settings.validate_every:
            due = status.steps // every > steps_before // every or status.finished
        else:
            overdue = status.seconds - self._validated_second > _VALIDATE_SECONDS
            due = passed(VALIDATIONS) or (passed(LOG_ROWS) and overdue)
            # Both take time in step with their moves, however slow the network is.
            moves = self._validation.count * model.policy.rules.layout.cards
            earned = status.steps - status.validated_at >= _TRAINING_PER_VALIDATION * moves
            due = (due and earned) or status.finished
        model.policy.calibrated &= not model.shaping
        if due or passed(LOG_ROWS):
            self._log(validate=due)
        if status.seconds - self._saved_second > SAVE_SECONDS:
            self._save()
        if self.watch:
            self.watch(status)

    def _log(self, *, validate: bool) -> None:
        model, status, record = self.model, self.status, self.logger.record
        if validate:
            status.validation_win_rate, calibrated = self._validation.measure(model.policy)
            model.policy.calibrated = calibrated and not model.shaping
            status.validated_at, self._validated_second = status.steps, status.seconds
            status.validation_deals = self._validation.deals.name
            record("run/validation_win_rate", status.validation_win_rate)
        last = status.log[-1] if status.log else {"games": 0, "wins": 0}
        if games := status.games - last["games"]:
            record("run/training_win_rate", round((model.envs.wins - last["wins"]) / games, 5))
        record("run/steps", status.steps, exclude="tensorboard")
        record("run/games", status.games)
        record("run/wins", model.envs.wins)
        record("run/seconds", round(status.seconds, 2))
        record("run/cpu_seconds", round(status.cpu_seconds, 2))
        self.logger.dump(status.steps)

    def _save(self, *, last: bool = False) -> None:
        self.folder.open()
        run_folder.save(self.folder, self.model, self.status, last=last)
        self._saved_second = self.status.seconds


def _compile(model: AfterstatePPO) -> None:
    """Have Numba compile all that a rollout needs, before the clock starts."""
    model.policy.scorer()(model.envs.peek([0]).after.cells)
