"""The run folder, whose files its manifest lists.

run.json                 the rules, the settings and the versions; written first
checkpoint.safetensors   all that resuming needs, log included, replaced in one step
weights.safetensors      the agent, with weights.json     } made again from the
log.csv, curve.png       the learning curve               } checkpoint at each save
"""

import csv
import io
import platform
import shlex
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from kabal.agents.networks.weights import (
    DESCRIPTION,
    TENSORS,
    read_tensors,
    save_weights,
    write_tensors,
)
from kabal.core import folders
from kabal.core.errors import InputError
from kabal.core.files import read_json, write_atomically, write_json
from kabal.core.folders import SavedFolder
from kabal.games.catalogue import changed_switches, game_name, rules_from_json, title
from kabal.games.rules import Rules
from kabal.games.switches import spell
from kabal.train.ppo import AfterstatePPO
from kabal.train.runs.checkpoint import checkpoint_of, restore
from kabal.train.runs.curves import draw_curves
from kabal.train.runs.migration import migrated_checkpoint, migrated_settings
from kabal.train.settings import BUDGETS, INHERITED, Settings, parsed, settings_for

FORMAT = 4
RUN, CHECKPOINT, LOG, CURVE = "run.json", "checkpoint.safetensors", "log.csv", "curve.png"
TENSORBOARD = "tensorboard"
_PACKAGES = ("kabal", "gymnasium", "numba", "numpy", "stable-baselines3", "torch")


@dataclass
class Status:
    """How far a run has come. Its times are those of learning, without validation and saving."""

    progress: float = 0.0
    steps: int = 0
    games: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    validation_win_rate: float | None = None
    validated_at: int = 0
    """The `steps` when that was measured."""
    validation_deals: str = ""
    log: list[dict[str, Any]] = field(default_factory=list)

    @property
    def finished(self) -> bool:
        return self.progress >= 1


def checked_folder(
    path: Path, *, resume: bool = False, overwrite: bool = False, tensorboard: bool = False
) -> SavedFolder:
    """One in which a run may begin or go on. Nothing changes until it is opened."""
    names = [RUN, CHECKPOINT, TENSORS, DESCRIPTION, LOG, *[TENSORBOARD] * tensorboard]
    folder = SavedFolder(path, folders.RUN, {}, names, overwrite)
    if overwrite:
        folder.begin_again()
    elif folder.files and not (resume and RUN in folder.files):
        raise InputError(f"{path} already holds a run; add --resume or --overwrite")
    return folder


