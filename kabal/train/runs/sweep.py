"""The same training under several seeds, on local cores or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from kabal.core.errors import InputError
from kabal.core.files import PARTIAL, locked, writing
from kabal.core.ownership import check_output
from kabal.core.workers import cores, ordered_map
from kabal.games.catalogue import rules_from_json, title
from kabal.games.rules import Rules
from kabal.train.runs.curves import draw_curves
from kabal.train.runs.folder import CURVE, RUN, Status, checked_folder, unless_open_elsewhere
from kabal.train.runs.run import train
from kabal.train.runs.setting_up import checked_model, own_torch_state, resumed_settings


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
    begun = [path.parent for path in out.glob(f"seed-*/{RUN}")]
    if not begun:
        check_output(out / CURVE)
    changes = {seed: settings | {"seed": seed} for seed in seeds}
    if resume and begun:  # a seed that is new trains as the sweep's latest did
        ours = [folder for folder in begun if folder in folders.values()] or begun
        latest = max(ours, key=lambda folder: (folder / RUN).stat().st_mtime)
        alike = asdict(resumed_settings(latest, rules, settings, options["network"]))
        changes |= {seed: alike | {"seed": seed} for seed in seeds if folders[seed] not in begun}
    # The workers have devices of their own, which only they can try.
    here = options | {"device": "cpu"} if scheduler else options
    for seed, folder in folders.items():
        with own_torch_state():
            checked_model(rules, folder, changes[seed], resume, overwrite, **here)

    statuses = {}
    with locked(out), _going_on(out.resolve()) as sign:
        # All at once, so that a sweep that is stopped leaves no mixture of old and new seeds.
        for folder in filter(Path.exists, folders.values() if overwrite else ()):
            with locked(folder):
                checked_folder(folder, overwrite=True).open()
        task = partial(_train_seed, rules.to_json(), sign, options)
        ends = ordered_map(task, changes.values(), jobs=jobs, scheduler=scheduler, processes=True)
        for seed, status in zip(seeds, ends, strict=True):
            statuses[seed] = status
            if watch:
                watch(seed)
        with unless_open_elsewhere():
            draw_curves(out / CURVE, title(rules), {f"seed {s}": statuses[s].log for s in seeds})
    return statuses


@contextmanager
def _going_on(out: Path) -> Iterator[Path]:
    """A file that exists as long as the sweep goes on. Dask never interrupts a task by itself."""
    sign = out / f".sweep-{uuid4().hex}{PARTIAL}"
    with writing(out):
        for of_a_killed_sweep in out.glob(f".sweep-*{PARTIAL}"):
            of_a_killed_sweep.unlink()
        sign.touch()
    try:
        yield sign
    finally:
        sign.unlink(missing_ok=True)


def _train_seed(
    rules: dict[str, Any], sign: Path, options: dict[str, Any], settings: dict[str, Any]
) -> Status:
    with own_torch_state():  # a seed may wait here for its turn, while the sweep is stopped
        if not sign.exists():
            raise InputError(f"the workers' {sign.parent} is not this machine's; use a shared one")
        # A task that is given to a new worker goes on from where the last one died.
        folder, going = seed_folder(sign.parent, settings["seed"]), lambda *_: sign.exists()
        arguments: dict[str, Any] = options | settings | {"resume": True, "callback": going}
        return train(rules_from_json(rules), folder, **arguments)
