"""The same training under several seeds, on local cores or on a cluster."""

from collections.abc import Callable, Sequence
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
from kabal.train.run import train
from kabal.train.settings import settings_for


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
    for seed in seeds:
        settings_for(rules, **settings, seed=seed)
    with locked(out):
        for seed in () if resume else seeds:
            with locked(seed_folder(out, seed)):
                clear_run(seed_folder(out, seed), overwrite=overwrite)
                (seed_folder(out, seed) / RUN).unlink(missing_ok=True)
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
