"""Corpora in, words and vocabularies out."""
