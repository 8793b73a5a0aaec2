import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import roc_auc_score

from roccvx import InputError, load_example


def test_wisconsin_is_the_data_in_scikit_learn():
    data, original = load_example("wisconsin"), load_breast_cancer()
    assert (data.pop("diagnosis") == original.target_names[original.target]).all()
    assert list(data) == [name.replace(" ", "_") for name in original.feature_names]
    assert (np.column_stack(list(data.values())) == original.data).all()


def test_hanley_mcneil_gives_the_published_area():
    data = load_example("hanley_mcneil")
    assert np.bincount(data["abnormal"], data["count"]).tolist() == [58, 51]
    area = roc_auc_score(data["abnormal"], data["rating"], sample_weight=data["count"])
    assert round(area, 3) == 0.893


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(InputError, match="'wisconsin', 'hanley_mcneil'"):
        load_example("iris")
