"""The keys under which format 2 keeps each part of a model.

The keys are the format. A field that is renamed in the code gets an entry in `renamed`, and its
key stays.
"""

from collections.abc import Mapping
from numbers import Integral, Real
from types import UnionType
from typing import Any, Union, get_args, get_origin

import attrs
import numpy as np

from convexcover.features.embedding import Embedding
from convexcover.features.invariants import require
from convexcover.features.metric import Metric
from convexcover.features.scaling import ColumnScale
from convexcover.features.schema import Schema
from convexcover.model.calibration import Calibration
from convexcover.model.novelty import Novelty, Prototypes, Ranks
from convexcover.model.summary import Summary
from convexcover.protocol import BoolArray, FloatArray, IndexArray
from convexcover.storage.tables import FileSchema

#: No table holds so large a number, and the square of a larger one could overflow.
LARGEST = 1e150
_DTYPES: dict[Any, str] = {FloatArray: "f", IndexArray: "i", BoolArray: "b"}
_WIDER: dict[Any, Any] = {bool: bool | np.bool_, int: Integral, Any: object}


@attrs.frozen
class Record:
    """How a class is written: its plain `keys`, and the `parts` that are records themselves."""

    kind: type
    keys: str
    parts: Mapping[str, "Record"] = attrs.field(factory=dict)
    renamed: Mapping[str, str] = attrs.field(factory=dict)

    @property
    def fields(self) -> dict[str, str]:
        """The field behind each key."""
        return {key: self.renamed.get(key, key) for key in [*self.keys.split(), *self.parts]}

    def write(self, value: Any) -> Any:
        if value is None or isinstance(value, tuple):
            return value and [self.write(each) for each in value]
        content = {key: getattr(value, field) for key, field in self.fields.items()}
        return content | {key: part.write(content[key]) for key, part in self.parts.items()}

    def read(self, content: Any) -> Any:
        if content is None or isinstance(content, list | tuple):
            return None if content is None else tuple(map(self.read, content))
        content = content | {key: part.read(content[key]) for key, part in self.parts.items()}
        values = {self.fields[key]: value for key, value in content.items()}
        declared = attrs.fields_dict(self.kind)
        for name, value in values.items():
            require(_is_a(value, declared[name].type), f"the field {name!r}")
        return self.kind(**values)


def _is_a(value: Any, annotation: Any) -> bool:
    """Whether a value has its field's type. The classes check shapes and ranges themselves."""
    kind, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if annotation in _DTYPES:
        is_typed = isinstance(value, np.ndarray) and value.dtype.kind == _DTYPES[annotation]
        return is_typed and not _is_absurd(value)
    if kind in (Union, UnionType):
        return any(_is_a(value, each) for each in arguments)
    if kind in (list, tuple):
        return isinstance(value, list | tuple) and all(_is_a(v, arguments[0]) for v in value)
    if kind is dict:
        return isinstance(value, dict) and all(_is_a(v, arguments[1]) for v in value.values())
    if kind is float:
        return isinstance(value, Real) and not _is_absurd(float(value))
    return isinstance(value, _WIDER.get(kind, kind))


def _is_absurd(numbers: Any) -> bool:
    sizes = np.abs(numbers, dtype=np.float64)
    return bool(np.any((sizes > LARGEST) & (sizes < np.inf)))


COLUMNS = Record(
    Schema,
    "names numeric categorical categories allows_missing",
)
METRIC = Record(Metric, "kept weights")
EMBEDDING = Record(
    Embedding,
    "codebooks",
    {
        "columns": COLUMNS,
        "scales": Record(ColumnScale, "fill origin unit knots bend"),
        "metric": METRIC,
    },
    renamed={"columns": "schema"},
)
CALIBRATION = Record(Calibration, "sharpness softness bias horizon correction")
PROTOTYPES = Record(Prototypes, "means widths overshoot surprises codebooks", {"metric": METRIC})
NOVELTY = Record(
    Novelty, "false_alarm", {"ranks": Record(Ranks, "values shares"), "prototypes": PROTOTYPES}
)
SUMMARY = Record(
    Summary,
    "class_rows class_sampled lowest highest has_missing middle radius centred centres gains "
    "shortened counts estimated is_thinned n_exposed deviations has_missing_numbers",
    {"novelty": NOVELTY},
)
TABLE = Record(
    FileSchema, "features categories target classes columns left_out decimal units missing"
)
