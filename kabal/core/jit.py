"""The decorator behind all compiled code: Numba, with a cache that is safe to trust.

Numba's own cache misses a change in a function called from another file, and fails where the
package folder is read-only. So each module is cached in a user folder named by a hash of its
source and of every Kabal module that it imports, and not at all if that folder can't be written.
"""

import atexit
import hashlib
import multiprocessing
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from kabal.core.compiler import Function
from kabal.core.errors import InputError

Record = Any
"""One element of a structured array. Compiled code reads and writes its fields by name."""

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (kabal[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_DIGEST = hashlib.sha256().digest_size
_COMPILE = """
import os, pickle, pkgutil, sys
name, signature = pickle.load(sys.stdin.buffer)
pkgutil.resolve_name(name).compile(signature)
os._exit(0)
"""


class _Cache(NullCache):
    """A file for each signature of a function. A damaged one, or a full disk, means compiling.

    Numba's cache numbers its files and keeps an index of them, so that a failed save or a second
    process can pair a signature with another's code. Here a file is named by all that its code
    depends on, and begins with a checksum of that name and that code.
    """

    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        self._function, self._folder = function, folder
        self._aside: dict[Path, subprocess.Popen] = {}

    @property
    def cache_path(self) -> str:
        return str(self._folder)

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        path = self._path(signature, context.codegen())
        if path in self._aside:
            self._aside[path].wait()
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

    def fill_aside(self, signature: Any, context: Any) -> None:
        from kabal.core.workers import cores

        path = self._path(signature, context.codegen())
        if path in self._aside or path.exists() or cores() == 1:
            return
        name = f"{self._function.__module__}:{self._function.__name__}"
        with suppress(OSError), TemporaryFile() as order:
            pickle.dump((name, signature), order)
            order.seek(0)
            self._aside[path] = process = subprocess.Popen(
                [sys.executable, "-c", _COMPILE],
                cwd=_ROOT,  # so that it imports this Kabal, and nothing of the user's
                env=os.environ | {"KABAL_CACHE_DIR": str(self._folder.parent.absolute())},
                stdin=order,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            atexit.register(process.wait)
            atexit.register(process.kill)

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
    """Compile `function` on first call, releasing the GIL. `options` are `numba.njit`'s."""
    if function is None:
        return partial(compiled, **options)
    if numba.config.DISABLE_JIT:
        return _refuse
    dispatcher = Function(function, options)
    folder = _cache_folder(function.__module__)
    if folder is not None:
        dispatcher._cache = _Cache(function, folder)
    return dispatcher


kernel = partial(compiled, _nrt=False)
"""`compiled`, for a function that allocates nothing. It skips the reference counting of arrays,
which otherwise dominates a tight search. The option is private to Numba."""


def compile_aside(function: Any, *arguments: Any) -> None:
    """Have another core compile a slow function, while this process compiles what comes first.

    The call waits for it. If that process fails, the call compiles as usual.
    """
    cached = isinstance(getattr(function, "_cache", None), _Cache)
    if cached and not multiprocessing.parent_process():  # a worker has no core to spare
        function._cache.fill_aside(tuple(map(numba.typeof, arguments)), function.targetctx)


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
