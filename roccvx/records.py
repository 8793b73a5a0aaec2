"""Results as plain data, fit for strict JSON."""

import dataclasses
import math
from typing import Any

import numpy as np

from roccvx.errors import InputError

FORMAT_VERSION = 2
"""Since format 2, a point on ratings has its rule's rates, and the latent point's beside them."""


def plain(value: Any) -> Any:
    """`value` as dicts, lists, strings, finite numbers and None. Infinities become strings."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = (field.name for field in dataclasses.fields(value) if field.name[0] != "_")
        value = {name: getattr(value, name) for name in names}
    elif isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind == "f":
        items = value.tolist()
        for index in np.flatnonzero(~np.isfinite(value)):
            items[index] = plain(items[index])
        return items
    elif isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    return getattr(value, "__name__", None) or str(value)


def versioned(result: Any) -> dict[str, Any]:
    """A dataclass or dict as plain data, headed by the version of the format."""
    return {"format_version": FORMAT_VERSION, **plain(result)}


def number(name: str, value: Any) -> Any:
    """A number, or None, as it was before `plain`."""
    if value in ("inf", "-inf"):
        return float(value)
    if value is not None and (type(value) not in (int, float) or value != value):
        raise InputError(f"{name}={value!r} is not a number")
    return value


def check_version(record: Any) -> None:
    """Refuse what is not a saved result, or comes from a later release."""
    version = record.get("format_version") if isinstance(record, dict) else None
    if not isinstance(version, int):
        raise InputError("the record has no format_version; pass what to_dict() returned")
    if version > FORMAT_VERSION:
        raise InputError(
            f"the record has format_version={version}, and this release reads up to "
            f"{FORMAT_VERSION}; upgrade roccvx"
        )
