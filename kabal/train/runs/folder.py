"""The run folder.

run.json                 the rules, the settings and the versions; written first
checkpoint.safetensors   all that resuming needs, log included, replaced in one step
weights.safetensors      the agent, with weights.json     } made again from the
log.csv, curve.png       the learning curve               } checkpoint at each save
"""

import csv
import io
import platform
import shlex
import shutil
from contextlib import suppress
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
from kabal.core.errors import InputError
from kabal.core.files import (
    PARTIAL,
    contents,
    make_writable,
    read_json,
    write_atomically,
    write_json,
    writing,
)
from kabal.core.ownership import is_sealed
from kabal.games.catalogue import changed_switches, game_name, rules_from_json
from kabal.games.dealing import FIRST_VALIDATION_DEAL
from kabal.games.rules import Rules
from kabal.games.switches import spell
from kabal.train.ppo import AfterstatePPO
from kabal.train.runs.checkpoint import checkpoint_of, restore
from kabal.train.runs.migration import migrated_checkpoint, migrated_settings
from kabal.train.settings import BUDGETS, INHERITED, Settings, parsed, settings_for

FORMAT = 4
RUN, CHECKPOINT, LOG, CURVE = "run.json", "checkpoint.safetensors", "log.csv", "curve.png"
TENSORBOARD = "tensorboard"
_SAVED = (RUN, CHECKPOINT, TENSORS, DESCRIPTION, LOG)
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
    log: list[dict[str, Any]] = field(default_factory=list)

    @property
    def finished(self) -> bool:
        return self.progress >= 1


def check_replaceable(folder: Path, *, overwrite: bool) -> None:
    """Refuse a folder in which a new run may not be begun."""
    if not folder.is_dir() or not contents(folder):
        return
    if not (folder / RUN).exists():
        raise InputError(f"{folder} holds files that are not a run; choose another --out")
    if not overwrite:
        raise InputError(f"{folder} already holds a run; add --resume or --overwrite")
    try:
        read_run(folder)
    except InputError as error:
        raise InputError(f"{error}; it is left alone, so choose another --out") from error


def event_files(folder: Path) -> list[Path]:
    return list(folder.glob(f"{TENSORBOARD}/events.out.tfevents.*"))


def clear_run(folder: Path, events: list[Path]) -> None:
    """Remove a run's own files, once `check_replaceable` has passed."""
    curve = [folder / CURVE] * is_sealed(folder / CURVE)
    for path in [*events, *curve, *(folder / name for name in reversed(_SAVED))]:
        path.unlink(missing_ok=True)
    with suppress(OSError):
        (folder / TENSORBOARD).rmdir()


def replace_run(folder: Path, events: list[Path], model: AfterstatePPO, status: Status) -> None:
    """The old run and its `events` go only when the new one is whole on the disk."""
    new = folder / f".run{PARTIAL}"
    make_writable(new)
    try:
        save(new, model, status)
        with writing(folder):
            clear_run(folder, events)
            for name in _SAVED:
                if (new / name).exists():
                    (new / name).replace(folder / name)
    finally:
        shutil.rmtree(new, ignore_errors=True)


def write_run(folder: Path, model: AfterstatePPO) -> None:
    policy = model.policy
    versions = {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
    run = {"format": FORMAT, "game": game_name(policy.rules), "rules": policy.rules.to_json()}
    own = None if policy.shape else policy.network.name
    run |= {"settings": asdict(model.settings), "network": own, "versions": versions}
    write_json(folder / RUN, run)


def read_run(folder: Path) -> tuple[Rules, Settings, str | None]:
    """Its rules, its settings, and what its own network was called, if it had one."""
    run = read_json(folder / RUN, "run", FORMAT)
    try:
        saved = migrated_settings(run["settings"], run["format"])
        return rules_from_json(run["rules"]), Settings(**parsed(saved)), run.get("network")
    except (InputError, KeyError, AttributeError, TypeError) as error:
        raise InputError(f"{folder / RUN} is damaged: {error}") from error


def save(folder: Path, model: AfterstatePPO, status: Status) -> None:
    arrays, counts = checkpoint_of(model)
    notes = {"format": FORMAT, "counts": counts, "status": asdict(status)}
    write_tensors(folder / CHECKPOINT, arrays, notes)
    write_run(folder, model)  # a resumed run may have a new length, or an older format
    save_weights(folder, model.policy.trained(), _provenance(model, status))
    if status.log:
        table = io.StringIO()
        columns = list(status.log[0])  # a resumed run keeps those that it began with
        writer = csv.DictWriter(table, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(status.log)
        write_atomically(folder / LOG, table.getvalue())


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
    last_deal = FIRST_VALIDATION_DEAL + model.settings.validation_deals - 1
    return {
        "command": _command(model),
        "seed": model.settings.seed,
        "progress": status.progress,
        "shaped": model.shaping > 0,
        "steps": status.steps,
        "games": status.games,
        "seconds": round(status.seconds, 1),
        "cpu_seconds": round(status.cpu_seconds, 1),
        "validation_deals": f"{FIRST_VALIDATION_DEAL}-{last_deal}",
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
