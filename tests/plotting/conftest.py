"""A fitted marker, and ways to read back what was drawn."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import roccvx


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="session")
def scores():
    rng = np.random.default_rng(0)
    return {"negatives": rng.normal(0, 1, 300), "positives": rng.normal(1.5, 1.2, 200)}


@pytest.fixture(scope="session")
def curve(scores):
    return roccvx.fit_scores(**scores)


@pytest.fixture(scope="session")
def boot(curve):
    return curve.bootstrap(60, rng=0)


@pytest.fixture(scope="session")
def bayes():
    return roccvx.Bayes(0.2, roccvx.Gains.from_costs(fp=1, fn=3))


@pytest.fixture
def drawn(ax):
    """The x and y of the one line or polygon whose label starts with some text."""

    def find(text):
        (artist,) = (a for a in [*ax.lines, *ax.patches] if a.get_label().startswith(text))
        return (artist.get_xydata() if artist in ax.lines else artist.get_xy()).T

    return find
