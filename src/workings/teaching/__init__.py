"""Worked solutions and exercises. The algorithms are the families' own."""
