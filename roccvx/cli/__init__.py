"""The ``roccvx`` command. Only the parser loads before the arguments are known to be good."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from roccvx.cli.parser import parse
from roccvx.errors import InfeasibleError, InputError, SolverError

_BAD_INPUT, _FAILED, _INTERRUPTED, _PIPE_CLOSED = 2, 1, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = parse(sys.argv[1:] if argv is None else argv)
        module = options.command if options.command in ("apply", "plan") else "run"
        import_module(f"{__name__}.{module}").run(options)
        sys.stdout.flush()
    except (InputError, InfeasibleError) as error:
        return _stop(str(error), _BAD_INPUT)
    except SolverError as error:
        return _stop(str(error), _FAILED)
    except MemoryError:
        return _stop("out of memory; --stream reads a file a part at a time", _FAILED)
    except BrokenPipeError:
        # Python would complain when it flushes the closed pipe on leaving.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except OSError as error:
        return _stop(str(error), _BAD_INPUT)
    except KeyboardInterrupt:
        return _stop("interrupted", _INTERRUPTED)
    return 0


def program() -> int:
    """`main`, for a process that ends with it."""
    status = main()
    gc.freeze()  # collecting the libraries' objects at exit would take a tenth of a small job
    return status


def _stop(message: str, status: int) -> int:
    print("roccvx: error:", *message.splitlines(), file=sys.stderr)
    return status
