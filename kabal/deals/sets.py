"""Sets of deals, as named by `--deals` and `deals=`. Cards are made only when asked for."""

import hashlib
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from numbers import Integral
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kabal.core.errors import InputError
from kabal.core.keys import keys_from
from kabal.deals.files.reading import deals_in, read_deals
from kabal.deals.numbered import Numbers, as_numbers, gathered, named_deal, numbered_deals
from kabal.games.cards import RANK, Cards
from kabal.games.dealing import FIRST_TWISTER_DEAL, LAST_DEAL, LAST_TEST_DEAL, NUMBER, fresh_deals
from kabal.games.layouts import Layout
from kabal.games.notation import has_no_suits, nearly_a_card, words_of

MAX_DEALS = 10**9
_FORMS = "a number (617), a range (1-10000), a comma list of those, fresh:N, a file, or the cards"
FRESH, TRAIN = "fresh", "train"
STREAMS = {FRESH: 1, TRAIN: 3}  # apart under any seeds; `kabal train` deals from stream 2


class DealSet(ABC):
    """Deals by index, from 0."""

    layout: Layout
    listed = False
    """Whether the deals came as cards, which no name can bring back."""

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def name(self) -> str:
        """The deals as `--deals` names them, or for listed cards their checksum."""

    @abstractmethod
    def cards(self, indices: ArrayLike) -> Cards:
        """A row of cards for each index."""

    def numbers(self, indices: ArrayLike) -> Numbers:
        """What each deal is called: its PySolFC number if it has one, else its place from 1."""
        return np.asarray(indices, np.int64) + 1

    def in_blocks(self, size: int = 4096) -> Iterator[Cards]:
        """All the cards, a few rows at a time."""
        for first in range(0, len(self), size):
            yield self.cards(np.arange(first, min(first + size, len(self))))


@dataclass(frozen=True)
class NumberedDeals(DealSet):
    layout: Layout
    ranges: tuple[range, ...]

    def __len__(self) -> int:
        return int(self._ends[0][-1])

    @cached_property
    def name(self) -> str:
        return ",".join(f"{r[0]}-{r[-1]}" if len(r) > 1 else str(r[0]) for r in self.ranges)

    @cached_property
    def _ends(self) -> tuple[NDArray[np.int64], Numbers]:
        """For each range, how many deals there are up to its end, and its last number."""
        lasts = as_numbers([span[-1] for span in self.ranges])
        return np.cumsum([len(span) for span in self.ranges]), lasts

    def numbers(self, indices: ArrayLike) -> Numbers:
        ends, lasts = self._ends
        places = np.asarray(indices, np.int64)
        span = np.searchsorted(ends, places, side="right")
        return lasts[span] - (ends[span] - 1 - places)

    def cards(self, indices: ArrayLike) -> Cards:
        return numbered_deals(self.layout, self.numbers(indices))


@dataclass(frozen=True)
class FreshDeals(DealSet):
    layout: Layout
    count: int
    seed: int
    stream: str = FRESH

    def __len__(self) -> int:
        return self.count

    @property
    def name(self) -> str:
        return f"{self.stream}:{self.count}"

    def cards(self, indices: ArrayLike) -> Cards:
        return fresh_deals(self.layout, keys_from(STREAMS[self.stream], self.seed, indices))


@dataclass(frozen=True, eq=False)
class ListedDeals(DealSet):
    layout: Layout
    deals: Cards
    listed = True

    def __len__(self) -> int:
        return len(self.deals)

    @cached_property
    def name(self) -> str:
        return f"sha256:{hashlib.sha256(np.ascontiguousarray(self.deals).data).hexdigest()}"

    def cards(self, indices: ArrayLike) -> Cards:
        return self.deals[np.asarray(indices, np.int64)]


DealSpec = DealSet | str | PathLike[str] | int | Iterable[int]


def deal_set(layout: Layout, spec: DealSpec, seed: int = 0) -> DealSet:
    """The deals that `spec` names. `seed` matters only to `fresh:N` and `train:N`."""
    if isinstance(spec, DealSet):
        if spec.layout != layout:
            raise InputError(f"these deals are for another layout than {layout.name}")
        return spec
    if isinstance(spec, PathLike):
        return _of(layout, read_deals(layout, Path(spec)))
    if isinstance(spec, str):
        return _from_text(layout, spec.strip(), seed)
    if isinstance(spec, range) and spec.step == 1:
        return _numbered(layout, [spec])
    numbers = list(spec) if isinstance(spec, Iterable) and np.iterable(spec) else [spec]
    for number in numbers:
        if not isinstance(number, Integral):
            raise InputError(f"unknown deal number {number!r}; give {_FORMS}")
    return _numbered(layout, _as_ranges(map(int, numbers)))


