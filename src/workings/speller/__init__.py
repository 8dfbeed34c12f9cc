"""Edit distance and spelling correction."""
