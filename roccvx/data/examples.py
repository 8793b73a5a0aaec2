"""Real data sets to try the package on."""

import csv
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Literal, get_args

import numpy as np

from roccvx.arrays import Numbers
from roccvx.data import checks

ExampleName = Literal["wisconsin", "hanley_mcneil"]


def load_example(name: ExampleName) -> dict[str, Numbers]:
    """Load a data set that ships with the package.

    Parameters
    ----------
    name : {"wisconsin", "hanley_mcneil"}
        ``"wisconsin"`` has 569 breast masses: ``diagnosis`` (``"malignant"`` or ``"benign"``) and
        30 measurements of their cell nuclei, from ``mean_radius`` to ``worst_fractal_dimension``.
        It is the Breast Cancer Wisconsin (Diagnostic) set of W. Wolberg, O. Mangasarian, N. Street
        and W. Street (UCI Machine Learning Repository, CC BY 4.0), as scikit-learn ships it.

        ``"hanley_mcneil"`` has 109 CT images in ten rows: ``abnormal`` (0 or 1), a reader's
        ``rating`` from 1 to 5, and the ``count`` of images. It is table 1 of J. Hanley and
        B. McNeil, Radiology 143 (1982).

    Returns
    -------
    dict of str to ndarray
        The columns by name, ready for ``pandas.DataFrame``.

    Examples
    --------
    >>> data = load_example("wisconsin")
    >>> int((data["diagnosis"] == "malignant").sum()), data["mean_radius"].shape
    (212, (569,))
    """
    header, *rows = csv.reader(example_file(name).read_text(encoding="ascii").splitlines())
    columns = dict(zip(header, np.array(rows).T, strict=True))
    dtype = np.float64 if name == "wisconsin" else np.int64
    return {
        key: cells.copy() if key == "diagnosis" else cells.astype(dtype)
        for key, cells in columns.items()
    }


def example_file(name: ExampleName) -> Traversable:
    """The CSV file that holds an example."""
    checks.choice("name", name, get_args(ExampleName))
    return files("roccvx.data") / "example_files" / f"{name}.csv"
