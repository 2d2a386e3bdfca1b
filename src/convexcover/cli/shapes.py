"""Commands that list and verify shapes."""

from typing import Annotated

import typer

from convexcover.cli.options import shape_from
from convexcover.cli.terminal import show
from convexcover.wording import aligned


def list_shapes() -> None:
    """Show the installed representations, their traits and their fast paths."""
    import attrs

    from convexcover import protocol
    from convexcover.registry import representations

    fast_paths = {
        "grower": protocol.Growable,
        "feasible_sets": protocol.Enumerable,
        "locator": protocol.Locatable,
    }
    rows = [("name", "traits", "fast paths")]
    for name, shape in sorted(representations().items()):
        traits = [trait for trait, kept in attrs.asdict(protocol.traits_of(shape)).items() if kept]
        paths = [path for path, kind in fast_paths.items() if isinstance(shape, kind)]
        rows.append((name, ", ".join(traits) or "-", ", ".join(paths) or "-"))
    print("\n".join(aligned(rows, n_left=3)))


def verify(
    shape: Annotated[str, typer.Argument(help="An installed name, or module:object.")],
    seed: Annotated[int, typer.Option(help="Another seed tries other inputs.")] = 0,
    examples: Annotated[int, typer.Option(help="About how many inputs each law gets.")] = 100,
    law: Annotated[list[str] | None, typer.Option(help="Try only this law. May repeat.")] = None,
    expect_failure: Annotated[
        list[str] | None,
        typer.Option(metavar="LAW=REASON", help="Show this law's failure, but pass. May repeat."),
    ] = None,
    time_limit: Annotated[
        float, typer.Option(help="The seconds that one law may spend on one input.")
    ] = 60,
) -> None:
    """Check a representation against the laws. The exit status is 1 if one fails."""
    from convexcover.verify import Interrupted, check_representation

    try:
        report = check_representation(
            shape_from(shape),
            seed=seed,
            examples=examples,
            laws=law or None,
            expected_failures=dict(each.partition("=")[::2] for each in expect_failure or []),
            time_limit=time_limit,
            verbose=True,
        )
    except Interrupted as interruption:
        show(str(interruption.report))
        raise
    show(str(report))
    if not report.ok:
        raise typer.Exit(1)
