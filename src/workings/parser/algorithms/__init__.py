"""Finding a dependency tree: a file for each algorithm."""
