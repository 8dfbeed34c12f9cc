import numpy as np

import workings as wk


def test_copies_of_a_row_of_numbers_share_a_fold():
    """Each row has a column of its own, so only a copy could give its label away."""
    rows, labels = np.vstack([np.eye(40)] * 3), list("ab") * 60
    model = wk.Classifier.train(rows, labels, algorithm="naive-bayes")
    assert model.evaluate(rows, labels, folds=7).accuracy <= 0.5
