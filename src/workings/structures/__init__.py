"""Hash tables, a heap, a trie and sorting, in flat arrays that kernels can use."""
