"""`lexweave demo` as a spark-submit job."""

import sys

from lexweave.cli import main

if __name__ == "__main__":
    sys.exit(main(["demo", *sys.argv[1:]]))
