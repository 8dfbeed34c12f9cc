"""word2vec: an architecture (skip-gram or CBOW) makes examples, and an objective learns to predict their words."""
