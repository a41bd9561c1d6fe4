"""Names of phases, and the sequences that chemists write."""
