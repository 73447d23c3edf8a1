"""A rollout buffer that keeps what the policy worked out, which halves the cost of an update."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from torch import Tensor


class Weighed(NamedTuple):
    """Some positions, with their choices as the critic saw them during the rollout."""

    # For every choice, end to end: all that the actor reads.
    summary: Tensor
    odds: Tensor
    # For each position: where its choices are, and the features of the one that was made.
    first: Tensor
    counts: Tensor
    ranks: Tensor
    table: Tensor


class WeighedBuffer(MaskableRolloutBuffer):
    """Hands the policy a `Weighed` in place of the observations."""

    def __init__(self, *args: Any, latest: Callable[[], Weighed], **kwargs: Any) -> None:
        self._latest = latest
        super().__init__(*args, **kwargs)

    def reset(self) -> None:
        self._steps: list[Weighed] = []
        super().reset()

    def add(self, *args: Any, **kwargs: Any) -> None:
        super().add(*args, **kwargs)
        step = self._latest()
        earlier = sum(len(other.odds) for other in self._steps)
        self._steps.append(step._replace(first=step.first + earlier))
        if self.full:
            self._whole = Weighed(*map(torch.cat, zip(*self._steps, strict=True)))

    def _get_samples(  # type: ignore[override]
        self, batch_inds: np.ndarray, env: Any = None
    ) -> MaskableRolloutBufferSamples:
        envs, steps = np.divmod(batch_inds, self.buffer_size)  # the base class lists env by env
        rows = torch.as_tensor(steps * self.n_envs + envs)
        summary, odds, *by_position = self._whole
        weighed: Any = Weighed(summary, odds, *(column[rows] for column in by_position))
        return super()._get_samples(batch_inds, env)._replace(observations=weighed)
