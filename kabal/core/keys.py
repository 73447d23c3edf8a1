"""Randomness without state: a key is a uint64, and new keys are derived from old ones.

Everything random is a function of a key, so nothing depends on how games are batched.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kabal.core.jit import kernel

Keys = NDArray[np.uint64]


@kernel
def derive(key: np.uint64, part: int) -> np.uint64:
    """Output number `part` of the SplitMix64 generator seeded with `key`."""
    z = np.uint64(key) + (np.uint64(part) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel
def below(key: np.uint64, bound: int) -> int:
    """A number from 0 to `bound` - 1, for a bound far under 2**32."""
    return int(np.int64(((key >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)))


@kernel
def shuffle(cards: NDArray[np.uint8], count: int, key: np.uint64) -> None:
    """Shuffle the first `count` cards in place."""
    for last in range(count - 1, 0, -1):
        other = below(derive(key, last), last + 1)
        cards[last], cards[other] = cards[other], cards[last]


@kernel
def _derive_each(keys: Keys, parts: Keys) -> None:
    for row in range(len(keys)):
        keys[row] = derive(keys[row], parts[row])


def keys_from(*parts: ArrayLike) -> Keys:
    """A key for each row of the broadcast parts, as in `keys_from(seed, deals, repeat, move)`."""
    columns = np.broadcast_arrays(*(np.atleast_1d(_as_uint64(part)) for part in parts))
    keys = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        _derive_each(keys, np.array(column))
    return keys


def _as_uint64(part: ArrayLike) -> Keys:
    array = np.asarray(part)
    return np.asarray(array % 2**64 if array.dtype == object else array).astype(np.uint64)
