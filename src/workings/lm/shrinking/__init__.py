"""Making a finished model smaller, by relative entropy. `lm/pruning.py` has the count cut-offs of training."""
