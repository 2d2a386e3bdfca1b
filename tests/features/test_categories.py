"""One rule matches categories, and Arrow-backed columns are read as any others."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import convexcover as cc
from convexcover.features.categories import match_categories
from convexcover.features.frames import as_columns
from convexcover.features.schema import Schema


@pytest.mark.parametrize(
    ("known", "texts", "matches"),
    [
        (["No", "Yes"], ["yes", " NO\u00a0", "y"], [1, 0, None]),
        (["yes", "Yes"], ["Yes", "yes ", "YES"], [1, 0, None]),
        (["a", "a "], ["a", "a ", " a"], [0, 1, None]),
        (["False", "True"], ["1", "0.0", "TRUE", "2"], [1, 0, 1, None]),
        (["1", "01"], ["01", "1.0", "true"], [1, None, None]),
        (["1", "2"], ["2,0", "1,000", "1e999"], [1, None, None]),
        (
            ["0.1", "16777216"],
            [str(float(np.float32(0.1))), "0.100000001", "16777217"],
            [0, None, None],
        ),
        (["Zürich"], ["ZU\u0308RICH"], [0]),
    ],
)
def test_the_rule(known, texts, matches):
    assert match_categories(texts, known) == matches


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("trained", "given"),
    [
        (["Yes", "No"], [" yes", "NO"]),
        (np.float32([0.1, 0.7]), np.float32([0.1, 0.7]).astype(float)),
        (np.float32([0.1, 0.7]).astype(float), np.float32([0.1, 0.7])),
    ],
)
def test_a_model_knows_a_category_in_another_spelling(trained, given):
    model = cc.SubclassClassifier("box", categorical=["a"])
    model.fit(pd.DataFrame({"a": np.tile(trained, 5)}), [1, 0] * 5)
    assert model.predict(pd.DataFrame({"a": given})).tolist() == [1, 0]


@pytest.mark.filterwarnings("error")
def test_only_a_largely_unseen_column_warns():
    schema = Schema.learn(pd.DataFrame({"smoker": ["Yes", "No"]}))
    schema.read(pd.DataFrame({"smoker": ["Yes", "No", "No", "Once", None, None]}))
    with pytest.warns(cc.DataWarning, match="'smoker'.* 2 of 3 cells: 'Y'"):
        schema.read(pd.DataFrame({"smoker": ["Y", "Y", "No"]}))


def test_arrow_backed_columns():
    table = pa.table(
        {
            "coded": pa.array(["b", None, "a"]).dictionary_encode(),
            "numbered": pa.array([7, None, 5]).dictionary_encode(),
            "text": pa.array(["b", None, "a"], pa.large_string()),
            "flag": [True, None, False],
            "count": [1, None, 3],
            "size": pa.array([1, None, 3], pa.float32()),
            "price": [Decimal("1.0"), None, Decimal("3.0")],
        }
    )
    given = table.to_pandas(types_mapper=pd.ArrowDtype).set_axis([9, 8, 7])
    columns = as_columns(given)
    rows = Schema.learn(columns).read(columns)
    assert rows.codes.T.tolist() == [[1, -1, 0]] * 4
    np.testing.assert_array_equal(rows.numbers.T, [[1, np.nan, 3]] * 3)
    assert all(isinstance(dtype, pd.ArrowDtype) for dtype in given.dtypes)
    assert cc.SubclassClassifier("box").fit(given, [0, 1, 2]).score(given, [0, 1, 2]) == 1
