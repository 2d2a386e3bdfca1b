"""The benchmark data: a folder of CSV files, each with its label last, and a manifest.json."""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

LARGE = ["page-blocks", "satimage", "segment", "shuttle", "letter", "pendigits", "magic"]
LARGE += ["spambase", "optdigits", "banana"]


def parser(description):
    """Start a command line that takes the data folder and, optionally, some of its sets."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--sets", nargs="+", help="run only these sets")
    return parser


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


def load(folder, name, rows=None, seed=0):
    """Read a set, cut it to `rows` random rows, and then drop classes of under five rows."""
    entry = manifest(folder)[name]
    X = pd.read_csv(
        folder / entry["file"],
        dtype=dict.fromkeys([*entry["categorical_columns"], "class"], "category"),
        keep_default_na=False,
        na_values=[""],
    )
    if rows is not None:
        X = X.sample(min(rows, len(X)), random_state=seed)
        X = X[X["class"].map(X["class"].value_counts()).astype(int) >= 5]
    X = X.reset_index(drop=True)
    return X, np.asarray(X.pop("class"), dtype=str)


def to_numbers(scaler="passthrough") -> ColumnTransformer:
    """What the peers need first: medians in the gaps, a scaler, and one-hot categories."""
    return make_column_transformer(
        (
            make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), scaler),
            make_column_selector(dtype_include="number"),
        ),
        (
            OneHotEncoder(handle_unknown="ignore", sparse_output=False),
            make_column_selector(dtype_exclude="number"),
        ),
    )


def split(folder, name):
    """Return a whole numeric set as arrays: three quarters to train on, and one to test."""
    X, y = load(folder, name)
    labels = np.unique(y, return_inverse=True)[1] + 1
    return train_test_split(X.to_numpy(float), labels, stratify=y, random_state=1)
