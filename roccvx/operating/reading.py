"""Reading operating points off one fitted curve."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from roccvx.arrays import Floats
from roccvx.data.sample import Sample
from roccvx.data.scales import Scale
from roccvx.errors import InfeasibleError, InputError
from roccvx.operating import search
from roccvx.operating.counts import observed_at
from roccvx.operating.criterion import Criterion, Prior, check_criterion, check_prior, resolve
from roccvx.operating.expected_gain import Bayes
from roccvx.operating.point import OperatingPoint, defined_figures
from roccvx.operating.rule import Rule
from roccvx.paths.path import Path
from roccvx.paths.polyline import Polyline


@dataclass(frozen=True, eq=False)
class Reader:
    """A curve, the scale of its positions, and the unbinned data behind it."""

    path: Path
    scale: Scale
    data: Sample

    def best(self, criterion: Criterion, prior: Prior | None = None) -> OperatingPoint:
        """The point that a criterion prefers."""
        if strict := check_criterion(criterion).on_counts(self.data):
            observed = Reader(Polyline(self.data.above), self.data.scale, self.data)
            position, rule = observed._search(strict, criterion)
            point = observed._point(position, rule, criterion, prior)
            if point.threshold is None or point.constant is not None:
                return point
            position = self.scale.locate(np.array([[point.threshold]]))
            return self._point(position, position, criterion, prior, point.threshold)
        return self._point(*self._search(criterion, criterion), criterion, prior)

    def tangents(self, criterion: Criterion) -> list[OperatingPoint]:
        """Every point at which the slope is the one that a criterion of expected gain calls for."""
        if not (stakes := check_criterion(criterion).stakes()):
            raise InputError(f"criterion={criterion!r} sets no slope; pass Bayes or Maximin")
        prior = min(max(self._prior(criterion), 1e-14), 1 - 1e-14)
        bayes = criterion if isinstance(criterion, Bayes) else Bayes(prior, stakes[0])
        points = []
        for place, peak in search.tangencies(self.path, self.scale, bayes, self.data.prevalence):
            position = np.array([[place]])
            point = self._point(position, position, bayes, None)
            points.append(replace(point, kind="maximum" if peak else "minimum"))
        return points

    def _search(self, criterion: Criterion, asked: Criterion) -> tuple[Floats, Floats]:
        prevalence = self.data.prevalence
        position = search.search(self.path, self.scale, criterion, prevalence)
        rule = search.rule(self.path, self.scale, criterion, prevalence, position)
        fpr, tpr = self.path.rates(rule)
        if not criterion.met(fpr, tpr, prevalence).item():
            raise InfeasibleError(
                f"no threshold gives {asked}: the nearest has FPR {fpr.item():.4g} and "
                f"TPR {tpr.item():.4g}; loosen the criterion"
            )
        return position, rule

    def _prior(self, criterion: Criterion) -> Any:
        if not (stakes := criterion.stakes()):
            return None
        low, high = (resolve(end, self.data.prevalence) for end in stakes[1])
        if low == high:
            return low
        return search.least_favourable(self.path, self.scale, stakes[0], low, high)

    def _point(
        self,
        position: Floats,
        rule: Floats,
        criterion: Criterion,
        prior: Prior | None,
        threshold: Any = None,
    ) -> OperatingPoint:
        stated = criterion.stated_prior() if prior is None else check_prior(prior)
        prevalence = resolve(stated, self.data.prevalence)
        fpr, tpr = self.path.rates(rule)
        gain, stakes = criterion.gain(fpr, tpr, self.data.prevalence), criterion.stakes()
        constant = (
            {0.0: True, self.scale.size: False}.get(rule.item()) if threshold is None else None
        )
        if threshold is None and self.scale.has_thresholds:
            threshold = self.scale.threshold(rule).item()
        if constant is None and self.data.kind == "ratings":
            threshold = int(threshold)
        stated_rule = Rule(
            threshold=threshold,
            direction=self.scale.direction,
            constant=constant,
            setting=self.scale.setting(rule.item()),
            categories=self.data.categories,
        ).rounded_for(self.data.scale)
        smooth = not isinstance(self.path, Polyline)
        latent = self.path.rates(position).ravel().tolist()
        latent = latent if smooth and self.data.kind == "ratings" else [None, None]
        return OperatingPoint(
            **stated_rule.rule_fields(),
            **defined_figures(fpr, tpr, prevalence),
            slope=self.path.slopes(rule).item() if smooth else None,
            gain=None if gain is None else gain.item() + 0.0,
            prior=self._prior(criterion) if stakes else prevalence,
            prevalence=prevalence,
            observed=observed_at(self.data, self._in_data(rule, threshold, constant)),
            criterion=str(criterion),
            criterion_name=criterion.name,
            gains=stakes[0] if stakes else None,
            latent_fpr=latent[0],
            latent_tpr=latent[1],
            latent=position.item() != rule.item(),
        )

    def _in_data(self, rule: Floats, threshold: Any, constant: bool | None) -> float:
        """The rule's position among the data's own cells."""
        if constant is not None:
            return 0 if constant else self.data.scale.size
        if self.scale is self.data.scale:
            return float(rule.item())
        if threshold is None:
            return float(np.interp(rule.item(), np.arange(self.scale.size + 1), self.data.cuts))
        return float(self.data.scale.locate(np.array(threshold)))
