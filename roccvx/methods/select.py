"""Cross-validation over the user's own candidates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from roccvx.data import checks
from roccvx.data.sample import Sample
from roccvx.errors import InputError
from roccvx.methods.method import Method, named
from roccvx.selection.blend import FOLDS, Blend, Rule
from roccvx.selection.fitter import Fitter
from roccvx.selection.losses import cell_loss, label_loss

_MOST_FOLDS = 1000


@dataclass(frozen=True)
class Select(Method):
    """Blend candidates with weights ``exp(-loss / 2)``, or take the best.

    The loss is the held-out log loss of the label given the score. If every candidate is a density
    spline it is that of the score given the label, and for bare points it is the squared error.

    Parameters
    ----------
    candidates : sequence of methods or their names
        Each is fitted with its own options.
    folds : int or splitter
        How many stratified folds, which keep groups whole, or a scikit-learn splitter of the rows.
    rule : {"blend", "best"}
        Whether to average the candidates' rates, or take those of the least loss.

    Examples
    --------
    >>> import roccvx
    >>> method = Select([roccvx.RocSpline(knots=k) for k in (0, 1)], rule="best")
    >>> curve = roccvx.fit_ratings(
    ...     negatives=[30, 19, 8, 2, 1], positives=[5, 6, 5, 12, 22], method=method
    ... )
    >>> sorted(component.weight for component in curve.components)
    [0.0, 1.0]
    """

    candidates: Sequence[Method | str]
    folds: Any = FOLDS
    rule: Rule = "blend"

    name = "select"

    def __post_init__(self) -> None:
        listed = isinstance(self.candidates, Iterable) and not isinstance(self.candidates, str)
        methods = tuple(map(named, self.candidates)) if listed else ()
        if not methods:
            raise InputError(
                f"candidates={self.candidates!r} lists no methods; pass a list of some"
            )
        object.__setattr__(self, "candidates", methods)
        if isinstance(self.folds, str) or not hasattr(self.folds, "split"):
            object.__setattr__(self, "folds", checks.whole("folds", self.folds, 2, _MOST_FOLDS))
        checks.choice("rule", self.rule, ("blend", "best"))

    @property
    def splits_rows(self) -> bool:
        return not isinstance(self.folds, int) or any(named(c).splits_rows for c in self.candidates)

    @property
    def fits_densities(self) -> bool:
        return all(named(candidate).fits_densities for candidate in self.candidates)

    def fit(self, sample: Sample) -> Fitter:
        fitters = [named(candidate).prepare(sample) for candidate in self.candidates]
        loss = cell_loss if self.fits_densities else label_loss
        return Blend(fitters, sample, loss, self.folds, self.rule)
