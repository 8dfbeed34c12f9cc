"""Learning tokenisers: a file for each algorithm."""
