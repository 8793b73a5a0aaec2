"""The observed curve, and its convex hull."""

from dataclasses import dataclass

from roccvx.data.sample import Counts, Sample
from roccvx.methods.method import Method
from roccvx.paths.polyline import Polyline
from roccvx.selection.fitter import Component, Fitter


@dataclass(frozen=True)
class Empirical(Method):
    """Every observed point, joined by straight lines."""

    name = "empirical"
    smooth = False

    def trace(self, batch: Counts) -> Polyline:
        return Polyline(batch.above)

    def fit(self, sample: Sample) -> Fitter:
        return _Tracer(self, sample)


class Hull(Empirical):
    """The least concave curve over the observed points. Its vertices are the operating points."""

    name = "hull"

    def trace(self, batch: Counts) -> Polyline:
        return Polyline(batch.above).hull()


class _Tracer(Fitter):
    path: Polyline

    def __init__(self, method: Empirical, sample: Sample) -> None:
        self.method, self.path = method, method.trace(sample)

    @property
    def components(self) -> list[Component]:
        inner = self.path.above.shape[2] - 2
        free = inner if self.path.stops is None else self.path.stops.sum() - 2
        return [Component(method=self.method.name, parameters=inner + min(free, inner))]

    def refit(self, batch: Counts) -> Polyline:
        return self.method.trace(batch)
