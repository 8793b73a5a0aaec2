"""The ablations' variants: for each, some names in the package and the values that replace them."""

import numpy as np

from roccvx.data import cuts
from roccvx.selection import priors, steps
from roccvx.selection.evidence import ConcaveCandidates
from roccvx.uncertainty.schemes import Percentile


def no_edges(*_: object) -> np.ndarray:
    return np.zeros(0, np.int64)


def observed_u(sample) -> np.ndarray:
    return sample.u


def as_drawn(*arguments: object) -> object:
    return arguments[-1]


def without(name: str, index: int) -> dict:
    """One of the lists of priors, less one of them."""
    listed = getattr(priors, name)
    return {f"selection.priors.{name}": listed[:index] + listed[index + 1 :]}


def each_prior(**fields: float) -> dict:
    """Every prior, with the same value of some field."""
    return {
        f"selection.priors.{name}": [prior._replace(**fields) for prior in getattr(priors, name)]
        for name in ("BY_RANK", "BY_SCORE", "OF_DENSITIES")
    }


def half_the_levels(size: float, levels=cuts._levels) -> int:
    return levels(size) // 2


DEFAULT = {
    "no steps": {"selection.steps.ANY_BLOCKS": -1e9},
    "steps: even prior odds": {"selection.steps.ANY_BLOCKS": 0.0},
    "steps: thrice the change points": {"selection.steps.CHANGE_POINTS": 0.1},
    "steps: blind to the pooled density": {"selection.steps.AT_DENSITY_JUMPS": 0.0},
    "steps: that density from 5 cases a side": {"data.pooled._SPACINGS": 5},
    "steps: no charge for the spline's freedom": {"selection.steps.OPTIMISM": 0.0},
    "steps: no ends of support": {"selection.steps.SUPPORT_ENDS": 0.0},
    "cells: half as many": {"data.cuts._levels": half_the_levels},
    "cells: not halved at jumps": {"data.cuts._JUMP": np.inf},
    "cells: halved only at plain jumps": {"data.cuts._JUMP_Z": 5.0},
    "cells: not halved beside gaps": {"data.cuts._uneven": no_edges},
    "cells: none for heavy ties": {"data.cuts._HEAVY": 1.0},
    "no log densities": {"selection.log_densities._PLENTY": 0},
    "log densities: none along Johnson's axis": without("OF_DENSITIES", 0),
    "log densities: none along the score": without("OF_DENSITIES", 1),
    "log densities: equal weights": each_prior(log_weight=0),
    "log densities: no margin": {"selection.log_densities.MARGIN": 0.0},
    "log densities: always half": {"selection.log_densities.SLACK": 1e9},
    "ratios: none along the ranks": without("BY_RANK", 0),
    "ratios: none along Johnson's axis": without("BY_SCORE", 0),
    "ratios: none along the score": without("BY_SCORE", 1),
    "tensions: all taut": each_prior(tension=priors.TAUT),
    "tensions: all slack": each_prior(tension=priors.SLACK),
    "basis: 10 coefficients": {"selection.families.SIZE": 10},
    "basis: no larger in large samples": {"selection.families.GROWTH": 0},
    "smoothings: up to 10": {"selection.families.STIFFEST": 1},
    "smoothings: down to 10": {"selection.families.LOOSEST": 1},
    "posterior modes, not means": {
        "selection.evidence.Candidates._probabilities": ConcaveCandidates._probabilities
    },
    "Johnson's axis: one bound": {"data.axes._REACHES": np.array([0.05])},
    "Johnson's axis: one core": {"data.axes._CORES": np.array([1.0])},
    "pooled scores: not smoothed": {"data.pooled._WIDTH": 0.01},
    "pooled scores: blocks not shifted": {"data.pooled._SHIFTS": 1},
    "pooled scores: smoothed across cliffs": {"data.pooled._DEVIANCE": 1e9},
}

ROC_SPLINE = {
    "u as observed": {"methods.roc_spline.smooth_u": observed_u},
    "folds alone": {"selection.blend.SHRINKAGE": 0.0},
    "the best candidate alone": {"selection.blend.TEMPERATURE": 1e-3},
    "no pseudo-cases in the loss": {"selection.losses.PSEUDO_CASES": 1e-6},
    "no pseudo-cases in the weights": {"models.least_squares.FLOOR_CASES": 1e-2},
}

DENSITY_SPLINE = {
    "no atoms": {"methods.density_spline.SPIKE": 1e9},
    "no axis but the score": {"methods.density_spline.MOST_DISTANCE": 1e9},
}

RATINGS = {
    "none along the ranks": without("BY_RANK", 0),
    "none along the tails": without("BY_TAILS", 0),
}

ESTIMATORS = {"auto": DEFAULT, "roc_spline": ROC_SPLINE, "density_spline": DENSITY_SPLINE}

INTERVALS = {
    "the fit's own smoothing and steps": {
        "uncertainty.posterior.UNDERSMOOTHING": 1.0,
        "uncertainty.posterior.OPTIMISM": steps.OPTIMISM,
        "uncertainty.posterior.CHANGE_POINTS": steps.CHANGE_POINTS,
        "selection.cliffs.PRIOR_LOG_ODDS": -1e9,
    },
    "the fit's own smoothing": {"uncertainty.posterior.UNDERSMOOTHING": 1.0},
    "no cliffs": {"selection.cliffs.PRIOR_LOG_ODDS": -1e9},
    "no unseen case": {"uncertainty.schemes.UNSEEN_CASES": 0},
    "no allowance for the scores' resolution": {
        "uncertainty.schemes.Bayesian.blur": as_drawn,
        "uncertainty.schemes.Bayesian.enclose": as_drawn,
    },
}

_CONTENDERS = {"no contenders": {"uncertainty.schemes.Corrected.contenders": Percentile.contenders}}

INTERVALS_BY_INPUT = {
    "six ratings, 100 cases a class": _CONTENDERS
    | {"drawn as scores are": {"data.sample.FEW_RULES": 0}},
    "36 settings, 200 trials": _CONTENDERS,
    "histograms of 20 bins": {"no steps inside bins": {"uncertainty.inside_bins._MOST_PARTS": 1}},
    "20 bins, 30,000 cases a class": {"no tilts": {"uncertainty.inside_bins._STEEPEST": 0}},
    "25 points, 100 trials": {
        "no contender": {"uncertainty.schemes.Measured.contenders": Percentile.contenders},
        "no corner": {"selection.knots.with_corner": lambda knots, _: knots},
        "one size": {"selection.corners.SIZES": (1,)},
    },
}
