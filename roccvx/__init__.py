"""Smooth ROC curves from convex splines, optimal operating points and their confidence intervals.

Each name is imported on first use, so that ``import roccvx`` loads no heavy library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from roccvx.api import fit as fit
    from roccvx.api import fit_density as fit_density
    from roccvx.api import fit_histograms as fit_histograms
    from roccvx.api import fit_points as fit_points
    from roccvx.api import fit_ratings as fit_ratings
    from roccvx.api import fit_scores as fit_scores
    from roccvx.compare import compare_curves as compare_curves
    from roccvx.curve import Curve as Curve
    from roccvx.curve import Densities as Densities
    from roccvx.data.cases import LeftOut as LeftOut
    from roccvx.data.examples import load_example as load_example
    from roccvx.density import Density as Density
    from roccvx.errors import InfeasibleError as InfeasibleError
    from roccvx.errors import InputError as InputError
    from roccvx.errors import SolverError as SolverError
    from roccvx.methods.binormal import BinormalParameters as BinormalParameters
    from roccvx.methods.density_spline import DensitySpline as DensitySpline
    from roccvx.methods.method import Method as Method
    from roccvx.methods.ratio_spline import RatioSpline as RatioSpline
    from roccvx.methods.roc_spline import RocSpline as RocSpline
    from roccvx.methods.select import Select as Select
    from roccvx.models.model import Model as Model
    from roccvx.operating.allocation.model import AllocationModel as AllocationModel
    from roccvx.operating.allocation.result import Allocation as Allocation
    from roccvx.operating.allocation.solve import allocate as allocate
    from roccvx.operating.classification import FScore as FScore
    from roccvx.operating.classification import Matthews as Matthews
    from roccvx.operating.counts import Cutoffs as Cutoffs
    from roccvx.operating.criterion import Criterion as Criterion
    from roccvx.operating.expected_gain import Bayes as Bayes
    from roccvx.operating.expected_gain import EqualError as EqualError
    from roccvx.operating.expected_gain import Maximin as Maximin
    from roccvx.operating.expected_gain import Youden as Youden
    from roccvx.operating.gains import Gains as Gains
    from roccvx.operating.grey_zone import GreyZone as GreyZone
    from roccvx.operating.net_benefit import DecisionCurve as DecisionCurve
    from roccvx.operating.point import Observed as Observed
    from roccvx.operating.point import OperatingPoint as OperatingPoint
    from roccvx.operating.target import Target as Target
    from roccvx.operating.utility import Utility as Utility
    from roccvx.ranks import auc as auc
    from roccvx.selection.fitter import Component as Component
    from roccvx.selection.fitter import Fitter as Fitter
    from roccvx.selection.goodness import GoodnessOfFit as GoodnessOfFit
    from roccvx.sketch import AucBounds as AucBounds
    from roccvx.sketch import Sketch as Sketch
    from roccvx.uncertainty.auc_comparison import compare_auc as compare_auc
    from roccvx.uncertainty.bands import Band as Band
    from roccvx.uncertainty.bootstrap import Bootstrap as Bootstrap
    from roccvx.uncertainty.bootstrap import OutOfSample as OutOfSample
    from roccvx.uncertainty.bootstrap import Rates as Rates
    from roccvx.uncertainty.decisions import GreyZoneInterval as GreyZoneInterval
    from roccvx.uncertainty.delong import auc_interval as auc_interval
    from roccvx.uncertainty.evaluation import evaluate as evaluate
    from roccvx.uncertainty.interval import AucInterval as AucInterval
    from roccvx.uncertainty.interval import Comparison as Comparison
    from roccvx.uncertainty.interval import Interval as Interval
    from roccvx.uncertainty.multiplicity import Homogeneity as Homogeneity
    from roccvx.uncertainty.multiplicity import holm as holm
    from roccvx.uncertainty.multiplicity import homogeneity as homogeneity
    from roccvx.uncertainty.performance import Performance as Performance
    from roccvx.uncertainty.planning import Plan as Plan
    from roccvx.uncertainty.points import PointInterval as PointInterval
    from roccvx.uncertainty.power import SampleSize as SampleSize
    from roccvx.uncertainty.power import sample_size as sample_size
    from roccvx.uncertainty.zone_performance import ZonePerformance as ZonePerformance

__version__ = "0.1.0"

_EXPORTS = {
    "api": ["fit", "fit_density", "fit_histograms", "fit_points", "fit_ratings", "fit_scores"],
    "compare": ["compare_curves"],
    "curve": ["Curve", "Densities"],
    "data.cases": ["LeftOut"],
    "data.examples": ["load_example"],
    "density": ["Density"],
    "errors": ["InfeasibleError", "InputError", "SolverError"],
    "methods.binormal": ["BinormalParameters"],
    "methods.density_spline": ["DensitySpline"],
    "methods.method": ["Method"],
    "methods.ratio_spline": ["RatioSpline"],
    "methods.roc_spline": ["RocSpline"],
    "methods.select": ["Select"],
    "models.model": ["Model"],
    "operating.allocation.model": ["AllocationModel"],
    "operating.allocation.result": ["Allocation"],
    "operating.allocation.solve": ["allocate"],
    "operating.classification": ["FScore", "Matthews"],
    "operating.counts": ["Cutoffs"],
    "operating.criterion": ["Criterion"],
    "operating.expected_gain": ["Bayes", "EqualError", "Maximin", "Youden"],
    "operating.gains": ["Gains"],
    "operating.grey_zone": ["GreyZone"],
    "operating.net_benefit": ["DecisionCurve"],
    "operating.point": ["Observed", "OperatingPoint"],
    "operating.target": ["Target"],
    "operating.utility": ["Utility"],
    "ranks": ["auc"],
    "selection.fitter": ["Component", "Fitter"],
    "selection.goodness": ["GoodnessOfFit"],
    "sketch": ["AucBounds", "Sketch"],
    "uncertainty.auc_comparison": ["compare_auc"],
    "uncertainty.bands": ["Band"],
    "uncertainty.bootstrap": ["Bootstrap", "OutOfSample", "Rates"],
    "uncertainty.decisions": ["GreyZoneInterval"],
    "uncertainty.delong": ["auc_interval"],
    "uncertainty.evaluation": ["evaluate"],
    "uncertainty.interval": ["AucInterval", "Comparison", "Interval"],
    "uncertainty.multiplicity": ["Homogeneity", "holm", "homogeneity"],
    "uncertainty.performance": ["Performance"],
    "uncertainty.planning": ["Plan"],
    "uncertainty.points": ["PointInterval"],
    "uncertainty.power": ["SampleSize", "sample_size"],
    "uncertainty.zone_performance": ["ZonePerformance"],
}
_HOME = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_HOME)

    def __getattr__(name: str) -> Any:
        if name in ("distributed", "sklearn"):
            return import_module(f"roccvx.{name}")
        if name not in _HOME:
            raise AttributeError(f"module 'roccvx' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"roccvx.{_HOME[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__
