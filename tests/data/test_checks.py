"""Single arguments: what passes, and what the refusal says."""

import numpy as np
import pytest

from roccvx import InputError
from roccvx.data import checks


def test_good_values_come_back_as_plain_numbers():
    assert type(checks.finite("x", np.float32(2))) is float
    assert checks.probability("x", 1, ends=True) == 1
    assert checks.span("x", np.array([0, 0.5])) == (0, 0.5)
    assert type(checks.whole("x", np.int8(3), 1)) is int
    assert checks.floats("x", [[0, 1]], 0, 1).tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("check", "arguments", "message"),
    [
        (checks.finite, [np.nan], "not a finite number"),
        (checks.finite, [10**400], "not a finite number"),
        (checks.finite, [True], "not a finite number"),
        (checks.finite, ["1"], "not a finite number"),
        (checks.probability, [95], "strictly between 0 and 1"),
        (checks.probability, [0], "strictly between 0 and 1"),
        (checks.span, [0.5], "not a range"),
        (checks.span, [(0.5, 0.1)], "backwards"),
        (checks.whole, [2.0, 1], "at least 1"),
        (checks.whole, [6, 1, 5], "from 1 to 5"),
        (checks.floats, [[0.5, 2], 0, 1], "2.0; pass numbers from 0 to 1"),
        (checks.floats, [[np.nan]], "nan"),
        (checks.choice, [None, ["a"]], "one of 'a'"),
    ],
)
def test_refusals_name_the_argument(check, arguments, message):
    with pytest.raises(InputError, match=f"^prior.*{message}"):
        check("prior", *arguments)
