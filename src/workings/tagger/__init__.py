"""Tagging and lemmas."""
