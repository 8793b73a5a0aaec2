"""The ablations' variants: for each, some names in the package and the values that replace them."""

import numpy as np

from roccvx.data import axes
from roccvx.selection import priors


def no_edges(*_: object) -> np.ndarray:
    return np.zeros(0, np.int64)


def unsmoothed(sample) -> np.ndarray:
    return np.eye(sample.scale.size)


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


DEFAULT = {
    "no steps": {"selection.steps.ANY_BLOCKS": -1e9},
    "steps: even prior odds": {"selection.steps.ANY_BLOCKS": 0.0},
    "steps: thrice the change points": {"selection.steps.CHANGE_POINTS": 0.09},
    "steps: no charge for the spline's freedom": {"selection.steps.OPTIMISM": 0.0},
    "steps: no ends of support": {"selection.steps.SUPPORT_ENDS": 0.0},
    "cells: not halved at jumps": {"data.cuts._at_jumps": no_edges},
    "cells: not halved beside gaps": {"data.cuts._uneven": no_edges},
    "no log densities": {"methods.auto._PLENTY": 0},
    "log densities: none along Johnson's axis": without("OF_DENSITIES", 0),
    "log densities: none along the score": without("OF_DENSITIES", 1),
    "log densities: no margin": {"selection.log_densities.MARGIN": 0.0},
    "log densities: always half": {"selection.log_densities.SLACK": 1e9},
    "ratios: none along the ranks": without("BY_RANK", 0),
    "ratios: no lines along Johnson's axis": without("BY_SCORE", 0),
    "ratios: no parabolas": without("BY_SCORE", 1),
    "ratios: none along the score": without("BY_SCORE", 2),
    "priors: equal weights": each_prior(log_weight=0),
    "priors: one tension, 0.05": each_prior(tension=0.05),
    "basis: 10 coefficients": {"selection.families.SIZE": 10},
    "smoothings: from 1 to 100": {
        "selection.families.STIFFEST": 2,
        "selection.families.LOOSEST": 0,
    },
    "posterior modes, not means": {"selection.evidence.STANDARD_ERRORS": 0.0},
    "posterior means: no cap on the error": {"selection.evidence.MOST_LOG_ODDS": 1e9},
    "Johnson's axis: weighted by likelihood": {"data.axes._TEMPERATURE": 1},
    "Johnson's axis: one bound and one core": {
        "data.axes._REACHES": np.array([0.05]),
        "data.axes._CORES": np.array([1.0]),
    },
    "pooled scores: not smoothed": {"methods.ratio_spline.pooled_smoother": unsmoothed},
    "pooled scores: smoothed across cliffs": {"data.pooled._DEVIANCE": 1e9},
}

ROC_SPLINE = {
    "u as observed": {"methods.roc_spline.smooth_u": observed_u},
    "Johnson's axis for Box and Cox's": {"data.axes.box_cox": axes.johnson},
    "folds alone": {"selection.blend.SHRINKAGE": 0.0},
    "Akaike's optimism, 1": {"selection.splines.OPTIMISM": 1.0},
    "the best candidate alone": {"selection.blend.TEMPERATURE": 1e-3},
}

ESTIMATORS = {"auto": DEFAULT, "roc_spline": ROC_SPLINE}

INTERVALS = {
    "no undersmoothing": {
        "uncertainty.posterior.UNDERSMOOTHING": 1.0,
        "uncertainty.posterior.CHANGE_POINTS": 0.03,
        "uncertainty.posterior.ANY_BLOCKS": -2.0,
    },
    "no unseen case": {"uncertainty.schemes.UNSEEN_CASES": 0},
    "no allowance for the scores' resolution": {
        "uncertainty.schemes.Bayesian.blur": as_drawn,
        "uncertainty.schemes.Bayesian.enclose": as_drawn,
    },
}
