"""Maximum likelihood: P(w | h) = c(hw) / c(h)."""

from workings.lm.algorithms.counted import Counted


class MaximumLikelihood(Counted):
    not_for_arpa = "it has probabilities of zero"
