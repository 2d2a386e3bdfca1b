"""Exporting a classifier as a Python file or an SQL query.

`program` writes the model as one formula, with what `regions` records of its shapes. `python`
prints that on the template `scorer.py.in`. `sql` prints it into a `query`, after `cells` has read
the table, in one of the `dialects`.
"""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from sklearn.utils.validation import check_is_fitted

from convexcover.estimators.base import TableEstimator
from convexcover.estimators.envelope import Envelope
from convexcover.storage.export.dialects import DIALECTS, identifier
from convexcover.storage.export.program import Program
from convexcover.storage.export.python import as_python
from convexcover.storage.export.sql import as_sql
from convexcover.storage.models import warn_of_training_rows
from convexcover.storage.writing import check_destination, write_text

__all__ = ["export"]


def export(
    model: TableEstimator,
    path: str | PathLike[str],
    *,
    table: str = "rows",
    dialect: str = "sqlite",
    schema: str | None = None,
    keep: str | Sequence[str] = (),
) -> None:
    """Write a fitted classifier as code that predicts without this package.

    Parameters
    ----------
    model : a classifier of this package
        Its regions need a closed formula, as polytopes, balls and boxes have.
    path : str or path
        A ``.py`` file gets `predict` and `predict_proba`, on numpy alone. A ``.sql`` file gets one
        SELECT, with a column ``prediction``, and ``probability_LABEL`` if the model has them.
    table : str
        For SQL, the table or view that holds the rows.
    dialect : {"sqlite", "duckdb", "postgresql"}
    schema : str, optional
        For SQL, the schema that holds `table`.
    keep : str or list of str
        For SQL, columns to copy in front of the prediction, such as a key.

    Raises
    ------
    ValueError
        If the model cannot be exported, or the query would be too large for a database.
    OSError
        If the file cannot be written.

    Warns
    -----
    TrainingRowsWarning
        If the regions store training rows, which anyone with the file can then read.
    """
    if isinstance(model, Envelope):
        raise ValueError("An envelope cannot be exported. Deploy its model file instead.")
    if not isinstance(model, TableEstimator):
        raise ValueError(
            f"Cannot export this {type(model).__name__}: only the classifiers of convexcover can "
            "be. From a grid search, export best_estimator_."
        )
    check_is_fitted(model)
    if (suffix := Path(path).suffix.lower()) not in (".py", ".sql"):
        raise ValueError(f"Cannot export to {str(path)!r}: the name must end in .py or .sql.")
    if (spoken := DIALECTS.get("postgresql" if dialect == "postgres" else dialect)) is None:
        raise ValueError(f"The dialect must be one of {', '.join(DIALECTS)}, not {dialect!r}.")
    check_destination(path)
    program = Program.of(model.models())
    if suffix == ".py":
        text = as_python(program, has_names=hasattr(model, "feature_names_in_"))
    else:
        source = ".".join(map(identifier, [table] if schema is None else [schema, table]))
        text = as_sql(program, spoken, source, [keep] if isinstance(keep, str) else list(keep))
    write_text(text, path)
    # A shape without `to_arrays` puts its points into a model file, but not into an export.
    if all(each.defining_points is None for each in model.models()):
        warn_of_training_rows(model)
