"""`python -m convexcover`."""

from convexcover.cli import main

main()
