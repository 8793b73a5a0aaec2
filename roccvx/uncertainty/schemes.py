"""The ways to make a replicate of a fit: the default, and the plain percentile bootstrap."""

from functools import cache, partial
from typing import ClassVar, cast

import numpy as np

from roccvx.arrays import Floats, Numbers
from roccvx.data import checks
from roccvx.data.sample import Counts, Sample
from roccvx.methods.method import Method
from roccvx.paths.path import Path
from roccvx.paths.smooth import Smooth
from roccvx.selection.evidence import Candidates
from roccvx.selection.fitter import Fitter
from roccvx.selection.priors import ratio_splines
from roccvx.uncertainty.posterior import Posterior
from roccvx.uncertainty.resampling import Resampler, resampler

UNSEEN_CASES = 1
"""Each class gets this one more case, under all scores or over them with even odds. A count's
interval is then Lancaster's (1961) mid-p one, which holds errors too rare to have been seen."""

_GOLDEN = (5**0.5 - 1) / 2
"""Its multiples fall evenly over the unit interval."""

_UNITS = {
    "cases": "cases",
    "units": "independent cases or groups",
    "binomials": "binomial distributions",
    "residuals": "residuals",
}


class Percentile:
    """Efron's: the method itself, refitted to resamples."""

    description: ClassVar[str] = (
        "Intervals are percentiles of the estimates from {count} stratified bootstrap resamples "
        "of the {units}, to each of which the curve was fitted again (Efron, 1979)."
    )

    def __init__(self, fitter: Fitter, cells: Sample, resampler: Resampler) -> None:
        self.fitter, self.cells, self.resampler = fitter, cells, resampler

    def described(self, count: int) -> str:
        """The scheme in words, for `count` replicates."""
        return self.description.format(count=f"{count:,}", units=_UNITS[self.cells.design])

    def unseen(self, rng: np.random.Generator, size: int) -> Numbers:
        """Each class's added cases under all scores, and those over them: shape (2, 2, size)."""
        return np.zeros((2, 2, size))

    def curves(
        self, sampling: np.random.Generator, rng: np.random.Generator, unseen: Numbers
    ) -> Path:
        """A batch of replicates. `sampling` weights the cases, and `rng` draws all else."""
        return self.of_resamples(self.resampler.resample(sampling, unseen.shape[2]), rng)

    def of_resamples(self, batch: Counts, rng: np.random.Generator) -> Path:
        """The curves that choose a rule on plain resamples, to be tried on the cases left out."""
        return self.fitter.refit(batch)

    def blur(self, position: Floats) -> Floats:
        """The replicates' best positions, spread as far as the cells leave them in doubt."""
        return position

    def enclose(self, data: Sample, ends: Floats) -> Floats:
        """The ends of a threshold's interval, from the percentiles of the replicates."""
        return ends

    def contenders(self, position: Floats, level: float) -> Floats:
        """The rules whose own intervals a best point's must span, given each replicate's best."""
        return np.zeros(0)


class Corrected(Percentile):
    """What the defaults share."""

    def described(self, count: int) -> str:
        few = " The other intervals also span those of each rule that was often the best."
        return super().described(count) + few * self.cells.few_rules

    def contenders(self, position: Floats, level: float) -> Floats:
        """Where rules are few, those that are best in enough replicates to move a percentile.

        The replicates' best rules are their luckiest, so the percentiles of those flatter the gain.
        They also cut through a rule that comes a close second, and may in truth be the best.
        """
        if not self.cells.few_rules:
            return super().contenders(position, level)
        rules, counts = np.unique(position, return_counts=True)
        return rules[counts >= position.size * (1 - level) / 2]


class Observed(Corrected):
    """The default for an observed curve, whose many cells make Dirichlet weights dear."""

    description = (
        "Intervals are percentiles of the estimates from {count} stratified bootstrap resamples "
        "of the {units} (Efron, 1979). Each class had one more case, beyond all scores on a random "
        "side, to allow for errors too rare to have been seen."
    )

    def unseen(self, rng: np.random.Generator, size: int) -> Numbers:
        return _either_end(rng, rng.poisson(UNSEEN_CASES, (2, size)))

    def curves(
        self, sampling: np.random.Generator, rng: np.random.Generator, unseen: Numbers
    ) -> Path:
        batch = self.resampler.resample(sampling, unseen.shape[2])
        return self.fitter.refit(_joined(batch, unseen, out=batch.above))

    def enclose(self, data: Sample, ends: Floats) -> Floats:
        return data.scale.enclose(ends)


