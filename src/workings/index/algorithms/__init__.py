"""Sorting suffixes, and the statistics of association."""
