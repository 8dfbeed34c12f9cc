"""The classifier in scikit-learn's terms."""

from typing import Any, Self, Unpack

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from workings.classifier.model import Classifier
from workings.classifier.settings import EstimatorOptions
from workings.core.arguments import lists_options
from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.options import options_of
from workings.documents.labelled import label_text


@lists_options(EstimatorOptions)
class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A `Classifier` as a scikit-learn estimator, for `Pipeline` and `GridSearchCV`. It takes texts or a matrix.

    Parameters
    ----------
    **options
        Those of `Classifier.train`.

    Attributes
    ----------
    classes_
        After `fit`, the labels in sorted order.
    model_
        After `fit`, the Classifier, whose labels are the `classes_` as text.

    Examples
    --------
    >>> estimator = wk.TextClassifier("naive-bayes").fit(["hot soup", "cold rain"], [1, 0])
    >>> estimator.predict(["more soup"]).tolist()
    [1]
    """

    def __init__(self, algorithm: str | None = None, **options: Unpack[EstimatorOptions]) -> None:  # type: ignore[misc]
        # scikit-learn wants each setting kept as it was given, and checked only by `fit`.
        for name, option in options_of(EstimatorOptions).items():
            setattr(self, name, option.default)
        self.set_params(algorithm=algorithm, **options)

    def fit(self, X: Any, y: Any) -> Self:
        """Train, and give this estimator back.

        Parameters
        ----------
        X
            Texts, or a matrix with a row for each example.
        y
            A label for each. None may be missing.
        """
        if "" in map(label_text, y):
            raise UsageError("a label is missing", "Drop the rows that have none.")
        self.classes_, numbers = np.unique(y, return_inverse=True)
        names = list(map(str, self.classes_))
        self.model_ = Classifier.train(X, numbers, **self.get_params(deep=False))
        self._columns = np.array(list(map(int, self.model_.labels)))
        self.model_.labels = [names[number] for number in self._columns]
        return self

    def predict_proba(self, X: Any) -> Array:
        """Give probabilities, with a row for each example and a column for each of `classes_`.

        Parameters
        ----------
        X
            Texts or a matrix, as in `fit`.
        """
        check_is_fitted(self)
        known = self.model_.decide(X, threads=self.threads)[1]
        probabilities = np.zeros((len(known), len(self.classes_)))
        probabilities[:, self._columns] = known
        return probabilities

    def predict(self, X: Any) -> Array:
        """Give each example's likeliest label, from `classes_`.

        Parameters
        ----------
        X
            Texts or a matrix, as in `fit`.
        """
        chosen = self.predict_proba(X).argmax(axis=1)
        return self.classes_[chosen]
