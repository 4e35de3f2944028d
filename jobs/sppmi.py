"""`lexweave sppmi` as a spark-submit job."""

import sys

from lexweave.cli import run_and_exit

if __name__ == "__main__":
    run_and_exit(["sppmi", *sys.argv[1:]])