class Bayesian(Observed):
    """The weighted Bayesian bootstrap."""

    description = (
        "Intervals are percentiles of {count} draws by the weighted Bayesian bootstrap (Newton, "
        "Polson and Xu, 2021). Each draw gave the {units} random Dirichlet weights, with one more "
        "case in each class beyond all scores, and fitted {{model}}. The criterion was applied to "
        "each drawn curve, and a threshold's interval was extended to the next observed scores."
    )

    def __init__(self, fitter: Fitter, cells: Sample, resampler: Resampler) -> None:
        super().__init__(fitter, cells, resampler)
        self._posteriors: dict[Candidates | None, Posterior] = {}

    def unseen(self, rng: np.random.Generator, size: int) -> Numbers:
        return _either_end(rng, UNSEEN_CASES * rng.standard_exponential((2, size)))

    def blur(self, position: Floats) -> Floats:
        """A drawn curve steps only between cells, but the population's may anywhere within them."""
        scale, at_step = self.cells.scale, abs(position - position.round()) < 1e-6
        evenly = 2 * (np.arange(1, len(position) + 1)[:, None] * _GOLDEN % 1) - 1
        moved = position + evenly * (at_step & (position > 0) & (position < scale.size))
        below, above = scale.snap(moved)
        return np.where((below == above) & (not scale.latent), moved, position)

    def described(self, count: int) -> str:
        rng = np.random.default_rng(0)
        self.curves(rng, rng, self.unseen(rng, 1))  # shows whether the fitter asks for a posterior
        drawn = "a spline of the likelihood ratio, with any steps, from its posterior"
        return (
            super().described(count).format(model=drawn if self._posteriors else "the model again")
        )

    def curves(
        self, sampling: np.random.Generator, rng: np.random.Generator, unseen: Numbers
    ) -> Path:
        batch = self.resampler.reweight(sampling, unseen.shape[2])
        return self._replicate(batch, unseen, rng)

    def of_resamples(self, batch: Counts, rng: np.random.Generator) -> Path:
        return self._replicate(batch, np.zeros((2, 2, batch.batch)), rng)

    def _replicate(self, batch: Counts, unseen: Floats, rng: np.random.Generator) -> Path:
        draw = cache(partial(self._draw, batch, unseen, rng))
        return self.fitter.replicate(_joined(batch, unseen), draw)

    def _draw(
        self,
        batch: Counts,
        unseen: Floats,
        rng: np.random.Generator,
        candidates: Candidates | None = None,
    ) -> Smooth:
        """From the posterior of the fitter's ratio splines, or of new ones if it has none."""
        if candidates not in self._posteriors:
            self._posteriors[candidates] = Posterior(candidates or ratio_splines(self.cells))
        if candidates is not None and candidates.concave:  # the added cases must keep the shape
            batch, unseen = _joined(batch, unseen), 0 * unseen
        return self._posteriors[candidates].draw(rng, batch, unseen)


class Measured(Corrected):
    """The default for points that come from no one set of cases."""

    description = (
        "Intervals are percentiles of the estimates from {count} curves, each fitted to points "
        "that were drawn again from their {units}. In place of a cross-validated spline these "
        "were splines of several sizes with one free corner, to allow for its bias."
    )

    def curves(
        self, sampling: np.random.Generator, rng: np.random.Generator, unseen: Numbers
    ) -> Path:
        batch = self.resampler.reweight(sampling, unseen.shape[2])
        return self.fitter.replicate(batch, lambda *_: cast(Smooth, self.fitter.refit(batch)))

    def contenders(self, position: Floats, level: float) -> Floats:
        """On a curve, the middle best rule, for the gain alone: a replicate's own flatters that."""
        if self.cells.few_rules:
            return super().contenders(position, level)
        return np.sort(position)[[position.size // 2]]


def scheme(name: str, method: Method, fitter: Fitter, cells: Sample) -> Percentile:
    """The scheme that a user named, for one fit."""
    checks.choice("method", name, ("auto", "percentile"))
    default = Measured if not cells.counted else Bayesian if method.smooth else Observed
    kind = default if name == "auto" else Percentile
    return kind(fitter, cells, resampler(cells, fitter.path))


def _either_end(rng: np.random.Generator, weights: Numbers) -> Numbers:
    """Weights of shape (2, n_replicates), as those under all scores and those over them."""
    over = rng.random(weights.shape) < 0.5
    return np.stack([weights * ~over, weights * over])


def _joined(batch: Counts, unseen: Numbers, out: Numbers | None = None) -> Counts:
    """The batch with those cases in its first and its last cell."""
    one_case = batch.above[..., :1] / batch.effective[:, None, None]
    under, over = (unseen[..., None] * one_case).round(9).astype(batch.above.dtype)
    above = np.add(batch.above, over, out=out)
    above[..., :1] += under
    above[..., -1] = 0
    return batch.with_above(above)
