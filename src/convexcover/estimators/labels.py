"""Labels of any type, as class indices."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from convexcover.protocol import IndexArray


def encode_labels(y: Any, n_rows: int) -> tuple[NDArray[Any], IndexArray]:
    """Return the sorted classes, and each row's position among them."""
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    column = f"column {y.name!r}" if getattr(y, "name", None) else "y"
    # As objects, or numpy would spell a NaN among strings as a class called "nan".
    values = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    values = column_or_1d(values, warn=True)
    if len(values) != n_rows:
        raise ValueError(f"X has {n_rows} rows, and y has {len(values)} labels.")
    if (gaps := pd.isna(values)).any():
        raise ValueError(
            f"The label in {column}, row {gaps.argmax()} (counting from 0) is missing (NaN)."
        )
    labels, classes = pd.factorize(values, sort=True)
    if classes.dtype == object:
        kind = pd.api.types.infer_dtype(classes)
        if kind in ("mixed", "mixed-integer"):
            raise ValueError(f"The labels in {column} are of mixed types: make them all text.")
        if kind != "string":
            classes = pd.Series(classes, dtype=object).infer_objects().to_numpy()
    if classes.dtype.kind == "f":
        if np.isinf(classes).any():
            row = np.isinf(classes)[labels].argmax()
            raise ValueError(f"The label in {column}, row {row} (counting from 0) is infinity.")
        check_classification_targets(classes[labels])
    return classes.astype(values.dtype) if values.dtype.kind in "SU" else classes, labels
