"""Between the mass in each cell and the mass in or past it."""

import numpy as np

from roccvx.arrays import Numbers


def from_top(masses: Numbers) -> Numbers:
    """The mass in or past each cell of the last axis, and a final zero."""
    above = np.zeros((*masses.shape[:-1], masses.shape[-1] + 1), masses.dtype)
    np.cumsum(masses[..., ::-1], axis=-1, out=above[..., -2::-1])
    return above


def per_cell(above: Numbers) -> Numbers:
    """The inverse of `from_top`."""
    return np.asarray(above[..., :-1] - above[..., 1:])
