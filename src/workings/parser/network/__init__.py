"""A small network over word vectors, whose scores for arcs join those of a transition parser."""
