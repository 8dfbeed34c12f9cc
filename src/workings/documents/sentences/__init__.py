"""Finding the sentences of a text without a model."""
