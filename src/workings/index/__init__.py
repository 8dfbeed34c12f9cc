"""An index of a corpus: counts, concordances, and the evidence for other models' numbers."""
