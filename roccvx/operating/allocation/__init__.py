"""Thresholds for several groups under shared limits: a linear program, and its rounding."""
