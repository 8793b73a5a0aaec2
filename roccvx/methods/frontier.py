"""The upper frontier of points that were each measured on their own."""

from dataclasses import dataclass

import numpy as np

from roccvx.arrays import Bools, Floats
from roccvx.data.sample import Counts
from roccvx.methods.empirical import Empirical
from roccvx.paths.path import pick
from roccvx.paths.polyline import Polyline


@dataclass(frozen=True)
class Frontier(Empirical):
    """The Pareto frontier: the points that no other equals or beats in both rates.

    Only those are operating points. Each keeps its position in every replicate, and so its label.
    """

    name = "frontier"

    def trace(self, batch: Counts) -> Polyline:
        fpr, tpr = rates = batch.rates.clip(0, 1)
        corners = np.zeros(fpr.shape)
        corners[:, 0], corners[:, -1] = -1, 1
        order = np.lexsort((tpr, -fpr, corners))
        stops = pick(self._stops(pick(rates, order)), order.argsort(1))
        return Polyline(_moved_to_stops(rates, stops), stops)

    def _stops(self, rates: Floats) -> Bools:
        """rates : shape (2, batch, points), by falling FPR and then rising TPR"""
        tpr = rates[1]
        best_from = np.maximum.accumulate(tpr[:, ::-1], axis=1)[:, ::-1]
        stops = np.ones(tpr.shape, np.bool_)
        stops[:, 1:-1] = tpr[:, 1:-1] > best_from[:, 2:]
        return stops


class ConvexFrontier(Frontier):
    """The points of the frontier that lie on its convex hull."""

    name = "hull"

    def _stops(self, rates: Floats) -> Bools:
        unbeaten = super()._stops(rates)
        on_hull = Polyline(_moved_to_stops(rates, unbeaten)).hull().stops
        assert on_hull is not None
        return unbeaten & on_hull


def _moved_to_stops(rates: Floats, stops: Bools) -> Floats:
    """Each point that is no stop takes the rates of the next that is."""
    index = np.where(stops, np.arange(stops.shape[1]), stops.shape[1])
    return pick(rates, np.minimum.accumulate(index[:, ::-1], axis=1)[:, ::-1])
