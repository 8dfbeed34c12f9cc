"""Subword tokenisers, and the units that other models are built on."""
