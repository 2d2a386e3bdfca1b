"""What a description prints, and what it leaves to its tables."""

import re
from collections.abc import Iterator
from itertools import accumulate

import numpy as np
import pandas as pd

from convexcover.insight.layout import Section
from convexcover.insight.tables import Tables
from convexcover.model.cover_model import CoverModel
from convexcover.model.decisions import DecisionList
from convexcover.wording import counted, shortened

#: The most that are printed. With `max_regions=None`, only the overlaps are cut short.
MOST_CONDITIONS, MOST_CHARACTERS, MOST_CLASSES, MOST_FEATURES, MOST_OVERLAPS = 12, 280, 30, 10, 5
#: A rule that must be cut anyway shows only about this many characters.
EXCERPT = 600
#: In more dimensions a volume tells the eye nothing, and it can take seconds to find.
MOST_VOLUME_DIMENSIONS = 4


def sections(description: Tables) -> list[Section]:
    """Choose what to print."""
    model, summary = description.model, description.model.summary
    classes = "" if model.is_envelope else f" for {counted(len(model.classes), 'class')}"
    title = (
        f"{description.title}: "
        f"{counted(len(model.regions), f'{model.representation.name} region')}{classes}, from "
        f"{counted(summary.class_rows.sum(), 'row')} and "
        f"{counted(len(model.schema.names), 'column')}"
    )
    n_sampled = summary.class_sampled.sum()
    sampled = f"Members and shares of rows refer to the sample of {n_sampled:,} that was covered."
    shown = _shown(description)
    notes = (sampled,) * int(n_sampled < summary.class_rows.sum())
    if model.is_envelope:
        return [
            Section(title, notes=(*_flagging(description), *notes)),
            _regions(description, shown),
        ]
    parts = [
        Section(title, notes=notes),
        _classes(description),
        _regions(description, shown),
        _features(description),
        _overlaps(description, shown),
    ]
    return [each for each in parts if each.table is None or len(each.table)]


def _shown(description: Tables) -> list[int]:
    """Choose the largest regions, each class's first before any second, and group them.

    Of a list, choose the first rules and the last.
    """
    model = description.model
    if _is_list(model):
        *rules, default = range(len(model.regions))
        return [*rules[: (description.max_regions or len(model.regions)) - 1], default]
    regions = pd.DataFrame({"label": model.labels})
    regions["size"] = -model.sizes
    regions["is_extra"] = regions.sort_values("size", kind="stable").duplicated("label")
    kept = regions.sort_values(["is_extra", "size"])[: description.max_regions]
    return kept.sort_values(["label", "size"]).index.tolist()


def _flagging(description: Tables) -> tuple[str, str]:
    novelty, covered = description.model.summary.novelty, description.classes["covered"].item()
    return (
        f"A row is flagged if it lies more than {novelty.margin:.3g} outside every region, as "
        f"about {100 * novelty.false_alarm:g}% of new good rows do.",
        f"{_percent(covered)} of the training rows are members. The rest are the most isolated.",
    )


def _classes(description: Tables) -> Section:
    table = description.classes.reset_index()
    shares = ["singletons", "largest", "covered"]
    table[shares] = table[shares].map("{:.0%}".format)
    table = table.rename(columns={"largest": "in largest", "for_90": "regions for 90%"})
    shown = table[:MOST_CLASSES] if description.max_regions else table
    notes = _more(len(table) - len(shown), "class")
    return Section("Classes", shown.astype(str), notes=notes)


def _regions(description: Tables, shown: list[int]) -> Section:
    model, words = description.model, description.words
    dimension = model.embedding.dimension
    quantities = ["diameter", "volume"][: 1 + (dimension <= MOST_VOLUME_DIMENSIONS)]
    clipped = _clipped if description.max_regions else list
    entries = []
    for index in shown:
        sizes = {quantity: description.measure(index, quantity) for quantity in quantities}
        facts = [counted(len(model.members[index]), "member")]
        facts += [f"{quantity} {size:.3g}" for quantity, size in sizes.items() if size > 0]
        conditions = clipped(description.conditions(index))
        if left_out := description.rules.n_left_out(index):
            conditions.append(f"(and bounds on {counted(left_out, 'more column')})")
        support, precision = description.rules.support_and_precision(index)
        if support >= 0 and not model.is_envelope:
            share = f", precision {_percent(precision)}" if support else ""
            about = "about " * (index in model.summary.estimated)
            conditions.append(f"→ support {about}{counted(int(support), 'row')}{share}")
        entries.append((_heading(model, index, ", ".join(facts)), conditions))

    # The last rule of a list stays last.
    place = len(shown) - _is_list(model)
    noun = "rule" if _is_list(model) else "region"
    entries[place:place] = [(more, []) for more in _more(len(model.regions) - len(shown), noun)]

    if "axis" in words.jargon:
        axes = [f"axis {n} = {words.linear(row, 0)}" for n, row in enumerate(np.eye(dimension), 1)]
        entries.append(("The axes mix the columns:", clipped(axes)))
    return Section(
        f"{noun.title()}s", entries=tuple(entries), notes=tuple(_how_to_read(description, shown))
    )


