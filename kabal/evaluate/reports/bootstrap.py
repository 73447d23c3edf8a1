"""The interval of an agent's mean win rate over several games."""

from collections.abc import Sequence

import numpy as np

from kabal.evaluate.reports.samples import Sample
from kabal.evaluate.statistics import Interval

_RESAMPLES = 2000
_MOST_BLOCKS = 1000  # more deals than this are resampled in blocks, which bounds the work


def mean_interval(games: Sequence[Sequence[Sample]]) -> Interval:
    """A percentile bootstrap over the deals, and over each game's training seeds.

    Variants are dealt the same cards, so their results are correlated: a deal that is drawn
    counts in every game that has it.
    """
    random = np.random.default_rng(0)
    deals = np.unique(np.concatenate([sample.numbers for seeds in games for sample in seeds]))
    blocks = min(len(deals), _MOST_BLOCKS)
    drawn = random.multinomial(blocks, np.full(blocks, 1 / blocks), _RESAMPLES).astype(float)

    def rates(sample: Sample) -> np.ndarray:
        block = np.searchsorted(deals, sample.numbers) % blocks
        wins = drawn @ np.bincount(block, sample.won.mean(axis=1), blocks)
        played = drawn @ np.bincount(block, minlength=blocks)
        return np.divide(wins, played, out=np.full(_RESAMPLES, np.nan), where=played > 0)

    means = []
    for seeds in games:
        by_seed = np.array([rates(sample) for sample in seeds])
        chosen = random.integers(len(seeds), size=by_seed.shape)
        means.append(np.take_along_axis(by_seed, chosen, axis=0).mean(axis=0))
    low, high = np.nanquantile(np.mean(means, axis=0), [0.025, 0.975])
    return float(low), float(high)
