"""Commands for those who write shapes."""


def list_shapes() -> None:
    """Show the installed representations, their traits and their fast paths."""
    from convexcover.registry import representations

    for name in representations():
        print(name)
