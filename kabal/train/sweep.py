"""The same training under several seeds, on local cores or on a cluster."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from kabal.core.errors import InputError
from kabal.core.files import locked
from kabal.core.workers import ordered_map
from kabal.games.catalogue import rules_from_json, title
from kabal.games.rules import Rules
from kabal.train.curves import draw_curves
from kabal.train.folder import CURVE, RUN, Status, clear_run
from kabal.train.ppo.learner import checked_device
from kabal.train.run import checked_learner, train


def seed_folder(out: Path, seed: int) -> Path:
    return out / f"seed-{seed}"


def sweep(
    rules: Rules,
    out: Path,
    seeds: Sequence[int],
    *,
    settings: dict[str, Any],
    options: dict[str, Any],
    resume: bool = False,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    watch: Callable[[int], None] | None = None,
) -> dict[int, Status]:
    """Train into `out`/seed-N for each seed. `options` go to `train`; `watch` hears of each end."""
    folders = {seed: seed_folder(out, seed) for seed in seeds}
    for seed, folder in folders.items():
        # The workers have devices of their own, which only they can try.
        here = options | {"device": "cpu"} if scheduler else options
        checked_learner(rules, folder, settings | {"seed": seed}, resume, overwrite, **here)
    if (out / CURVE).exists() and not any(out.glob(f"seed-*/{RUN}")):
        raise InputError(f"{out / CURVE} is not from a sweep; choose another --out")
    with locked(out):
        if overwrite:
            list(ordered_map(_try_device, [options["device"]], jobs=1, scheduler=scheduler))
            with ExitStack() as held:
                for folder in folders.values():
                    held.enter_context(locked(folder))
                for folder in folders.values():
                    clear_run(folder)
        task = partial(_train_seed, rules.to_json(), out.resolve(), settings | options)
        statuses = {}
        finished = ordered_map(task, seeds, jobs=jobs, scheduler=scheduler, processes=True)
        for seed, status in zip(seeds, finished, strict=True):
            if not (seed_folder(out, seed) / RUN).exists():
                raise InputError(f"the workers' {out} is not this machine's; use a shared folder")
            statuses[seed] = status
            if watch:
                watch(seed)
        logs = {f"seed {seed}": status.log for seed, status in statuses.items()}
        draw_curves(out / CURVE, title(rules), logs)
    return statuses


def _train_seed(rules: dict[str, Any], out: Path, arguments: dict[str, Any], seed: int) -> Status:
    # Always resumed, so that a task given to a new worker goes on from where the old one died.
    return train(
        rules_from_json(rules), seed_folder(out, seed), resume=True, seed=seed, **arguments
    )


def _try_device(name: str) -> None:
    checked_device(name)
