"""`python -m procsim` is the command."""

import sys

from procsim.cli import main

if __name__ == "__main__":
    sys.exit(main())
