"""KenLM's binary models, which are scored where they lie."""