def write_run(folder: SavedFolder, model: AfterstatePPO) -> None:
    policy = model.policy
    versions = {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
    run = {"format": FORMAT, "game": game_name(policy.rules), "rules": policy.rules.to_json()}
    own = None if policy.shape else policy.network.name
    run |= {"settings": asdict(model.settings), "network": own, "versions": versions}
    with folder.writing(RUN):
        write_json(folder.path / RUN, run)


def read_run(folder: Path) -> tuple[Rules, Settings, str | None]:
    """Its rules, its settings, and what its own network was called, if it had one."""
    run = read_json(folder / RUN, "run", FORMAT)
    try:
        saved = migrated_settings(run["settings"], run["format"])
        return rules_from_json(run["rules"]), Settings(**parsed(saved)), run.get("network")
    except (InputError, KeyError, AttributeError, TypeError) as error:
        raise InputError(f"{folder / RUN} is damaged: {error}") from error


def save(folder: SavedFolder, model: AfterstatePPO, status: Status, *, last: bool) -> None:
    """The `last` save of a command also draws the curves."""
    arrays, counts = checkpoint_of(model)
    notes, path = {"format": FORMAT, "counts": counts, "status": asdict(status)}, folder.path
    write_run(folder, model)  # a resumed run may have a new length, or an older format
    with folder.writing(CHECKPOINT, TENSORS, DESCRIPTION):
        write_tensors(path / CHECKPOINT, arrays, notes)
        save_weights(path, model.policy.trained(), _provenance(model, status))
    if status.log:
        table = io.StringIO()
        columns = list(status.log[0])  # a resumed run keeps those that it began with
        writer = csv.DictWriter(table, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(status.log)
        with unless_open_elsewhere(warn=last), folder.writing(LOG):
            write_atomically(path / LOG, table.getvalue())
    if last:
        logs = {f"seed {model.settings.seed}": status.log}
        with unless_open_elsewhere():
            draw_curves(path / CURVE, title(model.policy.rules), logs)
            folder.claim(CURVE)


@contextmanager
def unless_open_elsewhere(*, warn: bool = True) -> Iterator[None]:
    """Windows cannot replace a file that Excel has open. The checkpoint holds the log anyway."""
    try:
        yield
    except InputError as error:
        if not isinstance(error.__cause__, PermissionError):
            raise
        if warn:
            advice = "close it, and --resume brings it up to date"
            warnings.warn(f"{error}. If another program has it open, {advice}", stacklevel=3)


def load(folder: Path, model: AfterstatePPO) -> Status:
    """Put the last checkpoint, if there is one, into a model that has made no update."""
    path = folder / CHECKPOINT
    if not path.exists():
        if (folder / TENSORS).exists():
            raise InputError(f"{folder} has weights but no {CHECKPOINT} to go on from")
        return Status()
    arrays, notes = read_tensors(path)
    if notes.get("format") not in range(1, FORMAT + 1):
        raise InputError(f"{path} has format {notes.get('format')}; upgrade Kabal")
    try:
        arrays, notes = migrated_checkpoint(arrays, notes, model)
        restore(model, arrays, notes["counts"])
    except InputError:
        raise
    except (KeyError, ValueError, RuntimeError) as error:
        raise InputError(f"{path} does not fit the settings in {RUN}") from error
    return Status(**notes["status"] | {"progress": model.progress})


def _provenance(model: AfterstatePPO, status: Status) -> dict[str, Any]:
    return {
        "command": _command(model),
        "seed": model.settings.seed,
        "progress": status.progress,
        "shaped": model.shaping > 0,
        "steps": status.steps,
        "games": status.games,
        "seconds": round(status.seconds, 1),
        "cpu_seconds": round(status.cpu_seconds, 1),
        "validation_deals": status.validation_deals,
        # A score that earlier weights made is not these weights' score.
        "validation_win_rate": (
            status.validation_win_rate if status.validated_at == status.steps else None
        ),
        "earlier_runs": model.policy.earlier_runs,
    }


def _command(model: AfterstatePPO) -> str:
    """It makes the run again. Whatever `--init` could inherit is spelt out."""
    policy, settings = model.policy, model.settings
    game, usual = game_name(policy.rules), asdict(Settings(minutes=1))
    tuned = asdict(settings_for(policy.rules, objective=settings.objective, init=settings.init))
    always = ("seed", "minutes", *(INHERITED if settings.init else ()))
    words = ["kabal", "train", game]
    for name, value in changed_switches(policy.rules, game).items():
        words += ["--rule", f"{name}={spell(value)}"]
    for name, value in asdict(settings).items():
        if value is None or name == "deals_sha256":
            continue
        if name in ("seed", *BUDGETS, "validate_every", "objective", "view", "init", "deals"):
            flag = [f"--{name.replace('_', '-')}", str(value)]
            words += flag * (name in always or value != usual[name])
        else:
            words += ["--set", f"{name}={value}"] * (name in always or value != tuned[name])
    words += ["--network", policy.network.name] * (not policy.shape)
    words += ["--device", str(policy.device)] * (policy.device.type != "cpu")
    threads = torch.get_num_threads()  # above 1 only where the weights depend on it
    return shlex.join(words + ["--threads", str(threads)] * (threads > 1))
