"""Splitting counted items into folds for cross-validation."""

import numpy as np

from roccvx.arrays import Floats, Numbers

_MOST_HYPERGEOMETRIC = 10**9
"""NumPy's limit for drawing without replacement."""


def split(copies: Numbers, n_folds: int, rng: np.random.Generator) -> Floats:
    """How many copies of each item every fold holds out, in folds of equal size.

    A lone case is never held out, since no fit could do without it.

    copies : shape (n_items,)
    returns : shape (n_folds, n_items)
    """
    whole = np.ceil(np.round(copies, 6)).astype(np.int64)
    left, held = whole.copy(), np.zeros((n_folds, copies.size))
    total = int(whole.sum())
    if total >= _MOST_HYPERGEOMETRIC:
        held[:] = rng.multinomial(whole, np.full(n_folds, 1 / n_folds)).T
    elif total > 1:
        for fold in rng.permutation(n_folds):
            held[fold] = taken = rng.multivariate_hypergeometric(left, (total + fold) // n_folds)
            left -= taken
    return np.asarray(held * (copies / np.maximum(whole, 1)))
