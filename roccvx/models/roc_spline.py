"""The paper's ROC spline: FPR and TPR as monotone splines of ``u = (1 - FPR + FNR) / 2``.

With I-splines ``I``, a class's rate is ``1 - I(u) c``. With ``m`` the class's observed share of
each cell and ``D`` the increments of ``I`` over the cells::

    minimise    sum of w (D c - m)^2      summed over the classes
    subject to  c >= 0,  sum(c) = 1

References
----------
Kanungo and Haralick (1995), Receiver operating characteristic curves and optimal Bayesian operating
points. Proceedings of the International Conference on Image Processing.
"""

from typing import Any

import cvxpy as cp
import numpy as np

from roccvx.arrays import Floats
from roccvx.data.sample import Counts, Sample
from roccvx.models.least_squares import Intervals, LeastSquares
from roccvx.models.readings import Read
from roccvx.models.terms import Expression, Loss, Terms
from roccvx.paths.basis import ISplines


class RocProblem(LeastSquares):
    """One basis along `u`, of shape (cells + 1,)."""

    def __init__(
        self,
        sample: Sample,
        u: Floats,
        basis: ISplines,
        terms: Terms,
        loss: Loss | None,
        *,
        efficient: bool,
        concave: bool,
    ) -> None:
        self.concave = concave and basis.size > 1
        super().__init__(sample, u, basis, terms, loss, efficient=efficient, atoms=np.zeros(0, int))

    def declare(self, c: Expression, read: Read) -> dict[str, Any]:
        constraints = {"monotone": c >= 0, "ends": cp.sum(c, axis=0) == 1}
        if self.concave:
            curvature = self.second_differences @ c
            constraints["concave"] = cp.hstack([-curvature[:, 0], curvature[:, 1]]) >= 0
        return constraints

    def residuals(self) -> tuple[Intervals, Counts]:
        """The user's loss gets the points: most cells of a class are empty, as their median is."""
        compared = Intervals.cells if self.loss is None else Intervals.points
        return compared(self.sample), self.sample

    @property
    def shaped(self) -> bool:
        return self.concave
