"""The best tree for a matrix of arc scores: a file for each way to find it."""
