"""Python imports a module once, and a user may edit a policy while a notebook or a worker lives."""

import hashlib
import os
import sys
from pathlib import Path

_checksums: dict[str, str] = {}  # of each policy's module, when it was imported
_served: list[str] = []  # in a worker, the token of the last player that it loaded


def module_checksum(module: str) -> str | None:
    """Of the file of a module that has been imported."""
    file = getattr(sys.modules.get(module), "__file__", None)
    if file is None or not os.path.isfile(file):
        return None
    checksum = hashlib.sha256(Path(file).read_bytes()).hexdigest()
    _checksums.setdefault(module, checksum)
    return checksum


def forget_if_edited(module: str) -> None:
    """Have the module imported anew if its file has changed."""
    if module not in sys.modules or module_checksum(module) != _checksums.get(module):
        _checksums.pop(module, None)
        if module != "__main__":
            sys.modules.pop(module, None)


def forget_for_player(token: str, policy: str, folder: str) -> None:
    """On a worker, have the policy's module and all from the user's folder imported anew.

    No checksum covers the models that they load, so this is done for every new player.
    """
    if _served and _served != [token]:
        for name, module in list(sys.modules.items()):
            package = name.partition(".")[0]
            file = str(getattr(module, "__dict__", {}).get("__file__"))
            stem = os.path.join(folder, package)
            local = file.startswith((f"{stem}.py", stem + os.sep)) and file.endswith(".py")
            if (local or name == policy) and package not in ("kabal", "__main__"):
                del sys.modules[name]
    _served[:] = [token]
