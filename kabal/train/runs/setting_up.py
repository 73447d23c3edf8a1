"""Before a run: its settings and its model, with everything that could refuse it checked."""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch

from kabal.agents.afterstates.features import VERSION
from kabal.agents.custom import NetworkSpec
from kabal.agents.loading import Kind, source_of
from kabal.agents.networks.compiled_ranks import GRAPH
from kabal.agents.networks.weights import TENSORS, Trained, load_weights
from kabal.core.errors import InputError
from kabal.core.keys import keys_from
from kabal.core.memory import memory_limits, size_in_words
from kabal.deals.sets import DealSpec, deal_set, for_training
from kabal.games.catalogue import title
from kabal.games.engine.observation import observation_size
from kabal.games.rules import Rules
from kabal.train.policy import AfterstatePolicy
from kabal.train.ppo import AfterstatePPO
from kabal.train.runs import folder as run_folder
from kabal.train.settings import BUDGETS, Settings, inherited, parsed, settings_for

# Torch's state is the process's, and a Dask worker may run several seeds in threads.
_ONE_RUN_AT_A_TIME = threading.RLock()


@contextmanager
def own_torch_state() -> Iterator[None]:
    """Torch as the trainer needs it, and afterwards as the caller had it."""
    with (
        _ONE_RUN_AT_A_TIME,
        torch.random.fork_rng(devices=[]),
        torch.inference_mode(False),
        torch.enable_grad(),
        torch.autocast("cpu", enabled=False),
    ):
        their_threads, their_dtype = torch.get_num_threads(), torch.get_default_dtype()
        torch.set_num_threads(1)
        torch.set_default_dtype(torch.float32)
        try:
            yield
        finally:
            torch.set_num_threads(their_threads)
            torch.set_default_dtype(their_dtype)


def checked_model(
    rules: Rules,
    folder: Path,
    changes: dict[str, Any],
    resume: bool,
    overwrite: bool,
    **options: Any,
) -> AfterstatePPO:
    """Whatever would refuse the run does so here, before anything is written or removed."""
    if resume and overwrite:
        raise InputError("--resume and --overwrite contradict each other; give one")
    if options["tensorboard"] and not find_spec("tensorboard"):
        raise InputError("--tensorboard needs Kabal's `tensorboard` extra; install it")
    network, device = options["network"], _checked_device(options["device"])
    changes, start, features = parsed(changes | _named(rules, changes.get("deals"))), None, VERSION
    if resume and (folder / run_folder.RUN).exists():
        settings = resumed_settings(folder, rules, changes, network)
        if (folder / TENSORS).exists():
            features = load_weights(folder).features
        elif settings.init:
            start = _initial_weights(settings.init, rules)
    else:
        if "init" in changes:
            start = _initial_weights(changes["init"], rules)
            changes = inherited(start, network, changes)
        elif network and changes.get("architecture", GRAPH) != GRAPH:
            raise InputError("give --network or an architecture, not both")
        settings = settings_for(rules, **changes)
    tensorboard = options["tensorboard"]
    run_folder.checked_folder(folder, resume=resume, overwrite=overwrite, tensorboard=tensorboard)
    _check_memory(rules, settings)
    torch.default_generator.manual_seed(int(keys_from(settings.seed)[0]))
    features = start.features if start else features
    policy = AfterstatePolicy(rules, settings, device, network, features)
    if start:
        policy.start_from(start, str(settings.init))
    return AfterstatePPO(policy, settings)


def _named(rules: Rules, given: DealSpec | None) -> dict[str, str]:
    """Training deals as settings: in words that `--deals` takes, and by their checksum."""
    if given is None:
        return {}
    name = for_training(deal_set(rules.layout, given)).name
    if isinstance(given, os.PathLike):
        given = os.path.join(os.curdir, given)  # or a file called 617 would be a number
    words = given if isinstance(given, str) else name
    return {"deals": words, "deals_sha256": hashlib.sha256(name.encode()).hexdigest()}


def resumed_settings(
    folder: Path, rules: Rules, changes: dict[str, Any], network: NetworkSpec | None
) -> Settings:
    """The saved settings. A run may only be made longer, or be validated more or less often."""
    saved_rules, saved, own_network = run_folder.read_run(folder)
    if saved_rules != rules:
        raise InputError(f"{folder} is a run of {title(saved_rules)}, not of {title(rules)}")
    if own_network and not network:
        raise InputError(f"{folder} was begun with the network {own_network!r}; name it again")
    if network and not own_network:
        raise InputError(f"{folder} was begun without --network, so it cannot go on with one")
    if saved.deals:
        changes = changes | _named(rules, changes.get("deals", saved.deals))
        if changes["deals_sha256"] != saved.deals_sha256:
            raise InputError(
                f"{folder} was begun with other deals than {changes['deals']} now names"
            )
        saved = replace(saved, deals=changes["deals"])  # a file may have moved
    for name, value in changes.items():
        before = getattr(saved, name)
        longer = name in BUDGETS and before is not None and value > before
        if value != before and not longer and name != "validate_every":
            began = f"without {name}" if before is None else f"with {name}={before}"
            raise InputError(f"{folder} was begun {began}, so it cannot go on with {name}={value}")
    return replace(saved, **changes)


def _initial_weights(init: str, rules: Rules) -> Trained:
    try:
        source = source_of(init)
    except InputError:
        source = None
    if not source or source.kind != Kind.NETWORK:
        raise InputError(f"--init takes ppo, ppo-score or a run folder, and {init!r} is none")
    start = load_weights(source.weights_folder(rules))
    if start.rules.layout.family != rules.layout.family:
        raise InputError(
            f"{init} plays {title(start.rules)}, of another family than {title(rules)}"
        )
    return start


def _check_memory(rules: Rules, settings: Settings) -> None:
    """Roughly: three copies of a rollout, and the units of two afterstates in each position."""
    positions = settings.envs * settings.rollout
    rollout = 3 * positions * (4 * observation_size(rules.layout) + 64)
    nodes = 13 if settings.architecture == GRAPH else 13 + rules.layout.cards
    units = nodes * (150 + settings.depth * (100 + 3 * settings.width))
    needed = rollout + 2 * min(positions, settings.minibatch) * 4 * units
    for limit, whose in memory_limits():
        if needed > limit:
            raise InputError(
                f"these settings need about {size_in_words(needed)} of memory, and {whose} "
                f"{size_in_words(limit)}; lower envs, rollout or minibatch"
            )


def _checked_device(name: str) -> torch.device:
    """`auto` is a GPU if there is one."""
    try:
        device = torch.device(
            ("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name
        )
        torch.ones(1, device=device).item()
    except Exception as error:  # torch has a different error for each missing backend
        cause = str(error).strip().splitlines()[0].split(". ")[0]
        raise InputError(f"cannot use the device {name!r}: {cause}; try cpu or auto") from error
    return device
