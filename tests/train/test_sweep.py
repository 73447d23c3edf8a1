import json
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from kabal.core.files import locked
from kabal.train.runs import run
from tests.train.test_run import weights

TINY = ["--set=envs=16", "--set=minibatch=64", "--set=validation_deals=2"]


def settings(folder):
    return json.loads((folder / "run.json").read_text())["settings"]


@pytest.mark.filterwarnings("ignore:what was in")
def test_a_stopped_sweep_loses_no_old_run_and_goes_on_with_its_own_settings(
    kabal, tmp_path, monkeypatch
):
    sweep = ["train", "golf", "--jobs=1", "--out", tmp_path]
    kabal(*sweep, "--seeds=0-1", "--steps=300", *TINY)
    old = [weights(tmp_path / f"seed-{seed}") for seed in (0, 1)]
    with monkeypatch.context() as patch:
        patch.setattr(run._Run, "_on_rollout_end", lambda _: signal.raise_signal(signal.SIGINT))
        stopped = kabal(*sweep, "--seeds=0-1", "--steps=700", "--overwrite", *TINY)
    assert stopped.code == 130 and "--seeds 0-1" in " ".join(stopped.err.split())
    assert [weights(tmp_path / f"seed-{seed}/replaced-1") for seed in (0, 1)] == old
    assert not (tmp_path / "seed-1/run.json").exists()

    assert kabal(*sweep, "--seeds=0-2", "--resume").code == 0
    first, *others = (settings(tmp_path / f"seed-{seed}") for seed in range(3))
    assert first["steps"] == 700 and others == [first | {"seed": 1}, first | {"seed": 2}]


def test_a_seed_on_a_cluster_saves_and_stops_with_the_command(tmp_path):
    def start(words):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": tmp_path}
        process = subprocess.Popen([sys.executable, "-m", *words.split()], **quiet)
        stack.enter_context(process)
        stack.callback(process.kill)
        return process

    def wait_for(condition):
        end = time.monotonic() + 300
        while not condition():
            assert time.monotonic() < end
            time.sleep(0.1)

    local = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0 --scheduler-file at"
    at, seed = tmp_path / "at", tmp_path / "sweep/seed-0"
    with ExitStack() as stack:
        start(f"dask scheduler --port 0 {local}")
        start(f"dask worker --nthreads 1 --no-nanny --local-directory . {local}")
        wait_for(lambda: at.exists() and at.read_text().endswith("}"))
        flags = f"--scheduler {json.loads(at.read_text())['address']} {' '.join(TINY)}"
        command = start(f"kabal train golf --seeds 0 --minutes 60 --out sweep {flags}")
        wait_for((seed / "run.json").exists)
        command.terminate()
        assert command.wait() == 130
        with locked(seed, wait=60):
            assert json.loads((seed / "weights.json").read_text())["training"]["progress"] < 0.1
