"""A representation's options, which are its attrs or dataclass fields."""

import dataclasses
from typing import Any

import attrs

from convexcover.protocol import Representation


def options_of(representation: Any) -> dict[str, Any]:
    """Return the fields of `representation`, but for its name and traits."""
    fields = {}
    if attrs.has(type(representation)):
        fields = {f.alias: f.name for f in attrs.fields(type(representation)) if f.init}
    elif dataclasses.is_dataclass(representation):
        fields = {f.name: f.name for f in dataclasses.fields(representation) if f.init}
    return {
        option: getattr(representation, field)
        for option, field in fields.items()
        if option not in ("name", "traits")
    }


def with_options(representation: Any, options: dict[str, Any]) -> Representation:
    """Return `representation` with these options: a copy, if that changes any."""
    known = options_of(representation)
    if unknown := sorted(options.keys() - known.keys()):
        others = ", ".join(known) or "none, as it has no attrs or dataclass fields"
        raise ValueError(
            f"Representation {representation.name!r} has no option {unknown[0]!r}. "
            f"Its options are: {others}."
        )
    if all(value is known[name] for name, value in options.items()):
        return representation
    if attrs.has(type(representation)):
        return attrs.evolve(representation, **options)
    return dataclasses.replace(representation, **options)
