"""Shape-constrained ROC splines, optimal operating points and their confidence intervals.

Each name is imported on first use, so that ``import roccvx`` loads no heavy library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from roccvx.data.examples import load_example as load_example
    from roccvx.errors import InfeasibleError as InfeasibleError
    from roccvx.errors import InputError as InputError
    from roccvx.errors import SolverError as SolverError
    from roccvx.ranks import auc as auc
    from roccvx.sketch import Sketch as Sketch
    from roccvx.uncertainty.delong import auc_interval as auc_interval
    from roccvx.uncertainty.delong import compare_auc as compare_auc
    from roccvx.uncertainty.interval import Comparison as Comparison
    from roccvx.uncertainty.interval import Interval as Interval

__version__ = "0.1.0"

_EXPORTS = {
    "data.examples": ["load_example"],
    "errors": ["InfeasibleError", "InputError", "SolverError"],
    "ranks": ["auc"],
    "sketch": ["Sketch"],
    "uncertainty.delong": ["auc_interval", "compare_auc"],
    "uncertainty.interval": ["Comparison", "Interval"],
}
_HOME = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_HOME)

    def __getattr__(name: str) -> Any:
        if name not in _HOME:
            raise AttributeError(f"module 'roccvx' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"roccvx.{_HOME[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__
