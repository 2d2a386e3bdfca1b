"""The scikit-learn classifiers, and the embedding of tables into points."""
