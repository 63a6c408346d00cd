"""Bayes' rule from colour counts to a look-up table, whatever the colour space."""

import numpy as np


def bayes_table(on_object: np.ndarray, on_background: np.ndarray, *, unseen: float = 0.0) -> np.ndarray:
    """P(object | colour) as float32, from two histograms of the same shape; `unseen` where both are empty.

    In P(c | o) P(o) / P(c) the totals cancel, which leaves the object's share of each colour's count. The two
    histograms' sums therefore set the prior P(o): scale them to choose another.
    """
    both = on_object + on_background
    if both.all():  # dividing only where there is a count is several times slower
        return (on_object / both).astype(np.float32, copy=False)
    table = np.full(both.shape, unseen, np.float32)
    return np.divide(on_object, both, out=table, where=both > 0)
