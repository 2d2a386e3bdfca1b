"""Write a model of each classifier in the current format, with rows and the answers for them.

Run it when the format gets a new version. The folders of released versions never change.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import convexcover as cc
from convexcover.storage.models.archive import VERSION
from convexcover.storage.tables import load_table

MODELS = {
    "subclass-ball": cc.SubclassClassifier("ball", random_state=0),
    "subclass-ellipsoid": cc.SubclassClassifier("ellipsoid", scale="blended", random_state=0),
    "subclass-cv-hull": cc.SubclassClassifierCV("hull", random_state=0),
    "decision-list-box": cc.DecisionListClassifier("box", random_state=0),
}


def main():
    folder = Path(__file__).parent / f"format-{VERSION}"
    folder.mkdir(exist_ok=True)
    rng, kinds = np.random.default_rng(0), np.arange(60) % 3
    rows = pd.DataFrame(rng.normal(kinds[:, None], 0.5, (60, 2)).round(3), columns=["a", "b"])
    rows.loc[[4, 50], "b"] = np.nan
    rows["colour"] = np.where(rng.random(60) < 0.2 + 0.3 * kinds, "red", "green")
    rows["kind"] = np.array(["low", "middle", "high"])[kinds]
    rows.to_csv(folder / "rows.csv", index=False)
    table = load_table(folder / "rows.csv")
    for name, model in MODELS.items():
        model.fit(table.X[:42], table.y[:42]).table_schema_ = table.schema
        cc.save(model, folder / f"{name}.model")
        answers = pd.DataFrame(model.decision_function(table.X), columns=model.classes_)
        answers["prediction"] = model.predict(table.X)
        answers.to_csv(folder / f"{name}.csv", index=False, float_format="%.9g")


if __name__ == "__main__":
    main()
