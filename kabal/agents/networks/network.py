"""Calling a `torch.nn.Module` as the network, and saying so plainly when it misbehaves."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from kabal.agents.afterstates.features import RELATIONS, VERSION, Encoder, encode, feature_shape
from kabal.agents.calling import described, parameters_of
from kabal.agents.networks.card_graph import CardGraph
from kabal.agents.networks.compiled_cards import CARDS
from kabal.agents.networks.compiled_ranks import GRAPH
from kabal.agents.networks.dense import Floats, Weights
from kabal.agents.networks.mixer import MIXER
from kabal.agents.networks.rank_graph import RankGraph, RankMixer
from kabal.agents.networks.weights import Shape
from kabal.core.errors import InputError
from kabal.core.workers import ALONE
from kabal.games.engine.observation import Observations
from kabal.games.rules import Rules

_COMPILED = "_orig_mod"
"""Where `torch.compile` keeps the module that it wraps. Saved names leave this out."""


class Network:
    """What `factory(rank_features, table_features)` makes, with its answers checked.

    A factory that has a parameter named `rules` gets those too. The module is always in `eval`
    mode: PPO compares the policy with itself, so dropout must be off.
    """

    def __init__(
        self,
        name: str,
        factory: Callable[..., nn.Module],
        rules: Rules,
        features: int = VERSION,
        device: torch.device | str = "cpu",
    ) -> None:
        self.name, self.features, self.device = name, features, torch.device(device)
        self.threads = ALONE
        """Those that make its features."""
        if isinstance(factory, nn.Module):
            raise self.fault("is a network already; give its class, or a function that makes one")
        more = {"rules": rules} if "rules" in parameters_of(factory) else {}
        arguments = ", ".join(["rank_features", "table_features", *more])
        with self.blamed(f"when called with ({arguments})"):
            self.module = factory(*feature_shape(rules.layout.family, features)[1:], **more)
        if not isinstance(self.module, nn.Module):
            raise self.fault(f"returned {type(self.module).__name__}, not a torch.nn.Module")
        with self.blamed(f"when moved to {device}"):
            self.module.to(device).eval()
        self._takes_relations = "relations" in parameters_of(
            getattr(self.module, _COMPILED, self.module)
        )

    def __call__(self, rules: Rules, afterstates: Observations) -> Tensor:
        ranks, table, cells, relations = self._inputs(rules, afterstates)
        more = {"relations": relations} if self._takes_relations else {}
        with self.blamed("in its forward pass"):
            heads = self.module(ranks.contiguous(), table.contiguous(), cells.long(), **more)
        if not isinstance(heads, Tensor) or heads.shape != (len(cells), 2):
            gave = (
                f"shape {tuple(heads.shape)}" if isinstance(heads, Tensor) else type(heads).__name__
            )
            raise self.fault(
                f"returned {gave} instead of a tensor of shape ({len(cells)}, 2): "
                "a value logit and a policy logit per row"
            )
        if not heads.isfinite().all():
            raise self.fault("returned NaN or infinity")
        return heads.float()

    def _inputs(self, rules: Rules, cells: Observations) -> tuple[Tensor, ...]:
        """Features are made on the CPU. A GPU reads pinned memory without holding the CPU up."""
        family, pinned = rules.layout.family, self.device.type == "cuda"
        rows, per_rank, per_table = feature_shape(family)
        made = [
            torch.empty(len(cells), *shape, dtype=torch.float32, device="cpu", pin_memory=pinned)
            for shape in ((rows, per_rank), (per_table,), (rows, RELATIONS, rows))
        ]
        parts = (np.array_split(np.asarray(each), self.threads.count) for each in (cells, *made))
        self.threads.share(
            lambda part: encode(*Encoder.of(rules), *part), [*zip(*parts, strict=True)]
        )
        ranks, table, relations, given = (
            tensor.to(self.device, non_blocking=pinned) for tensor in (*made, torch.tensor(cells))
        )
        _, per_rank, per_table = feature_shape(family, self.features)
        return ranks[..., :per_rank], table[:, :per_table], given, relations

    @torch.no_grad()
    def play(self, rules: Rules, afterstates: Observations) -> Floats:
        return self(rules, afterstates).cpu().numpy()

    def parameters(self) -> dict[str, nn.Parameter]:
        return {uncompiled_name(name): weight for name, weight in self.module.named_parameters()}

    def arrays(self) -> Weights:
        """Its `state_dict`, to be saved. A buffer may hold infinity, as an attention mask does."""
        arrays, parameters = {}, self.parameters()
        for name, tensor in self.module.state_dict().items():
            name = uncompiled_name(name)
            if not isinstance(tensor, Tensor):
                raise self.fault(f"cannot be saved, since its state {name} is not a tensor")
            try:
                arrays[name] = array = tensor.cpu().numpy().copy()
            except TypeError as error:
                kind = f"a {tensor.layout} tensor of dtype {tensor.dtype}"
                raise self.fault(f"cannot be saved, since {name} is {kind}") from error
            if np.isnan(array).any() or (name in parameters and np.isinf(array).any()):
                raise self.fault(f"has weights that are NaN or infinite, in {name}")
        return arrays

    def load_arrays(self, arrays: Weights, whose: object) -> None:
        names = {uncompiled_name(name): name for name in self.module.state_dict()}
        tensors = {
            names.get(uncompiled_name(name), name): torch.tensor(a) for name, a in arrays.items()
        }
        try:
            self.module.load_state_dict(tensors)
        except RuntimeError as error:
            cause = " ".join(str(error).split("\n\t")[1].split())
            raise self.fault(f"does not fit the weights in {whose}: {cause}") from error

    def fault(self, cause: str) -> InputError:
        return InputError(f"the network {self.name} {cause}")

    @contextmanager
    def blamed(self, when: str) -> Iterator[None]:
        """Turns an exception from the user's code into one message."""
        try:
            yield
        except Exception as error:
            raise self.fault(f"{described(error)}, {when}") from error


def built_in_module(shape: Shape, rules: Rules) -> nn.Module:
    """A new one."""
    family, size = rules.layout.family, (shape.width, shape.depth)
    if shape.architecture == MIXER:
        return RankMixer(family, *size)
    if shape.architecture == GRAPH:
        return RankGraph.for_game(rules, *size)
    _, rank_features, table_features = feature_shape(family)
    return CardGraph(rank_features, table_features, rules, *size, shape.architecture == CARDS)


def uncompiled_name(name: str) -> str:
    return name.replace(f"{_COMPILED}.", "")
