import threading
import time

import pytest

from kabal.core.errors import InputError
from kabal.serve import searches
from kabal.serve.searches import Pending, Searches


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(searches, "_PATIENCE", 0.02)


def answered(queue, question, work):
    for _ in range(1000):
        try:
            return queue.answer(question, work)
        except Pending:
            continue
    pytest.fail("the search never ended")


def test_one_search_runs_at_a_time_and_none_twice():
    queue, free, ran = Searches(), threading.Event(), []

    def slow(_):
        free.wait()
        ran.append("slow")

    for question, work in [("slow", slow), ("quick", lambda _: ran.append("quick"))] * 2:
        with pytest.raises(Pending):
            queue.answer(question, work)
    assert ran == []
    free.set()
    answered(queue, "quick", None)
    assert ran == ["slow", "quick"]


def test_a_search_that_nobody_watches_gives_way_and_can_be_asked_for_again(monkeypatch):
    monkeypatch.setattr(searches, "_UNWATCHED", 0.1)
    queue = Searches()

    def endless(tell):
        while True:
            tell("counting", 0.5)
            time.sleep(0.01)

    with pytest.raises(Pending):
        queue.answer("long", endless)
    assert answered(queue, "short", lambda _: 1) == 1
    assert answered(queue, "long", lambda _: 2) == 2


def test_a_refusal_is_told_once_and_then_tried_again():
    queue = Searches()

    def refuse(_):
        raise InputError("no room")

    with pytest.raises(InputError, match="no room"):
        answered(queue, "odds", refuse)
    assert answered(queue, "odds", lambda _: 3) == 3
