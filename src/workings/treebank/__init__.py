"""What models of a treebank share: tags, a word's attributes, the sentence splitter and the shared task's scorer."""
