"""The default: for each kind of input, the blend of splines that loses least in the studies."""

from dataclasses import dataclass

from roccvx.data.sample import Sample
from roccvx.methods.method import Method
from roccvx.methods.ratio_spline import RatioSpline
from roccvx.methods.roc_spline import RocSpline
from roccvx.selection.fitter import Fitter


@dataclass(frozen=True)
class Auto(Method):
    """Ratio splines wherever they can be fitted, and otherwise ROC splines."""

    name = "auto"

    def _prepare(self, sample: Sample) -> Fitter:
        served = sample.counted and sample.kind in RatioSpline.serves
        return (RatioSpline() if served else RocSpline()).prepare(sample)
