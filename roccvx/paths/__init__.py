"""Curves as functions of the position along the cells, for a batch of fits at once."""
