"""Problems about neural networks."""
