"""What is timed. Each job takes the most rows that it may use, and yields rows of the table."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np

import roccvx
from experiments.speed.decisions import allocate, plan
from experiments.speed.peers import area_calls, r_milliseconds, rapidstats_milliseconds, version
from experiments.speed.timing import Call, Row, labelled, peak_megabytes, power, race

RESAMPLES = 2000

_CI_COORDS = f'ci.coords(curve(s), "best", best.policy = "random", boot.n = {RESAMPLES})'


def auc(most: int) -> Iterator[Row]:
    for rows, target in (10**2, 2), (10**4, 3), (10**6, 4), (10**7, 4):
        if rows <= most:
            job, times = f"`auc`, {power(rows)} rows", _area_times(*labelled(rows))
            yield from _against_fastest(job, times, target)
            if "scikit-learn" in times:
                yield Row(job, times["roccvx"], "scikit-learn", times["scikit-learn"], 25)


def auc_shapes(most: int) -> Iterator[Row]:
    for rows in sorted({10**4, min(10**6, most)}):
        labels, scores = labelled(rows)
        order = scores.argsort()
        shapes = {
            "weights": (labels, scores, np.random.default_rng(0).exponential(size=rows)),
            "heavy ties": (labels, scores.round(1)),
            "float32": (labels, scores.astype(np.float32)),
            "integer scores": (labels, (1000 * scores).astype(np.int64)),
            "ascending": (labels[order], scores[order]),
            "descending": (labels[order[::-1]], scores[order[::-1]]),
            "1:1000 classes": labelled(rows, 1 / 1001),
        }
        for shape, arrays in shapes.items():
            job = f"`auc`, {power(rows)} rows, {shape}"
            yield from _against_fastest(job, _area_times(*arrays), 2)


def auc_matrix(most: int) -> Iterator[Row]:
    labels, _ = labelled(1000)
    matrix = np.random.default_rng(0).normal(size=(1000, min(5000, most // 1000)))
    if version("scors"):
        import scors

        columns = np.ascontiguousarray(matrix.T)
        yield _duel(
            f"`auc`, 1e3 rows by {len(columns):,} columns",
            lambda: roccvx.auc(labels, matrix),
            {"scors": lambda: [scors.roc_auc(labels, column) for column in columns]},
            2,
        )


def curves(most: int) -> Iterator[Row]:
    if version("mgcv"):
        data = labelled(1000)
        yield _against_r(
            "default `fit` and a point, 1e3 rows",
            partial(_point, *data, "auto"),
            ("mgcv", "gam(y ~ s(s), family = binomial)", *data),
            2,
        )
    if version("scikit-learn"):
        from sklearn.metrics import roc_curve

        data = labelled(rows := min(10**6, most))
        for name, method, target in ("empirical", "empirical", 5), ("default", "auto", 2):
            yield _duel(
                f"{name} `fit` and a point, {power(rows)} rows",
                partial(_point, *data, method),
                {"`roc_curve`": partial(roc_curve, *data)},
                target,
            )


def bootstrap(most: int) -> Iterator[Row]:
    """Each peer is timed once for a size, and stands against every method."""
    import cvxpy

    huber = roccvx.RocSpline(knots=3, loss=cvxpy.huber)
    methods = {
        **{f'`"{name}"`': (name, 3) for name in ("roc_spline", "density_spline", "binormal")},
        "`RocSpline(knots=3, loss=cvxpy.huber)`": (huber, 0.5),
    }
    cutpointr = (
        'cutpointr(s, y, pos_class = 1, direction = ">=", method = oc_youden_kernel, '
        f"boot_runs = {RESAMPLES}, silent = TRUE)"
    )
    for package, code, rows, needs, entrants in (
        ("pROC", _CI_COORDS, 1000, 0, {"default": ("auto", 9), **methods}),
        ("pROC", _CI_COORDS, 20_000, 10**6, {"default": ("auto", 80)}),
        ("cutpointr", cutpointr, 1000, 10**6, {"default": ("auto", None)}),
    ):
        if version(package) and needs <= most:
            data = labelled(rows)
            theirs = r_milliseconds(package, code, *data)
            for name, (method, target) in entrants.items():
                ours = race({"roccvx": partial(_point_intervals, *data, method)})["roccvx"]
                job = f"{name} `fit`, {RESAMPLES:,} resamples, a point's intervals"
                yield Row(f"{job}, {power(rows)} rows", ours, package, theirs, target)


def bootstrap_auc(most: int) -> Iterator[Row]:
    if version("rapidstats"):
        data = labelled(1000)
        ours = race(
            {"": lambda: roccvx.fit(*data, method="empirical").bootstrap(RESAMPLES, rng=0).auc()}
        )
        job = f"{RESAMPLES:,} resamples of the empirical AUC, 1e3 rows"
        yield Row(job, ours[""], "rapidstats", rapidstats_milliseconds(RESAMPLES, 1000), 10)


def delong(most: int) -> Iterator[Row]:
    if version("pROC"):
        labels, scores = labelled(rows := min(10**6, most))
        data = labels, scores, scores + np.random.default_rng(0).normal(size=rows)
        yield _against_r(
            f"paired DeLong test, {power(rows)} rows",
            partial(roccvx.compare_auc, *data),
            ("pROC", 'roc.test(curve(s), curve(other), method = "delong", paired = TRUE)', *data),
            10,
        )


def start_up(most: int) -> Iterator[Row]:
    numpy = {"`import numpy`": _python("import numpy")}
    yield _duel("`import roccvx`", _python("import roccvx"), numpy, 1 / 1.5)
    yield _duel("`roccvx --help`", _roccvx("--help"), numpy, 1 / 2)
    first = "import roccvx; roccvx.auc([0, 1] * 50, range(100))"
    yield _duel("`import roccvx` and a first `auc`, 1e2 rows", _python(first), numpy, 1 / 2)


def cold_start(most: int) -> Iterator[Row]:
    """Whole processes on a small file, each with its intervals."""
    if not version("pROC"):
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scores.csv").as_posix()
        np.savetxt(path, np.column_stack(labelled(100)), "%g", ",", header="y,s", comments="")
        script = (
            f'library(pROC); table <- read.csv("{path}"); s <- table$s; '
            'curve <- function(x) roc(table$y, x, levels = c(0, 1), direction = "<"); ' + _CI_COORDS
        )
        targets = {"auc": 1 / 0.7, "analyze": 1 / 1.4}
        calls = {name: _roccvx(name, path, "--label", "y", "--score", "s") for name in targets}
        times = race({**calls, "R": _command("Rscript", "--vanilla", "-e", script)})
    for name, target in targets.items():
        job = f"`roccvx {name}` from a cold start, 1e2 rows"
        yield Row(job, times[name], "`Rscript` with pROC's `ci.coords`", times["R"], target)


def analyze(most: int) -> Iterator[Row]:
    if not (version("pandas") and version("scikit-learn")):
        return
    import pyarrow.csv

    labels, scores = labelled(rows := min(10**7, most))
    script = (
        "import sys, pandas, sklearn.metrics; table = pandas.read_csv(sys.argv[1]); "
        "sklearn.metrics.roc_auc_score(table.y, table.s)"
    )
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "scores.csv"))
        pyarrow.csv.write_csv(pyarrow.table({"y": labels, "s": scores}), path)
        yield _duel(
            f"`roccvx analyze`, intervals included, {power(rows)} rows of CSV",
            _roccvx("analyze", path, "--label", "y", "--score", "s"),
            {"`read_csv`, `roc_auc_score`": _python(script, path)},
            1,
        )


def scaling(most: int) -> Iterator[Row]:
    """Extra memory, and how time grows against the sort's over the last factor of ten in rows."""
    sizes, times = (most // 10, most), []
    for rows in sizes:
        labels, scores = labelled(rows)
        calls = {name: partial(getattr(roccvx, name), labels, scores) for name in ("auc", "fit")}
        times.append(race({**calls, "sort": partial(np.sort, scores)}))
        for name, limit in ("auc", 1.5), ("fit", 4):
            job = f"extra memory of `{name}`, {power(rows)} rows"
            peak = peak_megabytes(calls[name])
            yield Row(job, peak, "the score array", scores.nbytes / 1e6, 1 / limit, "MB")
    growth = {name: times[1][name] / times[0][name] for name in times[0]}
    for name in "auc", "fit":
        job = f"growth of `{name}`'s time, {power(sizes[0])} to {power(sizes[1])} rows"
        yield Row(job, growth[name], "`np.sort`", growth["sort"], 1, "times")


JOBS = {
    job.__name__: job
    for job in (
        *(auc, auc_shapes, auc_matrix, curves, bootstrap, bootstrap_auc),
        *(delong, allocate, plan, start_up, cold_start, analyze, scaling),
    )
}


def _area_times(
    labels: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None
) -> dict[str, float]:
    def ours() -> float:
        return roccvx.auc(labels, scores, sample_weight=weights)

    return race({"roccvx": ours, **area_calls(labels, scores, weights)})


def _against_fastest(job: str, times: Mapping[str, float], target: float) -> Iterator[Row]:
    if peers := {name: time for name, time in times.items() if name != "roccvx"}:
        fastest = min(peers, key=peers.__getitem__)
        yield Row(job, times["roccvx"], f"{fastest} (fastest)", peers[fastest], target)


def _duel(job: str, ours: Call, peer: Mapping[str, Call], target: float) -> Row:
    times, (name,) = race({"roccvx": ours, **peer}), peer
    return Row(job, times["roccvx"], name, times[name], target)


def _against_r(job: str, ours: Call, peer: tuple, target: float | None) -> Row:
    return Row(job, race({"roccvx": ours})["roccvx"], peer[0], r_milliseconds(*peer), target)


def _point(labels: np.ndarray, scores: np.ndarray, method: str) -> object:
    return roccvx.fit(labels, scores, method=method).operating_point(roccvx.Youden())


def _point_intervals(labels: np.ndarray, scores: np.ndarray, method: object) -> object:
    curve = roccvx.fit(labels, scores, method=method)
    return curve.bootstrap(RESAMPLES, rng=0).operating_point(roccvx.Youden())


def _python(*arguments: str) -> Call:
    return _command(sys.executable, "-c", *arguments)


def _roccvx(*arguments: str) -> Call:
    return _command(
        shutil.which("roccvx", path=Path(sys.executable).parent) or "roccvx", *arguments
    )


def _command(*words: str) -> Call:
    return partial(subprocess.run, words, check=True, capture_output=True)
