"""From instructions to IR, by running their generated bodies on symbolic values."""
