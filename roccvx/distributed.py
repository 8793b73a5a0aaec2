"""A `Sketch` of Dask arrays or data frame columns. It needs ``roccvx[distributed]``."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from roccvx.data import checks
from roccvx.data.cases import Direction, NanPolicy
from roccvx.errors import InputError
from roccvx.sketch import Sketch

try:
    import dask
    import dask.array as da
    import dask.dataframe as dd
    import pandas as pd
    from dask.base import tokenize
    from dask.core import istask
except ImportError as error:
    raise ImportError("roccvx.distributed needs Dask: pip install 'roccvx[distributed]'") from error

_FAN_IN = 4
"""Sketches that one task adds. More means fewer merges, and more sketches waiting in memory."""

# Dask's names for what orders rows as they happen to arrive. It has no public way to ask.
_SHUFFLE_TASKS = "diskshuffle|shuffle-transfer|hash-join-transfer"
_FRAME_VALUES = r"\bvalues-"
_ORDERING_STEPS = {"DiskShuffle", "P2PShuffle", "HashJoinP2P", "FromGraph"}


def sketch(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: object = None,
    neg_label: object = None,
    direction: Direction = "higher",
    counts: Any = None,
    nan_policy: NanPolicy = "raise",
) -> Sketch:
    """Sketch each chunk where it lies and add the sketches in a tree, on Dask's current scheduler.

    Parameters
    ----------
    y_true, y_score : Dask arrays of shape (n,), or columns of one Dask data frame
        Labels and scores.
    pos_label, neg_label, direction : optional
        As in `roccvx.auc`.
    counts : Dask array of shape (n,), or a column of the same data frame, optional
        How many cases each row stands for.
    nan_policy : {"raise", "omit"}
        Whether to refuse rows with a missing value or drop them.

    Returns
    -------
    Sketch
        The same as if it had been updated with all the rows.

    Raises
    ------
    InputError
        If the rows of the columns may not line up: a merge, sort or shuffle orders them anew each
        time that it runs, so all columns must come from one run of it.

    Examples
    --------
    >>> labels = da.from_array([0, 0, 1, 1], chunks=2)
    >>> sketch(labels, da.from_array([1, 3, 2, 4], chunks=3)).auc().estimate
    0.75
    """
    checks.choice("direction", direction, ("higher", "lower"))
    checks.choice("nan_policy", nan_policy, ("raise", "omit"))
    columns = {"y_true": y_true, "y_score": y_score} | (
        {} if counts is None else {"counts": counts}
    )

    def leaf(labels: Any, scores: Any, repeats: Any = None) -> Sketch:
        empty = Sketch(pos_label=pos_label, neg_label=neg_label, direction=direction)
        return empty.update(labels, scores, counts=repeats, nan_policy=nan_policy)

    framed = any(isinstance(column, dd.Series | dd.DataFrame) for column in columns.values())
    level = (_from_partitions if framed else _from_blocks)(leaf, columns)
    while len(level) > 1:
        level = [
            dask.delayed(sum)(level[at : at + _FAN_IN]) for at in range(0, len(level), _FAN_IN)
        ]
    result: Sketch = level[0].compute()
    return result


def _from_blocks(leaf: Callable[..., Sketch], columns: dict[str, Any]) -> list[Any]:
    arrays = {name: da.asarray(column) for name, column in columns.items()}
    for name, array in arrays.items():
        if array.ndim != 1:
            raise InputError(f"{name} has shape {array.shape}; pass a single column of values")
    _check_one_order({name: _array_orderings(array) for name, array in arrays.items()})
    scores, blocks = arrays["y_score"], []
    for name, array in arrays.items():
        if array.size == scores.size:
            array = array.rechunk(scores.chunks)
        # After a filter the sizes are NaN, and only the chunks themselves can be compared.
        elif not pd.isna(array.size + scores.size) or array.numblocks != scores.numblocks:
            raise InputError(
                f"{name} has {array.size} rows in {array.npartitions} chunks, but y_score has "
                f"{scores.size} in {scores.npartitions}; pass one value a row, after "
                "compute_chunk_sizes() if a size is unknown"
            )
        # Optimising each column alone would repeat the work that they share.
        blocks.append(array.to_delayed(optimize_graph=False))
    return [dask.delayed(leaf)(*chunks) for chunks in zip(*blocks, strict=True)]


def _from_partitions(leaf: Callable[..., Sketch], columns: dict[str, Any]) -> list[Any]:
    for name, column in columns.items():
        if not isinstance(column, dd.Series):
            raise InputError(
                f"{name} is a {type(column).__name__}; pass columns of one Dask data frame"
            )
    if len({column.npartitions for column in columns.values()}) > 1:
        raise _unaligned()
    boxed = dd.map_partitions(
        partial(_boxed, leaf), *columns.values(), meta=(None, object), align_dataframes=False
    )
    # The optimiser may give each column a shuffle of its own, so look at the plan that will run.
    inputs = boxed.optimize(fuse=False).expr.dependencies()
    _check_one_order({name: _frame_orderings(x) for name, x in zip(columns, inputs, strict=True)})
    return [dask.delayed(sum)(partition) for partition in boxed.to_delayed()]


def _boxed(leaf: Callable[..., Sketch], *columns: Any) -> Any:
    if not all(column.index.equals(columns[0].index) for column in columns):
        raise _unaligned()
    return pd.Series([leaf(*columns)], dtype=object)


def _array_orderings(array: Any) -> set[str]:
    """The shuffles behind an array, and the frames' columns that were persisted on their own."""
    names = {(key[0] if type(key) is tuple else key, istask(x)) for key, x in array.dask.items()}
    return {
        name
        for name, to_run in names
        if re.search(_SHUFFLE_TASKS if to_run else _FRAME_VALUES, str(name))
    }


def _frame_orderings(expression: Any) -> set[str]:
    """The shuffles behind a column, and the persisted frames, whose history is unknown."""
    return {tokenize(x) for x in expression.walk() if type(x).__name__ in _ORDERING_STEPS}


def _check_one_order(orderings: dict[str, set[str]]) -> None:
    for name, found in orderings.items():
        if found != orderings["y_score"]:
            raise InputError(
                f"{name} and y_score were shuffled or persisted separately, and a merge or sort "
                "orders rows anew each time that it runs; pass columns of one data frame, as in "
                "sketch(frame.y, frame.s), or persist the whole frame first"
            )


def _unaligned() -> InputError:
    return InputError("the columns are partitioned differently; join them in one data frame first")
