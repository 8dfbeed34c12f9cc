"""Problems about hidden Markov models, edits and spelling."""
