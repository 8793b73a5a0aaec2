"""The logistic loss has one meaning: its CVXPY form, its value and its derivatives agree."""

import cvxpy as cp
import numpy as np
import pytest
from scipy.special import expit

from roccvx.models.ratio_spline import LogisticLoss, class_probabilities


def test_the_derivatives_are_those_of_the_declared_loss():
    rng = np.random.default_rng(0)
    loss, log_odds = LogisticLoss(rng.poisson(5, (2, 1, 9)) * 1.0), rng.normal(0, 4, (1, 9))

    def declared(values):
        variable = cp.Variable(9, value=values[0])
        expression = loss.expression(variable)
        return expression.value, expression.grad[variable].toarray().ravel()

    value, gradient = declared(log_odds)
    first, second = loss.derivatives(log_odds)
    assert loss.value(log_odds)[0] == pytest.approx(value)
    assert first[0] == pytest.approx(gradient)
    assert second[0] == pytest.approx((declared(log_odds + 1e-6)[1] - gradient) / 1e-6, rel=1e-3)


def test_class_probabilities_keep_their_precision_in_both_tails():
    log_odds = np.linspace(-200, 200, 41)
    expected = expit([-log_odds, log_odds])
    assert class_probabilities(log_odds) == pytest.approx(expected, rel=1e-12, abs=0)
