"""Problems about grammars and dependency trees."""
