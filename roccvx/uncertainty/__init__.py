"""How sure an estimate is: intervals, tests, the bootstrap and bands."""
