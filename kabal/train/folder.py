"""The run folder.

run.json                 the rules, the settings and the versions; written first
checkpoint.safetensors   all that resuming needs, log included, replaced in one step
weights.safetensors      the agent, with weights.json     } made again from the
log.csv, curve.png       the learning curve               } checkpoint at each save
"""

import csv
import io
import platform
import shutil
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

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
from kabal.train.ppo.learner import Learner
from kabal.train.settings import Settings, parsed, settings_for

FORMAT = 1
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

    @property
    def finished(self) -> bool:
        return self.progress >= 1


def clear_run(folder: Path, *, overwrite: bool) -> None:
    """Make way for a new run. Only a run's own files are ever removed, and only when asked."""
    if contents(folder) and not (overwrite and (folder / RUN).exists()):
        if (folder / RUN).exists():
            raise InputError(f"{folder} already holds a run; add --resume or --overwrite")
        raise InputError(f"{folder} holds files that are not a run; choose another --out")
    for name in (CHECKPOINT, TENSORS, DESCRIPTION, LOG, CURVE):
        (folder / name).unlink(missing_ok=True)
    shutil.rmtree(folder / TENSORBOARD, ignore_errors=True)


def write_run(folder: Path, rules: Rules, settings: Settings) -> None:
    versions = {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
    run = {"rules": rules.to_json(), "settings": asdict(settings), "versions": versions}
    write_json(folder / RUN, {"format": FORMAT, "game": game_name(rules), **run})


def read_run(folder: Path) -> tuple[Rules, Settings]:
    run = read_json(folder / RUN, "run", FORMAT)
    try:
        return rules_from_json(run["rules"]), Settings(**parsed(run["settings"]))
    except (InputError, KeyError, AttributeError) as error:
        raise InputError(f"{folder / RUN} is damaged: {error}") from error


def save(folder: Path, learner: Learner, status: Status) -> None:
    arrays, counts = learner.state()
    notes = {"format": FORMAT, "counts": counts, "status": asdict(status)}
    write_tensors(folder / CHECKPOINT, arrays, notes)
    save_weights(folder, learner.trained(), {"training": _provenance(learner, status)})
    if status.log:
        table = io.StringIO()
        writer = csv.DictWriter(table, list(status.log[0]), lineterminator="\n")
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
    if notes.get("format") != FORMAT:
        raise InputError(f"{path} has format {notes.get('format')}; upgrade Kabal")
    try:
        learner.take_up(arrays, notes["counts"])
    except (KeyError, ValueError, RuntimeError) as error:
        raise InputError(f"{path} does not fit the settings in {RUN}") from error
    return Status(**notes["status"])


def _provenance(learner: Learner, status: Status) -> dict[str, Any]:
    settings = learner.settings
    last_deal = FIRST_VALIDATION_DEAL + settings.validation_deals - 1
    return {
        "command": _command(learner.env.rules, settings),
        "seed": settings.seed,
        "steps": status.steps,
        "cpu_seconds": round(status.cpu_seconds, 1),
        "validation_deals": f"{FIRST_VALIDATION_DEAL}-{last_deal}",
        "validation_win_rate": status.validation_win_rate,
    }


def _command(rules: Rules, settings: Settings) -> str:
    game, usual = game_name(rules), asdict(settings_for(rules))
    words = [f"kabal train {game}"]
    words += [f"--rule {name}={spell(to)}" for name, to in changed_switches(rules, game).items()]
    for name, value in asdict(settings).items():
        if value is not None and name in ("seed", "minutes", "steps"):
            words.append(f"--{name} {value}")
        elif value is not None and value != usual[name]:
            words.append(f"--set {name}={value}")
    return " ".join(words)
