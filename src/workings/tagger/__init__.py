"""Tagging, lemmas, and the splitting of raw text into sentences and words."""
