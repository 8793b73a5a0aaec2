"""``python -m roccvx`` is the ``roccvx`` command."""

from roccvx.cli import program

if __name__ == "__main__":
    raise SystemExit(program())
