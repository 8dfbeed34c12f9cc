"""Learning and repairing word vectors: a file for each algorithm."""
