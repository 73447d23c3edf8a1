import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from itertools import count, islice

import pytest

from kabal.core import workers
from kabal.core.errors import InputError
from kabal.core.workers import WorkerError, ordered_map
from kabal.evaluate import evaluate

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

# The first worker to be asked for a move kills itself, in the middle of a task.
FATAL = """
def fatal(observations, masks):
    import signal
    if "IN_WORKER" in os.environ:
        try:
            open("died", "x").close()
            os.kill(os.getpid(), signal.SIGKILL)
        except FileExistsError:
            pass
    return last(observations, masks)
"""


def test_threads_work_at_once_and_answer_in_order():
    second_done = threading.Event()

    def work(task):
        if task == 0:
            assert second_done.wait(60)
        second_done.set()
        return task

    assert list(ordered_map(work, range(50), jobs=2)) == list(range(50))


def test_only_a_few_tasks_are_taken_ahead():
    tasks = count()
    with closing(ordered_map(abs, tasks, jobs=2)) as answers:
        assert list(islice(answers, 3)) == [0, 1, 2]
    assert next(tasks) < 100


def test_a_process_that_dies_is_reported_and_not_waited_for():
    with pytest.raises(WorkerError, match="died"):
        list(ordered_map(os._exit, [1], jobs=2, processes=True))


def test_a_scheduler_that_does_not_answer_is_refused(monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            list(ordered_map(abs, [1], scheduler=address))


@pytest.fixture
def cluster(policies):
    """A real scheduler and two workers: their client, and the workers' processes."""
    from distributed import Client

    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOCAL, "--scheduler-file", "at"]
            process = subprocess.Popen(command, env={**os.environ, "IN_WORKER": "1"})
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        worker = "worker", "--nthreads", "1", "--no-nanny", "--local-directory", "."
        processes = [start(*worker) for _ in range(2)]
        client = stack.enter_context(Client(scheduler_file="at", timeout=120, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield client, processes


def test_a_cluster_gives_the_same_results_and_outlives_a_worker(
    kabal, policies, cluster, monkeypatch
):
    client, processes = cluster
    address, folder = client.scheduler.address, policies.parent
    policies.write_text(policies.read_text() + FATAL)

    solve = "solve", "golf", "--deals", "1-6", "--json"
    solved = kabal(*solve, "--scheduler", address).out
    assert solved == kabal(*solve).out
    assert [json.loads(line)["deal"] for line in solved.splitlines()] == [1, 2, 3, 4, 5, 6]

    agents = {"greedy": "greedy", "fatal": "mine:fatal", "inline": lambda _, m: m.argmax(axis=1)}
    evaluate("golf", agents, "1-300", out="here")
    evaluate("golf", agents, "1-300", out="there", scheduler=address)
    assert (folder / "here/games.csv").read_bytes() == (folder / "there/games.csv").read_bytes()
    assert [process.poll() for process in processes].count(None) == 1

    tiny = "--steps=600", "--set=envs=16", "--set=minibatch=64", "--set=validation_deals=4"
    kabal("train", "golf", *tiny, "--seeds=0-1", "--out=swept", "--scheduler", address)
    kabal("train", "golf", *tiny, "--seed=1", "--out=alone")
    runs = "swept/seed-0", "swept/seed-1", "alone"
    weights = [(folder / run / "weights.safetensors").read_bytes() for run in runs]
    assert weights[0] != weights[1] == weights[2]

    for process in processes:
        process.kill()
    monkeypatch.setattr(workers, "PATIENCE", 0.5)
    ran = kabal(*solve, "--scheduler", address)
    assert ran.code == 2
    assert "has had no worker" in ran.err
