"""The cases of a comparison: one detector, two on the same rows, or two on independent samples."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from roccvx.data import checks
from roccvx.data.cases import Cases, Direction, LeftOut, read_paired
from roccvx.errors import InputError

Twins: TypeAlias = tuple[ArrayLike | None, ArrayLike | None]
"""An argument of the first sample, and the one with the suffix ``_b``."""


@dataclass(frozen=True, slots=True)
class Design:
    """Each detector's cases, and the rows left out of them all."""

    detectors: list[Cases]
    left_out: LeftOut


def read_design(
    labels: tuple[ArrayLike, ArrayLike | None],
    scores: tuple[ArrayLike, ArrayLike | None],
    directions: tuple[Direction, Direction | None],
    *,
    counts: Twins,
    sample_weight: Twins,
    groups: Twins,
    **shared: Any,
) -> Design:
    """Validate the arguments that `compare_auc` and `compare_curves` have in common."""
    (y_true, y_true_b), (score_a, score_b), (direction, direction_b) = labels, scores, directions
    for name, value in ("y_true_b", y_true_b), ("direction_b", direction_b):
        if score_b is None and value is not None:
            raise InputError(f"{name} belongs to a second detector; pass score_b too, or drop it")
    direction_b = direction if direction_b is None else direction_b
    checks.choice("direction", direction, ("higher", "lower"))
    checks.choice("direction_b", direction_b, ("higher", "lower"))
    columns = {"counts": counts, "sample_weight": sample_weight, "groups": groups}
    for name, (ours, theirs) in columns.items():
        if theirs is not None and y_true_b is None:
            raise InputError(f"{name}_b belongs to a second sample; pass y_true_b too, or drop it")
        if y_true_b is not None and (ours is None) != (theirs is None):
            raise InputError(
                f"with y_true_b each sample has its own rows; pass {name} and {name}_b"
            )

    def read(sample: int, y: ArrayLike, **detectors: ArrayLike) -> list[Cases]:
        own = {name: twins[sample] for name, twins in columns.items()}
        return read_paired(y, detectors, direction=direction, **own, **shared)  # type: ignore[arg-type]

    if score_b is None:
        (a,) = read(0, y_true, score_a=score_a)
        return Design([a], a.left_out)
    if y_true_b is None:
        a, b = read(0, y_true, score_a=score_a, score_b=score_b)
        return Design([a, replace(b, direction=direction_b)], a.left_out)
    (a,) = read(0, y_true, score_a=score_a)
    try:
        (b,) = read(1, y_true_b, score_b=score_b)
    except InputError as error:
        raise InputError(f"in the sample of y_true_b and score_b: {error}") from None
    return Design([a, replace(b, direction=direction_b)], a.left_out.plus(b.left_out))
