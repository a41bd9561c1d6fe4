"""The extended conformer, and the ways of building it that saved models name."""
