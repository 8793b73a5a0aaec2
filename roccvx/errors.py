"""The three ways in which roccvx refuses to give an answer."""


class InputError(ValueError):
    """An argument cannot be used. The message names it, its value and the remedy."""


class InfeasibleError(ValueError):
    """No threshold, or no curve, meets the limits that were asked for."""


class SolverError(RuntimeError):
    """A solver failed, or its answer did not pass the accuracy check."""
