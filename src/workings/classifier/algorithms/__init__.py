"""Ways to find a linear model's weights: a file for each."""
