"""Finding a sentence's trees: CKY, and inside–outside for latent grammars."""
