"""95% intervals and paired tests."""

import warnings
from math import sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

Interval = tuple[float, float]

_UPPER_TAIL = 0.975
_Z = NormalDist().inv_cdf(_UPPER_TAIL)


def wilson(rate: float, sample: float) -> Interval:
    """Wilson's score interval. Unlike SciPy's, it takes a sample size that is not whole."""
    weight = _Z**2 / sample
    centre = (rate + weight / 2) / (1 + weight)
    half = sqrt(weight * rate * (1 - rate) + weight**2 / 4) / (1 + weight)
    return 0.0 if rate == 0 else centre - half, 1.0 if rate == 1 else centre + half


def win_interval(won: NDArray[np.bool_]) -> Interval:
    """For a row of games on each tableau.

    Games on one tableau are correlated, so they count for fewer than they are: as many independent
    games as would give the variance seen between tableaux.
    """
    tableaux, repeats = won.shape
    rate = int(np.count_nonzero(won)) / won.size
    if repeats == 1 or tableaux == 1:
        return wilson(rate, won.size)
    variance = float(won.mean(axis=1).var(ddof=1)) / tableaux
    sample = rate * (1 - rate) / variance if variance else tableaux
    return wilson(rate, min(max(sample, tableaux), won.size))


def open_interval(won: NDArray[np.bool_], undecided: NDArray[np.bool_]) -> Interval:
    """`win_interval`, whose top takes the undecided games as wins."""
    low, high = win_interval(won)
    return low, win_interval(won | undecided)[1] if undecided.any() else high


def t_interval(sample: ArrayLike) -> Interval | None:
    """Student's interval for the mean. One value has none."""
    values = np.asarray(sample, float)
    if len(values) < 2:
        return None
    from scipy.special import stdtrit

    half = stdtrit(len(values) - 1, _UPPER_TAIL) * values.std(ddof=1) / sqrt(len(values))
    return float(values.mean() - half), float(values.mean() + half)


def t_test(first: ArrayLike, second: ArrayLike) -> tuple[Interval | None, float | None]:
    """Welch's interval and p-value for a difference of means. A lone value is taken as exact."""
    from scipy.stats import ttest_ind

    samples = [np.asarray(sample, float) for sample in (first, second)]
    if not any(np.ptp(sample) for sample in samples):  # with no spread to go by, there is no test
        return None, None
    # A lone value, repeated, is a sample with no variance: Welch's test is then the one-sample one.
    ours, theirs = (np.resize(sample, max(len(sample), 2)) for sample in samples)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # about that variance
        test = ttest_ind(ours, theirs, equal_var=False)
    low, high = test.confidence_interval()
    return (float(low), float(high)), float(test.pvalue)


def share_interval(won: NDArray[np.bool_], optima: NDArray[np.float64]) -> Interval:
    """For the sum of win rates over the sum of optima, with tableaux as the sample."""
    interval = ratio_interval(won.mean(axis=1), optima) if won.any() else None
    if interval is None:
        low, high = win_interval(won)
        return low / float(optima.mean()), high / float(optima.mean())
    return max(0.0, interval[0]), interval[1]


def ratio_interval(parts: NDArray[np.floating], wholes: NDArray[np.floating]) -> Interval | None:
    """For a ratio of two sums, by the delta method: its error is that of the mean residual."""
    ratio = parts.mean() / wholes.mean()
    residual = t_interval((parts - ratio * wholes) / wholes.mean())
    return residual and (float(ratio + residual[0]), float(ratio + residual[1]))


def paired_interval(only_first: int, only_second: int, deals: int) -> Interval:
    """For a difference of two win rates on the same deals, given the deals that only one won.

    This is Agresti and Min's interval: half a deal is added to each of the four cells, which
    keeps it honest when the two seldom differ.
    """
    first, second, total = only_first + 0.5, only_second + 0.5, deals + 2
    centre = (first - second) / total
    half = _Z * sqrt(first + second - (first - second) ** 2 / total) / total
    return max(-1.0, centre - half), min(1.0, centre + half)


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value of McNemar's test."""
    if only_first == only_second:
        return 1.0
    from scipy.stats import binomtest

    return float(binomtest(only_first, only_first + only_second).pvalue)
