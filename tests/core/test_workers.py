import threading
from types import SimpleNamespace

import pytest

from kabal import InputError
from kabal.core import workers


def test_an_answer_that_died_with_the_last_worker_is_not_waited_for(monkeypatch):
    # Such a future is done, and fetching its answer blocks whatever timeout it is given.
    never = threading.Event()
    future = SimpleNamespace(done=lambda: True, result=lambda timeout=None: never.wait(30))
    client = SimpleNamespace(nthreads=dict, submit=lambda *_, **__: future)
    monkeypatch.setattr(workers, "PATIENCE", 0.1)
    with pytest.raises(InputError, match="has had no worker"):
        workers._Cluster(client, "mock").submit(abs, 1)()
    never.set()
