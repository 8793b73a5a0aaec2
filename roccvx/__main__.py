"""``python -m roccvx`` is the ``roccvx`` command."""

from roccvx.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
