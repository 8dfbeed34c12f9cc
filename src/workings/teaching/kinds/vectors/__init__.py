"""Problems about the vectors of words and documents."""
