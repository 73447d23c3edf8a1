"""The callbacks that a user gives, checked before a run is begun with them."""

from typing import Any

from stable_baselines3.common.callbacks import (
    BaseCallback,
    CallbackList,
    ConvertCallback,
    ProgressBarCallback,
    StopTrainingOnNoModelImprovement,
    StopTrainingOnRewardThreshold,
)

from kabal.core.errors import InputError


def checked_callbacks(given: Any) -> list[BaseCallback]:
    if given is None:
        return []
    if isinstance(given, list) or type(given) is CallbackList:
        listed = given if isinstance(given, list) else given.callbacks
        return [callback for each in listed for callback in checked_callbacks(each)]
    if isinstance(given, StopTrainingOnRewardThreshold | StopTrainingOnNoModelImprovement):
        raise InputError(f"{type(given).__name__} works only inside an EvalCallback")
    if isinstance(given, BaseCallback):
        return [PercentBar() if type(given) is ProgressBarCallback else given]
    if isinstance(given, type) or not callable(given):
        raise InputError(f"callback takes a Stable-Baselines3 callback, not {given!r}")
    return [ConvertCallback(given)]


class PercentBar(ProgressBarCallback):
    """The stock bar counts one move for each env and step, and needs a budget in moves."""

    model: Any

    def _on_training_start(self) -> None:
        self.locals = {"total_timesteps": self.num_timesteps + 100}
        super()._on_training_start()

    def _on_step(self) -> bool:
        self.pbar.update(int(100 * self.model.progress) - self.pbar.n)
        return True

    def _on_training_end(self) -> None:
        self._on_step()
        super()._on_training_end()
