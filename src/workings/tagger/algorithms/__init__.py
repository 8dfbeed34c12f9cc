"""The hidden Markov tagger. The perceptron is in `treebank`, as the sentence splitter uses it too."""
