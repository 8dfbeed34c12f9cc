"""Other tools' language models."""
