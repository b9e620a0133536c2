"""`python -m infogeo_sym` is the `infogeo` command."""

import sys

from infogeo_sym.cli import main

if __name__ == "__main__":
    sys.exit(main())
