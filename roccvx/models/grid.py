"""Piecewise polynomials of the position, held as their values at Gauss's nodes.

Every rate, density and moment is then a row of weights on those values.
"""

import numpy as np

from roccvx.arrays import Floats, Ints, Numbers
from roccvx.paths.smooth import Smooth, probes, through


class Grid:
    """The nodes of polynomials with `order` coefficients on each piece between `breaks`.

    Attributes
    ----------
    nodes : array of shape (order * pieces,)
        Positions: the first node of every piece, then the second, and so on.
    """

    def __init__(self, breaks: Floats, order: int) -> None:
        self.breaks, self.order, self.widths = breaks, order, np.diff(breaks)
        self.nodes = probes(breaks, order).ravel()

    @property
    def weights(self) -> Floats:
        """Those of Gauss's rule, by node."""
        means = 1 / np.arange(1, self.order + 1) @ self._lagrange
        return np.outer(means, self.widths).ravel()

    def path(self, densities: Floats) -> Smooth:
        """The curves that have these densities, of shape (classes, batch, nodes)."""
        values = densities.reshape(*densities.shape[:2], self.order, -1) * self.widths
        return Smooth.integrate(self.breaks, through(values.transpose(2, 0, 1, 3)))

    def at(self, position: Floats) -> Floats:
        """Weights that give the value at each position, of shape (positions, nodes)."""
        piece, x = self._piece(position)
        values = x ** np.arange(self.order) @ self._lagrange
        return self._spread(values, piece == np.arange(self.widths.size))

    def past(self, position: Floats) -> Floats:
        """Weights that give the integral from each position to the end."""
        piece, x = self._piece(position)
        pieces, powers = np.arange(self.widths.size), np.arange(1, self.order + 1)
        rest = self._spread((1 - x**powers) / powers @ self._lagrange, piece == pieces)
        later = np.tile(pieces > piece, self.order) * self.weights
        return np.asarray(rest * self.widths[piece] + later)

    @property
    def _lagrange(self) -> Floats:
        """The coefficients, by power and node, of the polynomials that are 1 at one node."""
        return through(np.eye(self.order))

    def _piece(self, position: Floats) -> tuple[Ints, Floats]:
        """The piece of each position and the share of the way through it, as columns."""
        piece = (self.breaks.searchsorted(position, "right") - 1).clip(0, self.widths.size - 1)
        return piece[:, None], ((position - self.breaks[piece]) / self.widths[piece])[:, None]

    def _spread(self, by_node: Floats, by_piece: Numbers) -> Floats:
        return (by_node[:, :, None] * by_piece[:, None]).reshape(len(by_node), self.nodes.size)


def breaks(axis: Floats, knots: Floats) -> Floats:
    """The positions of the cells' edges, which lie at `axis`, and of any knots between them."""
    edges, inside = np.arange(axis.size, dtype=np.float64), axis[axis.searchsorted(knots)] > knots
    return np.union1d(edges, np.interp(knots[inside], axis, edges)) if inside.any() else edges
