"""Studies and benchmarks. Each is one seeded command, with a --quick form."""
