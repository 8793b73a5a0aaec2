"""Each bad argument gets an `InputError` with its name, its value and a remedy."""

import re
from functools import cache, partial

import cvxpy as cp
import numpy as np
import pytest

import roccvx
from roccvx import (
    Bayes,
    DensitySpline,
    Gains,
    InputError,
    Maximin,
    RatioSpline,
    RocSpline,
    Select,
    Target,
    Utility,
    Youden,
)
from tests.samples import HANLEY, gaussian

Y, SCORES = gaussian(20)
fit = partial(roccvx.fit, Y, SCORES)
ratings = partial(roccvx.fit_ratings, **HANLEY)
histograms = partial(roccvx.fit_histograms, **HANLEY, edges=range(6))
points = partial(roccvx.fit_points, fpr=[0.1, 0.4], tpr=[0.5, 0.8], method="empirical")
compare = partial(roccvx.compare_curves, Y, SCORES, -SCORES, method="empirical", n_resamples=5)
curve = cache(fit)


def boot():
    return curve().bootstrap(5, rng=0)


MISTAKES = {
    "method='spline'": lambda: fit(method="spline"),
    "direction='up'": lambda: fit(direction="up"),
    "nan_policy='drop'": lambda: fit(nan_policy="drop"),
    "counts holds 0.5": lambda: fit(counts=Y + 0.5),
    "groups has 2 rows": lambda: fit(groups=[1, 2]),
    "negatives holds no scores": lambda: roccvx.fit_scores(negatives=[], positives=[1]),
    "positives holds 'a'": lambda: roccvx.fit_scores(negatives=[1], positives=["a"]),
    "negatives holds -1.0": lambda: ratings(negatives=[1, -1, 1, 1, 1]),
    "negatives holds nan": lambda: ratings(negatives=[1, np.nan, 1, 1, 1]),
    "positives has 2 counts": lambda: ratings(positives=[1, 2]),
    "positives sums to 0": lambda: ratings(positives=[0] * 5),
    "edges has 5 values for 5 bins": lambda: histograms(edges=range(5)),
    "edges goes from 2.0 to 2.0": lambda: histograms(edges=[0, 1, 2, 2, 3, 4]),
    "direction='down'": lambda: histograms(direction="down"),
    "fpr holds 10.0": lambda: points(fpr=[10, 40]),
    "tpr has 1": lambda: points(tpr=[0.5]),
    "thresholds has 1 values": lambda: points(thresholds=[1]),
    "thresholds neither rise nor fall": lambda: points(thresholds=[1, 1]),
    "n_positive=None": lambda: points(n_negative=10),
    "n_negative=0": lambda: points(n_negative=0, n_positive=5),
    "method='hull' fits no density": lambda: roccvx.fit_density([1], [0, 1], method="hull"),
    "method='density_spline' cannot fit ratings": lambda: ratings(method="density_spline"),
    "method='ratio_spline' cannot fit points": lambda: points(method="ratio_spline"),
    "method='binormal' cannot fit points": lambda: points(method="binormal"),
    "degree=6": lambda: RocSpline(degree=6),
    "degree=-1": lambda: DensitySpline(degree=-1),
    "knots=2.5": lambda: RocSpline(knots=2.5),
    "knots=[0.5, 1.0]": lambda: RocSpline(knots=[0.5, 1]),
    "knots=[99.0]": lambda: fit(method=DensitySpline(knots=[99])),
    "weighting='plain'": lambda: RocSpline(weighting="plain"),
    "loss='huber'": lambda: RocSpline(loss="huber"),
    "loss is not convex": lambda: fit(method=RocSpline(knots=0, loss=lambda r: -cp.norm1(r))),
    "loss does not depend": lambda: fit(method=RocSpline(knots=0, loss=lambda r: 3)),
    "constraints=[]": lambda: RocSpline(constraints=[]),
    "constraints gave None": lambda: fit(method=RocSpline(constraints=lambda m: None)),
    "u holds 2.0": lambda: fit(method=RocSpline(constraints=lambda m: [m.tpr(2) >= 0])),
    "solver='newton'": lambda: RocSpline(solver="newton"),
    "solver='OSQP' cannot": lambda: fit(method=RatioSpline(solver="OSQP")).model(component=0),
    "smoothing=0": lambda: RatioSpline(smoothing=0),
    "candidates='auto'": lambda: Select("auto"),
    "candidates=[]": lambda: Select([]),
    "folds=1": lambda: Select(["auto"], folds=1),
    "rule='mean'": lambda: Select(["auto"], rule="mean"),
    "prior=0": lambda: Bayes(0),
    "prior=10": lambda: Bayes(10),
    "prior='data'": lambda: Bayes("data"),
    "prior=None": lambda: Bayes(None),
    "gains=[[0, 1], [1, 0]]": lambda: Bayes(0.5, [[0, 1], [1, 0]]),
    "Gains(tp=0.0, fp=1.0, fn=1.0, tn=0.0)": lambda: Gains(fp=1, fn=1),
    "fn=inf": lambda: Gains.from_costs(fn=np.inf),
    "fp=-1 and fn=-5": lambda: Gains.from_costs(fp=-1, fn=-5),
    "prior_range=(0.6, 0.4)": lambda: Maximin(prior_range=(0.6, 0.4)),
    "Target has no limit": lambda: Target(),
    "max_fpr=5": lambda: Target(max_fpr=5),
    "min_precision=0.9": lambda: Target(min_precision=0.9),
    "confidence_level=95": lambda: Target(max_fpr=0.1, confidence_level=95),
    "function='f1'": lambda: Utility("f1"),
    "function gave shape ()": lambda: curve().operating_point(Utility(lambda fpr, tpr: 1)),
    "function failed on arrays": lambda: curve().operating_point(Utility(max)),
    "criterion='youden'": lambda: curve().operating_point("youden"),
    "prior=2": lambda: curve().operating_point(Youden(), prior=2),
    "prior='sample'": lambda: points().operating_point(Bayes("sample")),
    "fpr=None and tpr=None": lambda: curve().partial_auc(),
    "fpr=0.1": lambda: curve().partial_auc(fpr=0.1),
    "tpr=(0.5, 0.5)": lambda: curve().partial_auc(tpr=(0.5, 0.5)),
    "fpr holds 1.5": lambda: curve().tpr_at(1.5),
    "threshold holds nan": lambda: curve().rates_at(np.nan),
    "points have no thresholds": lambda: points().rates_at(1),
    "point has no threshold": lambda: points().operating_point(Youden()).predict([1]),
    "method='hull' has no smooth slope": lambda: fit(method="hull").likelihood_ratio(0),
    "binormal curve is not a convex program": lambda: fit(method="binormal").model(),
    "ratings give no densities": lambda: ratings(method="hull").densities,
    "q holds 50.0": lambda: roccvx.fit_density([1], [0, 1]).quantile(50),
    "n_resamples=1": lambda: curve().bootstrap(1),
    "rng=-1": lambda: curve().bootstrap(rng=-1),
    "n_jobs=0": lambda: curve().bootstrap(n_jobs=0),
    "confidence_level=1": lambda: boot().auc(1),
    "criterion=None": lambda: boot().out_of_sample(None),
    "statistic='auc'": lambda: compare("auc"),
    "fpr=(0.1, 0)": lambda: compare((0.1, 0)),
    "auc=0.5": lambda: roccvx.sample_size(0.5, power=0.8),
    "power=80": lambda: roccvx.sample_size(0.7, power=80),
    "power=0.01": lambda: roccvx.sample_size(0.7, power=0.01),
    "ratio=0": lambda: roccvx.sample_size(0.7, power=0.8, ratio=0),
    "pvalues holds nan": lambda: roccvx.holm([0.1, np.nan]),
    "intervals=[0.7, 0.8]": lambda: roccvx.homogeneity([0.7, 0.8]),
    "score_b has 2 rows": lambda: roccvx.compare_curves(Y, SCORES, [1, 2], Youden()),
}


@pytest.mark.parametrize("named", MISTAKES)
def test_a_mistake_is_named_with_its_remedy(named):
    with pytest.raises(InputError, match=rf"{re.escape(named)}.*; \w+"):
        MISTAKES[named]()


def test_input_errors_are_value_errors():
    with pytest.raises(ValueError, match="use 'roc_spline'"):
        points(method="binormal")
