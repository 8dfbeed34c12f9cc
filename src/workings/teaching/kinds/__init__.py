"""The kinds of problem: a folder for each family, beside the parts that several families share."""
