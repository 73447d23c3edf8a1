"""What any command may have to say on the side: warnings, and that it is compiling."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event

from kabal.cli.console import err


@contextmanager
def notices() -> Iterator[None]:
    with event.install_listener("numba:compile", _CompileNotice()), warnings.catch_warnings():
        warnings.showwarning = _show_warning
        yield


class _CompileNotice(event.Listener):
    """Explains the wait the first time that Numba has to compile any of Kabal."""

    told = False

    def on_start(self, started: Any) -> None:
        function = started.data["dispatcher"]
        if not self.told and str(function.py_func.__module__).startswith("kabal."):
            self.told = True
            later = (
                "Later runs start at once."
                if function.stats.cache_path
                else "To keep the result, set KABAL_CACHE_DIR to a folder that can be written."
            )
            err.print(f"Compiling for this machine. {later}", style="dim")

    def on_end(self, _event: Any) -> None:
        pass


def _show_warning(message: Warning | str, *_where: Any, **_more: Any) -> None:
    err.print(f"warning: {message}", style="yellow")
