"""Dask collections give the sketch of their rows, also on a real cluster."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster

from experiments import billion
from roccvx import InputError, Sketch
from roccvx.distributed import sketch

RNG = np.random.default_rng(0)
LABELS = RNG.random(400_000) < 0.3
SCORES = RNG.normal(LABELS)
TABLE = pd.DataFrame(
    {"state": np.where(LABELS, "ill", "well")[:999], "score": SCORES[:999], "n": np.arange(999) % 3}
)


def merged():
    labels = pd.DataFrame({"key": range(999), "y": LABELS[:999], "other": 0})
    scores = pd.DataFrame({"key": range(999), "s": SCORES[:999]})[::-1].reset_index(drop=True)
    return dd.from_pandas(labels, npartitions=4).merge(dd.from_pandas(scores, npartitions=3))


def test_arrays_and_parquet_on_a_cluster(tmp_path):
    dd.from_pandas(TABLE, npartitions=5).to_parquet(tmp_path / "scores")
    frame = dd.read_parquet(tmp_path / "scores")
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    )
    with cluster, Client(cluster):
        arrays = sketch(da.from_array(LABELS, chunks=70_000), da.from_array(SCORES, chunks=45_000))
        columns = sketch(frame.state, frame.score, pos_label="ill")
        joined = merged()
        with pytest.raises(InputError, match="shuffled or persisted separately"):
            sketch(joined.y.values, joined.s.values)
        with pytest.raises(InputError, match="shuffled or persisted separately"):
            sketch(joined.y, joined.map_partitions(lambda part: part.s))
    assert arrays.auc() == Sketch().update(LABELS, SCORES).auc()
    assert columns.auc() == Sketch().update(LABELS[:999], SCORES[:999]).auc()


def test_filtered_collections_with_every_option():
    frame = dd.from_pandas(TABLE.assign(score=TABLE.score.where(TABLE.score < 2)), npartitions=6)
    frame = frame[frame.n > 0]
    rows = frame.compute()
    expected = Sketch(pos_label=False, direction="lower")
    expected.update(rows.state == "ill", rows.score, counts=rows.n, nan_policy="omit")
    columns = (frame.state == "ill").astype(bool), frame.score, frame.n
    for labels, scores, counts in columns, [column.to_dask_array() for column in columns]:
        found = sketch(
            labels, scores, pos_label=False, direction="lower", counts=counts, nan_policy="omit"
        )
        assert (repr(found), found.auc()) == (repr(expected), expected.auc())


def test_rows_that_may_not_match_are_refused():
    frame = dd.from_pandas(TABLE, npartitions=3)
    backwards = dd.from_pandas(TABLE[::-1], npartitions=3, sort=False)
    for labels, scores, message in [
        (da.ones(5), da.ones(6), "5 rows"),
        (da.ones(5), da.ones((5, 2)), "shape"),
        (frame.state, da.ones(999), "columns of one"),
        (frame.state, frame.repartition(npartitions=2).score, "partitioned differently"),
        (frame.state, backwards.score, "partitioned differently"),
    ]:
        with pytest.raises(InputError, match=message):
            sketch(labels, scores, pos_label="ill")


def test_columns_from_one_run_of_a_merge_line_up():
    frame, expected = merged(), Sketch().update(LABELS[:999], SCORES[:999]).auc()
    kept, matrix = frame.persist(), frame[["y", "s"]].astype(float).values
    for pair in (frame.y, frame.s), (kept.y.values, kept.s.values), (matrix[:, 0], matrix[:, 1]):
        assert sketch(*pair).auc() == expected


@pytest.mark.parametrize(
    "parted",
    [
        lambda frame: (frame.y.values, frame.s.values),
        lambda frame: (frame.y.persist(), frame.s),
        lambda frame: (frame.y.persist(), frame.s.persist()),
        lambda frame: (frame.y.values.persist(), frame.s.values.persist()),
        lambda frame: (frame.y.compute().to_numpy(), frame.s.to_dask_array(lengths=True)),
        lambda frame: (frame.y, frame.map_partitions(lambda part: part.s)),
    ],
)
def test_columns_from_two_runs_of_a_merge_are_refused(parted):
    with pytest.raises(InputError, match="shuffled or persisted separately"):
        sketch(*parted(merged()))


def test_the_billion_study_runs(capsys):
    billion.main(["--quick"])
    assert "| peak resident memory |" in capsys.readouterr().out
