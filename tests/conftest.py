import os
import signal
import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from kabal.cli.app import main

# Seeded, and with no deadline since a first example may have to compile.
settings.register_profile(
    "kabal", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("kabal")

# Two workers share the cores, and torch's threads spin for minutes when they have none to spare.
os.environ["OMP_NUM_THREADS"] = "1"

# A shell starts a background job with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def kabal(capsys):
    """Runs the command line in this process: `kabal("games", "--json").out`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Ran(stop.value.code or 0, *capsys.readouterr())

    return run


POLICIES = """
import os, time
import numpy as np

def first(observations, masks):
    return masks.argmax(axis=1)

def last(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)

def slow(observations, masks):
    time.sleep(float(os.environ.get("POLICY_DELAY", 0)))
    return last(observations, masks)

def chatty(observations, masks):
    print("thinking")
    return last(observations, masks)

def broken(observations, masks):
    raise RuntimeError("no idea")

def wide(observations, masks):
    return masks

def cheat(observations, masks):
    return np.full(len(masks), 99)
"""


@pytest.fixture
def policies(tmp_path, monkeypatch):
    """Works in a folder that holds mine.py, a module of policies."""
    (tmp_path / "mine.py").write_text(POLICIES)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path / "mine.py"
    sys.modules.pop("mine", None)
