"""The manifest of a folder that Kabal 0.1.0 saved without one, inferred from its JSON files."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from kabal.core.errors import InputError
from kabal.core.files import read_json, reading

EVALUATION, ANSWERS, RUN = "evaluation", "answers", "run"

_OF_A_RUN = ["run.json", "checkpoint.safetensors", "weights.safetensors", "weights.json"]
_OF_A_RUN += ["log.csv", "curve.png", "tensorboard"]
_ANY_FORMAT = 10**9


def part_of(agent: str) -> str:
    """The file of an agent's rows, until it has finished."""
    return f"unfinished-{hashlib.sha256(agent.encode()).hexdigest()[:12]}.csv"


def inferred_manifest(folder: Path) -> dict[str, dict[str, Any]]:
    works: dict[str, dict[str, Any]] = {}
    with reading(folder):
        if _json(folder / "run.json", "rules", "settings"):
            works[RUN] = {"about": {}, "files": {name: {} for name in _OF_A_RUN}}
        for kind, infer in ((EVALUATION, _evaluation), (ANSWERS, _answers)):
            if work := infer(folder):
                if _json(folder / "regret.json", "optimum"):
                    work["files"] |= {"regret.json": {}, "regret.png": {}}
                works[kind] = work
    return works


def _evaluation(folder: Path) -> dict[str, Any] | None:
    summary, begun = (_json(folder / f"{n}.json", "deal_set") for n in ("summary", "unfinished"))
    if (folder / "summary.json").exists() and (summary or _has_header(folder / "games.csv")):
        summary = read_json(folder / "summary.json", "result", 1)  # says what is wrong with it
    if not (saved := summary or begun):
        return None
    about = {key: saved[key] for key in ("rules", "deal_set", "seed", "reshuffles")}
    about["view"] = saved.get("view", "memory")
    done = {
        name: _agent(entry, saved["games"]) for name, entry in summary.get("agents", {}).items()
    }
    files: dict[str, Any] = {"games.csv": {"progress": done}, "summary.json": {}, "chart.png": {}}
    files |= {"deals.txt": {}} if about["deal_set"].startswith("sha256:") else {}
    files |= {"unfinished.json": {}} if begun else {}
    for name, entry in begun.get("agents", {}).items():
        progress = {} if name in done else {name: _agent(entry, entry["games"])}
        files[part_of(name)] = _growing(folder / part_of(name), entry, progress)
    if labels := _json(folder / "labels.json", "games_sha256"):
        progress = {key: labels[key] for key in ("games_sha256", "optima")}
        files["decisions.csv"] = _growing(folder / "decisions.csv", labels, progress)
        files["labels.json"] = {}
    if _json(folder / "dataset.json", "deal_set"):
        files |= {"dataset.json": {}, "dataset.npz": {}}
    return {"about": about, "files": files}


def _answers(folder: Path) -> dict[str, Any] | None:
    if not (saved := _json(folder / "answers.json", "positions", "sha256")):
        return None
    # Their time was not saved. A second each has the fewest asked again, as if they were paid for.
    agents = {
        name: _agent(entry | {"seconds": entry["answers"]}, entry["answers"])
        for name, entry in saved["agents"].items()
    }
    files = {"answers.csv": _growing(folder / "answers.csv", saved, agents), "answers.json": {}}
    about = {key: saved[key] for key in ("rules", "positions", "seed", "view")}
    return {"about": about, "files": files}


def _agent(entry: dict[str, Any], rows: int) -> dict[str, Any]:
    kept = {key: entry[key] for key in ("settings", "seconds")}
    return kept | {"ceiling": entry.get("ceiling", False), "rows": rows}


def _growing(path: Path, mark: dict[str, Any], progress: dict[str, Any]) -> dict[str, Any]:
    checksum = mark.get("sha256")
    if checksum is None and _has_header(path):  # the earliest saved none
        checksum = hashlib.sha256(path.read_bytes()[: mark["bytes"]]).hexdigest()
    return {"bytes": mark["bytes"], "sha256": checksum, "progress": progress}


def _has_header(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return bool(re.fullmatch(rb"agent,deal,repeat(,\w+)+\n", file.readline(2**16)))
    return False


def _json(path: Path, *keys: str) -> dict[str, Any]:
    """Empty unless it is Kabal's, by its keys."""
    with suppress(InputError):
        saved = read_json(path, "result", _ANY_FORMAT)
        return saved if saved.keys() >= set(keys) else {}
    return {}
