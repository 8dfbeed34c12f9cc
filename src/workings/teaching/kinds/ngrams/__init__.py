"""Problems about n-gram models, and decoding from them."""
