"""From a problem to a question: its blanks, its numbers and its variants."""
