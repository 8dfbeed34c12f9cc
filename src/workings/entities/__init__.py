"""Names and other spans of words."""
