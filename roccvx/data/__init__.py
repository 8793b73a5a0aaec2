"""Validated input, and the summaries of it that methods see."""
