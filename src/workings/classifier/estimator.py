"""The classifier in scikit-learn's terms."""

from typing import Any, Self, Unpack

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.utils.validation import check_is_fitted, column_or_1d

from workings.classifier.deciding import NO_LABEL
from workings.classifier.model import Classifier
from workings.classifier.preparation import is_matrix
from workings.classifier.settings import EstimatorOptions
from workings.core.arguments import lists_options
from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.options import options_of
from workings.documents.fields import plain_name
from workings.documents.frames import frame_keys, frame_records, is_frame, plain_texts
from workings.documents.labels import label_of, label_text

_LISTS = (list, tuple, set, frozenset, np.ndarray)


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
            Texts; a data frame, whose columns of text are joined; or a matrix with a row for each example.
        y
            A label for each, and none may be missing. For several labels: a matrix of 0 and 1 with a column for each,
            or a list of labels for each example.
        """
        self.classes_, numbers, self._gives_lists = _numbered(y)
        names = list(map(label_text, self.classes_))
        places = {name: place for place, name in enumerate(names)}
        if len(places) < len(names):
            raise UsageError("two labels differ only in the spaces around them", "Strip the labels.")
        is_multi_label = isinstance(numbers, list)
        gold = [[names[place] for place in own] if is_multi_label else names[own] for own in numbers]
        options = self.get_params(deep=False)
        self._text_field = options["text_field"] = options["text_field"] or _text_columns(X)
        self.model_ = Classifier.train(X, gold, multi_label=is_multi_label, **options)
        self._columns = np.array([places[str(label)] for label in self.model_.labels])
        return self

    def predict_proba(self, X: Any) -> Array:
        """Give probabilities, with a row for each example and a column for each of `classes_`.

        Parameters
        ----------
        X
            Texts or a matrix, as in `fit`.
        """
        return self._by_class(self._decide(X)[1])

    def predict(self, X: Any) -> Array | list[list[Any]]:
        """Give each example's label, from `classes_`; or its several labels, in the form that `fit` was given.

        scikit-learn has no open answers, so an example that the thresholds leave open gets its likeliest label.

        Parameters
        ----------
        X
            Texts or a matrix, as in `fit`.
        """
        chosen, probabilities = self._decide(X)
        if not self.model_.multi_label:
            return self.classes_[self._columns[np.where(chosen == NO_LABEL, probabilities.argmax(axis=1), chosen)]]
        if self._gives_lists:
            return [self.classes_[row].tolist() for row in self._by_class(chosen)]
        return self._by_class(chosen).astype(int)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the share of examples whose label, or whole set of labels, is right.

        Parameters
        ----------
        X, y
            As in `fit`.
        sample_weight
            How much each example counts.
        """
        if not self._gives_lists:
            return float(super().score(X, y, sample_weight))
        is_right = [set(given) == set(gold) for given, gold in zip(self.predict(X), y, strict=True)]
        return float(np.average(is_right, weights=sample_weight))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _decide(self, X: Any) -> tuple[Array, Array]:
        check_is_fitted(self)
        return self.model_.decide(plain_texts(X, self._text_field) if self._text_field else X, threads=self.threads)

    def _by_class(self, known: Array) -> Array:
        """The model has no column for a class that no example had."""
        table = np.zeros((len(known), len(self.classes_)), known.dtype)
        table[:, self._columns] = known
        return table


def _text_columns(X: Any) -> list[str] | None:
    """In scikit-learn every column of a frame is a feature, so all that hold text are read, unless one is `text`."""
    if not is_frame(X) or is_matrix(X):
        return None
    columns = dict.fromkeys(name for row in frame_records(X) for name, cell in row.items() if isinstance(cell, str))
    names = [name for name in frame_keys(X) if name in columns]
    return names if len(names) > 1 and "text" not in map(plain_name, names) else None


def _numbered(y: Any) -> tuple[Array, Any, bool]:
    """The classes; each example's place among them, or its list of places; and whether `y` has lists of labels."""
    if getattr(y, "ndim", 1) == 2 and y.shape[1] == 1:
        y = column_or_1d(y)
    if _is_indicator(y):
        rows = sparse.csr_array(y if sparse.issparse(y) else np.asarray(y, int)) != 0
        return np.arange(rows.shape[1]), [row.tolist() for row in np.split(rows.indices, rows.indptr[1:-1])], False
    if not all(isinstance(row, _LISTS) for row in y):
        if any(isinstance(label, _LISTS) or label_of(label) is None for label in y):
            raise UsageError("a label is missing, or only some are lists", "Drop the rows that have none.")
        classes, numbers = np.unique(y, return_inverse=True)
        return classes, numbers, False
    binarizer = MultiLabelBinarizer()
    gold = [np.flatnonzero(row).tolist() for row in binarizer.fit_transform(y)]
    return binarizer.classes_, gold, True


def _is_indicator(y: Any) -> bool:
    """A matrix, or lists of one length that hold only 0 and 1."""
    if getattr(y, "ndim", 1) == 2:
        if not sparse.issparse(y) and not np.isin(np.asarray(y), (0, 1)).all():
            raise UsageError("a matrix of labels holds only 0 and 1", "Give one column for each label.")
        return True
    if not all(isinstance(row, list | tuple | np.ndarray) for row in y) or len({len(row) for row in y}) != 1:
        return False
    return len(next(iter(y))) > 1 and all(cell in (0, 1) for row in y for cell in row)
