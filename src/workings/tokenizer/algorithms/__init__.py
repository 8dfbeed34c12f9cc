"""Cutting a word into tokens: a file for each algorithm. Their trainers are in `training`."""
