"""What a curve says of itself: its areas, its rates and its slopes."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import each
from roccvx.data import checks
from roccvx.errors import InputError
from roccvx.operating.criterion import Prior, check_prior, resolve
from roccvx.operating.reading import Reader
from roccvx.paths import areas
from roccvx.paths.areas import Span
from roccvx.paths.path import FPR


class RateQueries(ABC):
    """The methods of `Curve` that describe the fitted curve.

    Examples
    --------
    >>> import roccvx
    >>> curve = roccvx.fit([0, 0, 1, 1], [1, 3, 2, 4], method="empirical")
    >>> curve.auc(), curve.rates_at(2)
    (0.75, (0.5, 1.0))
    """

    @property
    @abstractmethod
    def method(self) -> str:
        """The method's name."""

    @property
    @abstractmethod
    def _reader(self) -> Reader: ...

    def auc(self) -> float:
        """Compute the area under this curve. `roccvx.auc` gives that under the observed one.

        Returns
        -------
        float
        """
        return min(float(self._reader.path.area()[0]), 1.0)

    def partial_auc(
        self, *, fpr: Span | None = None, tpr: Span | None = None, standardize: bool = False
    ) -> float:
        """Compute the area over a range of FPR, or of TPR.

        Parameters
        ----------
        fpr, tpr : (float, float), optional
            The range, as ``(low, high)``.
        standardize : bool
            Whether to rescale the area so that chance is 1/2 and perfection 1.

        Returns
        -------
        float

        Raises
        ------
        InputError
            Unless exactly one range is given, and it is not empty.

        References
        ----------
        McClish (1989), "Analyzing a portion of the ROC curve", Medical Decision Making 9, 190-195.
        """
        strip = areas.Strip(fpr=fpr, tpr=tpr, standardize=standardize)
        return float(strip.area(strip.share(self._reader.path).item()))

    def average_precision(self, prior: Prior | None = None) -> float:
        """Compute the area under the precision-recall curve.

        Parameters
        ----------
        prior : float or "sample", optional
            P(positive); by default the data's own share.

        Returns
        -------
        float
        """
        stated = self._resolve("sample" if prior is None else prior)
        return areas.average_precision(self._reader.path, stated).item()

    def equal_error_rate(self) -> float:
        """Find where the curve crosses FPR = FNR, even if no threshold lies there.

        Returns
        -------
        float
            The two rates' common value.
        """
        path = self._reader.path
        return float(path.rates(path.reach((1.0, 1.0), np.ones(1)))[0, 0, 0])

    def tpr_at(self, fpr: ArrayLike) -> Any:
        """Find the highest TPR at each FPR.

        Parameters
        ----------
        fpr : float or array
            From 0 to 1.

        Returns
        -------
        float or array
        """
        return each(self._reader.path.tpr_at, checks.floats("fpr", fpr, 0, 1))

    def fpr_at(self, tpr: ArrayLike) -> Any:
        """Find the lowest FPR at each TPR.

        Parameters
        ----------
        tpr : float or array
            From 0 to 1.

        Returns
        -------
        float or array
        """
        return each(self._reader.path.fpr_at, checks.floats("tpr", tpr, 0, 1))

    def slope_at(self, fpr: ArrayLike) -> Any:
        """Compute dTPR / dFPR at each FPR.

        Parameters
        ----------
        fpr : float or array
            From 0 to 1.

        Returns
        -------
        float or array
            Infinite where the curve is vertical.
        """
        path = self._reader.path
        return each(lambda x: path.slopes(path.reach(FPR, x)), checks.floats("fpr", fpr, 0, 1))

    def rates_at(self, threshold: ArrayLike) -> tuple[Any, Any]:
        """Give the fitted rates of the rule that has each threshold. `evaluate` counts them.

        Parameters
        ----------
        threshold : float or array
            A score equal to it is called positive.

        Returns
        -------
        fpr, tpr : float or array

        Raises
        ------
        InputError
            If the curve's points came without thresholds.
        """
        reader, values = self._reader, checks.reals("threshold", threshold)
        checks.floats("threshold", values)
        rates = reader.path.rates(reader.scale.locate(values.ravel()))[:, 0]
        fpr, tpr = rates.reshape(2, *values.shape)
        return (fpr, tpr) if values.ndim else (float(fpr), float(tpr))

    def likelihood_ratio(self, score: ArrayLike) -> Any:
        """Give the positives' density over the negatives' at each score: the curve's slope there.

        Parameters
        ----------
        score : float or array
            Beyond the data the ratio stays at its last value.

        Returns
        -------
        float or array

        Raises
        ------
        InputError
            If the curve is not smooth, or has no thresholds.
        """
        path, scale = self._reader.path, self._reader.scale
        if not path.has_slopes:
            raise InputError(f"method={self.method!r} has no smooth slope; use 'auto' or a spline")
        return each(lambda x: path.slopes(scale.centre(x)), checks.floats("score", score))

    def posterior(self, score: ArrayLike, prior: Prior) -> Any:
        """Give P(positive | score), by Bayes' rule on the likelihood ratio.

        Parameters
        ----------
        score : float or array
            As for `likelihood_ratio`.
        prior : float or "sample"
            P(positive) before the score is known.

        Returns
        -------
        float or array

        Raises
        ------
        InputError
            If the curve is not smooth, or has no thresholds.
        """
        stated = self._resolve(prior)
        odds = np.minimum(self.likelihood_ratio(score), 1e290) * stated / (1 - stated)
        return each(lambda x: x / (1 + x), np.asarray(odds))

    def _resolve(self, prior: Prior) -> float:
        return float(resolve(check_prior(prior), self._reader.data.prevalence))
