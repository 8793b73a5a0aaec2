"""One file a method: its options, and the fitter that they make of a sample."""
