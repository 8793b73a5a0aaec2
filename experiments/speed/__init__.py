"""The speed benchmark: roccvx and its peers in turn, in one run, on the same arrays."""
