"""The sketch: one result for any partition, bounds that hold, and resolution in the tails."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from roccvx import InputError, Sketch, Target, Youden, auc, auc_interval, fit

ROWS = 600_000
RNG = np.random.default_rng(0)
LABELS, SOME = RNG.random((2, ROWS)) < 0.4
Z = RNG.normal(LABELS)
SHAPES = {
    "normal": lambda: Z,
    "single precision": lambda: Z.astype(np.float32),
    "offset": lambda: 37 + Z / 2,
    "far offset": lambda: 1e9 + Z,
    "about one": lambda: 1 + Z / 1e4,
    "against one": lambda: expit(3 * Z + 20),
    "against zero": lambda: expit(40 * Z - 250),
    "atom at zero": lambda: np.where(SOME, 0, Z),
    "atom at a decimal": lambda: np.where(SOME, 0.35, Z),
    "clipped": lambda: Z.clip(-np.e / 9, np.pi / 3),
    "sentinels": lambda: np.where(SOME, -999, np.where(Z > 2, np.inf, 37 + Z)),
    "integers": lambda: (1e7 * Z).astype(np.int64),
}


def hidden_tie():
    """A heavy tie that shares its bin with a score on either side."""
    scores = np.where(SOME, np.pi / 7, Z)
    scores[:2] = np.nextafter(np.pi / 7, [0, 1])
    return scores


HIDDEN = {
    "one tie": hidden_tie,
    "an offset mean": lambda: 37 + hidden_tie() / 2,
    "many means": lambda: np.where(SOME, (30 * Z).round() / (10 * np.pi), Z),
}


def contents(sketch):
    bins = sketch._both_classes()
    return bins.lows.tobytes(), bins.highs.tobytes(), bins.counts.tobytes(), repr(sketch)


@pytest.mark.parametrize("shape", SHAPES)
def test_bounds_are_close_and_hold_the_exact_area(shape):
    scores = SHAPES[shape]()
    bounds = Sketch().update(LABELS, scores).auc()
    assert bounds.low <= auc(LABELS, scores) <= bounds.high < bounds.low + 2e-5
    assert bounds.low <= bounds.estimate <= bounds.high


@pytest.mark.parametrize("shape", HIDDEN)
def test_ties_among_their_neighbours_give_the_same_close_bounds_in_any_order(shape):
    scores = HIDDEN[shape]()
    bounds = Sketch().update(LABELS, scores).auc()
    assert bounds.low <= auc(LABELS, scores) <= bounds.high <= bounds.low + 1e-4
    assert Sketch().update(LABELS, scores, counts=np.ones(ROWS, int)).auc() == bounds
    for order in scores.argsort(), np.random.default_rng(1).permutation(ROWS):
        chunks = np.split(order, [*range(300), 1000, 400_000, 450_000])
        assert sum(Sketch().update(LABELS[rows], scores[rows]) for rows in chunks).auc() == bounds


def test_bounds_hold_where_two_heavy_ties_share_a_bin():
    scores = np.where(SOME, np.where(LABELS, np.nextafter(np.pi / 7, 1), np.pi / 7), Z)
    bounds = Sketch().update(LABELS, scores).auc()
    assert bounds.low < bounds.estimate < auc(LABELS, scores) - 0.05 < bounds.high - 0.05


@pytest.mark.parametrize("shape", ["normal", "clipped", "against one"])
def test_any_order_and_partition_give_the_same_bins(shape):
    scores = SHAPES[shape]()
    whole = contents(Sketch().update(LABELS, scores))
    for order in scores.argsort(), np.random.default_rng(1).permutation(ROWS):
        chunks = np.split(order, [0, 1, 1000, 400_000, 450_000])
        parts = [Sketch().update(LABELS[rows], scores[rows]) for rows in chunks]
        assert contents(sum(pickle.loads(pickle.dumps(parts[::-1])))) == whole
    running = Sketch()
    for rows in np.array_split(order, 300):
        running.update(LABELS[rows], scores[rows])
    assert contents(running) == whole
    assert len(pickle.dumps(running)) < 8.8e6


@given(
    st.lists(st.tuples(st.booleans(), st.floats(allow_nan=False), st.integers(0, 3)), max_size=20),
    st.sampled_from(["higher", "lower"]),
)
def test_few_distinct_scores_are_kept_exactly(rows, direction):
    neighbours = [(False, x, 1) for x in (-0.0, 0.6, 1.7)]
    neighbours += [(True, np.nextafter(x, 2), 1) for x in (0.6, np.nextafter(0.6, 2), 1.7)]
    labels, scores, counts = map(np.array, zip(*rows, *neighbours, strict=True))
    counted = Sketch(direction=direction).update(labels, scores, counts=counts)
    repeated = Sketch(direction=direction).update(labels.repeat(counts), scores.repeat(counts))
    assert contents(counted) == contents(repeated)
    bounds = counted.auc()
    exact = auc(labels.repeat(counts), scores.repeat(counts), direction=direction)
    assert bounds.low == bounds.estimate == bounds.high == exact


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_both_tails_of_probabilities_keep_relative_resolution(direction):
    bins = Sketch(direction=direction).update(LABELS, expit(12 * Z))._both_classes()
    room = np.minimum(abs(bins.lows), 1 - abs(bins.lows))
    assert np.all(bins.highs - bins.lows <= 1e-3 * room)


def test_counts_whose_products_pass_64_bits():
    sketch = Sketch().update([0, 0, 1, 1], [0, 1, 1, 0], counts=[3 * 10**14, 10**14] * 2)
    assert sketch.auc().to_dict() == {"estimate": 0.75, "low": 0.75, "high": 0.75}
    with pytest.raises(InputError, match="limit"):
        sum([sketch] * 12)


def test_the_sampling_interval_is_that_of_the_rows():
    found, exact = Sketch().update(LABELS, Z).auc_interval(), auc_interval(LABELS, Z)
    assert exact.low - 1e-5 < found.low < exact.low < exact.high < found.high < exact.high + 1e-5


@pytest.mark.parametrize(("direction", "sign"), [("higher", 1), ("lower", -1)])
def test_the_fit_is_that_of_the_rows_and_can_be_bootstrapped(direction, sign):
    curve = Sketch(direction=direction).update(LABELS, sign * Z).fit()
    exact = fit(LABELS, sign * Z, direction=direction).operating_point(Youden())
    interval = curve.bootstrap(100, rng=0).operating_point(Youden()).threshold
    assert interval.estimate == pytest.approx(exact.threshold, abs=1e-3)
    assert interval.low < exact.threshold < interval.high < interval.low + 0.05


def test_no_threshold_cuts_a_bin_that_hides_a_tie():
    scores = hidden_tie()
    point = Sketch().update(LABELS, scores).fit().operating_point(Target(max_fpr=0.4))
    called = point.predict(scores)
    assert point.fpr == pytest.approx(called[~LABELS].mean(), abs=2e-3)
    assert point.observed.tp == called[LABELS].sum()


def test_adding_leaves_both_terms_alone():
    first = Sketch().update([0, 1], [1, 2])
    sum([first]).update([0], [3])
    (first + first).update([0], [3])
    assert (first.n_negative, first.auc().estimate) == (1, 1)


@pytest.mark.parametrize(
    ("labels", "scores", "message"),
    [
        (["unsure", "ill"], [1, 2], "'well' in some rows and 'unsure'"),
        (["well", "ill"], [1, np.nan], "missing"),
        (["well", "ill"], [1, 2**53 + 1], "offset"),
    ],
)
def test_a_refused_chunk_changes_nothing(labels, scores, message):
    sketch = Sketch(pos_label="ill").update(["well"], [1]).update(["ill"], [2]).update([], [])
    before = contents(sketch)
    with pytest.raises(InputError, match=message):
        sketch.update(labels, scores)
    assert contents(sketch) == before


def test_unlike_sketches_and_single_classes_are_refused():
    with pytest.raises(InputError, match="direction"):
        Sketch() + Sketch(direction="lower")
    with pytest.raises(InputError, match="positive label"):
        Sketch(pos_label=0) + Sketch().update([0, 1], [1, 2])
    with pytest.raises(InputError, match="no positive cases"):
        Sketch(pos_label="Ill").update(["ill"], [1]).auc()
