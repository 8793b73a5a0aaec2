"""The former home of `cumulative`."""

from roccvx.data.cumulative import from_top, per_cell

__all__ = ["from_top", "per_cell"]
