"""Workings as plain data, and their renderers."""
