"""The rule for every output: Kabal replaces only what it wrote.

A page, a picture or an archive ends in a seal, a comment that holds the checksum of all before it.
So one that its user has edited is no longer Kabal's. JSON and CSV have no comments, so in a saved
folder their checksums are in its manifest: see `folders.py`.
"""

import hashlib
import os
import warnings
import zlib
from collections.abc import Callable
from itertools import count
from pathlib import Path

from kabal.core.errors import InputError
from kabal.core.files import make_writable, write_atomically, writing


def _png_chunk(content: bytes) -> bytes:
    return (len(content) - 4).to_bytes(4) + content + zlib.crc32(content).to_bytes(4)


_PNG_END = _png_chunk(b"IEND")
_ENDINGS: dict[str, tuple[bytes, Callable[[bytes], bytes]]] = {
    # By suffix: how a file ends, and how it ends with a comment.
    ".html": (b"", lambda text: b"<!-- %b -->\n" % text),
    ".svg": (b"", lambda text: b"<!-- %b -->\n" % text),
    ".pdf": (b"", lambda text: b"%% %b\n" % text),
    ".png": (_PNG_END, lambda text: _png_chunk(b"tEXtComment\0" + text) + _PNG_END),
    ".gif": (b";", lambda text: b"!\xfe%c%b\0;" % (len(text), text)),
    ".npz": (b"\0\0", lambda text: len(text).to_bytes(2, "little") + text),
}


def takes_seal(path: Path) -> bool:
    return path.suffix.lower() in _ENDINGS


def is_sealed(path: Path) -> bool:
    """Whether the file is just as `write_output` left it."""
    if not takes_seal(path) or not os.path.isfile(path):
        return False
    with writing(path):
        content = path.read_bytes()
    return content.endswith(_seal(path, content[: -len(_seal(path, b""))]))


def check_output(path: Path, is_own: Callable[[Path], bool] = is_sealed) -> None:
    """Before the work: refuse a place that cannot be written, or that holds a user's file."""
    refuse_foreign(path, is_own)
    make_writable(path.parent)


def refuse_foreign(path: Path, is_own: Callable[[Path], bool]) -> None:
    if os.path.isdir(path):
        raise InputError(f"cannot write {path}: it is a folder")
    if _holds_anything(path) and not is_own(path):
        raise InputError(
            f"Kabal did not write {path}, or cannot tell that it is unchanged, so it stays; "
            "move it, or save elsewhere"
        )


def write_output(path: Path, content: bytes) -> None:
    """Seal and save. The work is done by now, so a user's file is renamed, and not refused."""
    if _holds_anything(path) and not is_sealed(path):
        with writing(path):
            kept = path.rename(unused(path))
        warnings.warn(f"{path} may hold work of yours, so it is kept as {kept}", stacklevel=2)
    body = content.removesuffix(_ENDINGS[path.suffix.lower()][0])
    write_atomically(path, [body, _seal(path, body)])


def unused(path: Path) -> Path:
    """`path`, or the first of name-2, name-3 ... that holds nothing yet."""
    names = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _holds_anything(path: Path) -> bool:
    """An empty file is one that `mktemp` or the like has made to be written in."""
    return os.path.getsize(path) > 0 if os.path.isfile(path) else os.path.lexists(path)


def _seal(path: Path, body: bytes) -> bytes:
    text = f"Written by Kabal, sha256:{hashlib.sha256(body).hexdigest()}"
    return _ENDINGS[path.suffix.lower()][1](text.encode())
