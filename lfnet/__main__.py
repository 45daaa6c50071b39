"""`python -m lfnet` is the `lfnet` command."""

from lfnet.cli.app import main

if __name__ == "__main__":
    raise SystemExit(main())
