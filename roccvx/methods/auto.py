"""The default: for each kind of input, the blend of splines that loses least in the studies."""

from dataclasses import dataclass

from roccvx.data.sample import Sample
from roccvx.methods.method import Method
from roccvx.methods.ratio_spline import RatioSpline
from roccvx.methods.roc_spline import RocSpline
from roccvx.selection.fitter import Fitter


@dataclass(frozen=True)
class Auto(Method):
    """Ratio splines where there are scores and counts, and otherwise ROC splines."""

    name = "auto"

    def _prepare(self, sample: Sample) -> Fitter:
        scored = sample.counted and sample.kind in ("scores", "histograms")
        return (RatioSpline() if scored else RocSpline()).prepare(sample)
