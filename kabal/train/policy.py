"""The policy that is trained: a network, tried out before any run is begun with it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from kabal.agents.afterstates.features import VERSION
from kabal.agents.custom import NetworkSpec, network_factory
from kabal.agents.networks.agent import TrainedAgent, built_in_forward
from kabal.agents.networks.compiled_ranks import GRAPH
from kabal.agents.networks.growing import GROWS, grown
from kabal.agents.networks.network import Network, built_in_module
from kabal.agents.networks.objective import Objective
from kabal.agents.networks.scoring import Scorer, logits_of
from kabal.agents.networks.weights import (
    TRAINABLE,
    Shape,
    Trained,
    load_weights,
    save_weights,
    sharpness_of,
)
from kabal.core.files import contents, make_writable
from kabal.core.workers import ALONE, Threads
from kabal.games.engine.batch import Actions, decode_observations, observe_all
from kabal.games.engine.checks import checked_observations
from kabal.games.engine.observation import Observations
from kabal.games.layouts import Family
from kabal.games.rules import Rules
from kabal.train.afterstate_env import AfterstateVectorEnv
from kabal.train.mirror import tie_to_mirror_image
from kabal.train.settings import Settings

Losses = dict[str, Tensor]
_DETACHED = "returned a tensor that is detached from its parameters, so it cannot learn"


class AfterstatePolicy:
    """`network` makes a user's own, which reads that version of the `features`."""

    def __init__(
        self,
        rules: Rules,
        settings: Settings,
        device: torch.device,
        network: NetworkSpec | None = None,
        features: int = VERSION,
    ) -> None:
        self.rules, self.settings, self.device = rules, settings, device
        self.objective = Objective(rules, settings.objective)
        self.log_sharpness = np.log([settings.sharpness], dtype=np.float32)
        self.calibrated = False
        self.earlier_runs: tuple[Any, ...] = ()
        self._threads = ALONE
        shape = Shape(settings.architecture, settings.width, settings.depth)
        self.shape = None if network else shape
        if network:
            self.network = Network(*network_factory(network), rules, features, device)
        else:
            module = built_in_module(shape, rules)
            self.network = Network(
                shape.architecture, lambda *_: module, rules, shape.features, device
            )
            if (
                shape.architecture == GRAPH
                and settings.mirror
                and rules.layout.family == Family.GOLF
            ):
                tie_to_mirror_image(module)
        self._try_out()

    @property
    def sharpness(self) -> float:
        return sharpness_of(self.log_sharpness)

    def __call__(self, cells: Observations) -> tuple[Tensor, Tensor]:
        """With gradients: the critic's own value logits, and the policy's logits."""
        heads = self.network(self.rules, cells)
        known = torch.as_tensor(self.objective.known_logits(cells), device=self.device)
        return heads[:, 0], logits_of(torch, heads, known, self.sharpness)[1]

    @property
    def compiled(self) -> bool:
        """Whether it has a compiled twin. Then Kabal shares out its work, and otherwise torch."""
        return self.network.name in TRAINABLE and self.device.type == "cpu"

    @contextmanager
    def on_threads(self, threads: int) -> Iterator[None]:
        """They go to the compiled twin, to the features for a GPU, or else to torch."""
        on_gpu = self.device.type != "cpu"
        ours = self.compiled or on_gpu
        torch.set_num_threads(1 if ours else threads)
        try:
            with Threads(threads if ours else 1) as self._threads:
                self.network.threads = self._threads if on_gpu else ALONE
                yield
        finally:
            self._threads = self.network.threads = ALONE

    def backward(self, losses: Callable[[NDArray], Losses], rows: NDArray) -> dict[str, float]:
        """Add up the gradient of `losses(rows)["loss"]`, a mean. Gives the value of each loss.

        Two halves can go to two threads. Their sum is the same in either order, to the last bit.
        """

        def of_part(part: NDArray) -> dict[str, float]:
            found, share = losses(part), len(part) / len(rows)
            self._backward(share * found["loss"])
            return {name: share * loss.item() for name, loss in found.items()}

        halves = np.array_split(rows, min(len(rows), 2 if self.compiled else 1))
        parts = self._threads.share(of_part, halves)
        return {name: sum(part[name] for part in parts) for name in parts[0]}

    def _backward(self, loss: Tensor) -> None:
        if not loss.requires_grad:
            raise self.network.fault(_DETACHED)
        with self.network.blamed("in its backward pass"):
            loss.backward()

    def scorer(self) -> Scorer:
        """Without gradients, and fast. It holds until the weights next change."""
        scorer = Scorer(self.network.play, self.sharpness, self.objective)
        if self.compiled:
            twin = built_in_forward(self.trained())
            return replace(scorer, forward=twin, at_once=2**16, threads=self._threads)
        on_cpu = self.device.type == "cpu"
        return replace(
            scorer, at_once=scorer.at_once * torch.get_num_threads() if on_cpu else 2**15
        )

    def start_from(self, trained: Trained, whose: str) -> None:
        """Take on trained weights. With the same objective, it plays just as they do."""
        weights, self.earlier_runs = trained.weights, trained.runs
        if isinstance(trained.network, Shape):
            # The policy's logit is sharpness * value + actor, so the two must be scaled together.
            scales = {"actor": self.sharpness / trained.sharpness}
            if trained.objective != self.objective.name:
                scales = {"actor": 0, "critic": 0}  # learnt anew far sooner than unlearnt
            weights = {n: w * scales.get(n.split(".")[0], 1) for n, w in weights.items()}
            if self.shape and (trained.network.architecture, self.shape.architecture) == GROWS:
                weights = grown(weights, self.network.arrays())
        self.network.load_arrays(weights, whose)

    def trained(self) -> Trained:
        return Trained(
            self.rules,
            self.settings.objective,
            self.settings.view,
            self.shape or self.network.name,
            self.network.arrays(),
            self.log_sharpness,
            self.network.features,
            bool(self.settings.long_choices),
            self.calibrated,
        )

    def agent(self) -> TrainedAgent:
        """The agent that its weights would now load as."""
        return TrainedAgent(self.rules, self.trained(), None if self.shape else self.network.play)

    def predict(self, observation: ArrayLike, *_: Any) -> tuple[Actions, None]:
        """The best move, as Stable-Baselines3's `predict` gives it. Masks follow from the rules."""
        cells = checked_observations(self.rules, np.atleast_2d(observation), self.settings.view)
        masks = observe_all(self.rules, decode_observations(self.rules, cells))[1]
        return self.agent()(cells, masks).reshape(np.shape(observation)[:-1]), None

    def save(self, path: str | PathLike[str], training: dict[str, Any]) -> None:
        folder = Path(str(path).removesuffix(".zip"))
        make_writable(folder)
        if contents(folder):
            load_weights(folder)  # refuses a folder of anything else
        save_weights(folder, self.trained(), training)

    def _try_out(self) -> None:
        """Refuse now a network that PPO could not train, or whose weights could not be saved."""
        network = self.network
        cells = AfterstateVectorEnv(self.rules, 8, view=self.settings.view).reset(seed=0)[0].cells
        with torch.no_grad():  # the first pass also gives lazy layers their size
            whole, again, part = (self(some)[1] for some in (cells, cells, cells[:4]))
        for name, weight in network.parameters().items():
            if weight.requires_grad and weight.dtype not in (torch.float32, torch.float64):
                raise network.fault(f"has {name} of dtype {weight.dtype}; train it in float32")
            # A checkpoint has no strides, and the optimiser's state must be laid out as its weight.
            weight.data = weight.data.contiguous()
        if not any(weight.requires_grad for weight in network.parameters().values()):
            raise network.fault("has no parameter to train")
        tolerance = 0.01 * (self.sharpness + float(whole.abs().max()))
        if not (whole.allclose(again, 1e-4, 1e-4) and whole[:4].allclose(part, atol=tolerance)):
            raise network.fault(
                "gives different answers for one afterstate, even in eval mode, so PPO's ratio "
                "would mean nothing; take out its randomness or its statistics over the batch"
            )
        self._backward(torch.stack(self(cells)).sum())
        if all(weight.grad is None for weight in network.parameters().values()):
            raise network.fault(_DETACHED)
        network.module.zero_grad()
        network.arrays()
