"""The linear-chain CRF: its tags, its sums over paths, its decoding and its training."""
