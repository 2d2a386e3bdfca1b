"""Writing to the terminal."""

import sys


def say(message: str) -> None:
    """Tell the user something, apart from the results on standard output."""
    print(message, file=sys.stderr)
