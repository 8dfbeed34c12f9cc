"""Algorithms that several families share."""
