"""The formats that documents come in."""
