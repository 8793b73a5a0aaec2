"""The questions that a `Curve` answers from its path, its scale and its data alone."""
