"""Exact searches, one at a time, on a thread of their own so that play goes on meanwhile."""

import secrets
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from queue import SimpleQueue
from time import monotonic
from typing import Any

from kabal.core.errors import InputError

Tell = Callable[[str, float | None], None]
"""Told what a search is doing, and the share done if that is known."""

_PATIENCE = 0.4  # seconds that a request waits for a search
_UNWATCHED = 2.0  # seconds after which a search that nobody asks about gives way to the next
_KEPT = 20  # finished searches


@dataclass
class Search:
    work: Callable[[Tell], Any]
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    doing: str = "Waiting for another search to end"
    share: float | None = None
    outcome: Future[Any] = field(default_factory=Future)
    asked_at: float = field(default_factory=monotonic)

    def is_done(self) -> bool:
        """After a moment's wait, so that a short search needs no progress bar."""
        self.asked_at = monotonic()
        return bool(wait([self.outcome], _PATIENCE).done)


@dataclass
class Pending(Exception):
    """The answer needs a search that has not ended."""

    search: Search


class _Unwatched(Exception):
    pass


class Searches:
    def __init__(self) -> None:
        self._by_question: dict[Hashable, Search] = {}
        self._waiting: SimpleQueue[Search] = SimpleQueue()
        self._lock = threading.Lock()
        # A daemon, since compiled code cannot be broken into when the server is stopped.
        threading.Thread(target=self._work, daemon=True).start()

    def answer(self, question: Hashable, work: Callable[[Tell], Any]) -> Any:
        """What `work` returns or raises, or else `Pending`: ask the same question again later."""
        with self._lock:
            search = self._by_question.pop(question, None)
            if search is None or (search.outcome.done() and _gave_way(search)):
                self._waiting.put(search := Search(work))
            self._by_question[question] = search
            done = [asked for asked, each in self._by_question.items() if each.outcome.done()]
            for asked in done[:-_KEPT]:
                del self._by_question[asked]
        if not search.is_done() or _gave_way(search):
            raise Pending(search)
        if search.outcome.exception():  # it is told once, and may then be tried again
            with self._lock:
                self._by_question.pop(question, None)
        return search.outcome.result()

    def with_id(self, id: str) -> Search | None:
        with self._lock:
            return next((each for each in self._by_question.values() if each.id == id), None)

    def _work(self) -> None:
        while True:
            self._run(self._waiting.get())

    def _run(self, search: Search) -> None:
        def tell(doing: str, share: float | None) -> None:
            if monotonic() - search.asked_at > _UNWATCHED and not self._waiting.empty():
                raise _Unwatched
            search.doing, search.share = doing, share

        try:
            tell("Searching", None)
            search.outcome.set_result(search.work(tell))
        except Exception as error:
            # A traceback would hold on to the search's memory.
            is_fault = not isinstance(error, _Unwatched | InputError)
            search.outcome.set_exception(error if is_fault else type(error)(*error.args))


def _gave_way(search: Search) -> bool:
    return isinstance(search.outcome.exception(), _Unwatched)
