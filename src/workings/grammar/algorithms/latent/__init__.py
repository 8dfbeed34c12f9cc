"""Grammars whose symbols have hidden subcategories (Petrov et al., 2006)."""
