"""Bayesian model averaging of penalised splines (Hoeting, Madigan, Raftery and Volinsky, 1999)."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
from scipy.special import softmax

from roccvx.arrays import Floats
from roccvx.data.sample import Counts
from roccvx.models.ratio_spline import class_probabilities
from roccvx.paths.mixing import MIDPOINTS
from roccvx.selection.families import Family, Fits
from roccvx.selection.fitter import Component

if TYPE_CHECKING:
    from roccvx.models.model import Model


class Average(NamedTuple):
    """An average of fits, for each member of a batch.

    Attributes
    ----------
    probabilities : array of shape (2, n_members, 2 * n_cells + 1)
        Each class's, at the cells' edges and midpoints.
    leverage : array of shape (n_members, n_cells)
        The degrees of freedom that it spends on each cell.
    """

    probabilities: Floats
    leverage: Floats


class Smoother(Protocol):
    """Penalised splines that give each class's probability in each cell."""

    fitted: Average
    """The average for the sample itself."""

    @property
    def ratios(self) -> "Candidates":
        """The ratio splines among them, from whose posterior replicates are drawn."""

    def average(self, batch: Counts) -> Average: ...

    def components(self) -> list[Component]: ...

    def model(self, index: int) -> "Model": ...


class Candidates:
    """Those of some families, numbered by family and then by smoothing."""

    concave = False

    def __init__(self, families: Sequence[Family]) -> None:
        self.families, self.sample = families, families[0].sample
        self.members = [(f, index) for f in families for index in range(f.smoothings.size)]
        self.log_priors = np.array([family.prior.log_weight for family, _ in self.members])
        self.fits = self._fit(self.sample)
        self.fitted = self._average(self.fits, self.sample)

    @property
    def ratios(self) -> "Candidates":
        return self

    def average(self, batch: Counts) -> Average:
        """Every candidate refitted to each member of a batch, and weighted again."""
        return self._average(self._fit(batch), batch)

    def model(self, index: int) -> "Model":
        """One candidate in CVXPY, not yet solved."""
        family, candidate = self.members[index]
        return family.model(candidate)

    def components(self) -> list[Component]:
        """Each candidate as fitted to the sample."""
        log_weights = self.fits.log_evidence[0] + self.log_priors
        weights, effective_df = softmax(log_weights), _leverage(self.fits, self.sample)[0].sum(1)
        return [
            Component(
                method=family.method,
                placement=family.prior.transform.__name__,
                degree=3,
                knots=family.knots,
                smoothing=float(family.smoothings[candidate]),
                tension=family.prior.tension,
                order=family.prior.order,
                coefficients=self.fits.coefficients[0, index],
                parameters=self.sample.scale.size - 2 + float(effective_df[index]),
                loss=-2 * float(log_weights[index]),
                weight=float(weights[index]),
            )
            for index, (family, candidate) in enumerate(self.members)
        ]

    def _fit(self, batch: Counts) -> Fits:
        fields = zip(*(family.fit(batch) for family in self.families), strict=True)
        return Fits(*(np.concatenate(field, axis=1) for field in fields))

    def _average(self, fits: Fits, batch: Counts) -> Average:
        weights = softmax(fits.log_evidence + self.log_priors, axis=1)[:, None]
        probabilities, leverage = self._probabilities(fits), _leverage(fits, batch)
        return Average((weights @ probabilities)[:, :, 0], (weights @ leverage)[:, 0])

    def _probabilities(self, fits: Fits) -> Floats:
        """The best threshold follows from posterior means, here by two-point Gauss-Hermite."""
        error = np.sqrt(fits.variances)
        return np.asarray(class_probabilities(fits.log_odds + [[[[-1]]], [[[1]]]] * error).mean(1))


class ConcaveCandidates(Candidates):
    """These are averaged at their modes, which rise where the posterior means need not."""

    concave = True

    def _probabilities(self, fits: Fits) -> Floats:
        return class_probabilities(fits.log_odds)


def _leverage(fits: Fits, batch: Counts) -> Floats:
    """The diagonal of each fit's hat matrix, of shape (n_members, n_candidates, n_cells)."""
    information = (
        class_probabilities(fits.log_odds[MIDPOINTS]).prod(0) * batch.counts.sum(0)[:, None]
    )
    return np.asarray(information * fits.variances[MIDPOINTS])
