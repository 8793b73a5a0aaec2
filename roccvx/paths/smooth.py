"""Curves whose rates are piecewise polynomials of the position."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, reduce

import numpy as np

from roccvx.arrays import Bools, Floats, Ints, Numbers
from roccvx.data import cumulative
from roccvx.paths.path import ROUNDING, Objective, Path, pick
from roccvx.paths.roots import descend, sign_changes

Weight = float | Floats
"""One number for the whole batch, or a column of them."""

_LEAST_PROBES = 256
"""A sign is examined in at least this many places along a curve."""

_QUADRATURE_POINTS = 8

_PEAKS, _HALVINGS = 3, 34
"""This many of a function's highest peaks are refined, each to 1e-10 of a step of the grid."""


@dataclass(frozen=True, eq=False)
class Smooth(Path):
    """One polynomial for each class and piece, in a variable that runs from 0 to 1.

    Attributes
    ----------
    joints : array of shape (pieces + 1,)
        The breaks. They include every whole position.
    pieces : array of shape (degree + 1, classes, batch, pieces + 1)
        Coefficients, lowest power first. The last piece is zero, so the curve ends exactly there.
    """

    joints: Floats
    pieces: Floats

    has_slopes = True

    @classmethod
    def integrate(cls, breaks: Floats, flows: Floats) -> "Smooth":
        """The curves whose rates fall, over each piece, in proportion to polynomial `flows`."""
        pieces = np.zeros((len(flows) + 1, *flows.shape[1:-1], breaks.size))
        drops = pieces[1:, ..., :-1]
        np.divide(flows, -np.arange(1.0, len(pieces))[:, None, None, None], out=drops)
        pieces[0] = cumulative.from_top(np.maximum(-drops.sum(0), 0))
        pieces /= pieces[0, ..., :1].copy()
        return cls(breaks, pieces)

    @property
    def degree(self) -> int:
        return len(self.pieces) - 1

    @property
    def breaks(self) -> Floats:
        return self.joints

    @property
    def vertices(self) -> Floats:
        return np.asarray(self.pieces[0])

    @property
    def nbytes(self) -> int:
        return self.pieces.nbytes

    def rates(self, position: Numbers) -> Floats:
        index, x = self._piece(position)
        return np.asarray(_horner(pick(self.pieces, index), x).clip(0, 1))

    def flows(self, position: Numbers) -> Floats:
        index, x = self._piece(position, last=self.joints.size - 2)
        widths = np.diff(self.joints)[index]
        return np.asarray(-_horner(_derivative(pick(self.pieces, index)), x) / widths)

    def swept(self, position: Numbers) -> Floats:
        index, x = self._piece(position)
        powers = np.arange(len(self.pieces))[:, None, None, None]
        passed = _under(pick(self.pieces, index) * x**powers)
        return np.asarray(pick(cumulative.from_top(_under(self.pieces)), index) - passed)

    def quadrature(self) -> tuple[Floats, Floats]:
        weights = np.polynomial.legendre.leggauss(_QUADRATURE_POINTS)[1] / 2
        positions = probes(self.joints, _QUADRATURE_POINTS).ravel()
        lengths = np.outer(weights, np.diff(self.joints)).ravel()
        return self.rates(positions), self.flows(positions)[1] * lengths

    def argmax(self, objective: Objective) -> Floats:
        return self.best_of(objective.candidates(self), objective)

    def extrema(self, a: float, b: float) -> tuple[Floats, Bools]:
        turns = self.turns(a, b, peaks_only=False)[0]
        return turns, np.isin(turns, self.turns(a, b))

    def peaks(self, value: Callable[[Floats, Floats], Floats]) -> Floats:
        """The highest few local maxima of any function of the rates, and its best breaks.

        A grid brackets them, and each bracket is then halved about its best point. A peak narrower
        than a step of the grid can be missed.
        """
        parts = -(-_LEAST_PROBES // (self.joints.size - 1))
        powers = np.vander(np.arange(parts) / parts, len(self.pieces), increasing=True)
        rates = np.tensordot(self.pieces, powers, (0, 1)).reshape(*self.pieces.shape[1:3], -1)
        grid = value(*rates[..., : rates.shape[2] - parts + 1].clip(0, 1))  # (batch, probes)
        around = np.pad(grid, [(0, 0), (1, 1)], constant_values=-np.inf)
        is_peak = (grid >= around[:, :-2]) & (grid > around[:, 2:])
        count = int(np.clip(is_peak.sum(1).max(), 1, _PEAKS))
        index = np.where(is_peak, grid, -np.inf).argpartition(-count, axis=1)[:, -count:]
        best, height = index / parts, pick(grid, index)
        for step in 0.5 ** np.arange(1, _HALVINGS + 1) / parts:
            sides = np.hstack([best + step, best - step])
            later, earlier = np.hsplit(value(*self.rates(self._position(sides))), 2)
            # Of equal heights the later one has the lower FPR.
            highest = np.maximum(height, np.maximum(later, earlier))
            best += np.where(later == highest, step, np.where(height == highest, 0, -step))
            height = highest
        return np.hstack([self._position(best), self.best_breaks(grid[:, ::parts])])

    def best_breaks(self, values: Floats) -> Floats:
        """The first and the last break with each row's greatest of `values[batch, break]`."""
        best = values.max(1, keepdims=True)
        tied = values >= best * (1 - ROUNDING * np.sign(best))
        return np.column_stack(
            [self.joints[tied.argmax(1)], self.joints[-1 - tied[:, ::-1].argmax(1)]]
        )

    def turns(self, a: Weight, b: Weight, *, peaks_only: bool = True) -> Floats:
        """Where ``a FPR + b TPR`` stops rising, or also stops falling. Zeros pad the rows."""
        # The nudge makes a level stretch rise, so that its peak is the end with the lowest FPR.
        a, b = (weight - 1e-13 * np.abs(weight) for weight in (a, b))
        return self._zeros(_derivative(self._mixed(a, b)), falls_only=peaks_only)

    def crossings(self, a: Weight, b: Weight, level: Weight) -> Floats:
        """Where ``a FPR + b TPR`` passes a level. Zeros pad the rows."""
        mixed = self._mixed(a, b)
        mixed[0] -= level
        return self._zeros(mixed, falls_only=False)

    def averaged(self, weights: Floats) -> "Smooth":
        """A curve for each row of `weights`, from as many consecutive curves as it has columns."""
        grouped = self.pieces.reshape(*self.pieces.shape[:2], *weights.shape, -1)
        pieces = (weights[:, None] @ grouped)[..., 0, :]
        return Smooth(self.joints, pieces / pieces[0, ..., :1])

    def pieces_on(self, breaks: Floats, degree: int) -> Floats:
        same = breaks.size == self.joints.size
        return self.pieces if same else super().pieces_on(breaks, degree)

    def with_chords(self, cells: Bools) -> "Smooth":
        if not cells.any():
            return self
        index = np.flatnonzero(cells[self.joints[:-1].astype(np.int64)])
        cell = np.floor(self.joints[index])
        start, end = (self.pieces[0][..., self.joints.searchsorted(cell + side)] for side in (0, 1))
        pieces = self.pieces.copy()
        pieces[..., index] = 0
        pieces[0][..., index] = start + (end - start) * (self.joints[index] - cell)
        pieces[1][..., index] = (end - start) * np.diff(self.joints)[index]
        return Smooth(self.joints, pieces)

    def _piece(self, position: Numbers, last: int | None = None) -> tuple[Ints, Floats]:
        index = (self.joints.searchsorted(position, "right") - 1).clip(0, last)
        widths = np.append(np.diff(self.joints), 1)
        return index, (position - self.joints[index]) / widths[index]

    def _position(self, place: Floats) -> Floats:
        return np.interp(place, np.arange(self.joints.size), self.joints)

    def _mixed(self, a: Weight, b: Weight) -> Floats:
        return np.asarray(a * self.pieces[:, 0, :, :-1] + b * self.pieces[:, 1, :, :-1])

    def _zeros(self, pieces: Floats, *, falls_only: bool) -> Floats:
        parts = -(-_LEAST_PROBES // pieces.shape[2])
        return self._position(sign_changes(pieces, parts, falls_only=falls_only))

    def _descend(self, mix: tuple[float, ...], index: Ints, levels: Floats) -> Floats:
        mixed = np.einsum("c,pcbk->pbk", mix, self.pieces)
        return self._position(index + descend(mixed, index, levels))


def probes(breaks: Floats, count: int) -> Floats:
    """The positions, by probe and piece, at which `through` wants a polynomial's values."""
    return np.asarray(breaks[:-1] + np.diff(breaks) * _nodes(count)[:, None])


def through(values: Floats) -> Floats:
    """The coefficients of polynomials, from their values at the probes of the first axis."""
    return np.tensordot(_inverse_vandermonde(len(values)), values, 1)


def mixture(paths: Sequence[Path], weights: Floats) -> Smooth:
    """The mean of the paths' rates at each position, with `weights[path, batch]`."""
    breaks = reduce(np.union1d, (path.breaks for path in paths))
    degree = max(path.degree for path in paths)
    pieces = np.zeros((degree + 1, len(paths[0].vertices), weights.shape[1], breaks.size))
    for path, weight in zip(paths, weights, strict=True):
        own = path.pieces_on(breaks, degree)
        pieces[: len(own)] += own * weight[:, None]
    pieces /= pieces[0, ..., :1].copy()
    return Smooth(breaks, pieces)


def joined(paths: Sequence[Path]) -> Smooth:
    """Several batches of curves of one degree, as one batch."""
    breaks = reduce(np.union1d, (path.breaks for path in paths))
    return Smooth(breaks, np.concatenate([p.pieces_on(breaks, p.degree) for p in paths], axis=2))


@cache
def _nodes(count: int) -> Floats:
    return np.asarray((np.polynomial.legendre.leggauss(count)[0] + 1) / 2)


@cache
def _inverse_vandermonde(count: int) -> Floats:
    return np.asarray(np.linalg.inv(np.vander(_nodes(count), increasing=True)))


def _horner(coefficients: Floats, x: Floats) -> Floats:
    return reduce(lambda value, coefficient: value * x + coefficient, coefficients[::-1])


def _derivative(coefficients: Floats) -> Floats:
    powers = np.arange(1, len(coefficients)).reshape(-1, *[1] * (coefficients.ndim - 1))
    return np.asarray(coefficients[1:] * powers)


def _under(pieces: Floats) -> Floats:
    """Minus the integral of TPR dFPR over each whole piece."""
    powers = np.arange(len(pieces))
    integrals = powers / np.maximum(powers + powers[:, None], 1)
    return np.asarray(-(np.tensordot(integrals, pieces[:, 0], 1) * pieces[:, 1]).sum(0))