def never_fresh(deals: DealSet) -> DealSet:
    """`train:N` in place of `fresh:N`, which is a test. Any other deals stay as they are."""
    return replace(deals, stream=TRAIN) if isinstance(deals, FreshDeals) else deals


def for_training(deals: DealSet, remedy: str = f"give {TRAIN}:N") -> DealSet:
    """As `never_fresh`, and refused if a test deal is among them, by number or by its cards."""
    if number := _test_deal_among(deals):
        raise InputError(
            f"deal {number} is one of the test deals, 1-{LAST_TEST_DEAL}, which no policy may "
            f"learn from; {remedy}"
        )
    return never_fresh(deals)


def _test_deal_among(deals: DealSet) -> int | None:
    if isinstance(deals, NumberedDeals):
        return next((span.start for span in deals.ranges if span.start <= LAST_TEST_DEAL), None)
    if not deals.listed:
        return None
    return next(filter(None, map(_test_deals(deals.layout).get, _ranks(deals))), None)


@lru_cache(maxsize=1)  # they take a second to make, and a curriculum asks at every change
def _test_deals(layout: Layout) -> dict[bytes, int]:
    tests = NumberedDeals(layout, (range(1, LAST_TEST_DEAL + 1),))
    return {deal: number for number, deal in enumerate(_ranks(tests), 1)}


def _ranks(deals: DealSet) -> Iterator[bytes]:
    """Each deal without its suits, which never matter."""
    return (deal.tobytes() for cards in deals.in_blocks() for deal in cards & RANK)


def _from_text(layout: Layout, text: str, seed: int) -> DealSet:
    if fresh := re.fullmatch(rf"({FRESH}|{TRAIN}):([0-9]{{1,30}})", text):
        _check_count(int(fresh[2]))
        return FreshDeals(layout, int(fresh[2]), seed, fresh[1])
    text_of_numbers = re.sub(r"(?i)\bms([0-9]{1,5})\b", _without_ms, text)
    spans = [
        re.fullmatch(r"\s*([0-9]{1,30})(?:-([0-9]{1,30}))?\s*", s)
        for s in text_of_numbers.split(",")
    ]
    if all(spans):
        if re.search(r",0[0-9]{2}\b", text):
            raise InputError(f"unknown deals {text!r}; write large numbers without commas: 1-10000")
        return _numbered(layout, [range(int(s[1]), int(s[2] or s[1]) + 1) for s in spans if s])
    if text and os.path.exists(text):
        return _of(layout, read_deals(layout, Path(text)))
    if re.fullmatch(rf"{NUMBER}(\s*,\s*{NUMBER})*", text):
        return _of(
            layout, gathered(layout, (named_deal(layout, n.strip()) for n in text.split(",")))
        )
    if sum(map(nearly_a_card, words_of(text))) > 10 or len(text.split()) > 10 or has_no_suits(text):
        try:
            return _of(layout, deals_in(layout, text))
        except InputError as error:
            raise InputError(re.sub("^line 1: | on line 1(?![0-9])", "", str(error))) from None
    raise InputError(f"unknown deals {text!r} (no such file either); give {_FORMS}")


def _without_ms(name: re.Match[str]) -> str:
    """The first deals have Microsoft's shuffle anyway."""
    return name[1] if int(name[1]) < FIRST_TWISTER_DEAL else name[0]


def _of(layout: Layout, deals: Cards | Numbers) -> DealSet:
    return (
        _numbered(layout, _as_ranges(deals.tolist()))
        if deals.ndim == 1
        else ListedDeals(layout, deals)
    )


def _as_ranges(numbers: Iterable[int]) -> list[range]:
    ranges: list[range] = []
    for number in numbers:
        follows = ranges and ranges[-1].stop == number
        ranges.append(range(ranges.pop().start if follows else number, number + 1))
    return ranges


def _numbered(layout: Layout, ranges: Sequence[range]) -> DealSet:
    for span in ranges:
        if span.start >= span.stop:
            raise InputError(
                f"the range {span.start}-{span.stop - 1} is empty; start with its low end"
            )
        for number in (span.start, span.stop - 1):
            if not 0 < number <= LAST_DEAL:
                raise InputError(f"unknown deal number {number}; deals run from 1 to {LAST_DEAL}")
    _check_count(sum(span.stop - span.start for span in ranges))
    return NumberedDeals(layout, tuple(ranges))


def _check_count(count: int) -> None:
    if not 0 < count <= MAX_DEALS:
        raise InputError(f"{count:,} deals were asked for; a set holds from 1 to {MAX_DEALS:,}")
