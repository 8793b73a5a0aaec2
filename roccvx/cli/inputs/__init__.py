"""From the columns of a table to detectors: one module for each kind of input."""
