"""TOML as people type it. `tomllib` reads it; these files find the place of a slip and name its cure."""
