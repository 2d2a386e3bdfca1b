"""From whatever holds a table in memory to an array or a pandas frame."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types
from scipy.sparse import issparse
from sklearn.utils import check_array


def as_columns(X: Any) -> Any:
    """Return `X` as an array, or as a pandas frame that keeps each column's type."""
    if hasattr(X, "get_columns"):  # polars
        X = pd.DataFrame({column.name: _from_polars(column) for column in X.get_columns()})
    elif hasattr(X, "column_names") and hasattr(X, "to_pandas"):  # Arrow
        X = X.to_pandas()
    elif isinstance(X, Mapping) and not issparse(X):  # columns by name, or one row's cells
        X = pd.DataFrame(X if any(map(types.is_list_like, X.values())) else [X])
    elif isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
        X = pd.DataFrame(list(X))
    if isinstance(X, pd.DataFrame):
        if X.empty:
            raise ValueError(f"X needs at least one row and one column, not shape {X.shape}.")
        return _without_arrow_types(X)
    if isinstance(X, np.ndarray) and X.dtype == np.float64 and X.ndim == 2 and X.size:
        return np.asarray(X)
    array = check_array(X, dtype=None, ensure_all_finite=False)
    return array if array.dtype.kind in "biuf" else np.asarray(X, dtype=object)


def _without_arrow_types(frame: pd.DataFrame) -> pd.DataFrame:
    """Give Arrow-backed columns pandas' own types, which are those that it can infer from."""
    backed = [at for at, dtype in enumerate(frame.dtypes) if isinstance(dtype, pd.ArrowDtype)]
    if backed:
        frame = frame.copy(deep=False)
    for position in backed:
        frame.isetitem(position, pa.array(frame.iloc[:, position]).to_pandas().array)
    return frame


def _from_polars(column: Any) -> Any:
    values = column.to_numpy()
    is_coded = column.dtype.base_type().__name__ in ("Categorical", "Enum")
    return pd.Categorical(values) if is_coded else values
