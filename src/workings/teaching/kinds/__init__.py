"""The kinds of problem: a file for each family."""
