"""The other packages, each called the fastest way that it offers. A missing one is skipped."""

import functools
import importlib.metadata
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from experiments.speed.timing import Call

R_PACKAGES = ("pROC", "cutpointr", "mgcv")
PYTHON_PACKAGES = ("scikit-learn", "scors", "polars-ds", "rapidstats", "pandas", "fairlearn")

_R_CLOCK = """
suppressMessages(library({package}))
columns <- matrix(readBin("{path}", "double", {cells}), ncol = {width})
y <- columns[, 1]; s <- columns[, 2]; other <- columns[, ncol(columns)]
curve <- function(x) pROC::roc(y, x, levels = c(0, 1), direction = "<")
lap <- function() {{
    start <- Sys.time()
    suppressMessages({code})
    as.numeric(Sys.time() - start, units = "secs")
}}
first <- lap()
cat(1000 * if (first > 5) first else median(replicate(3, lap())))
"""

_RAPIDSTATS_CLOCK = """
import statistics, timeit, rapidstats
from experiments.speed.timing import labelled
data = labelled({rows})
call = lambda: rapidstats.Bootstrap({resamples}, seed=0).roc_auc(*data)
print(1000 * statistics.median(timeit.repeat(call, number=1, repeat=4)[1:]))
"""


@functools.cache
def version(package: str) -> str | None:
    """The installed version of a Python or R package, if any."""
    if package in R_PACKAGES:
        code = f'try(cat(format(packageVersion("{package}"))), silent = TRUE)'
        return (shutil.which("Rscript") and _rscript(code)) or None
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None


def r_milliseconds(package: str, code: str, *columns: np.ndarray) -> float:
    """The time of R `code` on labels `y` and scores `s` and `other`, without R's start-up."""
    with tempfile.TemporaryDirectory() as folder:
        path, table = Path(folder, "columns"), np.array(columns, dtype=np.float64)
        table.tofile(path)
        script = _R_CLOCK.format(
            package=package, path=path.as_posix(), cells=table.size, width=len(table), code=code
        )
        return float(_rscript(script).split()[-1])


def rapidstats_milliseconds(resamples: int, rows: int) -> float:
    """The time of its bootstrap. That can crash after a dozen calls, so it gets its own process."""
    code = _RAPIDSTATS_CLOCK.format(resamples=resamples, rows=rows)
    root = Path(__file__).parents[2]
    return float(subprocess.check_output([sys.executable, "-c", code], cwd=root))


def area_calls(
    labels: np.ndarray, scores: np.ndarray, weights: np.ndarray | None
) -> dict[str, Call]:
    """Each installed peer's AUC. Conversions that a peer needs are made before the clock starts."""
    calls: dict[str, Call] = {}
    if version("scikit-learn"):
        from sklearn.metrics import roc_auc_score

        calls["scikit-learn"] = lambda: roc_auc_score(labels, scores, sample_weight=weights)
    if version("scors"):
        import scors

        floats = scores if scores.dtype.kind == "f" else scores.astype(np.float64)
        calls["scors"] = lambda: scors.roc_auc(labels, floats, weights)
    if version("rapidstats"):
        import rapidstats

        calls["rapidstats"] = lambda: rapidstats.metrics.roc_auc(labels, scores, weights)
    if version("polars-ds") and weights is None:
        import polars
        import polars_ds

        frame = polars.DataFrame({"y": labels, "s": scores})
        calls["polars-ds"] = lambda: frame.select(polars_ds.query_roc_auc("y", "s")).item()
    return calls


def _rscript(code: str) -> str:
    command = ["Rscript", "--vanilla", "-"]
    return subprocess.run(command, input=code, capture_output=True, text=True, check=True).stdout
