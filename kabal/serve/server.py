"""Listening for the browser, on this machine only."""

import html
import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import waitress

from kabal.core.errors import InputError
from kabal.replay.saving import open_page
from kabal.serve.app import app_for
from kabal.serve.site import Site

LOOPBACK = "127.0.0.1"
LARGEST_REQUEST = 2**16  # bytes, for the headers and again for the body
_THREADS = 8  # a page that waits for a search holds one


def listen(site: Site, port: int = 0) -> tuple[Any, str]:
    """A waitress server that is ready to `run`, and its address with a new token."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise InputError(f"cannot listen on port {port}: {cause}; try --port 0") from error
    host, token = f"{LOOPBACK}:{listener.getsockname()[1]}", secrets.token_hex(24)
    server = waitress.create_server(
        app_for(site, host, token),
        sockets=[listener],
        threads=_THREADS,
        max_request_header_size=LARGEST_REQUEST,
        max_request_body_size=LARGEST_REQUEST,
    )
    return server, f"http://{host}/?token={token}"


@contextmanager
def opened_in_browser(address: str, folder: Path) -> Iterator[None]:
    """By way of a private file in `folder`, since every user can read a browser's command line."""
    with TemporaryDirectory(dir=folder, prefix="opening-") as private:
        page = Path(private, "table.html")
        page.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(address)}">')
        open_page(page)
        yield
