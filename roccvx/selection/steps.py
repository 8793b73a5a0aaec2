"""Steps in the likelihood ratio, where a smooth fit cannot follow the labels.

A *block* is a run of cells with one probability of a positive, which has a uniform prior. Blocks
may replace any parts of the smooth fit, and each end of one is a change point: rare under the
prior, except where the density of the pooled scores jumps too. This is a product partition model,
so two recursions sum over all ways to place the blocks.

References
----------
Barry and Hartigan (1992), "Product partition models for change point problems", Annals of
Statistics 20, 260-279.
Fearnhead (2006), "Exact and efficient Bayesian inference for multiple changepoint problems",
Statistics and Computing 16, 203-213.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaln, expit

from roccvx.arrays import Floats, Ints
from roccvx.data.pooled import density_jumps
from roccvx.data.sample import Sample

ANY_BLOCKS = -2.5
"""The log prior weight of every placement of blocks, against that of the smooth fit alone."""

CHANGE_POINTS = 0.035
"""The prior rate of change points along `u`, over the root of the number of cases."""

AT_DENSITY_JUMPS = 0.1
"""The further prior weight of a change point at an edge where the pooled density surely jumps."""

OPTIMISM = 2.0
"""The smooth fit's log likelihood is charged this for each degree of freedom that it spends."""

SUPPORT_ENDS = 1.0
"""The prior weight, beside the uniform one, that a class never occurs in a block at either end."""

_MOST_EDGES = 140
"""The work grows with their square. A larger sample keeps those where its residuals jump most."""


@dataclass(frozen=True, eq=False)
class Blocks:
    """The posterior of the blocks, for one table of counts. A block runs from edge i to edge j.

    Attributes
    ----------
    edges : array of shape (n_edges,)
        The positions at which a block may start or end.
    counts : array of shape (2, n_edges, n_edges)
        Each class's cases in each block.
    log_ratios : array of shape (n_edges, n_edges)
        Each block's marginal log likelihood, less that of the smooth fit on the same cells.
    log_change : array of shape (n_edges,)
        The log prior weight of a change point at each edge.
    starts, ends : arrays of shape (n_edges,)
        The log weight of all placements up to each edge, given that a block starts, or ends, there.
        ``ends[0]`` stands for no block at all.
    log_prior : float
        As `ANY_BLOCKS`.
    """

    edges: Ints
    counts: Floats
    log_ratios: Floats
    log_change: Floats
    starts: Floats
    ends: Floats
    log_prior: float

    @classmethod
    def against(
        cls,
        cells: Sample,
        counts: Floats,
        probabilities: Floats,
        leverage: Floats,
        optimism: float,
        change_points: float,
    ) -> "Blocks":
        """The posterior, given a smooth fit.

        counts, probabilities : shape (2, n_cells)
        leverage : shape (n_cells,), the degrees of freedom that the fit spends on each cell
        optimism, change_points : as `OPTIMISM` and `CHANGE_POINTS`
        """
        edges = _likeliest_edges(counts, probabilities)
        size = edges.size
        smooth = (counts * np.log(probabilities)).sum(0) - optimism * leverage
        below = np.pad(np.vstack([counts, smooth]).cumsum(1), [(0, 0), (1, 0)])[:, edges]
        within = below[:, None] - below[..., None]
        blocks = np.triu_indices(size, 1)
        negatives, positives = within[0][blocks], within[1][blocks]
        marginal = betaln(negatives + 1, positives + 1)
        at_end = (blocks[0] == 0) | (blocks[1] == size - 1)
        pure = at_end & (np.minimum(negatives, positives) <= 0)
        marginal[pure] = np.log(np.exp(marginal[pure]) + SUPPORT_ENDS)

        log_ratios = np.full((size, size), -np.inf)
        log_ratios[blocks] = marginal - within[2][blocks]
        # A block of one cell would only flatten it, unless its scores are tied.
        sloped = np.flatnonzero((np.diff(edges) == 1) & ~cells.scale.chords[edges[:-1]])
        log_ratios[sloped, sloped + 1] = -np.inf
        log_change = _log_prior_of_change(cells, change_points * np.sqrt(counts.sum()))[edges]
        sums = _forward(log_ratios, log_change)
        return cls(edges, within[:2].clip(0), log_ratios, log_change, *sums, ANY_BLOCKS)

    def mean(self) -> tuple[Floats, float]:
        """Each class's posterior probability in each cell, counting only blocks; and their number.

        The array has shape (2, n_cells), and what it lacks of 1 is left to the smooth fit.
        """
        later = _forward(self.log_ratios[::-1, ::-1].T, self.log_change[::-1])[0][::-1]
        total = np.logaddexp.reduce(self._last_ends)
        posterior = np.exp(self.starts[:, None] + self.log_ratios + later + self.log_prior - total)
        cases = self.counts + 1
        weighted = cases * (posterior / cases.sum(0))
        opened, closed = weighted.sum(2), weighted.sum(1)
        between = (opened - closed).cumsum(1)[:, :-1].clip(0, 1)
        return between.repeat(np.diff(self.edges), axis=1), float(posterior.sum())

    def draw(self, rng: np.random.Generator, above: Floats) -> tuple[Ints, Ints, Floats]:
        """Draw blocks for each replicate, from the last one back. Its own cases fill them.

        above : shape (2, n_replicates, n_cells + 1), each replicate's cases in or past each cell
        returns : the replicate and the cell of each place in a block, and each class's probability
        """
        found = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((2, 0)))]
        edges, rows, cells = (np.arange(size) for size in (self.ends.size, *above.shape[1:]))
        end = _categorical(rng, self._last_ends[None].repeat(rows.size, axis=0))
        while (rows := rows[end > 0]).size:
            end = end[end > 0]
            start = _categorical(rng, self.starts + self.log_ratios.T[end])
            first, past = self.edges[start], self.edges[end]
            cases = above[:, rows, first] - above[:, rows, past] + 1e-300
            row, cell = np.nonzero((first[:, None] <= cells) & (cells < past[:, None]))
            found.append((rows[row], cell, (cases / cases.sum(0))[:, row]))
            # The block before ends at this one's start, or else earlier, at a further change point.
            gap = np.where(edges < start[:, None], self.log_change[start, None], -np.inf)
            end = _categorical(rng, self.ends + np.where(edges == start[:, None], 0, gap))
        replicates, cells, probabilities = map(np.hstack, zip(*found, strict=True))
        return replicates, cells, probabilities

    @property
    def _last_ends(self) -> Floats:
        """The log weight of each edge as the end of the last block."""
        return np.append(0, self.ends[1:] + self.log_prior)


