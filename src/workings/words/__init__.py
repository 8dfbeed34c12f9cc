"""What a word is: splitting, normalising and counting."""
