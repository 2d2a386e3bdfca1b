"""Timing, and tables of results in Markdown."""

import time

import numpy as np
import pandas as pd


def timed(work, *arguments, patience=1.0):
    """Return the result of `work` and its least wall time, repeating it for `patience` seconds."""
    times = []
    while not times or sum(times) < patience:
        began = time.perf_counter()
        result = work(*arguments)
        times.append(time.perf_counter() - began)
    return result, min(times)


def geometric_mean(values):
    return float(np.exp(np.log(values).mean()))


def show(title, table, decimals=2):
    """Print a frame, or a dict of rows."""
    table = pd.DataFrame.from_dict(table, orient="index") if isinstance(table, dict) else table
    lines = [["", *table.columns], ["---", *["--:"] * table.shape[1]]]
    for name, row in table.iterrows():
        lines.append([name, *("" if pd.isna(cell) else f"{cell:.{decimals}f}" for cell in row)])
    print(f"\n{title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)
