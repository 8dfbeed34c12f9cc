"""From counts to probabilities: a file for each estimator."""
