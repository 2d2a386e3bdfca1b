"""What a description prints, and what it leaves to its tables."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from convexcover.estimators.insight import lists
from convexcover.estimators.insight.layout import Section
from convexcover.wording import counted, shortened

if TYPE_CHECKING:
    from convexcover.estimators.base import RegionClassifier
    from convexcover.estimators.insight.description import Description

#: The most that are printed. With `max_regions=None`, only the overlaps are cut short.
MOST_CONDITIONS, MOST_CHARACTERS, MOST_CLASSES, MOST_FEATURES, MOST_OVERLAPS = 12, 280, 30, 10, 5
#: In more dimensions a volume tells the eye nothing, and it can take seconds to find.
MOST_VOLUME_DIMENSIONS = 4


def outline(description: "Description") -> list[Section]:
    """Choose what to print."""
    model, summary = description.model, description.model.summary_
    title = (
        f"{type(model).__name__}: "
        f"{counted(model.n_regions_, f'{model.representation_.name} region')} for "
        f"{counted(len(model.classes_), 'class')}, from "
        f"{counted(summary.class_rows.sum(), 'row')} and {counted(model.n_features_in_, 'column')}"
    )
    offered = summary.class_offered.sum()
    sampled = f"Members and shares of rows refer to the sample of {offered:,} that was covered."
    shown = _shown(description)
    sections = [
        Section(title, notes=(sampled,) * int(offered < summary.class_rows.sum())),
        _classes(description),
        _regions(description, shown),
        _features(description),
        _overlaps(description, shown),
    ]
    return [each for each in sections if each.table is None or len(each.table)]


def _shown(description: "Description") -> list[int]:
    """Choose the largest regions, each class's first before any second, and group them.

    Of a list, choose the first rules and the last.
    """
    model = description.model
    if lists.is_list(model):
        *rules, default = range(model.n_regions_)
        return [*rules[: (description.max_regions or model.n_regions_) - 1], default]
    regions = pd.DataFrame({"label": model.region_labels_})
    regions["size"] = -model.region_sizes_
    regions["is_extra"] = regions.sort_values("size", kind="stable").duplicated("label")
    kept = regions.sort_values(["is_extra", "size"])[: description.max_regions]
    return kept.sort_values(["label", "size"]).index.tolist()


def _classes(description: "Description") -> Section:
    table = description.classes.reset_index()
    shares = ["singletons", "largest", "covered"]
    table[shares] = table[shares].map("{:.0%}".format)
    table = table.rename(columns={"largest": "in largest", "for_90": "regions for 90%"})
    shown = table[:MOST_CLASSES] if description.max_regions else table
    notes = _more(len(table) - len(shown), "class")
    return Section("Classes", shown.astype(str), notes=notes)


def _regions(description: "Description", shown: list[int]) -> Section:
    model, words = description.model, description.words
    dimension = model.summary_.class_means.shape[1]
    quantities = ["diameter", "volume"][: 1 + (dimension <= MOST_VOLUME_DIMENSIONS)]
    clipped = _clipped if description.max_regions else list
    entries = []
    for index in shown:
        sizes = {quantity: description.measure(index, quantity) for quantity in quantities}
        facts = [counted(len(model.region_members_[index]), "member")]
        facts += [f"{quantity} {size:.3g}" for quantity, size in sizes.items() if size > 0]
        conditions = clipped(description.conditions(index))
        if left_out := description.rules.n_left_out(index):
            conditions.append(f"(and bounds on {counted(left_out, 'more column')})")
        entries.append((_heading(model, index, ", ".join(facts)), conditions))

    # The last rule of a list stays last.
    place = len(shown) - lists.is_list(model)
    noun = "rule" if lists.is_list(model) else "region"
    entries[place:place] = [(more, []) for more in _more(model.n_regions_ - len(shown), noun)]

    if "axis" in words.jargon:
        axes = [f"axis {n} = {words.linear(row, 0)}" for n, row in enumerate(np.eye(dimension), 1)]
        entries.append(("The axes mix the columns:", clipped(axes)))
    return Section(
        f"{noun.title()}s", entries=tuple(entries), notes=tuple(_how_to_read(description))
    )


def _how_to_read(description: "Description") -> Iterator[str]:
    model, embedding = description.model, description.model.embedding_
    if lists.is_list(model):
        rest = "" if lists.catch_all(model).any() else ", or else the nearest"
        yield f"The first rule that covers a row decides{rest}."
    if description.rules.are_short:
        yield (
            "Only the bounds that keep out the other classes' regions are shown. The rest count "
            "too, in the distance of a row that lies in no region."
        )
    if getattr(model, "best_params_", vars(model)).get("thin"):
        yield "The regions are thinned, so some members may lie a little outside them."
    is_raw = all((scale.origin, scale.unit) == (0, 1) for scale in embedding.scales)
    if not is_raw or embedding.metric or embedding.codebooks:
        yield (
            "Values of columns are in their own units. Distances, diameters and volumes are in "
            "the model's scaled units."
        )
    if apart := description.words.gaps_apart:
        names = [embedding.schema.names[embedding.schema.numeric[slot]] for slot in apart]
        fills = [f"{name} = {fill:.6g}" for name, fill in zip(names, apart.values(), strict=True)]
        yield f"In centres and equations, a missing cell counts as {shortened(fills)}."
    if "scaled" in description.words.jargon:
        yield "scaled(column) rises with the column, half by value and half by rank."


def _heading(model: "RegionClassifier", index: int, facts: str) -> str:
    name = model.region_classes_[index]
    if not lists.is_list(model):
        return f"Region {index} ({facts}): {name}"
    return (
        f"Rule {index} ({facts}): {name} {'by default' if lists.catch_all(model)[index] else 'if'}"
    )


def _features(description: "Description") -> Section:
    shares = description.features["importance"]
    shown = shares[shares >= 0.005][:MOST_FEATURES] if description.max_regions else shares
    table = shown.map("{:.0%}".format).reset_index().astype(str)
    notes = _more(len(shares) - len(shown), "column")
    return Section("Columns that keep the classes apart", table, notes=notes)


def _overlaps(description: "Description", shown: list[int]) -> Section:
    table = description.overlaps_among(shown).rename(columns={"shared": "shared rows"})
    notes = _more(len(table) - MOST_OVERLAPS, "pair")
    return Section("Regions above that share rows", table[:MOST_OVERLAPS].astype(str), notes=notes)


def _more(count: int, noun: str) -> tuple[str, ...]:
    return (f"… and {counted(count, f'more {noun}')}.",) if count > 0 else ()


def _clipped(conditions: list[str]) -> list[str]:
    cut = [
        text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS].rsplit(" ", 1)[0] + " …"
        for text in conditions[: MOST_CONDITIONS + 1]
    ]
    if len(conditions) > len(cut):
        cut[-1] = f"… and {len(conditions) - MOST_CONDITIONS:,} more lines"
    return cut
