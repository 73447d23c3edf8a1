"""The same training under several seeds, on local cores or on a cluster."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from kabal.core.errors import InputError
from kabal.core.files import locked
from kabal.core.ownership import check_output
from kabal.core.workers import cores, ordered_map
from kabal.games.catalogue import rules_from_json, title
from kabal.games.rules import Rules
from kabal.train.runs.curves import draw_curves
from kabal.train.runs.folder import CURVE, RUN, Status, clear_run, event_files
from kabal.train.runs.run import train
from kabal.train.runs.setting_up import checked_model, own_torch_state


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
    if scheduler or min(jobs or cores(), len(seeds)) > 1:  # the other cores have seeds to train
        options = options | {"threads": options["threads"] or 1}
    # The workers have devices of their own, which only they can try.
    here = options | {"device": "cpu"} if scheduler else options
    for seed, folder in folders.items():
        with own_torch_state():
            checked_model(rules, folder, settings | {"seed": seed}, resume, overwrite, **here)
    if not any(out.glob(f"seed-*/{RUN}")):
        check_output(out / CURVE)
    with locked(out):
        old = {seed: _written(folder) for seed, folder in folders.items() if overwrite}
        task = partial(_train_seed, rules.to_json(), out.resolve(), settings | options, old)
        statuses = {}
        try:
            finished = ordered_map(task, seeds, jobs=jobs, scheduler=scheduler, processes=True)
            for seed, status in zip(seeds, finished, strict=True):
                if _written(folders[seed]) in (None, old.get(seed)):
                    raise InputError(
                        f"the workers' {out} is not this machine's; use a shared folder"
                    )
                statuses[seed] = status
                if watch:
                    watch(seed)
        finally:
            # A sweep that has begun to replace another must not leave a mixture to be resumed.
            same = [seed for seed in old if old[seed] == _written(folders[seed])]
            for folder in [folders[seed] for seed in same if old[seed] and len(same) < len(old)]:
                with locked(folder):
                    clear_run(folder, event_files(folder))
        logs = {f"seed {seed}": status.log for seed, status in statuses.items()}
        draw_curves(out / CURVE, title(rules), logs)
    return statuses


def _written(folder: Path) -> int | None:
    """When the run in the folder was last saved, if there is one."""
    return (folder / RUN).stat().st_mtime_ns if (folder / RUN).exists() else None


def _train_seed(
    rules: dict[str, Any],
    out: Path,
    arguments: dict[str, Any],
    old: dict[int, int | None],
    seed: int,
) -> Status:
    # A task that is given to a new worker goes on from where the last one died.
    folder = seed_folder(out, seed)
    stale = seed in old and old[seed] == _written(folder)
    return train(
        rules_from_json(rules), folder, resume=not stale, overwrite=stale, seed=seed, **arguments
    )