def _log_prior_of_change(cells: Sample, rate: float) -> Floats:
    """That of a change point at each edge, given their `rate` along `u`. The two ends are free."""
    anywhere = rate * (cells.u[2:] - cells.u[:-2]) / 2
    density_jump = expit(np.log(anywhere) + density_jumps(cells)[1:-1])
    return np.pad(np.log(anywhere + AT_DENSITY_JUMPS * density_jump), 1)


def _likeliest_edges(counts: Floats, probabilities: Floats) -> Ints:
    """Both ends, and the edges across which Pearson's residuals change most."""
    (negatives, positives), (q, p) = counts, probabilities
    residuals = (positives * q - negatives * p) / np.sqrt((negatives + positives) * p * q + 1)
    jumps = np.pad(abs(np.diff(residuals)), 1, constant_values=np.inf)
    return np.sort(jumps.argsort()[-_MOST_EDGES:])


def _forward(log_ratios: Floats, log_change: Floats) -> tuple[Floats, Floats]:
    """`Blocks.starts` and `Blocks.ends`."""
    starts, ends, earlier = np.zeros(log_change.size), np.zeros(log_change.size), 0.0
    for edge, change in enumerate(log_change.tolist()[1:], 1):
        ends[edge] = end = change + np.logaddexp.reduce(starts[:edge] + log_ratios[:edge, edge])
        starts[edge], earlier = np.logaddexp(end, (change + earlier, earlier))
    return starts, ends


def _categorical(rng: np.random.Generator, log_weights: Floats) -> Ints:
    """One column for each row."""
    cumulative = np.exp(log_weights - log_weights.max(1, keepdims=True)).cumsum(1)
    return np.asarray((cumulative <= rng.random((len(cumulative), 1)) * cumulative[:, -1:]).sum(1))
