"""The decorator behind all compiled code: Numba, with a cache that is safe to trust.

Numba's own cache misses a change in a function called from another file, and fails where the
package folder is read-only. So each module is cached in a user folder named by a hash of its
source and of every Kabal module that it imports, and not at all if that folder can't be written.
"""

import hashlib
import os
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from kabal.core.errors import InputError

Record = Any
"""One element of a structured array. Compiled code reads and writes its fields by name."""

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (kabal[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_DIGEST = hashlib.sha256().digest_size


class _Cache(NullCache):
    """A file for each signature of a function. A damaged one, or a full disk, means compiling.

    Numba's cache numbers its files and keeps an index of them, so that a failed save or a second
    process can pair a signature with another's code. Here a file is named by all that its code
    depends on, and begins with a checksum of that name and that code.
    """

    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        self._function, self._folder = function, folder

    @property
    def cache_path(self) -> str:
        return str(self._folder)

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        path = self._path(signature, context.codegen())
        try:
            saved = path.read_bytes()
        except OSError:
            return None
        if saved[:_DIGEST] != _checksum(path, saved[_DIGEST:]):
            return None
        return CompileResult._rebuild(context, *pickle.loads(saved[_DIGEST:]))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # its addresses hold in this process only
            return
        path, code = self._path(signature, compiled.codegen), dumps(compiled._reduce())
        with suppress(OSError):
            path.write_bytes(_checksum(path, code) + code)

    def _path(self, signature: Any, codegen: Any) -> Path:
        function = self._function
        enclosed = dumps([cell.cell_contents for cell in function.__closure__ or ()])
        versions = sys.version, numba.__version__, np.__version__
        key = function.__code__.co_firstlineno, enclosed, signature, codegen.magic_tuple(), versions
        name = hashlib.sha256(repr(key).encode()).hexdigest()[:32]
        return self._folder / f"{function.__name__.strip('<>')}-{name}.nbc"


def _checksum(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()


def compiled(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile `function` on first call, releasing the GIL. `options` go to `numba.njit`."""
    if function is None:
        return partial(compiled, **options)
    if numba.config.DISABLE_JIT:
        return _refuse
    dispatcher = numba.njit(**{"nogil": True, "error_model": "numpy", **options})(function)
    folder = _cache_folder(function.__module__)
    if folder is not None:
        dispatcher._cache = _Cache(function, folder)
    return dispatcher


kernel = partial(compiled, _nrt=False)
"""`compiled`, for a function that allocates nothing. It skips the reference counting of arrays,
which otherwise dominates a tight search. The option is private to Numba."""


def _refuse(*_arguments: Any, **_more: Any) -> None:
    """Records' fields and intrinsics exist only in compiled code."""
    raise InputError("Kabal runs only compiled; unset NUMBA_DISABLE_JIT")


@cache
def _cache_folder(module: str) -> Path | None:
    if _source(module) is None:
        return None
    reached, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in reached:
            reached.add(name)
            waiting += _imports(name)
    digest = hashlib.sha256("".join(_source(name) or "" for name in sorted(reached)).encode())
    digest.update(b"checked" if numba.config.BOUNDSCHECK else b"")  # Numba's own key ignores this
    try:
        folder = _cache_root() / f"{module}-{digest.hexdigest()[:16]}"
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):  # RuntimeError: the user has no home folder
        return None
    return folder if os.access(folder, os.W_OK) else None


def _cache_root() -> Path:
    if chosen := os.environ.get("KABAL_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kabal"


@cache
def _source(module: str) -> str | None:
    stem = _ROOT / module.replace(".", "/")
    path = stem / "__init__.py" if (stem / "__init__.py").is_file() else stem.with_suffix(".py")
    return path.read_text(encoding="utf-8") if path.is_file() else None


@cache
def _imports(module: str) -> list[str]:
    """Whatever may be a module in `from kabal.a import b`: both `kabal.a` and `kabal.a.b`."""
    found = []
    for parent, names in _IMPORT.findall(_source(module) or ""):
        found += [parent, *(f"{parent}.{name}" for name in re.findall(r"\b[a-z]\w*", names))]
    return [name for name in found if _source(name) is not None]
