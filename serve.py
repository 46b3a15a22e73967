"""Serves the demo. Further flags of `steadychat serve` may follow."""

import sys

from steadychat.cli import main

if __name__ == "__main__":
    main(["serve", "--demo", *sys.argv[1:]])
