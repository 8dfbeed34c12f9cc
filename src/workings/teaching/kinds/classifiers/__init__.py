"""Problems about classifiers and their scores."""
