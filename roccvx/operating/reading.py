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
from roccvx.paths.path import ROUNDING, Path
from roccvx.paths.polyline import Polyline


@dataclass(frozen=True)
class _Placed:
    """A rule, with its position on the fitted curve and its position among the data's cells."""

    rule: Rule
    on_curve: float
    in_data: float


@dataclass(frozen=True, eq=False)
class Reader:
    """A curve, the scale of its positions, and the unbinned data behind it."""

    path: Path
    scale: Scale
    data: Sample

    def best(self, criterion: Criterion, prior: Prior | None = None) -> OperatingPoint:
        """The point that a criterion prefers."""
        data, prevalence = self.data, self.data.prevalence
        stricter = check_criterion(criterion).on_counts(data)
        applied = stricter or criterion
        latent = search.search(self.path, self.scale, applied, prevalence)
        position = search.rule(self.path, self.scale, applied, prevalence, latent)
        placed = self._placed(self.scale, position.item())
        chosen: float | None
        if stricter:
            chosen = search.search(Polyline(data.above), data.scale, stricter, prevalence).item()
        else:
            chosen = criterion._reconcile(data, placed.in_data) if data.counted else None
        if chosen is None:
            self._require(applied, criterion, self.path.rates(position))
            return self._with_latent(self._point(placed, criterion, prior), latent.item(), placed)

        counted = Polyline(data.above).rates(np.array([chosen]))
        self._require(applied, criterion, counted)
        if stricter or chosen != placed.in_data:
            placed = self._placed(data.scale, chosen)
        point = self._counted_point(placed, criterion, prior, counted)
        return self._with_latent(point, latent.item(), placed)

    def at(
        self, position: float, criterion: Criterion, prior: Prior | None = None
    ) -> OperatingPoint:
        """The point at a position where a rule can be run, as if a criterion had chosen it."""
        return self._point(self._placed(self.scale, position), criterion, prior)

    def tangents(self, criterion: Criterion) -> list[OperatingPoint]:
        """Every point at which the slope is the one that a criterion of expected gain calls for."""
        if not (stakes := check_criterion(criterion).stakes()):
            raise InputError(f"criterion={criterion!r} sets no slope; pass Bayes or Maximin")
        best = search.search(self.path, self.scale, criterion, self.data.prevalence).item()
        prior = min(max(self._prior(criterion, best), ROUNDING), 1 - ROUNDING)
        gains, (low, high) = stakes
        bayes = Bayes(prior, gains)
        named = criterion if low == high else bayes
        points = []
        for position, peak in search.tangencies(self.path, self.scale, bayes, self.data.prevalence):
            placed = self._placed(self.scale, self._beside(position, bayes, peak))
            point = self._with_latent(self._point(placed, named, None), position, placed)
            points.append(replace(point, kind="maximum" if peak else "minimum"))
        return points

    def _beside(self, position: float, criterion: Criterion, peak: bool) -> float:
        """The rule for a turn of the gain: there, or at the better end of a peak's category."""
        if not self.scale.latent:
            return position
        ends = np.array([np.floor(position), np.ceil(position)])
        fpr, tpr = self.path.rates(ends)[:, 0]
        before, after = criterion.value(fpr, tpr, self.data.prevalence)
        return float(ends[int((after >= before) == peak)])

    def _placed(self, scale: Scale, position: float) -> _Placed:
        """The rule at a position of either scale: the curve's, or the data's own."""
        rule = Rule(
            threshold=scale.threshold_of(position),
            direction=scale.direction,
            constant={0.0: True, scale.size: False}.get(position),
            setting=scale.setting(position),
            categories=self.data.categories,
        )

        def position_on(other: Scale) -> float:
            if other is scale:
                return position
            if rule.constant is not None:
                return 0 if rule.constant else other.size
            if rule.threshold is not None and rule.setting is None:
                return float(other.locate(np.array([rule.threshold])).item())
            # The curve's cells are the runs of the data's cells between its cuts.
            cuts, runs = self.data.cuts, np.arange(self.scale.size + 1)
            given, wanted = (cuts, runs) if other is self.scale else (runs, cuts)
            return float(np.interp(position, given, wanted))

        return _Placed(rule, position_on(self.scale), position_on(self.data.scale))

    def _fitted_rates(self, placed: _Placed) -> Floats:
        return self.path.rates(np.array([placed.on_curve]))

    def _meets(self, criterion: Criterion, rates: Floats) -> bool:
        return bool(criterion.met(rates[0], rates[1], self.data.prevalence).item())

    def _require(self, applied: Criterion, asked: Criterion, rates: Floats) -> None:
        if not self._meets(applied, rates):
            fpr, tpr = rates.ravel()
            raise InfeasibleError(
                f"no threshold gives {asked}: the nearest has FPR {fpr:.4g} and TPR {tpr:.4g}; "
                "loosen the criterion"
            )

    def _prior(self, criterion: Criterion, position: float) -> Any:
        """The prior behind an expected gain: the stated one, or the least favourable of a range."""
        if not (stakes := criterion.stakes()):
            return None
        low, high = (resolve(end, self.data.prevalence) for end in stakes[1])
        if low == high:
            return low
        return search.least_favourable(self.path, self.scale, stakes[0], low, high, position)

    def _point(
        self,
        placed: _Placed,
        criterion: Criterion,
        prior: Prior | None,
        rates: Floats | None = None,
    ) -> OperatingPoint:
        own_prior = resolve(criterion.stated_prior(), self.data.prevalence)
        stated = own_prior if prior is None else check_prior(prior)
        prevalence = resolve(stated, self.data.prevalence)
        fpr, tpr = self._fitted_rates(placed) if rates is None else rates
        gain, stakes = criterion.gain(fpr, tpr, self.data.prevalence), criterion.stakes()
        behind_gain = self._prior(criterion, placed.on_curve) if stakes else own_prior
        slope = self.path.slopes(np.array([placed.on_curve])).item()
        return OperatingPoint(
            **placed.rule._rounded_for(self.data.scale).rule_fields(),
            **defined_figures(fpr, tpr, prevalence),
            slope=slope if self.path.has_slopes else None,
            gain=None if gain is None else gain.item() + 0.0,
            prior=prevalence if gain is None or behind_gain is None else behind_gain,
            prevalence=prevalence,
            observed=observed_at(self.data, placed.in_data),
            criterion=str(criterion),
            criterion_name=criterion.name,
            gains=stakes[0] if stakes else None,
        )

    def _counted_point(
        self, placed: _Placed, criterion: Criterion, prior: Prior | None, counted: Floats
    ) -> OperatingPoint:
        """The point of a rule that the counts allow. If the fit does not, it has their rates."""
        rates = self._fitted_rates(placed) if self.path.has_slopes else counted
        notes = criterion._notes(self.data)
        if not self._meets(criterion, rates):
            (fpr, tpr), rates = rates.ravel(), counted
            notes.append(
                "The counts allow this rule, and its rates here are the counted ones. On the "
                f"fitted curve it misses the limit, with FPR {fpr:.3g} and TPR {tpr:.3g}."
            )
        return replace(self._point(placed, criterion, prior, rates), notes=tuple(notes))

    def _with_latent(self, point: OperatingPoint, best: float, placed: _Placed) -> OperatingPoint:
        """On ratings, the point with the rates at the `best` position, inside a category or not."""
        if not (self.scale.latent and self.path.has_slopes):
            return point
        fpr, tpr = self.path.rates(np.array([best])).ravel().tolist()
        return replace(point, latent_fpr=fpr, latent_tpr=tpr, latent=best != placed.on_curve)
