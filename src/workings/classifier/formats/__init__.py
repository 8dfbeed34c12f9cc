"""Other tools' classifiers."""
