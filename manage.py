#!/usr/bin/env python
"""The `shamra` command, from a checkout."""

from shamra.cli import main

if __name__ == "__main__":
    main()
