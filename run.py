"""The same as `aeroprog run`."""

import sys

from aeroprog.cli import main

if __name__ == "__main__":
    main(["run", *sys.argv[1:]])
