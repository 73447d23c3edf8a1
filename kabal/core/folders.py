"""A saved folder, and its manifest: what it holds, which files are Kabal's, and how far it got.

The manifest is only ever replaced in one step, and what it does not vouch for does not count. So a
kill at any moment loses a second's work at most. docs/formats.md has the rule for going on.
"""

import hashlib
import os
import re
import shutil
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from time import monotonic
from typing import Any

from kabal.core.errors import InputError
from kabal.core.files import contents, read_json, reading, write_json, writing
from kabal.core.old_folders import ANSWERS, EVALUATION, RUN, inferred_manifest
from kabal.core.ownership import is_sealed, refuse_foreign, takes_seal, unused

MANIFEST, FORMAT = "kabal.json", 1
_KINDS = {EVALUATION: "an evaluation", ANSWERS: "a sample of answers", RUN: "a run"}
_RIVALS = {EVALUATION: ANSWERS, ANSWERS: EVALUATION}  # each may write a regret.json
_COMMIT_EVERY = 1.0  # seconds
_PIECE = 2**20  # bytes

Notes = dict[str, Any]


def manifest_of(path: Path) -> dict[str, Notes]:
    """The `about` and the `files` of each kind of work that the folder holds."""
    if not (path / MANIFEST).exists():
        return inferred_manifest(path)
    saved = read_json(path / MANIFEST, "manifest", FORMAT)
    with reading(path / MANIFEST):
        works = {kind: saved[kind] for kind in _KINDS if kind in saved}
        for work in works.values():
            work["about"] = dict(work["about"])
            work["files"] = {name: dict(entry) for name, entry in work["files"].items()}
            for name in work["files"]:
                if Path(name).name != name or name in ("", ".."):
                    raise ValueError(f"{name!r} is no file of this folder")
    return works


def is_set_aside(name: str) -> bool:
    """Whether a folder of this name holds what `--overwrite` replaced."""
    return bool(re.fullmatch("replaced-[0-9]+", name))


def is_as_written(path: Path, entry: Notes) -> bool:
    """Whether the file has the checksum of its entry in the manifest."""
    return path.is_file() and entry == entry | _checksum(path)


