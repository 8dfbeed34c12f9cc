"""Problems about words and subwords."""
