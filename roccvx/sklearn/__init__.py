"""A scikit-learn classifier that decides at an operating point. It needs the `sklearn` extra."""

try:
    from roccvx.sklearn.classifier import OperatingPointClassifier
except ImportError as error:
    raise ImportError(
        "roccvx.sklearn needs scikit-learn 1.6 or later; run: pip install --upgrade scikit-learn"
    ) from error

__all__ = ["OperatingPointClassifier"]
