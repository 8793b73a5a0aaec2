"""The default: for each kind of input, the blend of splines that loses least in the studies."""

from dataclasses import dataclass

from roccvx.data.sample import Sample
from roccvx.methods.method import Method, named
from roccvx.methods.ratio_spline import RatioSpline, SteppedRatioFitter
from roccvx.selection import priors
from roccvx.selection.band import Banded
from roccvx.selection.constrained import Constrained
from roccvx.selection.evidence import Candidates
from roccvx.selection.families import Family
from roccvx.selection.fitter import Fitter
from roccvx.selection.log_densities import LogDensities, RatiosAndDensities, can_fit


@dataclass(frozen=True)
class Auto(Method):
    """Ratio splines wherever they can be fitted, with log densities if there are scores.

    ROC splines take the rest.
    """

    name = "auto"

    def fit(self, sample: Sample) -> Fitter:
        if not (sample.counted and sample.kind in RatioSpline.serves):
            return named("roc_spline").prepare(sample)
        if not can_fit(sample):
            return RatioSpline().prepare(sample)
        of_ratios = priors.of_ratios(sample)
        placed = priors.with_axes(sample, of_ratios + priors.OF_DENSITIES)
        ratios = Candidates([Family(sample, *each) for each in placed[: len(of_ratios)]])
        densities = Candidates([LogDensities(sample, *each) for each in placed[len(of_ratios) :]])
        average = SteppedRatioFitter(sample, RatiosAndDensities(ratios, densities))
        return Constrained(Banded(average, sample), sample)
