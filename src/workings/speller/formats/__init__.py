"""Other tools' dictionaries."""
