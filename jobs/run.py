"""`lexweave run` as a spark-submit job."""

import sys

from lexweave.cli import run_and_exit

if __name__ == "__main__":
    run_and_exit(["run", *sys.argv[1:]])
