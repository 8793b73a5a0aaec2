"""The last step of every blend: the user's terms, and the way back from their own problem."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from roccvx.arrays import Floats
from roccvx.data import checks
from roccvx.data.sample import Counts, Sample
from roccvx.errors import InputError
from roccvx.models.terms import Terms
from roccvx.paths.path import Path
from roccvx.paths.smooth import Smooth, mixture
from roccvx.selection.fitter import Component, Draw, Fitter, Wrapper

if TYPE_CHECKING:
    from roccvx.models.correction import Correction
    from roccvx.models.model import Model


class Constrained(Wrapper):
    """The nearest curve to a smooth fit that meets the user's terms, and likewise its replicates.

    If there are no terms it is the fit itself, and CVXPY waits until a model is asked for.

    Parameters
    ----------
    concave : bool
        Whether the fit is concave, and must stay so.
    """

    def __init__(
        self, base: Fitter, sample: Sample, terms: Terms | None = None, *, concave: bool = False
    ) -> None:
        super().__init__(base)
        self.sample, self.terms, self.concave = sample, terms or Terms(), concave
        self._corrections: dict[tuple[int, bytes], Correction] = {}
        self._active = self.terms.given and self._correction(base.path).program.form.has_terms
        self.coefficients: Floats | None = None
        if self._active:
            correction = self._correction(base.path)
            self.coefficients = correction.fit()
            self.path = correction.family.path(self.coefficients)

    @property
    def binds_densities(self) -> bool:
        return self._active or self.base.binds_densities

    def refit(self, batch: Counts) -> Path:
        return self._corrected(self.base.refit(batch))

    def replicate(self, batch: Counts, draw: Draw) -> Path:
        return self._corrected(self.base.replicate(batch, draw))

    def model(self, component: int | None) -> "Model":
        if component is not None:
            return self.base.model(component)
        return self._correction(self.base.path).model(self.coefficients)

    def _corrected(self, curves: Path) -> Path:
        return self._correction(curves).solve(curves) if self._active else curves

    def _correction(self, curves: Path) -> "Correction":
        """The problem on these curves' own pieces, which is compiled once for each set of those."""
        from roccvx.models.correction import Correction

        base, like = _polynomial(self.base.path), _polynomial(curves)
        if (key := (len(like.pieces), like.breaks.tobytes())) not in self._corrections:
            self._corrections[key] = Correction(self.sample, base, like, self.terms, self.concave)
        return self._corrections[key]


class Solution(Fitter):
    """A curve from a problem that the user solved."""

    binds_densities = True

    def __init__(self, path: Smooth, component: Component) -> None:
        self.path, self.component = path, component

    @property
    def components(self) -> list[Component]:
        return [self.component]

    def refit(self, batch: Counts) -> Path:
        raise InputError(
            "this curve came from model.curve(), and its problem cannot be run again on resamples; "
            "pass your terms to the method as constraints= and penalty="
        )


def opened(
    fitter: Fitter, sample: Sample, component: int | None, **results: Callable[..., Any]
) -> "Model":
    """A model for the user. `results` make its "curve" or its "density" from a `_fitter`."""
    parts = fitter.components
    if component is not None:
        component = checks.whole("component", component, 0, len(parts) - 1)
        parts = [replace(parts[component], weight=1.0)]
    method, parameters = parts[0].method, sum(part.weight * part.parameters for part in parts)

    def finished(result: Callable[..., Any]) -> Callable[[Smooth, Floats], Any]:
        def finish(path: Smooth, coefficients: Floats) -> Any:
            part = Component(method=method, coefficients=coefficients.copy(), parameters=parameters)
            return result(_fitter=Constrained(Solution(path, part), sample))

        return finish

    model = fitter.model(component)
    model._results.update({kind: finished(result) for kind, result in results.items()})
    return model


def _polynomial(curves: Path) -> Smooth:
    return mixture([curves], np.ones((1, curves.vertices.shape[1])))
