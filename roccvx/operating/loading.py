"""Reading saved decisions back from JSON data."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from roccvx import records
from roccvx.errors import InputError


@contextmanager
def reading(record: Any, what: str) -> Iterator[None]:
    """Check a record's version, and turn any fault in its fields into one message."""
    records.check_version(record)
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"the record is not a whole {what} ({error}); pass what to_dict() returned"
        ) from error


def arrays(record: dict[str, Any]) -> dict[str, Any]:
    """A flat record's fields, with each list as an array of floats."""
    return {
        name: np.array(value, np.float64) if isinstance(value, list) else value
        for name, value in record.items()
        if name != "format_version"
    }