class SavedFolder:
    """A folder that the caller has locked. Making one only checks it, and `open` first changes it.

    The work in it goes on only if it is `about` the same; None stands for whatever it holds.
    `names` are the files that may be written.
    """

    def __init__(
        self,
        path: Path,
        kind: str,
        about: Notes | None,
        names: Iterable[str],
        overwrite: bool = False,
    ) -> None:
        self.path, self._kind, self._works = path, kind, manifest_of(path)
        found, rival = self._works.pop(kind, None), self._works.pop(_RIVALS.get(kind, ""), None)
        saved = found or rival or {"about": {}, "files": {}}
        self.about = saved["about"] if about is None else about
        self.files: dict[str, Notes] = {
            name: entry for name, entry in saved["files"].items() if os.path.lexists(path / name)
        }
        self.held = found is not None
        """Whether it holds this same work already."""
        self._old: list[str] = []  # the files of a work that is to be set aside
        self._digests: dict[str, Any] = {}  # of the files that may grow
        self._unsynced, self._committed = set[str](), 0.0
        self.reserve(*names)
        differing = [key for key, ours in self.about.items() if saved["about"].get(key) != ours]
        if rival or (found and differing):
            if not overwrite:
                raise InputError(
                    f"{path} holds {_KINDS[_RIVALS[kind]] if rival else self._differs(saved)}; "
                    "choose another folder, or pass --overwrite to set it aside"
                )
            self.begin_again()
        elif not (found or overwrite) and path.is_dir() and contents(path):
            raise InputError(
                f"{path} holds other files; choose another folder, "
                "or pass --overwrite to save beside them"
            )

    def reserve(self, *names: str) -> None:
        """Refuse a folder in which a user's file has one of these names."""
        for name in names:
            if name not in self.files and name not in self._old:
                refuse_foreign(self.path / name, is_sealed)

    def require_unchanged(self, name: str) -> None:
        """Refuse a file that no longer begins with all that Kabal wrote in it."""
        entry, digest = self.files.get(name, {}), hashlib.sha256()
        if "sha256" in entry:
            with reading(self.path / MANIFEST):
                digest = _digest(self.path / name, entry["bytes"])
            if digest.hexdigest() != entry["sha256"]:
                raise InputError(
                    f"{self.path / name} has changed since Kabal wrote it, so it stays; "
                    "put the original back, or move it away to begin again"
                )
        self._digests[name] = digest

    def begin_again(self) -> None:
        """Have `open` set aside all that it holds."""
        self._old, self.files, self.held = [*self._old, *self.files], {}, False
        self._digests.clear()

    def open(self) -> None:
        if self._old:
            for path in filter(Path.is_file, (self.path / name for name in self._old)):
                with writing(path):
                    path.open("ab").close()  # on Windows, one that is open in Excel could not go
            self.keep_copy(self._old)
            old, self._old = self._old, []
            # The files stay listed until they are gone, but no longer count as work done.
            self.files = {name: {} for name in old}
            self.remove(*old)
        self.commit()

    @contextmanager
    def opened(self) -> Iterator[None]:
        self.open()
        try:
            yield
        finally:
            self.commit()

    def keep_copy(self, names: Iterable[str]) -> None:
        """Copy these files into a new folder within this one, where they still open."""
        aside = next(p for n in count(1) if not (p := self.path / f"replaced-{n}").exists())
        with writing(aside):
            aside.mkdir()
            for path in [self.path / name for name in [*names, MANIFEST]]:
                if path.exists():
                    (shutil.copytree if path.is_dir() else shutil.copy2)(path, aside / path.name)
        warnings.warn(f"what was in {self.path} is now in {aside}", stacklevel=2)

    def progress(self, name: str) -> Notes:
        """What was noted with a file. It goes when the file does."""
        return self.files.get(name, {}).get("progress", {})

    def note(self, name: str, progress: Notes) -> None:
        self.files[name] = self.files.get(name, {}) | {"progress": progress}
        self.commit()

    def claim(self, *names: str) -> None:
        """List files or folders that are about to change, so with no checksum."""
        self.reserve(*names)
        for name in names:
            progress = self.progress(name)
            self.files[name] = {"progress": progress} if progress else {}
        self.commit()

    @contextmanager
    def writing(self, *names: str) -> Iterator[None]:
        """Around whatever replaces whole files. One that its user has edited is copied first."""
        for name in names:
            path, entry = self.path / name, self.files.get(name, {})
            if "sha256" in entry and path.exists() and not is_as_written(path, entry):
                with writing(path):
                    kept = shutil.copy2(path, unused(path))
                warnings.warn(f"{path} was edited, so it is kept as {kept}", stacklevel=3)
        self.claim(*names)
        yield
        for name in names:
            if (self.path / name).is_file() and not takes_seal(self.path / name):
                self.files[name] = self.files[name] | _checksum(self.path / name)
        self.commit()

    def append(self, name: str, header: bytes, rows: bytes, progress: Notes) -> None:
        """Add to a file that only grows. The rows and `progress` count together, or not at all."""
        if name not in self.files:
            self.claim(name)
        if name not in self._digests:
            self.require_unchanged(name)
        size, digest = self.files[name].get("bytes", 0), self._digests.pop(name)
        rows = rows if size else header + rows
        with writing(self.path / name), (self.path / name).open("ab") as file:
            file.truncate(size)  # whatever lies past it was torn by a kill
            file.write(rows)
        digest.update(rows)
        self._unsynced.add(name)
        entry = {"bytes": size + len(rows), "sha256": digest.hexdigest(), "progress": progress}
        self.files[name], self._digests[name] = entry, digest
        if not size or monotonic() - self._committed > _COMMIT_EVERY:
            self.commit()

    def remove(self, *names: str) -> None:
        if not (names := tuple(name for name in names if name in self.files)):
            return
        self.files |= {name: {} for name in names}
        self._unsynced -= set(names)
        self.commit()
        for name in names:
            with writing(path := self.path / name):
                shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
            del self.files[name]
            self._digests.pop(name, None)

    def commit(self) -> None:
        for name in self._unsynced:
            with writing(self.path / name), (self.path / name).open("ab") as file:
                os.fsync(file.fileno())
        self._unsynced.clear()
        ours = {self._kind: {"about": self.about, "files": self.files}}
        write_json(self.path / MANIFEST, {"format": FORMAT, **self._works, **ours})
        self._committed = monotonic()

    def _differs(self, saved: Notes) -> str:
        key = next(key for key, ours in self.about.items() if saved["about"].get(key) != ours)
        return (
            f"{_KINDS[self._kind]} that differs in its {key.replace('_set', 's')}: "
            f"{saved['about'].get(key)}, not {self.about[key]}"
        )


def _checksum(path: Path) -> Notes:
    size = path.stat().st_size
    return {"bytes": size, "sha256": _digest(path, size).hexdigest()}


def _digest(path: Path, size: int) -> Any:
    """Of the file's first bytes."""
    digest = hashlib.sha256()
    with writing(path), path.open("rb") as file:
        while piece := file.read(min(size - file.tell(), _PIECE)):
            digest.update(piece)
    return digest
