"""The run folder.

run.json                 the rules, the settings and the versions; written first
checkpoint.safetensors   all that resuming needs, log included, replaced in one step
weights.safetensors      the agent, with weights.json     } made again from the
log.csv, curve.png       the learning curve               } checkpoint at each save
"""

import csv
import io
import platform
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from kabal.agents.ppo.network import Shape
from kabal.agents.ppo.weights import (
    DESCRIPTION,
    TENSORS,
    read_tensors,
    save_weights,
    write_tensors,
)
from kabal.core.errors import InputError
from kabal.core.files import contents, read_json, write_atomically, write_json
from kabal.games.catalogue import changed_switches, game_name, rules_from_json
from kabal.games.dealing import FIRST_VALIDATION_DEAL
from kabal.games.rules import Rules
from kabal.games.switches import spell
from kabal.train.migration import checkpoint_of_format_1, settings_of_format_1
from kabal.train.ppo.learner import Learner
from kabal.train.settings import Settings, parsed, settings_for

FORMAT = 2
RUN, CHECKPOINT, LOG, CURVE = "run.json", "checkpoint.safetensors", "log.csv", "curve.png"
TENSORBOARD = "tensorboard"
_PACKAGES = ("kabal", "gymnasium", "numba", "numpy", "sb3-contrib", "stable-baselines3", "torch")


@dataclass
class Status:
    """How far a run has come."""

    progress: float = 0.0
    steps: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    validation_win_rate: float | None = None
    log: list[dict[str, Any]] = field(default_factory=list)
    before_ppo: float | None = None
    """The validation win rate when the policy loss came on, if the run started without it."""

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


def clear_run(folder: Path) -> None:
    """Remove a run's own files, once `check_replaceable` has passed."""
    for path in [
        *(folder / name for name in (CHECKPOINT, TENSORS, DESCRIPTION, LOG, CURVE, RUN)),
        *folder.glob(f"{TENSORBOARD}/events.out.tfevents.*"),
    ]:
        path.unlink(missing_ok=True)
    with suppress(OSError):
        (folder / TENSORBOARD).rmdir()


def write_run(folder: Path, learner: Learner) -> None:
    versions = {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
    run = {"rules": learner.rules.to_json(), "settings": asdict(learner.settings)}
    own = learner.architecture if isinstance(learner.architecture, str) else None
    about = {"format": FORMAT, "game": game_name(learner.rules)}
    write_json(folder / RUN, about | run | {"network": own, "versions": versions})


def read_run(folder: Path) -> tuple[Rules, Settings, str | None]:
    """Its rules, its settings, and what its own network was called, if it had one."""
    run = read_json(folder / RUN, "run", FORMAT)
    try:
        saved = settings_of_format_1(run["settings"]) if run["format"] == 1 else run["settings"]
        return rules_from_json(run["rules"]), Settings(**parsed(saved)), run.get("network")
    except (InputError, KeyError, AttributeError, TypeError) as error:
        raise InputError(f"{folder / RUN} is damaged: {error}") from error


def save(folder: Path, learner: Learner, status: Status) -> None:
    arrays, counts = learner.state_dict()
    notes = {"format": FORMAT, "counts": counts, "status": asdict(status)}
    write_tensors(folder / CHECKPOINT, arrays, notes)
    save_weights(folder, learner.trained(), _provenance(learner, status))
    if status.log:
        table = io.StringIO()
        columns = list(status.log[0])  # a resumed run keeps those that it began with
        writer = csv.DictWriter(table, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(status.log)
        write_atomically(folder / LOG, table.getvalue())


def load(folder: Path, learner: Learner) -> Status:
    """Put the last checkpoint, if there is one, into a new learner."""
    path = folder / CHECKPOINT
    if not path.exists():
        if (folder / TENSORS).exists():
            raise InputError(f"{folder} has weights but no {CHECKPOINT} to go on from")
        return Status()
    arrays, notes = read_tensors(path)
    if notes.get("format") == 1 and isinstance(learner.architecture, Shape):
        arrays = checkpoint_of_format_1(arrays, learner.architecture)
    elif notes.get("format") != FORMAT:
        raise InputError(f"{path} has format {notes.get('format')}; upgrade Kabal")
    try:
        learner.load_state_dict(arrays, notes["counts"])
    except InputError:
        raise
    except (KeyError, ValueError, RuntimeError) as error:
        raise InputError(f"{path} does not fit the settings in {RUN}") from error
    return Status(**notes["status"])


def _provenance(learner: Learner, status: Status) -> dict[str, Any]:
    settings = learner.settings
    last_deal = FIRST_VALIDATION_DEAL + settings.validation_deals - 1
    before = {"validation_win_rate_before_ppo": status.before_ppo} if settings.policy_start else {}
    return {
        "command": _command(learner),
        "seed": settings.seed,
        "steps": status.steps,
        "cpu_seconds": round(status.cpu_seconds, 1),
        "validation_deals": f"{FIRST_VALIDATION_DEAL}-{last_deal}",
        "validation_win_rate": status.validation_win_rate,
    } | before


def _command(learner: Learner) -> str:
    rules, settings = learner.rules, learner.settings
    usual = settings_for(rules, objective=settings.objective, architecture=settings.architecture)
    game, defaults = game_name(rules), asdict(usual) | {"architecture": Settings.architecture}
    words = [f"kabal train {game}"]
    words += [f"--rule {name}={spell(to)}" for name, to in changed_switches(rules, game).items()]
    for name, value in asdict(settings).items():
        if (value is not None and name in ("seed", "minutes", "steps")) or (name, value) == (
            "view",
            "table",
        ):
            words.append(f"--{name} {value}")
        elif value is not None and value != defaults[name]:
            words.append(f"--set {name}={value}")
    words += [f"--objective {settings.objective}"] * (settings.objective != Settings.objective)
    words += [f"--network {learner.architecture}"] * isinstance(learner.architecture, str)
    return " ".join(words)
