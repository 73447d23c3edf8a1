import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from kabal import GAMES
from kabal.evaluate import evaluate
from kabal.evaluate.options import Options
from kabal.evaluate.players import imports
from kabal.evaluate.players.player import players_for
from kabal.evaluate.spec import spec_for


def test_a_worker_imports_the_users_modules_anew_for_each_evaluation(policies, monkeypatch):
    monkeypatch.setattr(imports, "_served", [])
    policies.with_name("outer.py").write_text("from mine import first as act\n")
    batch = spec_for(GAMES["golf"], "1-9", 0, None).batch(range(9))

    def cards_left_on_a_worker():
        (player,) = players_for("outer:act", GAMES["golf"], Options())
        return pickle.loads(pickle.dumps(player)).play(batch, 0).cards_left.sum()

    try:
        before = cards_left_on_a_worker()
        policies.write_text(policies.read_text() + "\nfirst = last\n")
        assert cards_left_on_a_worker() < before
    finally:
        sys.modules.pop("outer", None)


def test_a_policys_first_call_is_off_the_clock(monkeypatch):
    calls = []

    def policy(observations, masks):
        calls.append(1 if calls else 1000)  # seconds, as it loads its model
        return masks.argmax(axis=1)

    monkeypatch.setattr("kabal.evaluate.players.player.perf_counter", lambda: sum(calls))
    assert evaluate("golf", policy, "1-2").agents["policy"].seconds == len(calls) - 1


def test_a_policy_is_never_called_from_two_threads_at_once():
    both_inside, met = threading.Barrier(2), []

    def policy(observations, masks):
        with suppress(threading.BrokenBarrierError):
            met.append(both_inside.wait(timeout=0.3))
            both_inside.abort()
        return masks.argmax(axis=1)

    (player,) = players_for(policy, GAMES["golf"], Options())
    batch = spec_for(GAMES["golf"], "1-2", 0, None).batch(range(2))
    with ThreadPoolExecutor(2) as threads:  # as on a cluster's worker
        played = list(threads.map(player.play, [batch] * 2, [0] * 2))
    assert all(each.moves.all() for each in played) and not met
