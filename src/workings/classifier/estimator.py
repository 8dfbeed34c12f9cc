"""The classifier in scikit-learn's terms."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from workings.classifier.model import Classifier
from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.documents.labelled import label_text


@dataclass(eq=False, repr=False)
class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """For `Pipeline` and `GridSearchCV`. It takes texts or a matrix, and `Classifier.train`'s settings.

    After `fit`, `model_` is the Classifier, whose labels are the `classes_` as text.
    """

    algorithm: str | None = None
    order: int | None = None
    char_ngrams: tuple[int, int] | None = None
    weighting: str | None = None
    tokenizer: Any = "words"
    min_count: int | None = None
    penalty: float | None = None
    alpha: float | None = None
    optimizer: str | None = None
    epochs: int | None = None
    rate: float | None = None
    dim: int | None = None
    average: bool | None = None
    calibrate: bool = True
    balance: bool = False
    seed: int = 0
    threads: int | None = None

    def fit(self, X: Any, y: Any) -> Self:
        if "" in map(label_text, y):
            raise UsageError("a label is missing", "Drop the rows that have none.")
        self.classes_, numbers = np.unique(y, return_inverse=True)
        names = list(map(str, self.classes_))
        self.model_ = Classifier.train(X, numbers, **self.get_params(deep=False))
        self._columns = np.array(list(map(int, self.model_.labels)))
        self.model_.labels = [names[number] for number in self._columns]
        return self

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self)
        known = self.model_.decide(X, threads=self.threads)[1]
        probabilities = np.zeros((len(known), len(self.classes_)))
        probabilities[:, self._columns] = known
        return probabilities

    def predict(self, X: Any) -> Array:
        chosen = self.predict_proba(X).argmax(axis=1)
        return self.classes_[chosen]