def _how_to_read(description: Tables, shown: list[int]) -> Iterator[str]:
    model, embedding = description.model, description.model.embedding
    if _is_list(model):
        rest = (
            "" if model.rule.covers_everything(len(model.regions) - 1) else ", or else the nearest"
        )
        yield f"The first rule that covers a row decides{rest}."
    if any(map(description.rules.is_short, shown)):
        yield (
            "Only the bounds that keep out the other classes' regions are shown. The rest count "
            "too, in the distance of a row that lies in no region."
        )
    if model.summary.is_thinned:
        yield "The regions are thinned, so some members may lie a little outside them."
    is_raw = all((scale.origin, scale.unit) == (0, 1) for scale in embedding.scales)
    if not is_raw or embedding.metric or embedding.codebooks:
        yield (
            "Values of columns are in their own units. Distances, diameters and volumes are in "
            "the model's scaled units."
        )
    filled = [column for column in description.words.numeric if column.has_missing]
    if fills := [f"{column.name} = {column.scale.fill:.6g}" for column in filled]:
        yield f"In centres and equations, a missing cell counts as {shortened(fills)}."
    if "scaled" in description.words.jargon:
        yield "scaled(column) rises with the column, half by value and half by rank."


def _heading(model: CoverModel, index: int, facts: str) -> str:
    name = model.classes[model.labels[index]]
    if model.is_envelope:
        return f"Region {index} ({facts})"
    if not _is_list(model):
        return f"Region {index} ({facts}): {name}"
    link = "by default" if model.rule.covers_everything(index) else "if"
    return f"Rule {index} ({facts}): {name} {link}"


def _features(description: Tables) -> Section:
    shares = description.features["importance"]
    shown = shares[shares >= 0.005][:MOST_FEATURES] if description.max_regions else shares
    table = shown.map("{:.0%}".format).reset_index().astype(str)
    notes = _more(len(shares) - len(shown), "column")
    return Section("Columns that keep the classes apart", table, notes=notes)


def _overlaps(description: Tables, shown: list[int]) -> Section:
    table = description.overlaps_among(shown).rename(columns={"shared": "shared rows"})
    notes = _more(len(table) - MOST_OVERLAPS, "pair")
    return Section("Regions above that share rows", table[:MOST_OVERLAPS].astype(str), notes=notes)


def _is_list(model: CoverModel) -> bool:
    return isinstance(model.rule, DecisionList)


def _percent(share: float) -> str:
    """Write a share, and keep 100% for one without exception."""
    return "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def _more(count: int, noun: str) -> tuple[str, ...]:
    return (f"… and {counted(count, f'more {noun}')}.",) if count > 0 else ()


def _shortened(text: str) -> str:
    """Cut a long condition after a whole term. An inequality keeps its last term and its end."""
    if len(text) <= MOST_CHARACTERS:
        return text
    if parts := re.fullmatch(rf"(.{{1,{MOST_CHARACTERS - 30}}}) [+−] .*( [+−] \S+ ≤ \S+)", text):
        return f"{parts[1]} + …{parts[2]}"
    whole_terms = re.match(r".+(,| [+−]) ", text[:MOST_CHARACTERS])
    return f"{whole_terms[0] if whole_terms else text[:MOST_CHARACTERS]}…"


def _clipped(conditions: list[str]) -> list[str]:
    """Keep a rule whole if it is short enough. Of a longer one, a few lines give the idea."""
    cut = [_shortened(text) for text in conditions[: MOST_CONDITIONS + 1]]
    if cut == conditions:
        return cut
    n_shown = min(MOST_CONDITIONS, sum(total <= EXCERPT for total in accumulate(map(len, cut))))
    return [*cut[:n_shown], *_more(len(conditions) - n_shown, "line")]
