"""Decision curves and grey zones show the numbers that the curve reports."""

import numpy as np
import pytest
from matplotlib.path import Path
from numpy.testing import assert_allclose

import roccvx

LIMITS = {"rule_out": roccvx.Target(min_tpr=0.95), "rule_in": roccvx.Target(max_fpr=0.05)}


def test_the_decision_curve_is_the_net_benefit_beside_treating_all(curve, ax, drawn):
    curve.plot("decision", prior=0.2, ax=ax, label="fit")
    risk, benefit = drawn("fit")
    assert_allclose(benefit, curve.net_benefit(risk, 0.2).net_benefit)
    assert_allclose(drawn("Treat all")[1], 0.2 - 0.8 * risk / (1 - risk), atol=1e-12)


def test_either_band_holds_the_decision_curve(curve, boot, ax, drawn):
    pointwise = boot.net_benefit([0.3, 0.1, 0.2, 0.4], 0.2)
    curve.plot("decision", band=pointwise, ax=ax, label="fit")
    curve.plot("decision", band=boot.band(), prior=0.2, ax=ax)
    assert_allclose(drawn("fit")[0], [0.1, 0.2, 0.3, 0.4])
    for band, name in zip(ax.collections, ("pointwise", "simultaneous"), strict=True):
        assert band.get_label() == f"95% {name} band"
        assert Path(band.get_paths()[0].vertices).contains_points(drawn("fit").T[1:-1]).all()
    with pytest.raises(roccvx.InputError, match="only kind='decision'"):
        curve.plot(band=pointwise, ax=ax)


def test_a_grey_zone_is_shaded_between_its_thresholds(curve, ax, drawn):
    zone = curve.grey_zone(**LIMITS)
    curve.plot("rates", points=zone, ax=ax)
    (shade,) = (a for a in ax.get_children() if a.get_label() == "Grey zone: undecided")
    assert_allclose(shade.get_bbox().intervalx, [zone.rule_out.threshold, zone.rule_in.threshold])
    assert drawn(f"Rule out: < {zone.rule_out.printed_threshold}").size


def test_a_given_threshold_is_marked_at_its_counts(curve, scores, ax, drawn):
    curve.plot(points=curve.evaluate(1), ax=ax)
    assert_allclose(drawn("Rule: ≥ 1").ravel(), [np.mean(x >= 1) for x in scores.values()])
