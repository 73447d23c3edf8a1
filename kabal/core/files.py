"""Saving files so that nothing is lost: whole or not at all, and by one process at a time."""

import csv
import errno
import json
import os
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from kabal.core.errors import InputError

LOCK = ".lock"
PARTIAL = ".partial"
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failure to write `path` into one message."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns the surprises in a file that someone has edited into one message."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, csv.Error) as error:
        raise InputError(f"{path} is damaged: {type(error).__name__}: {error}") from error


def write_atomically(path: Path, content: bytes | str | Iterable[bytes]) -> None:
    """Replace the file in one step. A crash or a full disk leaves the old one as it was.

    A file too large to hold in memory may be given in pieces.
    """
    content = content.encode() if isinstance(content, str) else content
    partial = path.with_name(f".{path.name}{PARTIAL}")
    try:
        with writing(path):
            with partial.open("wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()


def write_json(path: Path, content: object) -> None:
    write_atomically(path, json.dumps(content, indent=2) + "\n")


def read_json(path: Path, kind: str, newest_format: int) -> dict[str, Any]:
    """A saved JSON object whose `format` this version knows. `kind` is for messages."""
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read the {kind} {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"the {kind} {path} is damaged or cut short: {error}") from error
    version = content.get("format") if isinstance(content, dict) else None
    if type(version) is not int:
        raise InputError(f"{path} is not a Kabal {kind}: it names no format")
    if version > newest_format:
        raise InputError(
            f"the {kind} {path} has format {version}, and this Kabal reads up to "
            f"format {newest_format}; upgrade Kabal"
        )
    return content


def make_writable(folder: Path) -> None:
    """Create the folder if need be, and make sure now that files can be written in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except FileExistsError as error:
        raise InputError(f"cannot write in {folder}: it is a file, not a folder") from error
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from error


def contents(folder: Path) -> list[Path]:
    """What a folder holds, apart from its lock and any half-written file."""
    return [p for p in folder.iterdir() if p.name != LOCK and p.suffix != PARTIAL]


@contextmanager
def locked(folder: Path, wait: float = 0) -> Iterator[None]:
    """Hold a writable folder against other processes. The system frees it if this one dies."""
    from filelock import FileLock, Timeout

    make_writable(folder)
    lock = FileLock(folder / LOCK, timeout=wait)
    try:
        lock.acquire()
    except Timeout as error:
        raise InputError(f"{folder} is in use by another process") from error
    except (OSError, NotImplementedError) as error:  # the second is an older filelock's ENOSYS
        if isinstance(error, OSError) and error.errno not in _NO_LOCKS:
            raise InputError(f"cannot lock {folder}: {error.strerror}") from error
        warnings.warn(
            f"the disk of {folder} has no locks, so use it for one command at a time", stacklevel=1
        )
    try:
        yield
    finally:
        lock.release()
