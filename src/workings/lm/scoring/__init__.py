"""Scoring in compiled code: a corpus, one text, or one word."""
